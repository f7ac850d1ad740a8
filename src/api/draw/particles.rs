//! A particle system as sprites, mesh instances and pending mesh callbacks.

use glam::{Affine3A, Mat3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Sheet;
use crate::api::Context;
use crate::api::look::Style;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::{Mask, Vectors, lanes_where};
use crate::frame::{Instance, Sprite, mean_scale};
use crate::sim::block::{Attribute, Block, Extra, Kind};
use crate::sim::world::SetKind;

/// A mesh callback that is still to run.
#[derive(Debug)]
pub struct MeshCall {
    pub callback: u64,
    pub particle: Handle,
    /// How often it has run for this particle before.
    pub count: u64,
    pub transform: Affine3A,
    pub color: Vec4,
    pub traits: Kind,
}

/// One block at the moment of the frame.
struct Snapshot<'a> {
    block: &'a Block,
    /// On the system's clock.
    now: f64,
    lag: f32,
    previous: Option<&'a Vectors>,
}

impl Snapshot<'_> {
    /// The living, less those that are born after the moment of the frame.
    fn visible(&self) -> Mask {
        let (births, now) = (&self.block.births, self.now);
        match self.previous {
            Some(_) => lanes_where!(self.block.len, |lane| births[lane] <= now) & self.block.living,
            None => self.block.living,
        }
    }

    #[inline(always)]
    fn position(&self, lane: usize) -> Vec3 {
        let position = self.block.motion.position.get(lane);
        let previous =
            self.previous.map(|previous| previous.get(lane)).filter(|point| !point.x.is_nan());
        previous.map_or(position, |previous| position.lerp(previous, self.lag))
    }

    #[inline(always)]
    fn rotation(&self, lane: usize, age: f32) -> f32 {
        let read = |attribute| self.block.column(attribute).get(lane);
        let degrees = read(Attribute::Rotation) + read(Attribute::Spin) * age;
        // A GPU's sine is poor far from zero.
        if degrees.abs() > 3600.0 { degrees % 360.0 } else { degrees }.to_radians()
    }

    /// Hands on a run of lanes that share a style.
    fn sprites(&self, lanes: Mask, style: &Style, sheet: &mut Sheet) {
        let look = sheet.look(style);
        let flipbook = sheet.frame.looks[look as usize].texture.flipbook;
        for lane in lanes.iter() {
            let shown = style.appearance(self.block, lane, self.now);
            sheet.frame.sprites.push(Sprite {
                position: self.position(lane),
                size: shown.size,
                color: shown.color.into(),
                axis: self.block.motion.velocity.get(lane) * style.stretch,
                rotation: self.rotation(lane, shown.age),
                age: shown.age,
                life: shown.life,
                cell: flipbook.cell(shown.age, shown.life),
                look,
            });
        }
    }

    /// From a mesh's own space to its particle's place, heading and rotation.
    fn placement(&self, lane: usize, style: &Style, age: f32) -> Affine3A {
        let mut turn = Mat3::from_rotation_z(self.rotation(lane, age));
        if style.roll {
            let remembered = self.block.extra(Extra::Heading).map(|headings| headings.get(lane));
            let velocity =
                Some(self.block.motion.velocity.get(lane)).filter(|v| v.length_squared() > 1e-10);
            let forward =
                velocity.or(remembered).map_or(Vec3::Z, |heading| heading.normalize_or(Vec3::Z));
            // Going straight up or down, it is as if it had pitched there from facing +Z.
            let right = Vec3::Y.cross(forward).normalize_or(Vec3::X);
            turn = Mat3::from_cols(right, forward.cross(right), forward) * turn;
        }
        Affine3A::from_mat3_translation(turn, self.position(lane))
    }
}

/// What one `DrawParticleSystem` writes to.
struct Output<'a> {
    sheet: &'a mut Sheet,
    matrix: Affine3A,
    counts: &'a mut FxHashMap<Handle, u64>,
    calls: Vec<MeshCall>,
}

