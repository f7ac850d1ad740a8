//! libGDX's 2D emitters, from the `sections` of their text.

mod sections;

use glam::DVec3;

use self::sections::Sections;
use super::images;
use super::model::{
    BirthPlace, EmitterFigure, ForeignEffect, ForeignEmitter, ForeignLook, ForeignMotion,
    ForeignTexture, ForeignTimeline, Heading, MOST_PARTICLES, SHORTEST_LIFE,
};
use super::reader::{Parsed, Reader, file_name, quoted, text};
use super::values::{Interval, ValueTrack};

const MOST_IMAGES: usize = 64;

pub fn read(bytes: &[u8], reader: &mut Reader) -> Parsed<ForeignEffect> {
    let emitters = sections::parse(&text(bytes)?)?
        .iter()
        .map(|own| emitter(own, reader))
        .collect::<Parsed<_>>()?;
    Ok(ForeignEffect { tool: "libGDX", is_flat: true, prewarm: 0.0, emitters })
}

fn emitter(own: &Sections, reader: &mut Reader) -> Parsed<ForeignEmitter> {
    for title in own.strangers() {
        reader.warn(own.name, &format!("the section {} is not used", quoted(title)));
    }
    let life = own.get("Life")?;
    let count = own.get("Count")?;
    let mut lifetime = life.track()? * 0.001;
    if lifetime.range().high < SHORTEST_LIFE {
        lifetime = ValueTrack::fixed(SHORTEST_LIFE);
    }
    let age = own.track("Life Offset")? * 0.001;
    let mut capacity = count.number("max")?.clamp(0.0, MOST_PARTICLES).floor();
    let shares_lifetime =
        !life.flag("independent") && lifetime.steady().is_some_and(|span| !span.is_fixed());
    let is_drawn = |track: &ValueTrack| track.at(0.5, [0.0; 2]) != track.at(0.5, [1.0; 2]);
    if !life.flag("independent") && !shares_lifetime && is_drawn(&lifetime)
        || is_drawn(&age) && !own.get("Life Offset")?.flag("independent")
    {
        reader.warn(
            own.name,
            "the life or its offset is drawn for each particle, and not for each cycle",
        );
    }
    let timeline = timeline(own, lifetime.range(), &mut capacity, reader)?;
    let (place, center) = place(own)?;
    let drift = ["Wind", "Gravity"].map(|title| {
        if own.active("Velocity").is_some() { own.track(title) } else { Ok(ValueTrack::default()) }
    });
    let [wind, gravity] = drift;
    let offset = [own.low("X Offset")?, own.low("Y Offset")?];
    Ok(ForeignEmitter {
        name: own.name.into(),
        capacity: Some(capacity),
        center: center + DVec3::new(offset[0].mean(), offset[1].mean(), 0.0),
        offset: offset.map(|span| span + -span.mean()),
        motion: ForeignMotion::Steered {
            speed: own.track("Velocity")?,
            angle: own.track("Angle")?,
            drift: [wind?, gravity?],
        },
        look: look(own, reader)?,
        is_attached: own.get("Options")?.flag("attached"),
        timeline,
        lifetime,
        shares_lifetime,
        age,
        place,
    })
}

fn timeline(
    own: &Sections,
    life: Interval,
    capacity: &mut f64,
    reader: &mut Reader,
) -> Parsed<ForeignTimeline> {
    let [delay, duration] =
        [own.low("Delay")?, own.get("Duration")?.span("low")?].map(|span| span * 0.001);
    if !delay.is_fixed() || !duration.is_fixed() {
        reader.warn(
            own.name,
            "the delay and the duration are their means, and are not drawn for each cycle",
        );
    }
    let start = delay.mean().max(0.0);
    let cycle = duration.mean().max(0.001);
    let repeats = own.get("Options")?.flag("continuous");
    let mut rate = match own.get("Emission")?.track()? {
        ValueTrack::Scaled(span, curve) if span.low >= 0.0 => {
            ValueTrack::scaled(Interval::between(span.low.floor(), span.high.floor()), curve)
        }
        other => ValueTrack::scaled(Interval::fixed(1.0), other.averaged()),
    };
    let least = own.get("Count")?.number("min")?.floor().clamp(0.0, *capacity);
    // It tops up to that count for as long as it runs. Where the rate would not keep it there, a
    // system that stays full does.
    if least > 0.0 && (repeats || cycle > life.low) && rate.range().high * life.mean() <= least {
        *capacity = least;
        rate = ValueTrack::fixed(60.0 * least);
    }
    let has_cycles = start > 0.0
        || rate.changes()
        || ["Life", "Spawn Width", "Spawn Height"]
            .iter()
            .any(|title| own.track(title).is_ok_and(|track| track.changes()));
    let period = (repeats && has_cycles).then_some(start + cycle);
    Ok(ForeignTimeline {
        rate,
        start,
        stop: (!repeats).then_some(start + cycle),
        period,
        bursts: Vec::new(),
        opening: least.max(1.0),
        cycle,
    })
}

