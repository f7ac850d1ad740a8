//! The sprites of attached particles, which turn and grow with their carriers.

use glam::{Mat3, Vec3};

use super::moment::Showing;
use super::style::Style;
use crate::base::lanes::{VECTOR, Vector};
use crate::base::maths::atan2;
use crate::frame::SpriteKind;
use crate::frame::packed::{Channel, Chunk};
use crate::sim::storage::attached;
use crate::sim::storage::block::{Block, SharedTraits};
use crate::sim::storage::rows::row_at;

const SCALE: [Channel; 2] = [Channel::ScaleX, Channel::ScaleY];
const TURN: [Channel; 3] = [Channel::TiltX, Channel::TiltY, Channel::Rotation];

/// Whether a kind's sprites take their carrier's turn, and whether its scale.
fn takes(kind: &SharedTraits, showing: &Showing) -> [bool; 2] {
    let attach = kind.as_ref().map(|traits| traits.tie.attach).unwrap_or_default();
    let style = Style::of(kind);
    [attach.orientation && style.kind.is_tilted(), attach.scale && showing.mounts.has_scales]
        .map(|takes| takes && style.is_sprite())
}

/// Gives a chunk a column for each channel that carriers change.
pub fn lay_out(block: &Block, showing: &Showing, chunk: &mut Chunk) {
    for [turns, scales] in block.palette.iter().map(|kind| takes(kind, showing)) {
        let channels = TURN.iter().filter(|_| turns).chain(SCALE.iter().filter(|_| scales));
        channels.for_each(|channel| chunk.set(*channel, None));
    }
}

/// The radians about X, Y and Z that make a turn.
fn angles_of(turn: Mat3) -> Vec3 {
    let front = turn.z_axis;
    let x = atan2(-front.y, front.with_y(0.0).length());
    let y = atan2(front.x, front.z);
    let right = (Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x)).transpose() * turn.x_axis;
    Vec3::new(x, y, atan2(right.y, right.x))
}

/// Applies the carriers' turns and scales to the columns of a chunk, which start at `vectors`.
pub fn write(block: &Block, showing: &Showing, chunk: &Chunk, vectors: &mut [Vector]) {
    let numbers: &mut [f32] = bytemuck::cast_slice_mut(vectors);
    let start = |channel| chunk.column(channel).map_or(0, |column| column.start * VECTOR);
    let turn_starts = TURN.map(start);
    let scale_starts = SCALE.map(start);

    for (lanes, kind) in block.runs_of_kind() {
        let [turns, scales] = takes(kind, showing);
        for lane in lanes.take_while(|_| turns || scales).filter(|lane| chunk.shown.has(*lane)) {
            if scales && let Some(holder) = attached::holder(block, lane) {
                let scale = showing.mounts.frame(row_at(&block.ids, lane), holder.mount).scale;
                // A sprite that lies flat has its height along Z.
                let is_level = matches!(Style::of(kind).kind, SpriteKind::Flat | SpriteKind::Decal);
                numbers[scale_starts[0] + lane] *= scale.x;
                numbers[scale_starts[1] + lane] *= if is_level { scale.z } else { scale.y };
            }
            if turns && let Some((outer, _)) = showing.carried(block, lane) {
                let [x, y, z] = turn_starts.map(|start| numbers[start + lane]);
                let own =
                    Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x) * Mat3::from_rotation_z(z);
                for (start, angle) in turn_starts.into_iter().zip(angles_of(outer * own).to_array())
                {
                    numbers[start + lane] = angle;
                }
            }
        }
    }
}
