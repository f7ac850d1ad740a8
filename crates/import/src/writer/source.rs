//! Where and when particles are born.

use glam::DVec3;

use super::draft::ScriptDraft;
use super::text::{Lines, curve, deviated, number, numbers, product, sum, vector};
use crate::model::{BirthPlace, EmitterFigure, SHORTEST_LIFE};
use crate::values::{Interval, ValueTrack};

/// So many births a second are beyond any effect.
const HIGHEST_RATE: f64 = 1e8;

pub fn counted(count: f64) -> String {
    format!("math.ceil({})", product(&count.to_string(), "density"))
}

impl ScriptDraft<'_> {
    /// The emitter's middle in a kernel, which follows an instance that moves.
    pub fn center(&self) -> String {
        let center = self.emitter.center;
        if center == DVec3::ZERO {
            "p.origin".into()
        } else {
            format!("(p.origin + {{ {} }})", vector(center))
        }
    }

    /// Gives the shape's function and its geometry.
    pub fn shape(&mut self) -> (&'static str, Vec<String>) {
        let emitter = self.emitter;
        let center = self.emitter.center;
        let point = ("NewSphere", vec![vector(center), "0, 0".into()]);
        let shape = match &emitter.place {
            BirthPlace::Box(axes) => match axes[..] {
                [] => point,
                [u] => ("NewLine", [center - u, center + u].map(vector).into()),
                [u, v, w]
                    if [u, v, w]
                        .iter()
                        .all(|axis| axis.abs().max_element() > 0.9999 * axis.length())
                        && u.cross(v).dot(w) != 0.0 =>
                {
                    (
                        "NewCube",
                        [-1.0, 1.0]
                            .map(|side| vector(center + side * (u.abs() + v.abs() + w.abs())))
                            .into(),
                    )
                }
                [u, v, ..] => {
                    let is_plane = u.normalize().cross(v.normalize()).length() > 1e-3;
                    for axis in &axes[if is_plane { 2 } else { 0 }..] {
                        let share = self.draw(Interval::around(0.0, 1.0));
                        self.birth.push(format!(
                            "p.position = p.position + k.vec({}) * {share}",
                            vector(*axis)
                        ));
                    }
                    if is_plane {
                        ("NewRectangle", [center - u - v, 2.0 * u, 2.0 * v].map(vector).into())
                    } else {
                        point
                    }
                }
            },
            &BirthPlace::Ball { radius, is_surface, is_circle } => {
                if !is_surface {
                    self.birth.push(format!(
                        "p.position = k.mix({}, p.position, k.random())",
                        self.center().trim_matches(['(', ')'])
                    ));
                }
                let center = vector(center);
                let radii = numbers([radius; 2]);
                if is_circle {
                    ("NewDisc", vec![center, "0, 0, 1".into(), radii])
                } else {
                    ("NewSphere", vec![center, radii])
                }
            }
            &BirthPlace::Ring { axis, height, inner, outer }
                if height < 1e-3 * (1.0 + center.length())
                    || self.is_flat && axis.z.abs() > 0.999 =>
            {
                ("NewDisc", vec![vector(center), vector(axis), numbers([inner, outer])])
            }
            &BirthPlace::Ring { axis, height, inner, outer } => (
                "NewCylinder",
                vec![
                    vector(center - axis * height / 2.0),
                    vector(center + axis * height / 2.0),
                    numbers([inner, outer]),
                ],
            ),
            BirthPlace::Pixels { picture, corner, sides } => (
                "NewImageShape",
                vec![
                    format!("dps.LoadTexture(\"{}\")", picture.file),
                    vector(center + *corner),
                    vector(sides[0]),
                    vector(sides[1]),
                ],
            ),
            BirthPlace::Figure(figure, sides) => {
                self.figure(*figure, sides);
                point
            }
        };
        if self.is_flat
            && matches!(shape.0, "NewSphere" | "NewCylinder")
            && matches!(emitter.place, BirthPlace::Ball { .. } | BirthPlace::Ring { .. })
        {
            self.birth.push("p.z = 0".into());
        }
        let offset = emitter.offset.map(|span| self.draw(span));
        self.shift(offset);
        shape
    }

    fn shift(&mut self, by: [String; 2]) {
        let shifts = ["p.x", "p.y"].into_iter().zip(by).filter(|(_, shift)| shift != "0");
        self.birth
            .extend(shifts.map(|(axis, shift)| format!("{axis} = {}", sum([axis.into(), shift]))));
    }

    fn figure(&mut self, figure: EmitterFigure, sides: &[ValueTrack; 2]) {
        let [width, height] = sides.each_ref().map(|side| self.track(side, "phase"));
        let [x, y] = match figure {
            EmitterFigure::Rectangle => [(); 2].map(|()| self.draw(Interval::around(0.0, 0.5))),
            EmitterFigure::Line => {
                let share = self.share();
                [share.clone(), share]
            }
            EmitterFigure::Ellipse | EmitterFigure::Rim(..) => {
                let (angles, reach) = if let EmitterFigure::Rim(angles, _) = figure {
                    (angles, "0.5")
                } else {
                    (Interval::between(0.0, 360.0), "k.sqrt(k.random()) / 2")
                };
                self.angle = self.draw(angles);
                self.birth.push(format!("local bearing, reach = {} * DEGREE, {reach}", self.angle));
                ["cos", "sin"].map(|function| format!("reach * k.{function}(bearing)"))
            }
        };
        self.shift([(width, x), (height, y)].map(|(side, share)| {
            if side == "0" { format!("0 * {share}") } else { product(&side, &share) }
        }));
    }

    pub fn lifetime(&mut self) {
        let emitter = self.emitter;
        match emitter.lifetime.steady() {
            Some(span) if emitter.shares_lifetime => {
                self.call("Lifetimef", number(span.mean().max(SHORTEST_LIFE)))
            }
            Some(span) if span.low >= 0.0 && span.high >= SHORTEST_LIFE => {
                self.call("Lifetimef", deviated(span, ""))
            }
            _ => {
                let lifetime = self.limited(
                    &emitter.lifetime,
                    "phase",
                    Interval::between(SHORTEST_LIFE, f64::MAX),
                    false,
                );
                self.call("Lifetimef", number(emitter.lifetime.range().high.max(SHORTEST_LIFE)));
                self.birth.push(format!("p.lifetime = {lifetime}"));
            }
        }
        if !emitter.age.is_zero() {
            let age = self.track(&emitter.age, "phase");
            self.birth.push(format!("p.age = k.clamp({age}, 0, p.lifetime - 0.001)"));
        }
    }

    /// How far through its cycle the emitter is, for a birth kernel.
    pub fn phase(&self) -> String {
        let timeline = &self.emitter.timeline;
        let clock = timeline
            .period
            .map_or("p.time".into(), |period| format!("p.time % {}", number(period)));
        format!(
            "local phase = k.clamp({} / {}, 0, 1)",
            super::text::factor(&sum([clock, number(-timeline.start)])),
            number(timeline.cycle)
        )
    }

    /// `speed` is its speed and deviation along the shape's own direction.
    pub fn source(
        &self,
        lines: &mut Lines,
        (function, geometry): (&str, Vec<String>),
        speed: Interval,
        name: &str,
    ) {
        let emitter = self.emitter;
        let timeline = &self.emitter.timeline;
        let (rate, keys) = match &timeline.rate {
            ValueTrack::Scaled(rate, keys) => (*rate, keys.clone()),
            other => (Interval::fixed(1.0), other.averaged()),
        };
        let rate = Interval::between(
            rate.low.clamp(0.0, HIGHEST_RATE),
            rate.high.clamp(0.0, HIGHEST_RATE),
        );
        let mut bursts = timeline.bursts.clone();
        bursts.extend(
            (timeline.opening > 0.0 && timeline.period.is_none())
                .then_some((timeline.start, timeline.opening)),
        );
        let bursts: Vec<_> = bursts
            .iter()
            .map(|&(time, count)| {
                format!(
                    "{{ {}, {} }}",
                    number(time),
                    if count == 1.0 { "1".into() } else { counted(count) }
                )
            })
            .collect();
        let flows = rate.high > 0.0;
        let options: Vec<_> = [
            ("start", (flows && timeline.start > 0.0).then(|| number(timeline.start))),
            ("stop", timeline.stop.filter(|_| flows).map(number)),
            ("period", timeline.period.map(number)),
            ("bursts", (!bursts.is_empty()).then(|| format!("{{ {} }}", bursts.join(", ")))),
            (
                "rate_curve",
                (flows && keys.constant().is_none())
                    .then(|| curve(&[keys.map(|share| share.max(0.0))])),
            ),
        ]
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}", value?)))
        .collect();
        let action = format!(
            "dps.SOURCE, {}, {}",
            product(&number(rate.mean()), "density"),
            numbers([speed.mean(), speed.half()])
        );
        let mut calls =
            vec![format!("local source = dps.{function}({},  {action})", geometry.join(",  "))];
        calls.extend(
            (!options.is_empty()).then(|| format!("dps.Set(source, {{ {} }})", options.join(", "))),
        );
        lines.block("dps.NewObjectSet(objects)", &calls, "dps.EndObjectSet()");
        lines.line(format!("dps.Name(particles, \"{name}\") dps.Name(source, \"{name}_source\")"));

        if timeline.opening > 0.0 && timeline.period.is_some() {
            lines.line(format!(
                "dps.After({}, function() dps.Burst(source, particles, {}) end)",
                number(timeline.start),
                counted(timeline.opening)
            ));
        }
        let draw = |span: Interval| {
            format!("{} + {} * math.random()", number(span.low), number(span.high - span.low))
        };
        let life = emitter
            .lifetime
            .steady()
            .filter(|_| emitter.shares_lifetime)
            .map(|span| Interval::between(span.low.max(SHORTEST_LIFE), span.high));
        let drawn: Vec<_> = life
            .map(|span| format!("lifetime = {}", draw(span)))
            .into_iter()
            .chain((!rate.is_fixed()).then(|| format!("rate = ({}) * density", draw(rate))))
            .collect();
        if !drawn.is_empty() {
            lines.comment("One draw serves all the births of a cycle.");
            lines.line(format!(
                "local function new_cycle() dps.Set(source, {{ {} }}) end",
                drawn.join(", ")
            ));
            let every = timeline.stop.is_none().then(|| {
                format!(" dps.Every({}, new_cycle)", number(timeline.start + timeline.cycle))
            });
            lines.line(format!("dps.On(\"start\", new_cycle){}", every.unwrap_or_default()));
        }
    }
}
