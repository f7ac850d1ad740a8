//! All of one particle, as `Get`, `Set` and dumps see it.

use glam::Vec3;

use super::attribute::Attribute;
use super::block::{Block, Extra};
use super::sparse::{AttributeNames, Sparse};
use super::values::AttributeValues;
use crate::base::error::Result;
use crate::base::property::{self, Properties, Property, Range, Slot, Value};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub values: AttributeValues,
    /// By slot. Tilts are the present ones.
    sparse: [f32; Sparse::COUNT],
}

/// Angles about three axes, whose last is an attribute of its own too.
struct Angles {
    all: Vec3,
    tilt: [Sparse; 2],
    about_z: Attribute,
}

impl Snapshot {
    pub fn of(block: &Block, lane: usize, clock: f64) -> Self {
        let mut snapshot = Self { values: block.read(lane, clock), sparse: [0.0; Sparse::COUNT] };
        for which in Sparse::SCALE.into_iter().chain(block.sparse.kept()) {
            snapshot.sparse[which.slot()] = block.present(which, lane, clock);
        }
        for which in Sparse::TILT.into_iter().filter(|_| !block.sparse.is_empty()) {
            snapshot.sparse[which.slot()] = block.present(which, lane, clock);
        }
        snapshot
    }

    pub fn get(&self, which: Sparse) -> f32 {
        self.sparse[which.slot()]
    }

    fn angles(&self) -> [Angles; 2] {
        [(Sparse::TILT, Attribute::Rotation), (Sparse::TUMBLE, Attribute::Spin)].map(
            |(tilt, about_z)| Angles {
                all: Vec3::new(self.get(tilt[0]), self.get(tilt[1]), self.values[about_z]),
                tilt,
                about_z,
            },
        )
    }

    fn properties<'a>(
        &'a mut self,
        [orientation, tumble]: &'a mut [Angles; 2],
        names: &'a AttributeNames,
    ) -> Vec<Property<'a>> {
        let mut all = self.values.properties();
        let (scale, rest) = self.sparse.split_at_mut(3);
        all.extend(
            scale
                .as_mut_array::<3>()
                .map(|scale| Property::vector("scale", bytemuck::cast_mut(scale))),
        );
        all.extend([
            Property::vector("orientation", &mut orientation.all),
            Property::vector("tumble", &mut tumble.all),
        ]);
        let mut places = (3..).zip(rest);
        for (name, which) in [("frame", Sparse::FRAME)].into_iter().chain(names.own()) {
            let place = places.find(|(slot, _)| *slot == which.slot());
            all.extend(
                place.map(|(_, place)| Property::new(name, Slot::Number(place, Range::Any))),
            );
        }
        all
    }

    pub fn read(mut self, names: &AttributeNames) -> Vec<(String, Value)> {
        let mut angles = self.angles();
        property::read(&self.properties(&mut angles, names))
    }

    pub fn changed(mut self, changes: &[(&str, Value)], names: &AttributeNames) -> Result<Self> {
        let before = self.angles();
        let mut after = self.angles();
        property::write(self.properties(&mut after, names), changes)?;
        for (before, Angles { all, tilt, about_z }) in before.into_iter().zip(after) {
            (self.sparse[tilt[0].slot()], self.sparse[tilt[1].slot()]) = (all.x, all.y);
            // A table from `Get` has both names, and the one that was changed must win.
            if all.z != before.all.z {
                self.values[about_z] = all.z;
            }
        }
        Ok(self)
    }

    pub fn store(&self, block: &mut Block, lane: usize, clock: f64, names: &AttributeNames) {
        let jumps = self.values.vector(Attribute::X) != block.motion.position.get(lane);
        let is_pushed = self.values.vector(Attribute::VelocityX) != block.motion.velocity.get(lane);
        for (extra, is_void) in [(Extra::Previous, jumps), (Extra::Holder, jumps || is_pushed)] {
            if is_void && block.extra(extra).is_some() {
                block.extra_mut(extra).0.set(lane, Vec3::NAN);
            }
        }
        block.write(lane, self.values, clock);
        for (_, which) in names.all() {
            let turned =
                which.tumble().map_or(0.0, |rate| f64::from(self.get(rate)) * self.values.age);
            block.set_sparse(which, lane, (f64::from(self.get(which)) - turned) as f32);
        }
    }
}
