//! Where and when a frame shows each of the rows that it draws together.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::style::Style;
use crate::frame::SpriteKind;
#[cfg(feature = "lua")]
use crate::sim::storage::inputs::Inputs;
use crate::sim::storage::rows::RowSet;

#[derive(Clone, Copy, Debug)]
pub struct RowView {
    /// Where its coordinates have their origin in its spawner's, and then the factor on them.
    pub place: [f32; 4],
    pub turn: Quat,
    /// How far the frame is behind its last tick, as a share of a tick.
    pub lag: f32,
    /// Its effect time then.
    pub time: f32,
    pub tint: Vec4,
}

impl RowView {
    pub fn scale(&self) -> f32 {
        self.place[3]
    }

    pub fn matrix(&self) -> Affine3A {
        let [x, y, z, scale] = self.place;
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), self.turn, Vec3::new(x, y, z))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Views {
    /// By row.
    pub rows: Vec<RowView>,
    pub shown: RowSet,
    /// The first that was shown, which stands for all where they are alike.
    pub first: usize,
    pub has_turns: bool,
    pub scales_differ: bool,
    pub lags_differ: bool,
    pub times_differ: bool,
    pub tints_differ: bool,
    pub inputs_differ: bool,
    /// Those of each row, end to end.
    inputs: Vec<Vec4>,
    #[cfg(feature = "lua")]
    pub longest_lag: f32,
}

impl Views {
    /// Shows none of so many rows.
    #[cfg(feature = "lua")]
    pub fn reset(&mut self, rows: usize) {
        let mut views = std::mem::take(&mut self.rows);
        views.resize(
            rows,
            RowView {
                place: [0.0, 0.0, 0.0, 1.0],
                turn: Quat::IDENTITY,
                lag: 0.0,
                time: 0.0,
                tint: Vec4::ONE,
            },
        );
        *self = Self { rows: views, inputs: std::mem::take(&mut self.inputs), ..Self::default() };
    }

    #[inline]
    #[cfg(feature = "lua")]
    pub fn show(&mut self, row: usize, view: RowView) {
        if !self.shown.any() {
            self.first = row;
        }
        self.rows[row] = view;
        self.shown.set(row, true);
        let first = &self.rows[self.first];
        self.has_turns |= view.turn != Quat::IDENTITY;
        self.scales_differ |= view.scale() != first.scale();
        self.lags_differ |= view.lag != first.lag;
        self.times_differ |= view.time != first.time;
        self.tints_differ |= view.tint != first.tint;
        self.longest_lag = self.longest_lag.max(view.lag);
    }

    /// Takes the rows' inputs, for the shaders that read them.
    #[cfg(feature = "lua")]
    pub fn take_inputs(&mut self, inputs: &Inputs) {
        self.inputs.clear();
        self.inputs.extend((0..self.rows.len()).flat_map(|row| inputs.of_row(row)));
        let is_other = |row| self.inputs_of(row) != self.inputs_of(self.first);
        self.inputs_differ = !self.inputs.is_empty() && self.shown.iter().any(is_other);
    }

    pub fn inputs_of(&self, row: usize) -> &[Vec4] {
        let count = self.inputs.len() / self.rows.len();
        &self.inputs[row * count..][..count]
    }

    /// Whether a style needs a look for each row.
    pub fn differ_for(&self, style: &Style) -> bool {
        let is_planar =
            matches!(style.kind, SpriteKind::Flat | SpriteKind::Upright) || style.kind.is_tilted();
        self.has_turns && is_planar
            || self.scales_differ && (style.material.softness != 0.0 || style.depth.is_some())
            || style.material.reads().place
            || self.times_differ && style.material.reads_time()
            || self.tints_differ && style.material.is_tinted_last()
            || self.inputs_differ && style.material.reads_inputs()
    }
}
