//! The text of a `.p` file: emitters of sections of `key: value` lines.

use std::collections::{BTreeSet, HashMap};

use crate::model::MOST_EMITTERS;
use crate::reader::{Parsed, number, quoted};
use crate::values::{Interval, Keys, MOST_KEYS, ValueTrack};

const TITLES: &str = "Delay, Duration, Count, Emission, Life, Life Offset, X Offset, Y Offset, Spawn Shape, Spawn Width, \
    Spawn Height, Scale, X Scale, Y Scale, Velocity, Angle, Rotation, Wind, Gravity, Tint, Transparency, Options, Image Path, Image Paths";

#[derive(Default)]
pub struct GdxSection<'a> {
    title: &'a str,
    fields: HashMap<&'a str, &'a str>,
}

#[derive(Default)]
pub struct Sections<'a> {
    pub name: &'a str,
    pub images: Vec<&'a str>,
    sections: HashMap<&'a str, GdxSection<'a>>,
}

fn title(line: &str) -> Option<&str> {
    Some(line.strip_prefix("- ")?.strip_suffix(" -")?.trim())
}

pub fn parse(text: &str) -> Parsed<Vec<Sections<'_>>> {
    let mut emitters = Vec::<Sections>::new();
    let mut open = "";
    let mut lines = (1..).zip(text.lines().map(str::trim)).peekable();
    while let Some((number, line)) = lines.next() {
        if lines.peek().is_some_and(|(_, next)| title(next) == Some("Delay")) {
            emitters.push(Sections { name: line, ..Sections::default() });
            continue;
        }
        if emitters.len() > MOST_EMITTERS {
            return Err(format!("it has more than the limit of {MOST_EMITTERS} emitters"));
        }
        match (emitters.last_mut(), title(line), line.split_once(':')) {
            _ if line.is_empty() => {}
            (None, ..) => break,
            (Some(emitter), Some(title), _) => {
                open = title;
                emitter.sections.insert(title, GdxSection { title, ..GdxSection::default() });
            }
            (Some(emitter), ..) if open.starts_with("Image Path") => emitter.images.push(line),
            (Some(emitter), _, Some((key, value))) => {
                _ = emitter
                    .sections
                    .entry(open)
                    .or_default()
                    .fields
                    .insert(key.trim(), value.trim())
            }
            _ => {
                return Err(format!(
                    "line {number} is cut short, or is not a key and a value: {}",
                    quoted(line)
                ));
            }
        }
    }
    match emitters
        .iter()
        .find(|emitter| !emitter.sections.keys().any(|title| title.starts_with("Image Path")))
    {
        _ if emitters.is_empty() => Err(
            "it does not start with an emitter's name and '- Delay -', so it is no libGDX effect"
                .into(),
        ),
        Some(emitter) => {
            Err(format!("it is cut short: the emitter {} has no end", quoted(emitter.name)))
        }
        None => Ok(emitters),
    }
}

impl<'a> Sections<'a> {
    pub fn get(&self, title: &str) -> Parsed<&GdxSection<'a>> {
        self.sections
            .get(title)
            .ok_or_else(|| format!("the emitter {} has no section '{title}'", quoted(self.name)))
    }

    /// The titles of the sections that are on, and that libGDX itself does not write.
    pub fn strangers(&self) -> BTreeSet<&'a str> {
        let is_strange = |title: &&str| !TITLES.split(", ").any(|known| known == *title);
        self.sections
            .keys()
            .copied()
            .filter(is_strange)
            .filter(|title| self.active(title).is_some())
            .collect()
    }

    /// Unless it is missing, or turned off.
    pub fn active(&self, title: &str) -> Option<&GdxSection<'a>> {
        self.sections.get(title).filter(|section| section.text("active") != "false")
    }

    /// Zero unless it is active.
    pub fn track(&self, title: &str) -> Parsed<ValueTrack> {
        self.active(title).map_or(Ok(ValueTrack::default()), GdxSection::track)
    }

    pub fn low(&self, title: &str) -> Parsed<Interval> {
        self.active(title).map_or(Ok(Interval::ZERO), |section| section.span("low"))
    }
}

impl<'a> GdxSection<'a> {
    pub fn text(&self, key: &str) -> &'a str {
        self.fields.get(key).copied().unwrap_or_default()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.text(key).eq_ignore_ascii_case("true")
    }

    pub fn number(&self, key: &str) -> Parsed<f64> {
        number(&format!("{key} in {}", self.title), self.text(key).parse().ok())
    }

    pub fn span(&self, end: &str) -> Parsed<Interval> {
        Ok(Interval::between(
            self.number(&format!("{end}Min"))?,
            self.number(&format!("{end}Max"))?,
        ))
    }

    /// Each of the timeline's moments, with the number that has this name and index.
    pub fn curve(&self, name: &str, index: impl Fn(usize) -> usize) -> Parsed<Keys> {
        let count = self.number("timelineCount")? as usize;
        if count > MOST_KEYS {
            return Err(format!(
                "{} has more than the limit of {MOST_KEYS} keys",
                quoted(self.title)
            ));
        }
        let key = |key| {
            Ok((
                self.number(&format!("timeline{key}"))?,
                self.number(&format!("{name}{}", index(key)))?,
            ))
        };
        Ok(Keys::new((0..count).map(key).collect::<Parsed<Vec<_>>>()?))
    }

    pub fn track(&self) -> Parsed<ValueTrack> {
        let make = if self.flag("relative") && self.title != "Transparency" {
            ValueTrack::sum
        } else {
            ValueTrack::between
        };
        Ok(make(self.span("low")?, self.span("high")?, self.curve("scaling", |key| key)?))
    }

    /// Whether it has more than one key, even if all are alike.
    pub fn has_curve(&self) -> bool {
        self.number("timelineCount").is_ok_and(|count| count > 1.0)
    }
}
