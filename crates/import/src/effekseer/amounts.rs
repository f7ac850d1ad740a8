//! Effekseer's numbers, vectors and colours as amounts: in seconds, and with no defaults.

use super::curves;
use super::setting::Setting;
use crate::parts::{Literal, Table};
use crate::values::Interval;

/// Frames in a second.
pub const RATE: f64 = 60.0;

/// As a fraction, where a decimal would miss its tick.
pub fn seconds(frames: f64) -> Literal {
    let is_short = (frames * 100.0 / RATE).fract() == 0.0 && frames.abs() < 6000.0;
    if frames.fract() == 0.0 && !is_short {
        Literal::code(format!("{frames} / 60"))
    } else {
        (frames / RATE).into()
    }
}

pub fn drawn_seconds(frames: Interval) -> Literal {
    Literal::span(seconds(frames.low), seconds(frames.high))
}

/// The numbers of one quantity: the name, the default and the factor of each. One with no name is
/// the setting itself.
#[derive(Clone, Copy)]
pub struct Channels<'a>(pub &'a [(&'a str, f64, f64)]);

pub const PLACE: Channels = Channels(&[("X", 0.0, 1.0), ("Y", 0.0, 1.0), ("Z", 0.0, 1.0)]);
pub const SCALE: Channels = Channels(&[("X", 1.0, 1.0), ("Y", 1.0, 1.0), ("Z", 1.0, 1.0)]);
pub const PAIR: Channels = Channels(&[("X", 0.0, 1.0), ("Y", 0.0, 1.0)]);
const BYTE: f64 = 1.0 / 255.0;
pub const COLOR: Channels =
    Channels(&[("R", 255.0, BYTE), ("G", 255.0, BYTE), ("B", 255.0, BYTE), ("A", 255.0, BYTE)]);
/// Its hue goes round once in 252 steps.
const HSV: Channels = Channels(&[("R", 255.0, 1.0 / 252.0), COLOR.0[1], COLOR.0[2], COLOR.0[3]]);

impl Channels<'_> {
    fn each(self, mut make: impl FnMut(&str, f64, f64) -> Literal) -> Literal {
        let items =
            self.0.iter().map(|&(name, default, factor)| make(name, default, factor)).collect();
        Table { items, fields: Vec::new() }.simplest()
    }

    pub fn default(self) -> Literal {
        self.each(|_, default, factor| (default * factor).into())
    }

    pub fn drawn(self, setting: Setting) -> Literal {
        self.each(|name, default, factor| (within(setting, name).draw(default) * factor).into())
    }

    /// With a start, and rates for each frame.
    pub fn moving(self, setting: Setting, start: &str, velocity: &str) -> Literal {
        let mut table = Table::default();
        for (key, name, scale) in
            [("velocity", velocity, RATE), ("acceleration", "Acceleration", RATE * RATE)]
        {
            let rates = self.each(|own, _, factor| {
                (within(setting.get(name), own).draw(0.0) * (factor * scale)).into()
            });
            table.unless(key, rates, self.each(|_, _, _| 0.0.into()));
        }
        let start = self.drawn(setting.get(start));
        if table.fields.is_empty() {
            return start;
        }
        if start != self.each(|_, _, _| 0.0.into()) {
            table.fields.insert(0, ("start".into(), start));
        }
        table.into()
    }

    pub fn eased(self, setting: Setting) -> Literal {
        between(setting, |end| self.drawn(end))
    }

    pub fn curved(self, curve: Setting) -> Literal {
        self.each(|name, default, factor| {
            curves::channel(curve, if name.is_empty() { "S" } else { name }, default, factor)
        })
    }
}

fn within<'a>(setting: Setting<'a>, name: &str) -> Setting<'a> {
    if name.is_empty() { setting } else { setting.get(name) }
}

pub fn ease(setting: Setting) -> Option<Literal> {
    let kind = setting.get("Type").choice(0);
    if kind == 0 {
        let slope = |name| {
            libm::tan((45.0 + setting.get(name).number(0.0).clamp(-40.0, 40.0)).to_radians())
        };
        let slopes = ["StartSpeed", "EndSpeed"].map(|name| (slope(name) * 1000.0).round() / 1000.0);
        return (slopes != [1.0; 2]).then(|| slopes.into());
    }
    let family = ["quad", "cubic", "quart", "quint", "back", "bounce"]
        .get(usize::try_from(kind / 10 - 1).ok()?)?;
    let way = ["in", "out", "in_out"].get(kind as usize % 10)?;
    Some(Literal::text(&format!("{way}_{family}")))
}

fn between(setting: Setting, read: impl Fn(Setting) -> Literal) -> Literal {
    let [from, to] = ["Start", "End"].map(|end| read(setting.get(end)));
    let is_random = setting.has(&|own| own.get("Min").text() != own.get("Max").text());
    if from == to && !is_random {
        return from;
    }
    let mut table = Table::default();
    table.set("from", from);
    table.set("to", to);
    table.maybe("ease", ease(setting));
    table.into()
}

pub const WHITE: [f64; 4] = [255.0; 4];

fn drawn_color(setting: Setting, is_hsv: bool, alpha: f64) -> Literal {
    let [first, second, third] = [0, 1, 2].map(|index| if is_hsv { HSV } else { COLOR }.0[index]);
    let channels = [first, second, third, ("A", alpha, BYTE)];
    let draws = channels.map(|(name, default, _)| setting.get(name).draw(default));
    match !is_hsv && draws.iter().all(|draw| draw.is_fixed()) {
        true => Literal::hex(draws.map(|draw| draw.low)),
        false => Channels(&channels).drawn(setting),
    }
}

/// A colour of any kind. `part` finds its "Type", "Fixed", "Random", "Easing" and "FCurve".
pub fn color<'a>(part: impl Fn(&str) -> Setting<'a>, default: [f64; 4]) -> Literal {
    let is_hsv = |setting: Setting| setting.get("ColorSpace").choice(0) == 1;
    let (is_hsv, channels) = match part("Type").choice(0) {
        1 => (
            is_hsv(part("Random")),
            drawn_color(part("Random"), is_hsv(part("Random")), default[3]),
        ),
        2 => {
            let is_hsv = is_hsv(part("Easing").get("Start"));
            (is_hsv, between(part("Easing"), |end| drawn_color(end, is_hsv, 255.0)))
        }
        3 => (false, COLOR.curved(part("FCurve").get("FCurve"))),
        _ => (false, Literal::hex(part("Fixed").color(default))),
    };
    if is_hsv { Table::default().with("hsv", channels).into() } else { channels }
}

/// Finds the parts of a value that lie side by side, as `Outer`, `Outer_Fixed` and so on.
pub fn beside<'a>(holder: Setting<'a>, name: &str) -> impl Fn(&str) -> Setting<'a> {
    move |part| holder.get(&if part == "Type" { name.into() } else { format!("{name}_{part}") })
}

/// A number that is fixed, random or eased, as `scale * x + shift`.
pub fn single(holder: Setting, name: &str, default: f64, [scale, shift]: [f64; 2]) -> Literal {
    let part = beside(holder, name);
    let read = |setting: Setting| {
        let draw = setting.draw(default);
        Literal::from(Interval::between(draw.low * scale + shift, draw.high * scale + shift))
    };
    match part("Type").choice(0) {
        1 => read(part("Random")),
        2 => between(part("Easing"), read),
        _ => read(part("Fixed")),
    }
}
