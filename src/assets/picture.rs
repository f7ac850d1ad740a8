//! Textures from image files and from computed pixels.

use std::io::Cursor;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge, MIB};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::OVERHEAD;
use crate::base::error::{Error, Result};
use crate::base::limits::TEXTURE_SIDE;
use crate::base::property::Range;
use crate::frame::{Flipbook, Sampling, Texture};

/// What a decoder may unpack beside the pixels, such as a colour profile, beyond the file's size.
const METADATA: usize = 8 * MIB;

/// Checks a texture's size, and counts its pixels before they exist.
pub fn reserve(width: u64, height: u64, budget: &Arc<Budget>) -> Result<Charge> {
    for (name, side) in [("w", width), ("h", height)] {
        if !(1..=TEXTURE_SIDE.into()).contains(&side) {
            return Err(Error::invalid(
                name,
                format!("a side from 1 to the limit of {TEXTURE_SIDE}"),
                side,
            ));
        }
    }
    Ok(budget.reserve(4 * (width * height) as usize + OVERHEAD)?)
}

/// Refuses cells that do not fit in a picture of this size.
pub fn check_flipbook(flipbook: Flipbook, width: u64, height: u64) -> Result<()> {
    for (name, cells, side) in
        [("columns", flipbook.columns, width), ("rows", flipbook.rows, height)]
    {
        Range::Between(1.0, side as f32).check(name, cells as f32)?;
    }
    flipbook.fps.map_or(Ok(()), |fps| Range::NotNegative.check("fps", fps).map(drop))
}

/// `charge` is from [`reserve`].
pub fn finish(
    width: u32,
    pixels: Vec<[u8; 4]>,
    flipbook: Flipbook,
    sampling: Sampling,
    charge: Charge,
) -> Result<Arc<Texture>> {
    check_flipbook(flipbook, width.into(), pixels.len() as u64 / u64::from(width))?;
    Ok(Texture::new(width, pixels, flipbook, sampling, Some(charge)))
}

pub fn load(
    file: &str,
    bytes: &[u8],
    flipbook: Flipbook,
    sampling: Sampling,
    budget: &Arc<Budget>,
) -> Result<Arc<Texture>> {
    let broken =
        |cause: ImageError| Error::file(file, format!("the image cannot be read: {cause}"));
    // The content decides, as extensions lie. TGA alone has no signature to go by.
    let format = match image::guess_format(bytes) {
        _ if bytes.is_empty() => return Err(Error::file(file, "the file is empty")),
        Ok(format) if format.reading_enabled() => format,
        _ if file.to_lowercase().ends_with(".tga") => ImageFormat::Tga,
        _ => return Err(Error::file(file, "it is not a PNG, BMP, JPEG or TGA image")),
    };
    // The JPEG decoder would fill in what is missing with grey.
    let marker = |code: u8| bytes.windows(2).rposition(|pair| pair == [0xff, code]);
    if format == ImageFormat::Jpeg && marker(0xd9).is_none() {
        return Err(Error::file(file, "the image is cut short"));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some((bytes.len() + METADATA) as u64);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > TEXTURE_SIDE || width.min(height) == 0 {
        let cause = format!(
            "it is {width}x{height}, and a side must be from 1 to the limit of {TEXTURE_SIDE}"
        );
        return Err(Error::file(file, cause));
    }
    let charge = reserve(width.into(), height.into(), budget)?;
    let orientation = decoder.orientation().map_err(broken)?;
    // Beside the texture there is a working copy. A JPEG's coefficients, and turning the image,
    // each take more.
    let is_turned = orientation != Orientation::NoTransforms;
    let copies = if format == ImageFormat::Jpeg || is_turned { 2 } else { 1 };
    let working = (copies * decoder.total_bytes()).max(4 * u64::from(width * height));
    budget.afford(bytes.len() + working as usize)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);

    let width = image.width();
    let pixels = match image {
        // The usual case is converted here, as `image` is not optimised.
        DynamicImage::ImageRgb8(rgb) => {
            rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect()
        }
        other => other.into_rgba8().as_chunks().0.to_vec(),
    };
    finish(width, pixels, flipbook, sampling, charge)
}
