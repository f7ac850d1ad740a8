//! What newborns take from a carrier, or from the direction of a burst.

use glam::{DMat3, DQuat, DVec3, Mat3, Vec3, Vec3A, Vec4};

use crate::geometry::turn::{about, turn_between};
use crate::sim::carriers::{CarriedBirths, Carriers};
use crate::sim::emitter::{Emitter, EmitterOptions};
use crate::sim::kernel::ParentField;
use crate::sim::storage::attached;
use crate::sim::storage::attribute::{Attribute, Storage};
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::mounts::{MountId, Mounts};
use crate::sim::storage::rows::{row_at, row_of};
use crate::sim::storage::sparse::Sparse;

#[derive(Clone, Copy, Debug)]
pub struct Bequest {
    /// Where the shape's first point is at the start and the end of the step.
    pub path: [DVec3; 2],
    /// Whether the births are worked out round the origin, and then scaled, turned and put on that path.
    pub is_framed: bool,
    /// They are attached, and so stay round the origin.
    pub is_attached: bool,
    pub scale: Vec3,
    /// At the end of the step, and the axis times the radians by which it changes in the step.
    turn: DQuat,
    spin: DVec3,
    pub color: Option<Vec4>,
    mount: MountId,
    /// The carrier's own axes and scale in the script's coordinates, if a birth kernel reads them.
    axes: Mat3,
    extent: Vec3,
}

impl Bequest {
    /// For a burst at a place, which is turned from +Y to a unit direction.
    pub fn aimed(place: DVec3, direction: DVec3) -> Self {
        Self { turn: turn_between(DVec3::Y, direction), ..Self::along([place; 2]) }
    }

    fn along(path: [DVec3; 2]) -> Self {
        Self {
            path,
            is_framed: true,
            is_attached: false,
            scale: Vec3::ONE,
            turn: DQuat::IDENTITY,
            spin: DVec3::ZERO,
            color: None,
            mount: MountId::NONE,
            axes: Mat3::IDENTITY,
            extent: Vec3::ONE,
        }
    }

    /// For births in a step of `dt`, with the values of the emitter's fields. `None` if they take only
    /// their carrier's path.
    #[inline]
    pub fn of<'a>(
        emitter: &Emitter,
        births: &CarriedBirths,
        carriers: &'a Carriers,
        mounts: &Mounts,
        dt: f64,
    ) -> Option<(Self, &'a [f32])> {
        let parent =
            carriers.parents.get(births.parent as usize).filter(|_| emitter.reads_parent())?;
        let EmitterOptions { turn: turns, attach, color, .. } = emitter.options;
        let mut bequest = Self {
            is_framed: emitter.is_framed(),
            is_attached: attach.any(),
            color: color.then_some(parent.color),
            mount: parent.mount,
            ..Self::along(births.offsets.map(|offset| offset + emitter.anchor))
        };

        let frame = || {
            parent.holder.map_or(parent.frame, |holder| {
                let outer = mounts.frame(row_of(births.carrier), holder.mount);
                outer.then(holder.attach, holder.base.into(), &parent.frame)
            })
        };
        if emitter.reads_frame {
            let frame = frame();
            bequest.axes = frame.turn.into();
            bequest.extent = frame.scale.into();
        }
        if turns || parent.aim.is_some() {
            let frame = frame();
            let own = || {
                DQuat::from_mat3(&DMat3::from_cols_array(
                    &frame.turn.to_cols_array().map(f64::from),
                ))
            };
            let own = || Some(own().normalize()).filter(|own| own.is_finite()).unwrap_or_default();
            match parent.aim.map(|normal| turn_between(DVec3::Y, normal.as_dvec3())) {
                Some(aim) if attach.orientation => bequest.turn = own().conjugate() * aim,
                Some(aim) => bequest.turn = aim,
                None if attach.orientation => {}
                None => {
                    bequest.turn = own();
                    bequest.spin = frame.spin.as_dvec3() * dt;
                }
            }
            if turns && !attach.scale {
                bequest.scale = frame.scale.into();
            }
        }
        Some((bequest, &carriers.values[parent.values..][..emitter.fields.len()]))
    }

    pub fn place_at(&self, moment: f64) -> DVec3 {
        self.path[1] + (self.path[0] - self.path[1]) * (1.0 - moment)
    }

    pub fn turn_at(&self, moment: f64) -> DQuat {
        let Some(axis) = self.spin.try_normalize() else { return self.turn };
        about(axis, self.spin.length() * (moment - 1.0)) * self.turn
    }

    /// A field of the carrier at a birth, where it has this `value` at the end of a step of `dt`.
    pub fn field_at(&self, field: ParentField, value: f32, moment: f64, dt: f64) -> f32 {
        match field {
            ParentField::Attribute(Attribute::Age) => {
                (f64::from(value) - (1.0 - moment) * dt).max(0.0) as f32
            }
            ParentField::Attribute(axis) if axis.storage() == Storage::Position => {
                self.place_at(moment)[axis.slot()] as f32
            }
            ParentField::Axis(axis, component) => self.axes.col(axis.into())[component.into()],
            ParentField::Extent(axis) => self.extent[axis.into()],
            _ => value,
        }
    }

    /// Gives a newborn that has joined a block its scale and its tie. One that is attached has its motion
    /// within the frame, and gets it in the script's coordinates too. Returns the way from its `birthplace`
    /// to those, at its `moment` of a step of `dt`.
    pub fn settle(
        &self,
        block: &mut Block,
        lane: usize,
        (birthplace, moment): (Vec3, f64),
        dt: f32,
        mounts: &Mounts,
    ) -> Vec3 {
        for (axis, factor) in
            Sparse::SCALE.into_iter().zip(self.scale.to_array()).filter(|(_, own)| *own != 1.0)
        {
            let scale = block.sparse.get(axis, lane) * factor;
            block.set_sparse(axis, lane, scale.clamp(f32::MIN, f32::MAX));
        }
        let tie = attached::tie_of(block, lane);
        if tie.any() {
            block.set_sparse(Sparse::HELD_BY, lane, self.mount.to_column());
        }
        if !tie.attach.any() {
            return birthplace;
        }

        let base = self.place_at(moment).as_vec3();
        if !tie.attach.position {
            block.extra_mut(Extra::Base).0.set(lane, base);
        }
        let own = [block.motion.position.get(lane).into(), block.motion.velocity.get(lane).into()];
        attached::set_own_motion(block, lane, own);
        let frame = mounts.frame(row_at(&block.ids, lane), self.mount);
        let [position, velocity] = frame.carry(tie.attach, base.into(), own);
        if !(position.is_finite() && velocity.is_finite()) {
            block.kill_pending.set(lane, true);
            return birthplace;
        }
        block.motion.position.set(lane, position.into());
        block.motion.velocity.set(lane, velocity.into());

        // Frames between ticks show it where it would have been in the frame as that moved.
        let [born, drift] = frame.carry(tie.attach, base.into(), [birthplace.into(), Vec3A::ZERO]);
        if block.extra(Extra::Previous).is_some() {
            block.extra_mut(Extra::Previous).0.set(lane, (born - drift * dt).into());
        }
        (born - drift * (dt * (1.0 - moment as f32))).into()
    }
}