/// With how far its middle is from the emitter.
fn place(own: &Sections) -> Parsed<(BirthPlace, DVec3)> {
    let shape = own.get("Spawn Shape")?;
    let sides = [own.track("Spawn Width")?, own.track("Spawn Height")?];
    let size = sides[0]
        .constant()
        .zip(sides[1].constant())
        .map(|(width, height)| DVec3::new(width, height, 0.0) / 2.0);
    let figure = match (shape.text("shape"), size) {
        ("point", _) => return Ok(Default::default()),
        ("square", Some(half)) => {
            return Ok((BirthPlace::box_of([DVec3::X * half, DVec3::Y * half]), DVec3::ZERO));
        }
        ("line", Some(half)) => return Ok((BirthPlace::box_of([half]), half)),
        ("square", _) => EmitterFigure::Rectangle,
        ("line", _) => EmitterFigure::Line,
        ("ellipse", _) if !shape.flag("edges") => EmitterFigure::Ellipse,
        ("ellipse", _) => {
            let angles = match shape.text("side") {
                "top" => [-179.0, 0.0],
                "bottom" => [0.0, 179.0],
                _ => [0.0, 360.0],
            };
            EmitterFigure::Rim(
                Interval::between(angles[0], angles[1]),
                !own.active("Angle").is_some_and(|angle| angle.has_curve()),
            )
        }
        (other, _) => return Err(format!("{} is no spawn shape", quoted(other))),
    };
    Ok((BirthPlace::Figure(figure, sides), DVec3::ZERO))
}

fn look(own: &Sections, reader: &mut Reader) -> Parsed<ForeignLook> {
    let options = own.get("Options")?;
    let tint = own.get("Tint")?;
    let mut look = ForeignLook {
        size: own.get("X Scale").or_else(|missing| own.get("Scale").or(Err(missing)))?.track()?,
        height: own.active("Y Scale").map(|height| height.track()).transpose()?,
        rotation: own.track("Rotation")?,
        ..ForeignLook::default()
    };
    let has_curve = |title| own.active(title).is_some_and(|section| section.has_curve());
    if options.flag("aligned") && (!has_curve("Angle") || has_curve("Rotation")) {
        look.heading = Heading::Launch;
    }
    for channel in 0..3 {
        look.color[channel] = ValueTrack::scaled(
            Interval::fixed(1.0),
            tint.curve("colors", |key| 3 * key + channel)?,
        );
    }
    look.color[3] = own.get("Transparency")?.track()?;
    look.blend = if options.flag("additive") { "ADDITIVE" } else { "ALPHA" };

    let mode = options.text("spriteMode");
    let is_premultiplied = options.flag("premultipliedAlpha");
    let fills = look.height.is_some();
    let paths = &own.images[..own.images.len().min(if matches!(mode, "random" | "animated") {
        MOST_IMAGES
    } else {
        1
    })];
    if own.images.len() > MOST_IMAGES {
        reader.warn(own.name, &format!("only the first {MOST_IMAGES} images are used"));
    }
    let key = format!("{paths:?} {is_premultiplied} {}", fills && paths.len() > 1);
    let picture = reader.picture(&key, paths.first().unwrap_or(&"particle"), |reader| {
        let load = |path: &&str| {
            reader.budget.check().map_err(|cause| cause.to_string())?;
            let image = images::load(path, |path| reader.read_beside(path));
            let mut image = image.map_err(|cause| {
                if paths.len() > 1 {
                    format!("{}: {cause}", quoted(file_name(path)))
                } else {
                    cause
                }
            })?;
            is_premultiplied.then(|| images::unpremultiply(&mut image));
            // Many large ones would not fit in memory together.
            let shrink = (image.width().max(image.height()) * paths.len() as u32)
                .div_ceil(2 * images::LONGEST_SIDE);
            Ok(if shrink > 1 {
                image::imageops::thumbnail(
                    &image,
                    image.width().div_ceil(shrink),
                    image.height().div_ceil(shrink),
                )
            } else {
                image
            })
        };
        match paths {
            [] => Err("the emitter names none".into()),
            [only] => load(only),
            _ => Ok(images::row_of(&paths.iter().map(load).collect::<Parsed<Vec<_>>>()?, fills)),
        }
    });
    if let Some(picture) = picture {
        look.cells[0] = paths.len() as u32;
        look.frame = (mode == "random").then(|| Interval::between(0.0, paths.len() as f64).into());
        look.aspect.y = if fills {
            1.0
        } else {
            f64::from(picture.size[1] * look.cells[0]) / f64::from(picture.size[0])
        };
        look.texture = ForeignTexture::File(picture);
    }
    Ok(look)
}
