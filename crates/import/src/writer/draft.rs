//! The parts of one emitter's code, while they are gathered.

use super::text::{curve, number, product, sum};
use crate::model::ForeignEmitter;
use crate::values::{Interval, Keys, ValueTrack};

/// Calls of dps come before kernels wherever they can say the same.
pub struct ScriptDraft<'a> {
    pub emitter: &'a ForeignEmitter,
    pub is_flat: bool,
    /// The particle state.
    pub state: Vec<String>,
    /// The lines of the birth kernel.
    pub birth: Vec<String>,
    /// The forces before the kernel, its lines, and those after it.
    pub forces: Vec<String>,
    pub step: Vec<String>,
    pub late_forces: Vec<String>,
    /// The lines that set what depends on the share `t` of its life alone. Both kernels run them.
    pub over_life: Vec<String>,
    /// An expression for the angle at which it is launched or steered, which may read `t`.
    pub angle: String,
    draws: u32,
}

impl<'a> ScriptDraft<'a> {
    pub fn new(emitter: &'a ForeignEmitter, is_flat: bool) -> Self {
        Self {
            emitter,
            is_flat,
            state: Default::default(),
            birth: Default::default(),
            forces: Default::default(),
            step: Default::default(),
            late_forces: Default::default(),
            over_life: Default::default(),
            angle: "0".into(),
            draws: 0,
        }
    }

    pub fn call(&mut self, function: &str, arguments: impl AsRef<str>) {
        self.state.push(format!("dps.{function}({})", arguments.as_ref()));
    }

    /// A number from 0 to 1 that stays with the particle.
    pub fn share(&mut self) -> String {
        self.draws += 1;
        format!("k.seeded({})", self.draws)
    }

    pub fn draw(&mut self, span: Interval) -> String {
        if span.is_fixed() {
            return number(span.low);
        }
        self.draws += 1;
        format!("between({}, {}, {})", number(span.low), number(span.high), self.draws)
    }

    pub fn track(&mut self, track: &ValueTrack, t: &str) -> String {
        self.limited(track, t, Interval::between(f64::MIN, f64::MAX), false)
    }

    /// Kept within what is `allowed`: as a whole, or else each draw.
    pub fn limited(
        &mut self,
        track: &ValueTrack,
        t: &str,
        allowed: Interval,
        by_draw: bool,
    ) -> String {
        let limit = |value: String, range: Interval| match (
            range.low < allowed.low - 1e-9,
            range.high > allowed.high + 1e-9,
        ) {
            (true, true) => {
                format!("k.clamp({value}, {}, {})", number(allowed.low), number(allowed.high))
            }
            (true, false) => format!("k.max({value}, {})", number(allowed.low)),
            (false, true) => format!("k.min({value}, {})", number(allowed.high)),
            (false, false) => value,
        };
        let value = match track {
            ValueTrack::Scaled(span, keys) => product(&self.draw(*span), &along(keys, t)),
            ValueTrack::Sum(base, gain, keys) => {
                sum([self.draw(*base), product(&self.draw(*gain), &along(keys, t))])
            }
            ValueTrack::Between(from, to, keys) => {
                let [from, to] = [from, to].map(|span| {
                    if by_draw { limit(self.draw(*span), *span) } else { self.draw(*span) }
                });
                let value = format!("k.mix({from}, {to}, {})", along(keys, t));
                if by_draw {
                    return value;
                }
                value
            }
        };
        limit(value, track.range())
    }
}

fn along(keys: &Keys, t: &str) -> String {
    match (keys.constant(), keys.ends()) {
        (Some(value), _) => number(value),
        (_, Some([0.0, 1.0])) => t.into(),
        (_, Some([1.0, 0.0])) => format!("1 - {t}"),
        (_, Some([from, to])) => format!("k.mix({}, {}, {t})", number(from), number(to)),
        _ => format!("k.curve({}, {t})", curve(std::slice::from_ref(keys))),
    }
}