impl Output<'_> {
    fn block(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (block, visible) = (snapshot.block, snapshot.visible());
        if let [only] = &block.palette[..] {
            return self.run(snapshot, visible, only);
        }
        let mut lanes = visible.iter().peekable();
        while let Some(first) = lanes.next() {
            let mut run = Mask::only(first);
            while let Some(lane) =
                lanes.next_if(|lane| block.kinds.get(*lane) == block.kinds.get(first))
            {
                run.set(lane, true);
            }
            self.run(snapshot, run, block.kind(first))?;
        }
        Ok(())
    }

    fn run(&mut self, snapshot: &Snapshot, lanes: Mask, kind: &Kind) -> Result<()> {
        let style = Style::of(kind);
        if style.mesh.is_none() && style.mesh_func.is_none() {
            snapshot.sprites(lanes, style, self.sheet);
            return Ok(());
        }
        for lane in lanes.iter() {
            let shown = style.appearance(snapshot.block, lane, snapshot.now);
            let transform = self.matrix * snapshot.placement(lane, style, shown.age);
            if let Some(mesh) = &style.mesh {
                let transform = transform * Affine3A::from_scale(Vec3::splat(shown.size));
                self.sheet.instance(
                    mesh,
                    style,
                    Instance { transform, color: shown.color.into() },
                )?;
            }
            if let Some(callback) = &style.mesh_func {
                self.sheet.charge.try_grow(size_of::<MeshCall>())?;
                let particle = Handle(snapshot.block.ids[lane]);
                let count =
                    *self.counts.entry(particle).and_modify(|count| *count += 1).or_default();
                let (callback, color, traits) = (callback.id(), shown.color, kind.clone());
                self.calls.push(MeshCall { callback, particle, count, transform, color, traits });
            }
        }
        Ok(())
    }
}

impl Context {
    /// Draws a system.
    pub fn draw_particle_system(&mut self, ps: Handle) -> Result<()> {
        self.record_particles(ps).map(drop)
    }

    /// Draws a system, but for the mesh callbacks that it returns.
    pub(crate) fn record_particles(&mut self, ps: Handle) -> Result<Vec<MeshCall>> {
        self.allow_drawing()?;
        self.expect_set(SetKind::Particles, ps)?;
        let matrix = self.idle_pen()?.matrix;
        let (system, canvas) = (&self.world.systems[&ps], &mut self.canvas);
        let (particles, sheet) = (&system.particles, &mut canvas.sheet);
        let (lag, now) = match system.last_tick {
            Some((tick, began)) if tick == self.world.tick => {
                (canvas.lag, particles.clock - (particles.clock - began) * f64::from(canvas.lag))
            }
            _ => (0.0, particles.clock),
        };
        sheet.charge.try_grow(particles.count * size_of::<Sprite>())?;
        sheet.frame.sprites.reserve(particles.count);
        let (first_sprite, first_point) =
            (sheet.frame.sprites.len(), sheet.frame.ribbon_points.len());

        let mut output =
            Output { sheet, matrix, counts: &mut canvas.mesh_calls, calls: Vec::new() };
        for block in &particles.blocks {
            self.world.budget.check()?;
            let previous = block.extra(Extra::Previous).filter(|_| lag > 0.0);
            output.block(&Snapshot { block, now, lag, previous })?;
        }
        let Output { sheet, calls, .. } = output;
        canvas.trails.get(&ps).map_or(Ok(()), |trails| trails.draw(now, sheet))?;
        if matrix != Affine3A::IDENTITY {
            let (frame, scale) = (&mut sheet.frame, mean_scale(&matrix));
            for quad in frame.sprites[first_sprite..]
                .iter_mut()
                .chain(&mut frame.ribbon_points[first_point..])
            {
                *quad = quad.transformed(&matrix, scale);
            }
        }
        Ok(calls)
    }
}
