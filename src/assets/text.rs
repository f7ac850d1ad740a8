//! Text as a texture.

use std::collections::BTreeSet;
use std::sync::Arc;

use ab_glyph::{Font, FontRef, Glyph, GlyphId, ScaleFont, point};
use dps_common::budget::Budget;
use harfrust::ShaperFont;

use super::picture;
use super::shaping::{self, ShapedGlyph};
use crate::base::error::{Error, Result};
use crate::base::limits::TEXTURE_SIDE;
use crate::frame::{Flipbook, Sampling, Texture};

/// The most characters in a text.
const LONGEST: usize = 10_000;

pub(super) fn check_length(text: &str) -> Result<()> {
    Error::check_limit(text.chars().take(LONGEST + 1).count(), LONGEST, "characters in a text")
}

pub(super) fn broken(file: &str) -> Error {
    Error::file(file, "it is not a TTF or OTF font, or it is damaged")
}

/// A font file's name and bytes, or those of the built-in font.
pub(super) fn or_built_in<'a>(font: Option<(&'a str, &'a [u8])>) -> (&'a str, &'a [u8]) {
    font.unwrap_or_else(|| ("the built-in font", built_in_font()))
}

pub(super) fn outlines<'a>(file: &str, bytes: &'a [u8]) -> Result<FontRef<'a>> {
    FontRef::try_from_slice(bytes)
        .ok()
        .filter(|font| font.height_unscaled() > 0.0)
        .ok_or_else(|| broken(file))
}

pub(super) fn set_lines(text: &str, file: &str, font: &harfrust::Font) -> Result<Vec<TextLine>> {
    let shaper = ShaperFont::new(font);
    let lines =
        text.lines().map(|line| shaping::shape(&shaper, &line.replace(char::is_control, " ")));
    lines.collect::<Result<_, _>>().map_err(|_| broken(file))
}

/// In a browser the font is a file of its own, so that only a page that shows text fetches it.
#[cfg(target_os = "emscripten")]
static FONT_SOURCE: std::sync::OnceLock<fn() -> &'static [u8]> = std::sync::OnceLock::new();

/// Says how to fetch the font that `NewText` uses unless it is given one. Only the first call
/// counts.
#[cfg(target_os = "emscripten")]
pub fn set_font_source(fetch: fn() -> &'static [u8]) {
    FONT_SOURCE.get_or_init(|| fetch);
}

fn built_in_font() -> &'static [u8] {
    #[cfg(target_os = "emscripten")]
    return FONT_SOURCE.get().map_or(&[], |fetch| fetch());
    #[cfg(not(target_os = "emscripten"))]
    dejavu::sans::bold()
}

/// White text on nothing, `height` pixels high in all. Its lines are centred. `font` is a file's
/// name and bytes.
pub fn render(
    text: &str,
    font: Option<(&str, &[u8])>,
    height: u64,
    budget: &Arc<Budget>,
) -> Result<Arc<Texture>> {
    check_length(text)?;
    if !(1..=TEXTURE_SIDE.into()).contains(&height) {
        return Err(Error::invalid(
            "height",
            format!("a height from 1 to the limit of {TEXTURE_SIDE}"),
            height,
        ));
    }
    let (file, bytes) = or_built_in(font);
    let _copy = budget.reserve(bytes.len())?;
    let shaper = harfrust::Font::new(bytes.to_vec(), 0).ok_or_else(|| broken(file))?;
    let font = outlines(file, bytes)?;
    let lines = set_lines(text, file, &shaper)?;
    let (line_height, shift) = fit(&font, &lines, height as f32, budget)?;
    let font = font.as_scaled(line_height);
    let unit = font.h_scale_factor();
    let mut glyphs = Vec::new();
    let mut reach = 0.5_f32;
    for ((line, width), row) in lines.iter().zip(0_u16..) {
        let half = *width as f32 * unit / 2.0;
        let baseline = shift + font.ascent() + font.height() * f32::from(row);
        reach = reach.max(half);
        glyphs.extend(line.iter().map(|&ShapedGlyph { id, place: [x, y], .. }| Glyph {
            id: GlyphId(id),
            scale: font.scale(),
            position: point(x as f32 * unit - half, baseline - y as f32 * unit),
        }));
    }
    for glyph in &glyphs {
        budget.check()?;
        let Some(bounds) = font.outline_glyph(glyph.clone()).map(|outline| outline.px_bounds())
        else {
            continue;
        };
        // Its pixels are allocated whole, however little of it is in the picture.
        if !(0.0..16.0 * font.height() + 4.0).contains(&bounds.width().max(bounds.height())) {
            return Err(broken(file));
        }
        budget.afford((4.0 * bounds.width() * bounds.height()) as usize)?;
        reach = reach.max(-bounds.min.x).max(bounds.max.x);
    }
    let width = 2 * reach.ceil().min(1e9) as u64;
    if width > TEXTURE_SIDE.into() {
        let expected = format!("one that is at most {TEXTURE_SIDE} pixels wide; lower the height");
        return Err(Error::invalid("text", expected, format!("one of {width}")));
    }

    let charge = picture::reserve(width, height, budget)?;
    let mut pixels = vec![[255, 255, 255, 0_u8]; (width * height) as usize];
    for outline in glyphs.into_iter().filter_map(|glyph| font.outline_glyph(glyph)) {
        budget.check()?;
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, cover| {
            let x = i64::from(x) + corner.x as i64 + width as i64 / 2;
            let y = i64::from(y) + corner.y as i64;
            if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
                let alpha = &mut pixels[(y * width as i64 + x) as usize][3];
                *alpha = alpha.saturating_add((cover * 255.0).round() as u8);
            }
        });
    }
    let flipbook = Flipbook::default();
    let sampling = Sampling::default();
    let mut texture = Texture::unshared(width as u32, pixels, flipbook, sampling, Some(charge));
    texture.warnings.extend(undrawn(font.font(), &lines, file, "NewText"));
    Ok(texture.into())
}

