//! The particle state: what new particles are drawn from.

use std::sync::Arc;

use dps_common::budget::Charge;
use glam::Vec4;

use super::kernel::Kernel;
use super::storage::attribute::Attribute;
use super::storage::particle::Traits;
use super::storage::sparse::Sparse;
use super::storage::values::AttributeValues;
use crate::base::stored::stored;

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
    pub rules: Option<Arc<BirthRules>>,
    /// It is a source's whose particles are joined, so each must know its strand.
    pub is_ribbon: bool,
}

/// The parts of the state that most particles do without.
#[derive(Clone, Debug, Default)]
pub struct BirthRules {
    /// Each with its mean.
    pub sparse: Vec<(Sparse, f32, Deviation)>,
    pub palette: Option<Arc<(Vec<Vec4>, Charge)>>,
    pub kernel: Option<Arc<Kernel>>,
}

impl BirthRules {
    pub fn set(&mut self, which: Sparse, mean: f32, deviation: Deviation) {
        self.sparse.retain(|(known, ..)| *known != which);
        if mean != which.default() || deviation.amount != 0.0 {
            self.sparse.push((which, mean, deviation));
        }
    }

    /// Whether a birth needs a random number for them.
    pub fn are_random(&self) -> bool {
        self.palette.is_some() || self.sparse.iter().any(|(.., by)| by.amount != 0.0)
    }
}

impl Template {
    pub fn traits_mut(&mut self) -> &mut Traits {
        Arc::make_mut(self.traits.get_or_insert_default())
    }

    pub fn rules_mut(&mut self) -> &mut BirthRules {
        Arc::make_mut(self.rules.get_or_insert_default())
    }

    #[inline]
    pub fn kernel(&self) -> Option<&Arc<Kernel>> {
        self.rules.as_ref()?.kernel.as_ref()
    }

    pub fn reports_impacts(&self) -> bool {
        self.traits
            .as_ref()
            .is_some_and(|traits| traits.collide.is_some() || traits.offspring.on_impact)
    }

    /// The least memory that each of many such particles takes.
    pub fn bytes_each(&self) -> usize {
        let varies = |attribute: &Attribute| {
            let is_lit = Attribute::COLOR[..3].contains(attribute) && self.brightness.amount != 0.0;
            is_lit || self.deviations[*attribute as usize].amount != 0.0
        };
        let sparse =
            self.rules.iter().flat_map(|rules| &rules.sparse).filter(|(.., by)| by.amount != 0.0);
        42 + 4 * (Attribute::COLUMNS.into_iter().filter(varies).count() + sparse.count())
    }
}

stored!(
    enum Distribution {
        Normal,
        Uniform,
    }
);
stored!(Deviation { amount, distribution });
stored!(Template { mean, deviations, brightness, traits, rules, is_ribbon });
stored!(BirthRules { sparse, palette, kernel } where |rules| rules.palette.as_ref().is_none_or(|palette| !palette.0.is_empty()));
