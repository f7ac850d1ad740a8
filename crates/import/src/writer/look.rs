//! How particles are drawn.

use super::draft::ScriptDraft;
use super::text::{curve, deviated, factor, number, numbers, product, sum, vector};
use crate::model::{ForeignLook, ForeignMotion, ForeignShape, ForeignTexture, Heading};
use crate::values::{Interval, Keys, ValueTrack};

const NOT_NEGATIVE: Interval = Interval { low: 0.0, high: f64::MAX };
const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];

impl ScriptDraft<'_> {
    pub fn look(&mut self) {
        let look = &self.emitter.look;
        self.texture(look);
        self.size(look);
        self.rotation(look);
        self.color(look);
    }

    /// In the birth kernel, unless it `changes`.
    fn assign(&mut self, field: &str, value: &str, changes: bool) {
        if changes { &mut self.over_life } else { &mut self.birth }
            .push(format!("p.{field} = {value}"));
    }

    fn texture(&mut self, look: &ForeignLook) {
        let solid = match look.shape {
            ForeignShape::Sphere => Some("dps.SolidSphere(0.5)"),
            ForeignShape::Cube => Some("dps.SolidCube(1)"),
            ForeignShape::Cylinder => Some(
                "dps.Rotatef(-90, 1, 0, 0) dps.Translatef(0, 0, -0.5) dps.SolidCylinder(0.5, 0.5, 1)",
            ),
            _ => None,
        };
        let is_mesh = solid.is_some() || matches!(look.shape, ForeignShape::Model(_));
        let count = f64::from(look.cells[0] * look.cells[1]);
        let mut options = Vec::new();
        options.extend(
            ["columns", "rows"]
                .into_iter()
                .zip(look.cells)
                .filter(|own| own.1 > 1)
                .map(|(key, count)| format!("{key} = {count}")),
        );
        options.extend(look.frame.as_ref().filter(|_| count > 1.0).map(|_| "fps = 0".into()));
        options.extend(look.is_sharp.then(|| "filter = \"nearest\"".into()));
        let options = if options.is_empty() {
            String::new()
        } else {
            format!(", {{ {} }}", options.join(", "))
        };
        match &look.texture {
            ForeignTexture::File(picture) => {
                self.call("Texture", format!("dps.LoadTexture(\"{}\"{options})", picture.file))
            }
            ForeignTexture::Square if !is_mesh => self.call("Texture", "dps.SQUARE"),
            _ => {}
        }
        match look
            .frame
            .as_ref()
            .filter(|frame| count > 1.0 && !frame.is_zero())
            .map(|frame| (frame, frame.steady()))
        {
            Some((_, Some(span))) if span.low >= 0.0 && span.high <= count && span.low < count => {
                self.call("Framef", deviated(span, ""))
            }
            Some((frame, _)) => {
                let allowed = if look.repeats_frames {
                    Interval::between(f64::MIN, f64::MAX)
                } else {
                    Interval::between(0.0, count - 1.0)
                };
                let value = self.limited(frame, "t", allowed, false);
                self.assign("frame", &value, frame.changes());
            }
            None => {}
        }
        match (solid, &look.shape) {
            (Some(solid), _) => self.call("Mesh", format!("dps.NewMesh(function() {solid} end)")),
            (_, ForeignShape::Model(file)) => {
                self.call("Mesh", format!("dps.LoadMesh(\"{file}\")"))
            }
            (_, ForeignShape::Upright) => self.call("Sprite", "dps.FREE"),
            (_, ForeignShape::Lying) => self.call("Sprite", "dps.FLAT"),
            _ => {}
        }
        if look.heading == Heading::Velocity && !self.is_flat {
            if is_mesh {
                self.call("MeshRoll", "true")
            } else {
                self.call("Sprite", "dps.STREAK, 0.001")
            }
        }
        if is_mesh && look.is_unlit {
            self.call("Unlit", "true");
        }
        if look.pivot != [0.0; 2] {
            self.call("Pivot", numbers(look.pivot));
        }
        if look.blend != "ALPHA" {
            self.call("Blend", format!("dps.{}", look.blend));
        }
        if look.softness > 0.0 {
            self.call("Softness", number(look.softness));
        }
    }

    fn size(&mut self, look: &ForeignLook) {
        match (&look.size, &look.height) {
            (ValueTrack::Scaled(width, across), Some(ValueTrack::Scaled(height, up)))
                if width.is_fixed() && height.is_fixed() && width.low > 0.0 =>
            {
                self.call("Sizef", deviated(*width, " * size"));
                let sides =
                    [across.clone(), up.map(|share| share * height.low / width.low), Keys::one()];
                match sides[0].constant().zip(sides[1].constant()) {
                    Some((x, y)) => self.call("Scale3f", numbers([x, y, 1.0])),
                    None => self.call("ScaleOverLife", curve(&sides)),
                }
            }
            (width, Some(height)) => {
                self.call("Sizef", "size");
                for (field, side) in [("sx", width), ("sy", height)] {
                    let value = self.track(side, "t");
                    self.assign(field, &value, side.changes());
                }
            }
            (ValueTrack::Scaled(span, keys), None) if span.low >= 0.0 => {
                self.call("Sizef", deviated(*span, " * size"));
                if keys.constant().is_none() {
                    self.call("SizeOverLife", curve(&[keys.map(|share| share.max(0.0))]));
                }
            }
            (size, None) => {
                let value = product(&self.limited(size, "t", NOT_NEGATIVE, true), "size");
                self.assign("size", &value, size.changes());
            }
        }
        if vector(look.aspect) != "1, 1, 1" {
            self.call("Scale3f", vector(look.aspect));
        }
        if let Some(stretch) = &look.stretch {
            self.call("ScaleOverLife", curve(stretch));
        }
    }

    fn rotation(&mut self, look: &ForeignLook) {
        if look.heading == Heading::Velocity && self.is_flat {
            return self.over_life.push("p.rotation = k.atan(p.vy, p.vx) / DEGREE + 90".into());
        }
        let mut rotation = look.rotation.clone();
        let mut spin = look.spin.clone();
        let life = self.emitter.lifetime.constant().filter(|life| *life > 0.0);
        // A turn that is even over a fixed lifetime is a spin.
        let even = match &rotation {
            ValueTrack::Scaled(span, keys) => keys
                .ends()
                .filter(|ends| ends[0] == 0.0 || span.is_fixed())
                .map(|[from, to]| (*span * from, *span * (to - from))),
            ValueTrack::Sum(base, gain, keys) if keys.ends() == Some([0.0, 1.0]) => {
                Some((*base, *gain))
            }
            _ => None,
        };
        if let Some(((start, turn), life)) = even.zip(life).filter(|_| spin.is_zero()) {
            rotation = start.into();
            spin = (turn * life.recip()).into();
        }
        let angle = if look.heading == Heading::Launch { self.angle.clone() } else { "0".into() };
        let is_steered = matches!(&self.emitter.motion, ForeignMotion::Steered { angle, .. } if angle.changes())
            && look.heading == Heading::Launch;
        let changes = rotation.changes() || spin.steady().is_none() || is_steered;
        match rotation
            .steady()
            .zip(angle.parse::<f64>().ok())
            .filter(|_| !changes)
            .map(|(span, angle)| span + angle)
        {
            Some(Interval::ZERO) => {}
            Some(span) => self.call("Rotationf", deviated(span, "")),
            None => {
                let turned = if changes {
                    product(&self.track(&spin, "t"), "t * p.lifetime")
                } else {
                    "0".into()
                };
                let value = sum([self.track(&rotation, "t"), angle, turned]);
                self.assign("rotation", &value, changes);
            }
        }
        if let Some(span) = spin.steady().filter(|span| !changes && *span != Interval::ZERO) {
            self.call("Spinf", deviated(span, ""));
        }
    }

    fn color(&mut self, look: &ForeignLook) {
        // Turning the hue mixes the channels, so it needs them all in the kernel.
        let has_hue = !look.hue.is_zero();
        let mut spans = [Interval::fixed(1.0); 4];
        let mut curves = [(); 4].map(|()| Keys::one());
        let mut own = Vec::new();
        for (index, track) in look.color.iter().enumerate() {
            match track {
                ValueTrack::Scaled(span, keys) if span.low >= 0.0 && (index == 3 || !has_hue) => {
                    spans[index] = *span;
                    curves[index] = keys.map(|share| share.max(0.0));
                    // An alpha above 1 would be cut off before its curve.
                    if index == 3 && span.high > 1.0 {
                        spans[3] = *span * span.high.recip();
                        curves[3] = curves[3].map(|share| (share * span.high).min(1.0));
                    }
                }
                _ => own.push((
                    index,
                    self.limited(
                        track,
                        "t",
                        if has_hue { NOT_NEGATIVE } else { Interval::between(0.0, 1.0) },
                        look.clamps_draws,
                    ),
                )),
            }
        }
        // Where nothing is drawn, the curve can hold the colours themselves.
        if spans.iter().all(|span| span.is_fixed())
            && curves.iter().any(|keys| keys.constant().is_none())
        {
            curves =
                std::array::from_fn(|index| curves[index].map(|share| share * spans[index].low));
            spans = [Interval::fixed(1.0); 4];
        }
        match spans.map(Interval::mean) {
            [1.0, 1.0, 1.0, 1.0] => {}
            [r, g, b, 1.0] => self.call("Color3f", numbers([r, g, b])),
            means => self.call("Color4f", numbers(means)),
        }
        if spans.iter().any(|span| !span.is_fixed()) {
            self.call("RGBADev", numbers(spans.map(Interval::half)));
        }
        if curves.iter().any(|keys| keys.constant().is_none()) {
            self.call("ColorOverLife", curve(&curves));
        }
        if let Some(palette) = &look.palette {
            let pick = format!(
                "local pick = {{ k.curve({}, {}) }}",
                curve(&palette.each_ref().map(|keys| keys.map(|part| part.max(0.0)))),
                self.share()
            );
            self.over_life.extend(has_hue.then(|| pick.clone()));
            self.birth.extend([
                pick,
                "p.r, p.g, p.b, p.a = p.r * pick[1], p.g * pick[2], p.b * pick[3], p.a * pick[4]"
                    .into(),
            ]);
            own.iter_mut().filter(|_| has_hue).for_each(|(index, value)| {
                *value = product(value, &format!("pick[{}]", *index + 1))
            });
        }
        for (index, value) in own {
            match has_hue && index < 3 {
                true => self.over_life.push(format!("local {} = {value}", CHANNELS[index])),
                false => self.assign(CHANNELS[index], &value, look.color[index].changes()),
            }
        }
        if has_hue {
            let hue = self.track(&look.hue, "t");
            self.over_life
                .push(format!("local hue, sum = {} * 2 * math.pi, r + g + b", factor(&hue)));
            // Godot's matrix is the usual one transposed, so that even white takes a colour.
            for (channel, (weight, across)) in CHANNELS.into_iter().zip([
                (0.299, "0.168 * r - 0.328 * g + 1.25 * b"),
                (0.587, "0.33 * r + 0.035 * g - 1.05 * b"),
                (0.114, "0.292 * g - 0.497 * r - 0.203 * b"),
            ]) {
                self.over_life.push(format!("p.{channel} = k.max(k.mix({weight} * sum, {channel}, k.cos(hue)) + ({across}) * k.sin(hue), 0)"));
            }
        }
    }
}
