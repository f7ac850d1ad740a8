//! The places of a game's own translucent things in the order of drawing.

use glam::Vec3;

use super::{DrawOrder, Frame, View};

/// What decides when a sorted thing is drawn: its layer, its draw call, and its rank by depth.
pub type Turn = (i32, u32, u32);

#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub position: Vec3,
    layer: i32,
    call: u32,
}

impl Frame {
    /// Has one of the game's own translucent things, such as a pane of glass, sorted as a sprite in
    /// this place and layer would be. Returns its number, by which a [`DrawList`](super::DrawList)
    /// or the renderer says when to draw it. Those count from 0.
    pub fn add_marker(&mut self, position: Vec3, layer: i32) -> usize {
        let keeps_order = self.stage.order == DrawOrder::AsCalled;
        self.calls += u32::from(keeps_order);
        let call = if keeps_order { self.calls } else { 0 };
        self.markers.push(Marker { position, layer, call });
        self.markers.len() - 1
    }

    /// In the order of their numbers.
    pub(crate) fn marker_turns(&self, view: &View) -> impl Iterator<Item = Turn> {
        let depths = view.depths(self.stage.order);
        self.markers.iter().map(move |own| (own.layer, own.call, depths.rank(own.position)))
    }
}