/// The glyphs of a line, and its width.
pub(super) type TextLine = (Vec<ShapedGlyph>, i64);

/// The height of a line, and how far all are moved down, with which no ink is outside the picture.
/// Stacked accents reach beyond a font's own bounds.
fn fit(font: &FontRef, lines: &[TextLine], height: f32, budget: &Budget) -> Result<(f32, f32)> {
    let count = lines.len().max(1) as f32;
    // In lines, downward from the top.
    let mut top = f32::INFINITY;
    let mut bottom = f32::NEG_INFINITY;
    for ((line, _), row) in lines.iter().zip(0_u16..) {
        for glyph in line {
            budget.check()?;
            let Some(outline) = font.outline(GlyphId(glyph.id)) else { continue };
            for y in [outline.bounds.min.y, outline.bounds.max.y] {
                let below_ascent = font.ascent_unscaled() - y - glyph.place[1] as f32;
                let depth = f32::from(row) + below_ascent / font.height_unscaled();
                top = top.min(depth);
                bottom = bottom.max(depth);
            }
        }
    }
    let line_height = height / count.max(bottom - top);
    let down = (-top * line_height).max(0.0);
    let up = (bottom * line_height - height).max(0.0);
    Ok((line_height, if down > 0.0 { down } else { -up }))
}

/// A warning that names the characters which the font lacks, or has only in colour.
pub(super) fn undrawn(
    font: &FontRef,
    lines: &[TextLine],
    file: &str,
    call: &str,
) -> Option<String> {
    let is_undrawn = |glyph: &&ShapedGlyph| {
        let should_show = glyph.advance != 0 && !glyph.character.is_whitespace();
        glyph.id == 0 || should_show && font.outline(GlyphId(glyph.id)).is_none()
    };
    let glyphs = lines.iter().flat_map(|(line, _)| line).filter(is_undrawn);
    let characters: BTreeSet<_> = glyphs.map(|glyph| glyph.character).collect();
    let named: Vec<_> = characters
        .iter()
        .take(8)
        .map(|own| format!("{own:?} (U+{:04X})", u32::from(*own)))
        .collect();
    let more = if characters.len() > named.len() { " and more" } else { "" };
    (!named.is_empty()).then(|| {
        format!(
            "{file} has no outline for {}{more}; give {call} a font that has, and not a colour one",
            named.join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;

    #[test]
    fn lines_share_the_height_and_more_letters_are_wider() {
        let text = |text| render(text, None, 64, &Budget::unlimited()).unwrap();
        let one = text("H");
        let two = text("HH");
        let stacked = text("HH\r\nH");
        assert!(two.width.abs_diff(2 * one.width) <= 2 && stacked.width.abs_diff(one.width) <= 2);
        assert!([&one, &two, &stacked].iter().all(|text| text.height == 64));
        assert!(one.pixels.contains(&[255; 4]) && one.pixels[0][3] == 0);
        assert!(text("").pixels.iter().all(|pixel| pixel[3] == 0));
    }

    fn drawn(text: &str) -> Arc<Texture> {
        render(text, None, 128, &Budget::unlimited()).unwrap()
    }

    #[test]
    fn an_accent_is_the_same_however_it_is_encoded_and_is_never_cut() {
        assert_eq!(drawn("e\u{301}E\u{302}\u{303}").pixels, drawn("éỄ").pixels);
        let ink = |text| drawn(text).pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>();
        assert!(ink("Ễ") - ink("Ê") > 0.8 * (ink("Ẽ") - ink("E")));
        assert_eq!(drawn("q\u{307}").width, drawn("q").width);
    }

    #[test]
    fn hebrew_runs_from_the_right_and_arabic_is_joined() {
        assert_eq!(drawn("אב").pixels, drawn("\u{202d}בא").pixels);
        // The initial and the final form of beh.
        assert_eq!(drawn("بب").pixels, drawn("\u{fe91}\u{fe90}").pixels);
    }

    #[test]
    fn only_a_character_that_is_not_drawn_is_named() {
        assert!(drawn("a火").warnings[0].contains("'火' (U+706B);"));
        assert!(drawn("a b\tc\u{200d}\u{a0}❤\u{fe0f}\n").warnings.is_empty());
    }

    #[test]
    fn a_damaged_font_is_refused_or_drawn() {
        let mut stream = RandomKey::new(2).stream();
        let budget = Budget::new(1 << 26, None);
        let mut refused = 0;
        for round in 0..400 {
            let mut bytes = dejavu::sans::extra_light().to_vec();
            let reach = [400, 40_000, bytes.len()][round % 3];
            (0..reach / 40).for_each(|_| bytes[stream.random_range(0..reach)] = stream.random());
            refused +=
                usize::from(render("Déjà vu 08@", Some(("a.ttf", &bytes)), 24, &budget).is_err());
        }
        assert!((1..400).contains(&refused), "{refused}");
    }
}
