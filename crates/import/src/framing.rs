//! Where an effect's particles go, from a rough simulation of a few, so that a camera can be aimed.

use glam::DVec3;

use super::model::{
    BirthPlace, EmitterFigure, ForeignEffect, ForeignEmitter, ForeignMotion, LaunchRule,
};
use super::values::{ValueTrack, heading};

const SAMPLES: u32 = 48;
const STEPS: u32 = 120;
/// The steps from one place that counts to the next.
const STRIDE: u32 = 5;
/// The share of an emitter's places that may lie beyond each side.
const STRAYS: f64 = 0.02;
/// The seconds of playing that are framed. To frame all of a long life would make everything too
/// small to see.
const WATCHED: f64 = 5.0;

/// The two corners of a box round most of what shows.
pub fn bounds(effect: &ForeignEffect) -> [DVec3; 2] {
    let corners = effect.emitters.iter().map(|emitter| {
        let path: Vec<_> = (0..SAMPLES)
            .flat_map(|sample| path(emitter, sample, effect.prewarm + WATCHED))
            .collect();
        [-1.0, 1.0].map(|side| {
            DVec3::from([0, 1, 2].map(|axis| {
                let mut reaches: Vec<_> = path
                    .iter()
                    .map(|(place, radius)| side * place[axis] + radius)
                    .filter(|reach| reach.is_finite())
                    .collect();
                reaches.sort_by(|a, b| b.total_cmp(a));
                reaches
                    .get((STRAYS * reaches.len() as f64) as usize)
                    .map_or(emitter.center[axis], |reach| side * reach)
                    .clamp(-1e7, 1e7)
            }))
        })
    });
    // Among many emitters, the few that reach farthest would make the rest too small to see.
    let corners: Vec<_> = corners.collect();
    [(0, -1.0), (1, 1.0)].map(|(corner, side)| {
        DVec3::from([0, 1, 2].map(|axis| {
            let mut reaches: Vec<_> = corners.iter().map(|own| side * own[corner][axis]).collect();
            reaches.sort_by(|a, b| b.total_cmp(a));
            let centers = effect.emitters.iter().map(|emitter| side * emitter.center[axis]);
            side * centers
                .fold(reaches[if reaches.len() < 12 { 0 } else { reaches.len() / 3 }], f64::max)
        }))
    })
}

/// One particle's places while it shows and is no older than `oldest`, each with its radius.
fn path(emitter: &ForeignEmitter, sample: u32, oldest: f64) -> Vec<(DVec3, f64)> {
    // Multiples of roots of primes are spread evenly, and apart from each other.
    let draw = |which: usize| {
        (f64::from(sample + 1)
            * [2.0_f64, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0, 23.0, 29.0][which].sqrt())
        .fract()
    };
    let signed = |which| 2.0 * draw(which) - 1.0;
    let at = |track: &ValueTrack, t, which| track.at(t, [draw(which), draw(9 - which)]);
    let mut place = match &emitter.place {
        BirthPlace::Box(axes) => (0..).zip(axes).map(|(which, axis)| *axis * signed(which)).sum(),
        BirthPlace::Ball { radius: size, .. } | BirthPlace::Ring { outer: size, .. } => {
            DVec3::new(signed(0), signed(1), signed(2)).normalize_or_zero() * size
        }
        BirthPlace::Pixels { corner, sides, .. } => {
            *corner + sides[0] * draw(0) + sides[1] * draw(1)
        }
        BirthPlace::Figure(EmitterFigure::Line, [width, height]) => {
            DVec3::new(width.range().high, height.range().high, 0.0) * draw(0)
        }
        BirthPlace::Figure(_, [width, height]) => {
            DVec3::new(width.range().high * signed(0), height.range().high * signed(1), 0.0) / 2.0
        }
    } + DVec3::new(
        emitter.offset[0].at(draw(7)),
        emitter.offset[1].at(draw(8)),
        0.0,
    );
    let lifetime = at(&emitter.lifetime, draw(2), 3).max(0.0);
    let dt = lifetime.min(oldest) / f64::from(STEPS);
    let watched = (oldest / lifetime).min(1.0);
    let mut velocity = match emitter.motion {
        ForeignMotion::Forces(LaunchRule::Fan { speed, angle }, _) => {
            heading(angle.at(draw(4))) * speed.at(draw(5))
        }
        ForeignMotion::Forces(LaunchRule::Patch { speed, axes: [ahead, side, up], spread }, _) => {
            let [yaw, pitch] = [heading(spread[0] * signed(4)), heading(spread[1] * signed(6))];
            ((ahead * yaw.x + side * yaw.y) * pitch.x + up * pitch.y) * speed.at(draw(5))
        }
        _ => DVec3::ZERO,
    };
    let step = |step: u32| {
        let t = watched * f64::from(step) / f64::from(STEPS);
        let before = place;
        match &emitter.motion {
            ForeignMotion::Orbit { radius, phase, turn } => {
                place = -heading(phase.at(draw(4)) + turn.at(draw(5)) * dt * f64::from(step))
                    * at(radius, t, 6)
            }
            ForeignMotion::Steered { speed, angle, drift } => {
                let angle = if let BirthPlace::Figure(EmitterFigure::Rim(angles, true), _) =
                    emitter.place
                {
                    angles.at(draw(4))
                } else {
                    at(angle, t, 4)
                };
                place += (heading(angle) * at(speed, t, 5)
                    + DVec3::new(at(&drift[0], t, 6), at(&drift[1], t, 7), 0.0))
                    * dt;
            }
            ForeignMotion::Forces(_, forces) => {
                let round =
                    forces.axis.cross(place).normalize_or_zero() * at(&forces.tangential, t, 7);
                velocity += (forces.gravity
                    + place.normalize_or_zero() * at(&forces.radial, t, 6)
                    + round
                    + velocity.normalize_or_zero() * at(&forces.linear, t, 8))
                    * dt;
                let loss = at(&forces.friction, t, 9)
                    * dt
                    * if forces.is_drag { velocity.length_squared() } else { 1.0 };
                velocity = velocity.normalize_or_zero() * (velocity.length() - loss).max(0.0);
                let turn = heading(at(&forces.orbit, t, 3) * dt);
                place = turn.truncate().rotate(place.truncate()).extend(place.z) + velocity * dt;
            }
        }
        let look = &emitter.look;
        let shown =
            if matches!(emitter.motion, ForeignMotion::Orbit { .. }) { place } else { before };
        let size = look
            .height
            .iter()
            .fold(at(&look.size, t, 1).abs() * look.aspect.y.abs().max(1.0), |size, height| {
                size.max(at(height, t, 2))
            });
        (step.is_multiple_of(STRIDE) && at(&look.color[3], t, 0) > 0.02)
            .then_some((emitter.center + shown, size / 2.0))
    };
    (0..STEPS).filter_map(step).collect()
}
