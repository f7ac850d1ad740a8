//! Text as a texture.

use std::sync::Arc;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};

use super::picture;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, TEXTURE_SIDE};
use crate::frame::{Flipbook, Sampling, Texture};

/// The most characters in a text.
const LONGEST: usize = 10_000;

/// In a browser the font is a file of its own, so that only a page that shows text fetches it.
#[cfg(target_os = "emscripten")]
pub static FONT_SOURCE: std::sync::OnceLock<fn() -> &'static [u8]> = std::sync::OnceLock::new();

fn built_in_font() -> &'static [u8] {
    #[cfg(target_os = "emscripten")]
    return FONT_SOURCE.get().map_or(&[], |fetch| fetch());
    #[cfg(not(target_os = "emscripten"))]
    dejavu::sans::bold()
}

/// White text on nothing, `height` pixels high in all. Its lines are centred. `font` is a file's name
/// and bytes.
pub fn render(
    text: &str,
    font: Option<(&str, &[u8])>,
    height: u64,
    budget: &Arc<Budget>,
) -> Result<Arc<Texture>> {
    Error::check_limit(text.chars().take(LONGEST + 1).count(), LONGEST, "characters in a text")?;
    if !(1..=TEXTURE_SIDE.into()).contains(&height) {
        return Err(Error::invalid(
            "height",
            format!("a height from 1 to the limit of {TEXTURE_SIDE}"),
            height,
        ));
    }
    let (file, bytes) = font.unwrap_or_else(|| ("the built-in font", built_in_font()));
    let broken = || Error::file(file, "it is not a TTF or OTF font, or it is damaged");
    let font = FontRef::try_from_slice(bytes)
        .ok()
        .filter(|font| font.height_unscaled() > 0.0)
        .ok_or_else(broken)?;
    let font = font.as_scaled(height as f32 / text.lines().count().max(1) as f32);

    let mut glyphs = Vec::new();
    for (line, row) in text.lines().zip(0_u16..) {
        let (first, mut x, mut last) = (glyphs.len(), 0.0, None);
        for character in
            line.chars().map(|character| if character.is_control() { ' ' } else { character })
        {
            let id = font.glyph_id(character);
            x += last.replace(id).map_or(0.0, |last| font.kern(last, id));
            glyphs.push(Glyph {
                id,
                scale: font.scale(),
                position: point(x, font.ascent() + font.height() * f32::from(row)),
            });
            x += font.h_advance(id);
        }
        glyphs[first..].iter_mut().for_each(|glyph| glyph.position.x -= x / 2.0);
    }
    let ends = glyphs
        .iter()
        .flat_map(|glyph| [glyph.position.x, glyph.position.x + font.h_advance(glyph.id)]);
    let mut reach = ends.fold(0.5, |reach, x| x.abs().max(reach));
    for glyph in &glyphs {
        budget.check()?;
        let Some(bounds) = font.outline_glyph(glyph.clone()).map(|outline| outline.px_bounds())
        else {
            continue;
        };
        // Its pixels are allocated whole, however little of it is in the picture.
        if !(0.0..16.0 * font.height() + 4.0).contains(&bounds.width().max(bounds.height())) {
            return Err(broken());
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
            let (x, y) =
                (i64::from(x) + corner.x as i64 + width as i64 / 2, i64::from(y) + corner.y as i64);
            if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
                let alpha = &mut pixels[(y * width as i64 + x) as usize][3];
                *alpha = alpha.saturating_add((cover * 255.0).round() as u8);
            }
        });
    }
    picture::finish(width as u32, pixels, Flipbook::default(), Sampling::default(), charge)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;

    #[test]
    fn lines_share_the_height_and_more_letters_are_wider() {
        let text = |text| render(text, None, 64, &Budget::unlimited()).unwrap();
        let (one, two, stacked) = (text("H"), text("HH"), text("HH\r\nH"));
        assert!(two.width.abs_diff(2 * one.width) <= 2 && stacked.width.abs_diff(one.width) <= 2);
        assert!([&one, &two, &stacked].iter().all(|text| text.height == 64));
        assert!(one.pixels.contains(&[255; 4]) && one.pixels[0][3] == 0);
        assert!(text("").pixels.iter().all(|pixel| pixel[3] == 0));
    }

    #[test]
    fn a_damaged_font_is_refused_or_drawn() {
        let (mut stream, budget, mut refused) =
            (RandomKey::new(2).stream(), Budget::new(1 << 26, None), 0);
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
