//! One particle as plain values, and what particles of one kind share.

use std::any::Any;
use std::sync::Arc;

use dps_common::budget::Charge;
use glam::{Vec3, Vec4};

use super::attribute::Attribute;
use super::tie::Tie;
use super::values::AttributeValues;
use crate::base::curve::Curve;
use crate::base::stored::stored;
use crate::sim::event::Callback;

/// A particle's attributes at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// In units a second.
    pub velocity: Vec3,
    /// Its own constant acceleration.
    pub acceleration: Vec3,
    /// sRGB and alpha, before any curve.
    pub color: Vec4,
    /// In seconds.
    pub age: f64,
    /// In seconds; infinite for a particle that lives for ever.
    pub lifetime: f32,
    /// Above 0.
    pub mass: f32,
    /// Its full width, before any curve.
    pub size: f32,
    /// In degrees.
    pub rotation: f32,
    /// In degrees a second.
    pub spin: f32,
    /// The script's own number.
    pub user: f64,
}

impl From<AttributeValues> for Particle {
    #[inline]
    fn from(values: AttributeValues) -> Self {
        Self {
            position: values.vector(Attribute::X),
            velocity: values.vector(Attribute::VelocityX),
            acceleration: values.vector(Attribute::AccelerationX),
            color: values.color(),
            age: values.age,
            lifetime: values[Attribute::Lifetime],
            mass: values[Attribute::Mass],
            size: values[Attribute::Size],
            rotation: values[Attribute::Rotation],
            spin: values[Attribute::Spin],
            user: values.user,
        }
    }
}

impl Default for Particle {
    fn default() -> Self {
        AttributeValues::DEFAULT.into()
    }
}

/// The age at which a lifetime counts as reached: to a microsecond, and to the float's rounding.
#[inline(always)]
pub fn reached(lifetime: f32) -> f64 {
    f64::from(lifetime) * (1.0 - 6e-8) - 1e-6
}

/// Something that a higher module defines, and that storage only holds.
pub type Attachment = Arc<dyn Any + Send + Sync>;

/// What a particle's emitters need of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offspring {
    pub on_path: bool,
    pub on_impact: bool,
    pub on_death: bool,
    /// Some are tied to it, so it has a mount.
    pub are_tied: bool,
    /// Some take its orientation.
    pub are_turned: bool,
}

/// What is not a number in a particle. It is shared, and goes with the last particle that has it.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub die: Option<Callback>,
    pub collide: Option<Callback>,
    pub emitters: Option<Attachment>,
    pub offspring: Offspring,
    /// To the carrier that gave birth to it.
    pub tie: Tie,
    /// Its look's, for the children that take its drawn colour.
    pub color_curve: Option<Arc<(Curve, Charge)>>,
    pub look: Option<Attachment>,
    /// Its last direction of motion is remembered.
    pub oriented: bool,
    /// It is turned in three dimensions, so it turns with the instance that it is born in.
    pub has_orientation: bool,
    /// It has a trail, so it is kept at its death until that has been ended.
    pub has_trail: bool,
}

impl Traits {
    /// Whether its orientation matters, so that it turns with what it is born in.
    pub fn is_turned(&self) -> bool {
        self.has_orientation || self.offspring.are_turned && !self.oriented
    }

    /// Roughly what it takes on the heap.
    pub fn bytes(&self) -> usize {
        const SHARING: usize = 32;
        let look = self.look.as_deref().map_or(0, |look| SHARING + size_of_val(look));
        let emitter = self.emitters.as_deref().map_or(0, |emitter| SHARING + size_of_val(emitter));
        SHARING + size_of::<Self>() + look + emitter
    }
}

stored!(Offspring { on_path, on_impact, on_death, are_tied, are_turned });
stored!(Traits {
    die,
    collide,
    emitters,
    offspring,
    tie,
    color_curve,
    look,
    oriented,
    has_orientation,
    has_trail
});
