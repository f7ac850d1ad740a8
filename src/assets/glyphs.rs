//! Text as triangles. Each glyph is a mesh, which is made once and then placed wherever it stands.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use ab_glyph::{Font, FontRef, GlyphId, OutlineCurve};
use dps_common::budget::Budget;
use earcut::Earcut;
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::mesh_builder::{Figure, FigureMode, MeshBuilder};
use super::text;
use crate::base::error::Result;
use crate::frame::{Mesh, Vertex};

/// The straight pieces that stand for one curve of an outline.
const PIECES: u8 = 6;

/// No real glyph has more curves, and cutting it up takes the square of their number.
const MOST_CURVES: usize = 2048;

/// How many glyphs and how many short texts are kept of a font, and how many fonts.
const KEPT: usize = 512;
const SHORT: usize = 64;
const FONTS: usize = 4;

/// Where the lines of a text lie along X.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Align {
    /// They start at 0.
    Left,
    /// Their middles are at 0.
    #[default]
    Center,
    /// They end at 0.
    Right,
}

/// A text whose lines are 1 high, and which has its middle at a height of 0.
pub struct Layout {
    /// Each with its place when its line starts at 0, and the width of that line.
    glyphs: Vec<(Arc<Mesh>, Vec2, f32)>,
    /// About the characters that the font lacks.
    pub warning: Option<String>,
}

impl Layout {
    pub fn glyphs(&self, align: Align) -> impl Iterator<Item = (&Arc<Mesh>, Vec2)> {
        let share = f32::from(align as u8) / 2.0;
        self.glyphs
            .iter()
            .map(move |(mesh, place, width)| (mesh, *place - Vec2::X * (share * width)))
    }
}

struct Typeface {
    /// `None` for the built-in font.
    file: Option<Weak<[u8]>>,
    shaper: harfrust::Font,
    glyphs: FxHashMap<u16, Option<Arc<Mesh>>>,
    texts: FxHashMap<String, Rc<Layout>>,
}

thread_local! {
    /// The latest is last.
    static TYPEFACES: RefCell<Vec<Typeface>> = RefCell::default();
}

/// `font` is a file's name and bytes.
pub fn lay_out(
    text: &str,
    font: Option<(&str, &Arc<[u8]>)>,
    budget: &Arc<Budget>,
) -> Result<Rc<Layout>> {
    text::check_length(text)?;
    let (name, bytes) = text::or_built_in(font.map(|(name, bytes)| (name, &**bytes)));
    let file = font.map(|(_, bytes)| Arc::downgrade(bytes));
    TYPEFACES.with_borrow_mut(|all| {
        let is_same = |known: &Typeface| {
            known.file.as_ref().map(Weak::as_ptr) == file.as_ref().map(Weak::as_ptr)
        };
        let typeface = match all.iter().position(is_same) {
            Some(index) => all.remove(index),
            None => {
                budget.afford(bytes.len())?;
                all.drain(..all.len().saturating_sub(FONTS - 1));
                let shaper =
                    harfrust::Font::new(bytes.to_vec(), 0).ok_or_else(|| text::broken(name))?;
                Typeface { file, shaper, glyphs: FxHashMap::default(), texts: FxHashMap::default() }
            }
        };
        all.push_mut(typeface).lay_out(text, name, bytes, budget)
    })
}

impl Typeface {
    fn lay_out(
        &mut self,
        text: &str,
        name: &str,
        bytes: &[u8],
        budget: &Budget,
    ) -> Result<Rc<Layout>> {
        if let Some(known) = self.texts.get(text) {
            return Ok(known.clone());
        }
        if self.texts.len() >= KEPT || self.glyphs.len() >= KEPT {
            self.texts.clear();
            self.glyphs.clear();
        }

        let font = text::outlines(name, bytes)?;
        let lines = text::set_lines(text, name, &self.shaper)?;
        let unit = font.height_unscaled().recip();
        let mut glyphs = Vec::new();
        for (row, (line, width)) in lines.iter().enumerate() {
            let baseline = lines.len() as f32 / 2.0 - row as f32 - font.ascent_unscaled() * unit;
            for glyph in line {
                if let Entry::Vacant(entry) = self.glyphs.entry(glyph.id) {
                    budget.check()?;
                    entry.insert(glyph_mesh(&font, glyph.id, name)?);
                }
                let place =
                    Vec2::from(glyph.place.map(|along| along as f32 * unit)) + Vec2::Y * baseline;
                glyphs.extend(
                    self.glyphs[&glyph.id].clone().map(|mesh| (mesh, place, *width as f32 * unit)),
                );
            }
        }

        let layout =
            Rc::new(Layout { glyphs, warning: text::undrawn(&font, &lines, name, "DrawText") });
        self.texts.extend((text.len() <= SHORT).then(|| (text.into(), layout.clone())));
        Ok(layout)
    }
}

