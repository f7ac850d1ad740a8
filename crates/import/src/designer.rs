//! Particle Designer's model, as Starling plays a `.pex` and cocos2d a `.plist`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::images;
use super::model::{
    BirthPlace, Forces, ForeignEffect, ForeignEmitter, ForeignLook, ForeignMotion, ForeignTexture,
    ForeignTimeline, Heading, LaunchRule, MOST_PARTICLES,
};
use super::reader::{Parsed, Reader};
use super::values::{Interval, Keys, ValueTrack};

const FRAME: f64 = 1.0 / 60.0;
/// OpenGL's blend factor.
const SOURCE_ALPHA: f64 = 770.0;
/// Where the emitter stood in the editor, and what a player of its dialect passes over too.
const UNSEEN: [&str; 4] =
    ["sourcepositionx", "sourcepositiony", "ycoordflipped", "absoluteposition"];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Starling,
    Cocos,
}

#[derive(Default)]
pub struct DesignerFields {
    /// By names in small letters. One that is no number is an error only if it is needed.
    numbers: BTreeMap<String, Parsed<f64>>,
    read: RefCell<BTreeSet<String>>,
    pub texture_name: String,
    pub texture_data: Option<Parsed<Vec<u8>>>,
    pub has_config_name: bool,
}

impl DesignerFields {
    pub fn set(&mut self, name: &str, value: Parsed<f64>) {
        self.numbers.insert(name.into(), value);
    }

    fn get(&self, name: &str) -> Parsed<f64> {
        self.read.borrow_mut().insert(name.into());
        self.numbers.get(name).cloned().unwrap_or(Ok(0.0))
    }

    fn span(&self, name: &str) -> Parsed<Interval> {
        Ok(Interval::around(
            self.get(name)?,
            self.get(&format!("{}variance", name.trim_end_matches("eration")))?,
        ))
    }

    pub fn effect(self, dialect: Dialect, reader: &mut Reader) -> Parsed<ForeignEffect> {
        let count = self.get("maxparticles")?.floor();
        let life = self.span("particlelifespan")?;
        if !(1.0..=MOST_PARTICLES).contains(&count) {
            return Err(format!(
                "it has no particles, or too many: maxParticles is {count}, and may be from 1 to {MOST_PARTICLES}"
            ));
        }
        let (life, rate) = match dialect {
            Dialect::Starling => (
                life + (0.01 - life.mean()).max(0.0),
                (count - 1.0).max(1.0) / life.mean().max(0.01),
            ),
            // With a mean lifetime of 0, the system is filled again in every frame.
            Dialect::Cocos => (life, count / life.mean().max(FRAME)),
        };
        if life.high <= 0.0 {
            reader.warn("", "no lifetime is above 0, so each particle is given one frame");
        }
        // A lifetime of 0 or less uses up its turn.
        let lifetime = if life.high > 0.0 {
            Interval::between(life.low.max(0.0), life.high)
        } else {
            Interval::fixed(1.5 * FRAME)
        };
        let rate = if life.low < 0.0 && life.high > 0.0 {
            rate * lifetime.half() / life.half()
        } else {
            rate
        };
        let duration = self.get("duration")?;
        let is_orbit = self.get("emittertype")? == 1.0;
        let stop = (duration >= 0.0).then_some(duration.max(FRAME));
        let half = [
            DVec3::X * self.get("sourcepositionvariancex")?.abs(),
            DVec3::Y * self.get("sourcepositionvariancey")?.abs(),
        ];
        let emitter = ForeignEmitter {
            capacity: Some(count),
            timeline: ForeignTimeline {
                rate: ValueTrack::fixed(rate),
                stop,
                ..ForeignTimeline::default()
            },
            lifetime: lifetime.into(),
            place: if is_orbit { BirthPlace::default() } else { BirthPlace::box_of(half) },
            motion: if is_orbit { self.orbit(dialect)? } else { self.forces(dialect)? },
            look: self.look(dialect, is_orbit, reader)?,
            ..ForeignEmitter::default()
        };
        self.warn_of_unused(dialect, reader);
        Ok(ForeignEffect {
            tool: if dialect == Dialect::Cocos { "cocos2d" } else { "Particle Designer" },
            is_flat: true,
            prewarm: 0.0,
            emitters: vec![emitter],
        })
    }

    fn warn_of_unused(&self, dialect: Dialect, reader: &mut Reader) {
        // A file has the numbers of both modes, and all of the emitter's place.
        _ = (self.forces(dialect), self.orbit(dialect), self.get("rotationisdir"));
        let read = self.read.borrow();
        let is_unused = |name: &str| !read.contains(name) && !UNSEEN.contains(&name);
        let unused =
            self.numbers.iter().filter(|(name, value)| is_unused(name) && **value != Ok(0.0));
        reader.warn_of_unused("", unused.map(|(name, _)| &**name));
    }

    /// -1 where cocos2d flips the motion.
    fn flip(&self, dialect: Dialect) -> Parsed<f64> {
        Ok(if dialect == Dialect::Cocos && self.get("ycoordflipped")? == -1.0 { -1.0 } else { 1.0 })
    }

    fn forces(&self, dialect: Dialect) -> Parsed<ForeignMotion> {
        let up = if dialect == Dialect::Cocos { 1.0 } else { -1.0 };
        let flip = self.flip(dialect)?;
        let forces = Forces {
            gravity: DVec3::new(self.get("gravityx")?, self.get("gravityy")? * up, 0.0) * flip,
            radial: (self.span("radialacceleration")? * flip).into(),
            tangential: (self.span("tangentialacceleration")? * (up * flip)).into(),
            axis: DVec3::Z,
            ..Forces::default()
        };
        Ok(ForeignMotion::Forces(
            LaunchRule::Fan { speed: self.span("speed")? * flip, angle: self.span("angle")? * up },
            forces.into(),
        ))
    }

