//! The order in which a frame's translucent things are drawn.

use super::batches::{Batches, Run};
use super::gases::Slab;
use crate::frame::marker::Turn;
use crate::frame::pieces::{Piece, Pieces};
use crate::frame::{Frame, Material, View};

/// It borrows a frame, and a list of that one's pieces.
pub enum Pass<'a, 'b> {
    Meshes(&'b [Piece<'a>]),
    Quads(Run<'a>),
    Volume(Slab),
    /// The game draws what it has marked with this number.
    Marker(#[cfg_attr(not(feature = "render"), expect(dead_code))] usize),
}

/// The parts of a layer, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PassPhase {
    /// These are in a layer of their own, below all others.
    Decal,
    /// Liquids, which spray and mist are mostly in front of.
    Surface,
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
pub fn list<'a, 'b>(
    frame: &'a Frame,
    view: &View,
    batches: &'a Batches,
    pieces: &'b Pieces<'a>,
    slabs: Vec<(Turn, Slab)>,
) -> Vec<(PassSection, Pass<'a, 'b>)> {
    let quads = |phase| {
        move |run: Run<'a>| (section(&frame.looks[run.1.look].material, phase), Pass::Quads(run))
    };
    let meshes = |pieces: &'b [Piece<'a>], phase| {
        let alike =
            pieces.chunk_by(move |a, b| section(a.material, phase) == section(b.material, phase));
        alike.map(move |pieces| (section(pieces[0].material, phase), Pass::Meshes(pieces)))
    };
    let depths = view.depths(frame.stage.order);
    let quads_until = |(layer, call, rank): Turn| {
        batches.count_before(frame, depths, (layer, call, rank.saturating_add(1)))
    };
    let mut drawn = 0;
    let mut add_quads = |passes: &mut Vec<_>, until: usize| {
        let range = drawn..until.max(drawn);
        drawn = range.end;
        passes.extend(batches.sorted_runs(frame, depths, range).map(quads(PassPhase::Sorted)));
    };
    // Each run of meshes that has no quad within its turns goes in between the quads.
    let mut add_sorted = |passes: &mut Vec<_>, mut rest: &'b [Piece<'a>], end: usize| {
        while let Some(first) = rest.first() {
            let until = quads_until(first.turn);
            let run = rest
                .split_off(..rest.partition_point(|piece| quads_until(piece.turn) <= until).max(1));
            add_quads(passes, until);
            passes.extend(meshes(run.unwrap_or_default(), PassPhase::Sorted));
        }
        add_quads(passes, end);
    };
    let mut passes = Vec::new();
    let mut rest = &pieces.sorted[..];
    let markers =
        frame.marker_turns(view).zip(0..).map(|(turn, number)| (turn, Pass::Marker(number)));
    let mut others: Vec<_> =
        markers.chain(slabs.into_iter().map(|(turn, slab)| (turn, Pass::Volume(slab)))).collect();
    others.sort_by_key(|(turn, _)| *turn);
    for (turn, pass) in others {
        let before = rest.split_off(..rest.partition_point(|piece| piece.turn <= turn));
        add_sorted(&mut passes, before.unwrap_or_default(), quads_until(turn));
        match (passes.last_mut(), pass) {
            // Slabs with nothing between them are one.
            (Some((_, Pass::Volume((last, depths)))), Pass::Volume((own, nearer)))
                if *last == own =>
            {
                depths.start = nearer.start
            }
            (_, pass) => passes.push(((turn.0, PassPhase::Sorted), pass)),
        }
    }
    add_sorted(&mut passes, rest, batches.sorted(frame).len());
    passes.extend(meshes(&pieces.others, PassPhase::Light));
    passes.extend(batches.other_runs(frame).map(quads(PassPhase::Light)));
    passes.sort_by_key(|(section, _)| *section);
    for (section, pass) in &mut passes {
        if section.1 == PassPhase::Light
            && matches!(pass, Pass::Quads((_, batch, _)) if batch.variant.decal)
        {
            *section = (i32::MIN, PassPhase::Decal);
        }
        if matches!(pass, Pass::Quads((_, batch, _)) if batch.is_surface) {
            section.1 = PassPhase::Surface;
        }
    }
    passes.sort_by_key(|(section, _)| *section);
    passes
}
