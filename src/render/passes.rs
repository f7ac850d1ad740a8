//! The order in which a frame's translucent things are drawn.

use super::batches::{Batches, Run};
use crate::frame::pieces::{Piece, Pieces};
use crate::frame::{Frame, Material, View};

pub enum Pass<'a> {
    Meshes(&'a [Piece<'a>]),
    Quads(Run<'a>),
}

/// The parts of a layer, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PassPhase {
    Sorted,
    Light,
    /// These draw how far to shift what the others have drawn.
    Distortion,
}

/// A layer, and a part of it.
pub type PassSection = (i32, PassPhase);

fn section(material: &Material, phase: PassPhase) -> PassSection {
    (material.layer, if material.distortion == 0.0 { phase } else { PassPhase::Distortion })
}

/// All but the opaque pieces, section by section.
pub fn list<'a>(
    frame: &'a Frame,
    view: &View,
    batches: &'a Batches,
    pieces: &'a Pieces,
) -> Vec<(PassSection, Pass<'a>)> {
    let quads = |phase| {
        move |run: Run<'a>| (section(&frame.looks[run.1.look].material, phase), Pass::Quads(run))
    };
    let meshes = |pieces: &'a [Piece], phase| {
        let alike =
            pieces.chunk_by(move |a, b| section(a.material, phase) == section(b.material, phase));
        alike.map(move |pieces| (section(pieces[0].material, phase), Pass::Meshes(pieces)))
    };
    let mut passes = Vec::new();
    let mut rest = &pieces.sorted[..];
    let mut drawn = 0;
    let depths = view.depths(frame.stage.order);
    // Each run of meshes that has no quad within its turns goes in between the quads.
    while let Some(first) = rest.first() {
        let quads_before = |piece: &Piece| {
            batches.count_before(
                frame,
                depths,
                (piece.turn.0, piece.turn.1, piece.turn.2.saturating_add(1)),
            )
        };
        let until = quads_before(first).max(drawn);
        let run =
            rest.split_off(..rest.partition_point(|piece| quads_before(piece) <= until).max(1));
        passes
            .extend(batches.sorted_runs(frame, depths, drawn..until).map(quads(PassPhase::Sorted)));
        passes.extend(meshes(run.unwrap_or_default(), PassPhase::Sorted));
        drawn = until;
    }
    passes.extend(
        batches
            .sorted_runs(frame, depths, drawn..batches.sorted(frame).len())
            .map(quads(PassPhase::Sorted)),
    );
    passes.extend(meshes(&pieces.others, PassPhase::Light));
    passes.extend(batches.other_runs(frame).map(quads(PassPhase::Light)));
    passes.sort_by_key(|(section, _)| *section);
    passes
}