    fn orbit(&self, dialect: Dialect) -> Parsed<ForeignMotion> {
        let up = if dialect == Dialect::Cocos { self.flip(dialect)? } else { -1.0 };
        let whole = |name| {
            self.span(name)
                .map(|span| if self.has_config_name { span + -span.mean().fract() } else { span })
        };
        let from = whole("maxradius")?;
        let to = whole("minradius")?;
        let radius = if dialect == Dialect::Cocos && self.get("minradius")? == -1.0 {
            from.into()
        } else {
            ValueTrack::between(from, to, Keys::line(0.0, 1.0))
        };
        Ok(ForeignMotion::Orbit {
            radius,
            phase: self.span("angle")? * up,
            turn: whole("rotatepersecond")? * up,
        })
    }

    fn look(&self, dialect: Dialect, is_orbit: bool, reader: &mut Reader) -> Parsed<ForeignLook> {
        let is_cocos = dialect == Dialect::Cocos;
        let mut look = ForeignLook::default();
        // What is drawn must be clamped as it is drawn, so it keeps both of its ends.
        let over_life = |from: Interval, to: Interval, allowed: Interval| {
            let clamp = |span: Interval| {
                if span.is_fixed() {
                    Interval::fixed(span.low.clamp(allowed.low, allowed.high))
                } else {
                    span
                }
            };
            let from = clamp(from);
            let to = clamp(to);
            let line = Keys::line(0.0, 1.0);
            let fits =
                [from, to].iter().all(|span| span.low >= allowed.low && span.high <= allowed.high);
            if fits {
                ValueTrack::between(from, to, line)
            } else {
                ValueTrack::Between(from, to, line)
            }
        };
        let from = self.span("startparticlesize")?;
        let to = self.span("finishparticlesize")?;
        let keeps_size = is_cocos && self.get("finishparticlesize")? == -1.0;
        look.size = if keeps_size {
            from.into()
        } else {
            over_life(from, to, Interval::between(0.0, f64::MAX))
        };
        look.rotation = ValueTrack::between(
            self.span("rotationstart")?,
            self.span("rotationend")?,
            Keys::line(0.0, 1.0),
        ) * -1.0;
        if is_cocos && !is_orbit && self.get("rotationisdir")? != 0.0 {
            // The launch takes the place of the first rotation, and the rate of turn stays.
            let from = self.span("rotationstart")?;
            let to = self.span("rotationend")?;
            let turn = Interval::around(from.mean() - to.mean(), from.half().max(to.half()));
            look.rotation = ValueTrack::scaled(turn, Keys::line(0.0, 1.0));
            look.heading = Heading::Launch;
        }
        for (channel, name) in look.color.iter_mut().zip(["red", "green", "blue", "alpha"]) {
            let span = |end| {
                Parsed::Ok(Interval::around(
                    self.get(&format!("{end}color{name}"))?,
                    self.get(&format!("{end}colorvariance{name}"))?,
                ))
            };
            *channel = over_life(span("start")?, span("finish")?, Interval::between(0.0, 1.0));
        }
        look.clamps_draws = is_cocos;
        self.blend(&mut look, is_cocos, reader)?;
        // The players premultiply the texture, so this factor applies its alpha a second time.
        let is_darkened = self.get("blendfuncsource")? == SOURCE_ALPHA;
        let picture = reader.picture(
            "",
            if self.texture_name.is_empty() { "particle" } else { &self.texture_name },
            |reader| {
                let file = if self.texture_name.is_empty() {
                    Err("the file names none".into())
                } else {
                    images::load(&self.texture_name, |path| reader.read_beside(path))
                };

                let image = file
                    .or_else(|cause| images::embedded(&self.texture_data.clone().ok_or(cause)??))?;
                Ok(if is_darkened { images::premultiplied(image) } else { image })
            },
        );
        if let Some(picture) = picture {
            look.aspect.y = if is_cocos {
                1.0
            } else {
                f64::from(picture.size[1]) / f64::from(picture.size[0])
            };
            look.texture = ForeignTexture::File(picture);
        }
        Ok(look)
    }

    fn blend(&self, look: &mut ForeignLook, is_cocos: bool, reader: &mut Reader) -> Parsed<()> {
        // The target is opaque, so its alpha is 1.
        let factor = |name| {
            self.get(name).map(|factor| match factor as i64 {
                772 => 1,
                773 => 0,
                other => other,
            })
        };
        look.blend = match (factor("blendfuncsource")?, factor("blendfuncdestination")?) {
            (1, 1) if is_cocos => {
                look.color[3] = ValueTrack::fixed(1.0);
                "ADDITIVE"
            }
            (1 | 770, 1) => "ADDITIVE",
            (1 | 770, 771) | (0, 0) => "ALPHA",
            (774, 0 | 771) | (0, 768) => "MULTIPLY",
            (source, destination) => {
                let nearest = if matches!(destination, 1 | 769) { "ADDITIVE" } else { "ALPHA" };
                reader.warn(
                    "",
                    &format!(
                        "the blend factors {source} and {destination} are replaced by {nearest}"
                    ),
                );
                nearest
            }
        };
        Ok(())
    }
}
