//! The particle state: what new particles are drawn from.

use std::sync::Arc;

use super::storage::attribute::Attribute;
use super::storage::particle::Traits;
use super::storage::values::AttributeValues;

/// How a deviation is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distribution {
    /// As a standard deviation.
    #[default]
    Normal,
    /// As half the width of an even spread.
    Uniform,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Deviation {
    pub amount: f32,
    pub distribution: Distribution,
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    pub mean: AttributeValues,
    /// By attribute.
    pub deviations: [Deviation; Attribute::COUNT],
    /// Of one factor on red, green and blue.
    pub brightness: Deviation,
    /// `None` for the plain kind, so that resetting the state touches no shared count.
    pub traits: Option<Arc<Traits>>,
}

impl Template {
    pub fn traits_mut(&mut self) -> &mut Traits {
        Arc::make_mut(self.traits.get_or_insert_default())
    }

    pub fn reports_impacts(&self) -> bool {
        self.traits.as_ref().is_some_and(|traits| traits.collide.is_some())
    }

    /// The least memory that each of many such particles takes.
    pub fn bytes_each(&self) -> usize {
        let varies = |attribute: &Attribute| {
            let is_lit = Attribute::COLOR[..3].contains(attribute) && self.brightness.amount != 0.0;
            is_lit || self.deviations[*attribute as usize].amount != 0.0
        };
        42 + 4 * Attribute::COLUMNS.into_iter().filter(varies).count()
    }
}
