//! From a line of text to glyphs in their places, with accents, ligatures, joined scripts and
//! right-to-left runs.

use std::ops::Range;

use harfrust::{Buffer, Direction, Script, ShapeError, ShapeOptions, ShaperFont};
use unicode_bidi::ParagraphBidiInfo;

/// In the font's units, with y upward.
pub struct ShapedGlyph {
    pub id: u16,
    /// The first of those that it stands for.
    pub character: char,
    pub place: [i64; 2],
    pub advance: i64,
}

/// The glyphs from left to right, and the line's width.
pub fn shape(font: &ShaperFont, line: &str) -> Result<(Vec<ShapedGlyph>, i64), ShapeError> {
    let mut glyphs = Vec::new();
    let mut pen = 0;
    for (run, direction) in runs(line) {
        let text = &line[run];
        let mut buffer = Buffer::new();
        buffer.push_str(text);
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        harfrust::shape(font, &mut buffer, ShapeOptions::default())?;
        for (glyph, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let rest = text.get(glyph.cluster as usize..).unwrap_or_default();
            glyphs.push(ShapedGlyph {
                id: glyph.glyph_id as u16,
                character: rest.chars().next().unwrap_or(' '),
                place: [pen + i64::from(position.x_offset), position.y_offset.into()],
                advance: position.x_advance.into(),
            });
            pen += i64::from(position.x_advance);
        }
    }
    Ok((glyphs, pen))
}

/// Stretches of one direction and one script, from left to right.
fn runs(line: &str) -> Vec<(Range<usize>, Direction)> {
    if line.is_empty() {
        return Vec::new();
    }
    let (levels, ordered) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    let mut runs = Vec::new();
    for run in ordered {
        let is_reversed = levels[run.start].is_rtl();
        let mut parts = by_script(line, run);
        if is_reversed {
            parts.reverse();
        }
        let direction = if is_reversed { Direction::RightToLeft } else { Direction::LeftToRight };
        runs.extend(parts.into_iter().map(|part| (part, direction)));
    }
    runs
}

/// Spaces, signs and accents go with the letters before them.
fn by_script(line: &str, run: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = run.start;
    let mut current = None;
    for (at, character) in line[run.clone()].char_indices() {
        let script = harfrust::unicode::script(character.into());
        if [Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(&script) {
            continue;
        }
        if current.replace(script).is_some_and(|earlier| earlier != script) {
            parts.push(start..run.start + at);
            start = run.start + at;
        }
    }
    parts.push(start..run.end);
    parts
}
