//! An object: a shape, what it does to particles, and the state that it was made in.

use std::sync::Arc;

use glam::{Affine3A, DQuat, DVec3};

use super::storage::particle::Attachment;
use super::storage::strand::Strand;
use super::template::Template;
use super::timeline::Timeline;
use crate::base::bitmap::Bitmap;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{self, Properties, Property, Range, Slot, Value};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::{Body, Extent, ImageDensity, Shape, TriangleMesh};

/// What an object does to particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// They bounce off it, or rest and slide on it.
    Collide {
        /// The share of the tangential velocity that an impact takes, from 0 to 1.
        friction: f32,
        /// The share of the normal velocity that is given back.
        resilience: f32,
        /// At this speed and below there is no friction.
        cutoff: f32,
    },
    /// They steer round it.
    Avoid {
        /// They turn by `magnitude / (distance + epsilon)²` radians a second.
        magnitude: f32,
        /// Added to the distance.
        epsilon: f32,
        /// How many seconds ahead they look.
        lookahead: f32,
    },
    /// They are born in it.
    Source {
        /// Births a second.
        rate: f32,
        /// Along the shape's direction.
        speed: f32,
        /// The standard deviation of the speed.
        speed_dev: f32,
    },
    /// They die when they touch it.
    Kill,
}

impl Action {
    /// Each action by the name of its constant, with the values that `Set` starts it from.
    pub(crate) const ALL: [(&'static str, Self); 4] = [
        ("COLLIDE", Self::Collide { friction: 0.0, resilience: 1.0, cutoff: 0.0 }),
        ("AVOID", Self::Avoid { magnitude: 1.0, epsilon: 1.0, lookahead: 1.0 }),
        ("SOURCE", Self::Source { rate: 0.0, speed: 0.0, speed_dev: 0.0 }),
        ("KILL", Self::Kill),
    ];

    pub(crate) fn name(&self) -> &'static str {
        let same =
            |(_, other): &(_, Self)| std::mem::discriminant(other) == std::mem::discriminant(self);
        Self::ALL.into_iter().find(same).map_or("", |(name, _)| name)
    }
}

impl Properties for Action {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let at_least_0 = |name, place| Property::number(name, place, Range::NotNegative);
        match self {
            Self::Collide { friction, resilience, cutoff } => vec![
                Property::number("friction", friction, Range::Between(0.0, 1.0)),
                at_least_0("resilience", resilience),
                at_least_0("cutoff", cutoff),
            ],
            Self::Avoid { magnitude, epsilon, lookahead } => vec![
                at_least_0("magnitude", magnitude),
                at_least_0("epsilon", epsilon),
                at_least_0("lookahead", lookahead),
            ],
            Self::Source { rate, speed, speed_dev } => vec![
                at_least_0("rate", rate),
                Property::number("speed", speed, Range::Any),
                at_least_0("speed_dev", speed_dev),
            ],
            Self::Kill => Vec::new(),
        }
    }
}

/// A shape and how far it has been moved. Moving leaves the shape's own numbers alone, as rounding
/// them anew could slip its surface past a particle that rests on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub shape: Shape,
    pub offset: DVec3,
    /// About its first point.
    pub turn: DQuat,
}

/// What makes a point into a mesh, or a rectangle into a picture.
#[derive(Clone, Debug)]
pub enum Detail {
    /// With what it is drawn as.
    Mesh(Arc<TriangleMesh>, Attachment),
    Image(Arc<ImageDensity>, Arc<dyn Bitmap>),
}

/// What a collider does to the particles that stay on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grip {
    pub sticks: bool,
    pub aligns: bool,
}

impl Placement {
    pub fn of(shape: Shape) -> Self {
        Self { shape, offset: DVec3::ZERO, turn: DQuat::IDENTITY }
    }

    /// From the shape's own coordinates to the world.
    pub fn transform(&self) -> Affine3A {
        let pivot = self.shape.anchor().as_dvec3();
        Affine3A::from_rotation_translation(
            self.turn.as_quat(),
            (self.offset + (pivot - self.turn * pivot)).as_vec3(),
        )
    }

    /// With the shape's first point at `place`.
    pub fn at(self, place: DVec3) -> Self {
        Self { offset: place - self.shape.anchor().as_dvec3(), ..self }
    }

    /// Where its first point is.
    pub fn anchor(&self) -> DVec3 {
        self.shape.anchor().as_dvec3() + self.offset
    }

    pub fn resolved(&self) -> Shape {
        self.shape.shifted(self.offset)
    }
}

#[derive(Clone, Debug)]
pub struct Object {
    pub placement: Placement,
    pub detail: Option<Detail>,
    pub grip: Grip,
    pub action: Action,
    pub enabled: bool,
    pub inverted: bool,
    /// In an environment, the instances that meet it.
    pub mask: u32,
    /// No thinning takes a source's births, and a budget drops them last.
    pub essential: bool,
    /// A source's half-angle of scatter, in degrees.
    pub spread: f32,
    /// The share of a source's own velocity that its particles get.
    pub inherit: f32,
    /// The only system that a source feeds.
    pub system: Option<Handle>,
    pub template: Template,
    pub timeline: Timeline,
    /// Of a source's births. It is another after each jump.
    pub strand: Strand,
}

impl Object {
    pub fn new(shape: Shape, action: Action, template: Template) -> Result<Self> {
        Self::detailed(shape, None, action, template)
    }

