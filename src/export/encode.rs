//! The formats that are written here: PNG in its four forms, and GIF.

use std::io::Write;
use std::ops::Range;

use serde_json::json;

use super::plan::{Container, Plan, SheetGrid};
use super::{palette, video};
use crate::output::Result;
use crate::output::picture::{Format, Pictures};
use crate::output::staged::Staged;

/// Writes every picture, starting in the file `first`, and returns the files to commit.
pub fn encode(
    plan: &Plan,
    numbers: Range<u64>,
    first: Staged,
    pictures: &mut Pictures,
) -> Result<Vec<Staged>> {
    let mut files = vec![first];
    match plan.container {
        Container::Still | Container::Sequence(..) => {
            for (number, picture) in numbers.clone().zip(pictures) {
                if number > numbers.start {
                    files.push(Staged::new(&plan.path_of(number))?);
                }
                plan.format.write_png(&picture?, &files[files.len() - 1])?;
            }
        }
        Container::Sheet => {
            if plan.pass.is_none() {
                files.push(index(plan, numbers.clone())?);
            }
            sheet(plan, numbers.end - numbers.start, &files[0], pictures)?;
        }
        Container::Apng => apng(plan, numbers.end - numbers.start, &files[0], pictures)?,
        Container::Gif => gif(plan, &files[0], pictures)?,
        Container::Mp4 | Container::WebM => video::encode(plan, &files[0], pictures)?,
    }
    Ok(files)
}

fn apng(plan: &Plan, count: u64, staged: &Staged, pictures: &mut Pictures) -> Result<()> {
    let failed = |cause| staged.failed(cause);
    let is_whole = plan.fps.fract() == 0.0;
    staged.write(|file| {
        let mut encoder = plan.format.png(file);
        encoder.set_animated(count as u32, 0).map_err(failed)?;
        let mut writer = encoder.write_header().map_err(failed)?;
        for (index, picture) in (0..).zip(pictures) {
            let units = if is_whole { plan.fps } else { 1000.0 };
            writer.set_frame_delay(plan.delay(index, units), units as u16).map_err(failed)?;
            writer.write_image_data(&plan.format.for_png(&picture?.0)).map_err(failed)?;
        }
        writer.finish().map_err(failed)
    })
}

fn gif(plan: &Plan, staged: &Staged, pictures: &mut Pictures) -> Result<()> {
    let width = plan.format.width as u16;
    let height = plan.format.height as u16;
    let failed = |cause| staged.failed(cause);
    staged.write(|file| {
        let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        for (index, picture) in (0..).zip(pictures) {
            let (colors, pixels) = palette::reduce(picture?.0.as_chunks().0);
            let frame =
                gif::Frame::from_palette_pixels(width, height, pixels, colors.as_flattened(), None);
            encoder
                .write_frame(&gif::Frame { delay: plan.delay(index, 100.0), ..frame })
                .map_err(failed)?;
        }
        encoder.into_inner().map(drop).map_err(failed)
    })
}

/// Holds one row of frames at a time.
fn sheet(plan: &Plan, count: u64, staged: &Staged, pictures: &mut Pictures) -> Result<()> {
    let SheetGrid { columns, rows, pitch, size } = plan.grid(count);
    let cell = plan.format;
    let failed = |cause| staged.failed(cause);
    let whole = Format { width: size[0] as u32, height: size[1] as u32, ..cell };
    let line = 4 * cell.width as usize;
    let stride = 4 * whole.width as usize;
    staged.write(|file| {
        let mut writer = whole.png(file).write_header().map_err(failed)?;
        let mut stream = writer.stream_writer().map_err(failed)?;
        for row in 0..rows {
            let mut band = vec![0; stride * pitch[1].min(size[1] - row * pitch[1]) as usize];
            for (column, picture) in (0..columns as usize).zip(&mut *pictures) {
                for (to, from) in band.chunks_mut(stride).zip(picture?.0.chunks(line)) {
                    to[4 * column * pitch[0] as usize..][..line].copy_from_slice(from);
                }
            }
            stream.write_all(&whole.for_png(&band)).map_err(|cause| staged.failed(cause))?;
        }
        stream.finish().and_then(|()| writer.finish()).map_err(failed)
    })
}

/// A sheet's frames in TexturePacker's hash format.
fn index(plan: &Plan, numbers: Range<u64>) -> Result<Staged> {
    let output = &plan.request.output;
    let SheetGrid { columns, pitch, size, .. } = plan.grid(numbers.end - numbers.start);
    let w = u64::from(plan.format.width);
    let h = u64::from(plan.format.height);
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let digits = numbers.end.to_string().len().max(4);
    let frames = (0..).zip(numbers).map(|(index, number)| {
        let frame = json!({
            "frame": { "x": index % columns * pitch[0], "y": index / columns * pitch[1], "w": w, "h": h },
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h },
            "sourceSize": { "w": w, "h": h },
            "duration": plan.delay(index, 1000.0),
        });
        (format!("{stem}_{number:0digits$}.png"), frame)
    });
    let mut meta = json!({
        "app": "dps",
        "version": "1.0",
        "image": output.file_name().unwrap_or_default().to_string_lossy(),
        "format": if plan.format.transparent { "RGBA8888" } else { "RGB888" },
        "size": { "w": size[0], "h": size[1] },
        "scale": "1",
        "fps": plan.fps,
    });
    for (pass, scale) in &plan.scales {
        let image = plan.of_pass(*pass).request.output;
        meta["passes"][pass.name()] =
            json!({ "image": image.file_name().unwrap_or_default().to_string_lossy() });
        scale.inspect(|scale| meta[format!("{}_scale", pass.name())] = json!(scale));
    }
    let staged = Staged::new(&plan.index_path())?;
    let frames: serde_json::Map<_, _> = frames.collect();
    let document = json!({ "frames": frames, "animations": { stem.as_ref(): frames.keys().collect::<Vec<_>>() }, "meta": meta });
    staged.write(|file| writeln!(file, "{document:#}").map_err(|cause| staged.failed(cause)))?;
    Ok(staged)
}