/// The closed outlines that some curves make.
fn contours(curves: &[OutlineCurve], unit: f32) -> Vec<Vec<Vec2>> {
    let mut contours = Vec::<Vec<Vec2>>::new();
    for curve in curves {
        let controls = match *curve {
            OutlineCurve::Line(a, b) => vec![a, b],
            OutlineCurve::Quad(a, b, c) => vec![a, b, c],
            OutlineCurve::Cubic(a, b, c, d) => vec![a, b, c, d],
        };
        let controls: Vec<_> =
            controls.iter().map(|point| Vec2::new(point.x, point.y) * unit).collect();
        let is_open =
            |last: &Vec<Vec2>| last.last() == controls.first() && last.last() != last.first();
        if !contours.last().is_some_and(is_open) {
            contours.push(controls[..1].into());
        }
        let pieces = if controls.len() == 2 { 1 } else { PIECES };
        let points =
            (1..=pieces).map(|piece| bezier(&controls, f32::from(piece) / f32::from(pieces)));
        contours.last_mut().into_iter().for_each(|contour| contour.extend(points.clone()));
    }
    contours
}

fn bezier(controls: &[Vec2], t: f32) -> Vec2 {
    match controls {
        [only] => *only,
        _ => bezier(&controls[..controls.len() - 1], t) * (1.0 - t) + bezier(&controls[1..], t) * t,
    }
}

/// Twice its area, which is above 0 if it runs anticlockwise.
fn area(contour: &[Vec2]) -> f32 {
    contour.array_windows().map(|[a, b]| a.perp_dot(*b)).sum()
}

fn contains(contour: &[Vec2], point: Vec2) -> bool {
    let crosses = |[a, b]: &&[Vec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y)
    };
    contour.array_windows().filter(crosses).count() % 2 == 1
}

/// `None` for one that has no ink.
fn glyph_mesh(font: &FontRef, id: u16, name: &str) -> Result<Option<Arc<Mesh>>> {
    let Some(outline) = font.outline(GlyphId(id)) else { return Ok(None) };
    if outline.curves.len() > MOST_CURVES {
        return Err(text::broken(name));
    }
    let mut contours = contours(&outline.curves, font.height_unscaled().recip());
    contours.sort_by(|a, b| area(a).abs().total_cmp(&area(b).abs()));

    // The largest is no hole, and a hole runs the other way. It belongs to the smallest that is round it.
    let outward = contours.last().map_or(0.0, |largest| area(largest));
    let (solids, mut holes): (Vec<_>, Vec<_>) =
        contours.into_iter().partition(|own| area(own) * outward > 0.0);
    let mut figure = Figure::new(FigureMode::Triangles);
    for mut corners in solids {
        let mut starts = Vec::new();
        for hole in holes.extract_if(.., |hole| contains(&corners, hole[0])).collect::<Vec<_>>() {
            starts.push(corners.len() as u32);
            corners.extend(hole);
        }
        let mut indexes = Vec::<u32>::new();
        Earcut::new().earcut(
            corners.iter().map(|corner| corner.as_dvec2().to_array()),
            &starts,
            &mut indexes,
        );
        figure.vertices.extend(indexes.iter().map(|index| corners[*index as usize]).map(
            |corner| Vertex {
                position: corner.extend(0.0).into(),
                normal: [0.0; 3],
                uv: corner.into(),
                color: [1.0; 4],
            },
        ));
    }

    let mut builder = MeshBuilder::new(&Budget::unlimited());
    builder.add(&figure)?;
    Ok((!builder.is_empty()).then(|| builder.finish()))
}
