//! Godot's textures as pixels.

use glam::DVec2;
use image::{Rgba, RgbaImage, imageops};

use super::curves;
use super::resource::{GodotObject, Project, Reference};
use super::syntax::GodotValue;
use crate::images::{self, LONGEST_SIDE};
use crate::model::PictureFile;
use crate::reader::{Parsed, Reader, quoted};

/// The texture that a property names, which is `None` within if it cannot be had.
pub fn picture(
    owner: &GodotObject,
    key: &str,
    project: &Project,
    reader: &mut Reader,
) -> Parsed<Option<Option<PictureFile>>> {
    Ok(owner.reference(key)?.map(|reference| {
        let (id, name) = match &reference {
            Reference::File(path) => (path.clone(), path.clone()),
            Reference::Inner(object) => {
                (format!("{:p} {}", object.layers[0].0, object.layers[0].1), object.class.clone())
            }
        };
        reader.picture(&id, &name, |reader| pixels(reference, 0, project, reader))
    }))
}

fn object(reference: Reference, project: &Project, reader: &Reader) -> Parsed<GodotObject> {
    match reference {
        Reference::Inner(object) => Ok(object),
        Reference::File(path) => GodotObject::load(&path, project, reader),
    }
}

fn pixels(
    reference: Reference,
    depth: usize,
    project: &Project,
    reader: &Reader,
) -> Parsed<RgbaImage> {
    if let Reference::File(path) = &reference
        && !path.ends_with(".tres")
    {
        return images::load(path, |path| project.read(path, reader));
    }
    let texture = object(reference, project, reader)?;
    let part = |key| {
        texture
            .reference(key)?
            .filter(|_| depth < 4)
            .ok_or_else(|| format!("it has no {key}, or one within too many others"))
    };
    match &*texture.class {
        "CanvasTexture" => pixels(part("diffuse_texture")?, depth + 1, project, reader),
        "AtlasTexture" => {
            let whole = pixels(part("atlas")?, depth + 1, project, reader)?;
            let [x, y, width, height] = texture.array("region", [0.0; 4])?.map(|side| side as u32);
            let part = imageops::crop_imm(&whole, x, y, width, height).to_image();
            Ok(if part.is_empty() { whole } else { part })
        }
        "GradientTexture2D" => gradient(&texture, &object(part("gradient")?, project, reader)?),
        "ImageTexture" => {
            let (format, width, bytes) = raw_image(&object(part("image")?, project, reader)?)?;
            // Which of its bytes is each channel. One that is not there is full.
            let (channels, order) = match &*format {
                "RGBA8" => (4, [0, 1, 2, 3]),
                "RGB8" => (3, [0, 1, 2, 3]),
                "LumAlpha8" => (2, [0, 0, 0, 1]),
                other => return Err(format!("its format {} is not read", quoted(other))),
            };
            let count = width[0] as usize * width[1] as usize;
            RgbaImage::from_raw(
                width[0],
                width[1],
                bytes
                    .chunks_exact(channels)
                    .take(count)
                    .flat_map(|own| order.map(|index| own.get(index).copied().unwrap_or(u8::MAX)))
                    .collect(),
            )
            .ok_or_else(|| "its data is cut short".into())
        }
        other => Err(format!("a {} is not read", quoted(other))),
    }
}

/// Its format, its width and height, and its bytes.
pub fn raw_image(image: &GodotObject) -> Parsed<(String, [u32; 2], Vec<u8>)> {
    let Some(GodotValue::Dictionary(data)) = image.value("data") else {
        return Err("it has no data".into());
    };
    let text = |key| data.get(key).map(GodotValue::text).unwrap_or_default();
    let side = |key| {
        text(key)
            .parse()
            .ok()
            .filter(|side| (1..=LONGEST_SIDE).contains(side))
            .ok_or_else(|| format!("its {key} is not from 1 to {LONGEST_SIDE}"))
    };
    let bytes = match data.get("data") {
        Some(GodotValue::Numbers(bytes)) => bytes.iter().map(|byte| *byte as u8).collect(),
        Some(GodotValue::Call(_, arguments)) => images::from_base64(&arguments[0].text())?,
        _ => Vec::new(),
    };
    Ok((text("format"), [side("width")?, side("height")?], bytes))
}

fn gradient(texture: &GodotObject, gradient: &GodotObject) -> Parsed<RgbaImage> {
    let colors = curves::gradient(gradient)?;
    let fill = texture.number("fill", 0.0)?;
    let repeat = texture.number("repeat", 0.0)?;
    let [from, to] = [texture.array("fill_from", [0.0; 2])?, texture.array("fill_to", [1.0, 0.0])?]
        .map(DVec2::from);
    let size = DVec2::new(texture.number("width", 64.0)?, texture.number("height", 64.0)?)
        .clamp(DVec2::ONE, DVec2::splat(2048.0))
        .floor();
    Ok(RgbaImage::from_fn(size.x as u32, size.y as u32, |x, y| {
        let at = DVec2::new(x.into(), y.into()) / (size - 1.0).max(DVec2::ONE) - from;
        let way = to - from;
        let t = match fill {
            1.0 => at.length() / way.length(),
            2.0 => at.abs().max_element() / way.abs().max_element(),
            _ => at.dot(way) / way.length_squared(),
        };
        let t = match repeat {
            1.0 => t.rem_euclid(1.0),
            2.0 => 1.0 - (t.rem_euclid(2.0) - 1.0).abs(),
            _ => t,
        };
        Rgba(colors.each_ref().map(|channel| (255.0 * channel.at(t)).round() as u8))
    }))
}