    pub fn detailed(
        shape: Shape,
        detail: Option<Detail>,
        action: Action,
        template: Template,
    ) -> Result<Self> {
        let mut object = Self {
            placement: Placement::of(shape),
            detail,
            grip: Grip::default(),
            action,
            enabled: true,
            inverted: false,
            mask: u32::MAX,
            essential: false,
            spread: 0.0,
            inherit: 0.0,
            system: None,
            template,
            timeline: Timeline::default(),
            strand: Strand::default(),
        };
        object.validate()?;
        Ok(object)
    }

    pub fn mesh(&self) -> Option<&Arc<TriangleMesh>> {
        if let Some(Detail::Mesh(mesh, _)) = &self.detail { Some(mesh) } else { None }
    }

    pub fn is_source(&self) -> bool {
        matches!(self.action, Action::Source { .. })
    }

    /// A source's rate, raised by its rounding so that 0.7 a second makes 7 in 10 seconds.
    pub fn birth_rate(&self) -> f64 {
        match self.action {
            Action::Source { rate, .. } => f64::from(rate) * (1.0 + 6e-8),
            _ => 0.0,
        }
    }

    /// A copy whose shape has the coordinates that a script sees.
    fn settled(&self) -> Self {
        let placement =
            Placement { shape: self.placement.resolved(), offset: DVec3::ZERO, ..self.placement };
        Self { placement, ..self.clone() }
    }

    pub fn read(&self) -> Vec<(String, Value)> {
        let mut values = property::read(&self.settled().properties());
        values.push(("action".into(), Value::Constant(self.action.name())));
        values
    }

    pub fn changed(&self, changes: &[(&str, Value)], timeline: Timeline) -> Result<Self> {
        let mut object = Self { timeline, ..self.settled() };
        let (actions, changes): (Vec<_>, Vec<_>) =
            changes.iter().partition(|(name, _)| *name == "action");
        for (_, value) in actions {
            let named = Action::ALL.into_iter().find(|(name, _)| Value::Constant(name) == value);
            let expected = "dps.COLLIDE, dps.AVOID, dps.SOURCE or dps.KILL";
            let (name, action) = named.ok_or_else(|| Error::invalid("action", expected, value))?;
            if name != object.action.name() {
                object.action = action;
            }
        }
        property::write(object.properties(), &changes)?;
        object.check()?;
        if object.placement.shape == self.placement.resolved() {
            object.placement = self.placement;
        }
        Ok(object)
    }
}

impl Properties for Object {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let is_source = self.is_source();
        let is_collider = matches!(self.action, Action::Collide { .. });
        let mut all = self.placement.shape.properties();
        all.extend(self.action.properties());
        all.extend([
            Property::new("enabled", Slot::Flag(&mut self.enabled)),
            Property::new("inverted", Slot::Flag(&mut self.inverted)),
        ]);
        if is_source {
            all.extend([
                Property::number("spread", &mut self.spread, Range::Between(0.0, 180.0)),
                Property::number("inherit", &mut self.inherit, Range::Any),
                Property::new("system", Slot::System(&mut self.system)),
                Property::new("essential", Slot::Flag(&mut self.essential)),
            ]);
            all.extend(self.timeline.properties());
        } else {
            all.push(Property::new("mask", Slot::Bits(&mut self.mask)));
        }
        if is_collider {
            all.extend([
                Property::new("stick", Slot::Flag(&mut self.grip.sticks)),
                Property::new("align", Slot::Flag(&mut self.grip.aligns)),
            ]);
        }
        let of_state = if is_source { &["color", "size", "lifetime"][..] } else { &["color"] };
        all.extend(
            self.template.mean.properties().into_iter().filter(|p| of_state.contains(&p.name)),
        );
        all
    }

    fn check(&self) -> Result<()> {
        let shape = &self.placement.shape;
        shape.check()?;
        self.timeline.check()?;
        let only_source = |what| {
            Err(Error::invalid(
                "action",
                format!("dps.SOURCE, which is all that {what} can be"),
                Value::Constant(self.action.name()),
            ))
        };
        match (self.mesh().map_or(shape.body(), |_| Body::Flat), shape) {
            _ if !self.is_source() && matches!(self.detail, Some(Detail::Image(..))) => {
                only_source("a picture")
            }
            (_, _) if self.is_source() && self.inverted => {
                Err(Error::invalid("inverted", "false, as a source cannot fill all space", true))
            }
            (Body::Flat, _) if self.inverted => {
                Err(Error::invalid("inverted", "false, as a flat shape has no inside", true))
            }
            (Body::Degenerate, _) if self.is_source() => Ok(()),
            (Body::Degenerate, Shape::Line(_)) => only_source("a line"),
            (Body::Degenerate, Shape::Point(_)) => only_source("a point"),
            (Body::Degenerate, Shape::Cube(cube)) => {
                let expected = "a corner apart from a on two axes, except in a source";
                Err(Error::invalid("b", expected, Value::from(cube.b)))
            }
            (Body::Degenerate, _) => {
                Err(Error::invalid("outer", "a radius above 0, except in a source", 0))
            }
            _ => Ok(()),
        }
    }
}

stored!(enum Action { Collide { friction, resilience, cutoff }, Avoid { magnitude, epsilon, lookahead }, Source { rate, speed, speed_dev }, Kill });
stored!(Placement { shape, offset, turn });
stored!(Grip { sticks, aligns });
stored!(Object { placement, detail, grip, action, enabled, inverted, mask, essential, spread, inherit, system, template, timeline, strand } where |object| object.clone().validate().is_ok());

#[cfg(feature = "lua")]
impl Stored for Detail {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_attachment(&(Arc::new(self.clone()) as Attachment));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let detail = decoder.take_attachment()?.downcast().map_err(|_| decoder.unsound("shape"))?;
        Ok(Arc::unwrap_or_clone(detail))
    }
}
