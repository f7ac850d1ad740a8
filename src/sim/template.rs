//! The particle state: what new particles are drawn from.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::storage::particle::{Particle, Traits};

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
pub struct Deviation<T = f32> {
    pub amount: T,
    pub distribution: Distribution,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Deviations {
    pub position: Deviation<Vec3>,
    pub velocity: Deviation<Vec3>,
    pub color: Deviation<Vec4>,
    pub brightness: Deviation,
    pub age: Deviation,
    pub lifetime: Deviation,
    pub mass: Deviation,
    pub size: Deviation,
    pub rotation: Deviation,
    pub spin: Deviation,
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    pub mean: Particle,
    pub deviations: Deviations,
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
        let by = &self.deviations;
        let scalars = [by.lifetime, by.mass, by.size, by.rotation, by.spin].map(|by| by.amount);
        let colors = by.color.amount + Vec3::splat(by.brightness.amount).extend(0.0);
        let varying = scalars.into_iter().chain(colors.to_array()).filter(|amount| *amount != 0.0);
        42 + 4 * varying.count()
    }
}
