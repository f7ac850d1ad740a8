//! Pictures, as other tools keep them.

use std::io::{Cursor, Read};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use dps_common::budget::MIB;
use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};

use super::reader::Parsed;

pub const LONGEST_SIDE: u32 = 4096;
const LARGEST_UNPACKED: u64 = 80 * MIB as u64;

/// The picture at a path, whose bytes `read` gives. For an SVG it takes the PNG of the same name.
pub fn load(path: &str, read: impl Fn(&str) -> Parsed<Arc<[u8]>>) -> Parsed<RgbaImage> {
    match path.rsplit_once('.') {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("svg") => {
            let advice = "an SVG is not drawn; save it as a PNG with the same name, beside it";
            decode("", &read(&format!("{stem}.png")).map_err(|_| advice)?)
        }
        _ => decode(path, &read(path)?),
    }
}

fn decode(name: &str, bytes: &[u8]) -> Parsed<RgbaImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    let mut limits = Limits::default();
    limits.max_image_width = Some(LONGEST_SIDE);
    limits.max_image_height = Some(LONGEST_SIDE);
    limits.max_alloc = Some(4 * LARGEST_UNPACKED);
    reader.limits(limits);
    reader.set_format(
        image::guess_format(bytes)
            .or_else(|_| ImageFormat::from_path(name))
            .map_err(|_| "it is no picture that can be read")?,
    );
    match reader.decode() {
        Ok(image) if image.width() > 0 && image.height() > 0 => Ok(image.into_rgba8()),
        Ok(_) => Err("it has no pixels".into()),
        Err(image::ImageError::Limits(_)) => {
            Err(format!("it is larger than the limit of {LONGEST_SIDE} pixels a side"))
        }
        Err(cause) => Err(format!("it is damaged: {cause}")),
    }
}

pub fn from_base64(text: &str) -> Parsed<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT
        .decode(text.split_whitespace().collect::<String>())
        .map_err(|cause| format!("its data is damaged: {cause}"))
}

/// Particle Designer gzips the file of a picture, and other editors use zlib or nothing.
pub fn embedded(packed: &[u8]) -> Parsed<RgbaImage> {
    let unpacker: Box<dyn Read> = match packed {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::GzDecoder::new(packed)),
        [method, ..] if method & 0x8f == 8 => Box::new(flate2::read::ZlibDecoder::new(packed)),
        _ => return decode("", packed),
    };
    let mut bytes = Vec::new();
    let size = unpacker.take(LARGEST_UNPACKED + 1).read_to_end(&mut bytes);
    if size.map_err(|cause| format!("its data is damaged: {cause}"))? as u64 > LARGEST_UNPACKED {
        return Err(format!(
            "it unpacks to more than the limit of {} MiB",
            LARGEST_UNPACKED as usize / MIB
        ));
    }
    decode("", &bytes)
}

pub fn premultiplied(mut image: RgbaImage) -> RgbaImage {
    for image::Rgba([r, g, b, a]) in image.pixels_mut() {
        [*r, *g, *b] =
            [*r, *g, *b].map(|channel| ((u32::from(channel) * u32::from(*a) + 127) / 255) as u8);
    }
    image
}

pub fn unpremultiply(image: &mut RgbaImage) {
    for image::Rgba([r, g, b, a]) in image.pixels_mut().filter(|pixel| pixel[3] > 0) {
        [*r, *g, *b] =
            [*r, *g, *b].map(|channel| (u32::from(channel) * 255 / u32::from(*a)).min(255) as u8);
    }
}

/// A flipbook of one row. All get one width, and keep their shapes unless they are to `fill` their
/// cells.
pub fn row_of(images: &[RgbaImage], fill: bool) -> RgbaImage {
    let width = images
        .iter()
        .map(RgbaImage::width)
        .max()
        .unwrap_or(1)
        .min(2 * LONGEST_SIDE / images.len() as u32);
    let own_height =
        |image: &RgbaImage| (image.height() * width).div_ceil(image.width()).min(LONGEST_SIDE);
    let height = images.iter().map(own_height).max().unwrap_or(1);
    let mut row = RgbaImage::new(width * images.len() as u32, height);
    for (column, image) in (0..).zip(images) {
        let cell = imageops::resize(
            image,
            width,
            if fill { height } else { own_height(image) },
            FilterType::Triangle,
        );
        imageops::replace(
            &mut row,
            &cell,
            column * i64::from(width),
            ((height - cell.height()) / 2).into(),
        );
    }
    row
}
