//! One block at the moment of a frame, with what drawing needs worked out in vector loops.

use std::ops::Range;

use glam::{Affine3A, Mat3, Vec3, Vec4};

use super::style::{Appearance, Style, age_and_life};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::frame::{Flipbook, Sprite};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::particle::reached;

/// Working space, which serves one block after another.
pub struct Workspace {
    ages: Lanes,
    lives: Lanes,
    /// In radians.
    rotations: Lanes,
    positions: Vectors,
    /// For columns that are not kept lane by lane.
    spares: [Option<Lanes>; 5],
}

#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub block: &'a Block,
    /// Those that are alive at the moment of the frame.
    pub visible: Mask,
    ages: &'a Lanes,
    lives: &'a Lanes,
    rotations: &'a Lanes,
    positions: &'a Vectors,
    color: [&'a Lanes; 4],
    sizes: &'a Lanes,
}

impl Workspace {
    pub fn new() -> Self {
        let zero = Lanes::splat(0.0);
        let positions = Vectors::splat(0.0);
        Self { ages: zero, lives: zero, rotations: zero, positions, spares: [None; 5] }
    }

    /// `ahead` runs from the frame to the last tick on the system's clock, and is `lag` of a tick.
    pub fn snapshot<'a>(
        &'a mut self,
        block: &'a Block,
        ahead: Range<f64>,
        lag: f32,
    ) -> Snapshot<'a> {
        let now = ahead.start;
        let Self { ages, lives, rotations, positions, spares: [a, b, c, d, e] } = self;
        let (count, births) = (block.len, &block.births);
        let (lifetimes, out) =
            (block.column(Attribute::Lifetime).lanes(a), (&mut *ages, &mut *lives));
        for_lanes!(count, |lane| {
            (out.0[lane], out.1[lane]) = age_and_life(now - births[lane], lifetimes[lane]);
        });

        let angles = block.column(Attribute::Rotation).lanes(a);
        let (spins, ages, out) = (block.column(Attribute::Spin).lanes(b), &*ages, &mut *rotations);
        let degrees = move |lane: usize| angles[lane] + spins[lane] * ages[lane];
        for_lanes!(count, |lane| out[lane] = degrees(lane).to_radians());
        // A GPU's sine is poor far from zero.
        for lane in lanes_where!(count, |lane| degrees(lane).abs() > 3600.0).iter() {
            rotations[lane] = (degrees(lane) % 360.0).to_radians();
        }

        let (mut visible, latest) = (block.living, &block.motion.position);
        let positions = match block.extra(Extra::Previous).filter(|_| lag > 0.0) {
            Some(previous) => {
                visible = alive_at(block, previous, ahead);
                let out = &mut *positions;
                for_lanes!(count, |lane| {
                    let (position, previous) = (latest.get(lane), previous.get(lane));
                    let between = position.lerp(previous, lag);
                    out.set(lane, if previous.x.is_nan() { position } else { between });
                });
                positions
            }
            None => latest,
        };
        let lanes = |attribute, spare| block.column(attribute).lanes(spare);
        let [red, green, blue, alpha] = Attribute::COLOR;
        let color = [lanes(red, a), lanes(green, b), lanes(blue, c), lanes(alpha, d)];
        let sizes = lanes(Attribute::Size, e);
        Snapshot { block, visible, ages, lives, rotations, positions, color, sizes }
    }
}

/// The particles that a frame at the start of `ahead` shows, when the simulation is at its end.
fn alive_at(block: &Block, previous: &Vectors, ahead: Range<f64>) -> Mask {
    let (births, now, mut alive) = (&block.births, ahead.start, block.living);
    let lifetimes = block.column(Attribute::Lifetime);
    for lane in block.aged_out.iter() {
        alive.set(lane, births[lane] + reached(lifetimes.get(lane)) > now);
    }
    // A source's births wait for their moment. What a script adds, or makes young again, shows at
    // once, as whatever it replaces has gone at once.
    for lane in (alive & lanes_where!(block.len, |lane| births[lane] > now)).iter() {
        let (from, to) = (previous.get(lane), block.motion.position.get(lane));
        let is_made_young = births[lane] >= ahead.end && from != to;
        alive.set(lane, from.is_nan() || is_made_young);
    }
    alive
}

impl Snapshot<'_> {
    #[inline(always)]
    pub fn appearance(&self, lane: usize, style: &Style) -> Appearance {
        let [red, green, blue, alpha] = self.color;
        style.shade(Appearance {
            color: Vec4::new(red[lane], green[lane], blue[lane], alpha[lane]),
            size: self.sizes[lane],
            age: self.ages[lane],
            life: self.lives[lane],
        })
    }

    /// Adds the sprites of lanes that share a style.
    pub fn sprites(
        &self,
        lanes: Mask,
        style: &Style,
        look: u32,
        flipbook: Flipbook,
        sprites: &mut Vec<Sprite>,
    ) {
        let (shown, velocity, stretch) = (*self, &self.block.motion.velocity, style.stretch);
        let first = sprites.len();
        for run in lanes.runs() {
            sprites.extend((run.start..run.end.min(LANES)).map(move |lane| {
                let Appearance { color, size, age, life } = shown.appearance(lane, style);
                Sprite {
                    position: shown.positions.get(lane),
                    color: color.into(),
                    axis: if stretch == 0.0 { Vec3::ZERO } else { velocity.get(lane) * stretch },
                    rotation: shown.rotations[lane],
                    cell: 0,
                    size,
                    age,
                    life,
                    look,
                }
            }));
        }
        if flipbook.columns * flipbook.rows > 1 {
            for sprite in &mut sprites[first..] {
                sprite.cell = flipbook.cell(sprite.age, sprite.life);
            }
        }
    }

    /// From a mesh's own space to its particle's place, heading and rotation.
    pub fn placement(&self, lane: usize, style: &Style) -> Affine3A {
        let mut turn = Mat3::from_rotation_z(self.rotations[lane]);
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
        Affine3A::from_mat3_translation(turn, self.positions.get(lane))
    }
}
