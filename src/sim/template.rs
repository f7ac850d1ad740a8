//! The particle state: what new particles are drawn from.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::particle::{Particle, Traits};
use super::random::Stream;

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

impl Deviation {
    /// Draws nothing from the stream when the amount is 0.
    #[inline(always)]
    pub fn vary(self, mean: f32, stream: &mut Stream) -> f32 {
        if self.amount == 0.0 {
            return mean;
        }
        let deviate: f32 = match self.distribution {
            Distribution::Normal => stream.sample(StandardNormal),
            Distribution::Uniform => stream.random::<f32>() * 2.0 - 1.0,
        };
        (mean + self.amount * deviate).clamp(f32::MIN, f32::MAX)
    }

    /// Draws again until it is above 0. As the mean is, each try is more likely than not to do.
    #[inline(always)]
    fn vary_positive(self, mean: f32, stream: &mut Stream) -> f32 {
        if self.amount == 0.0 || mean == f32::INFINITY {
            return mean;
        }
        std::iter::repeat_with(|| self.vary(mean, stream)).find(|x| *x > 0.0).unwrap_or(mean)
    }
}

impl<T> Deviation<T> {
    #[inline(always)]
    fn vary_each<const N: usize>(self, mean: T, stream: &mut Stream) -> T
    where
        T: Into<[f32; N]> + From<[f32; N]>,
    {
        let (mut values, distribution): ([f32; N], _) = (mean.into(), self.distribution);
        for (value, amount) in values.iter_mut().zip(self.amount.into()) {
            *value = Deviation { amount, distribution }.vary(*value, stream);
        }
        values.into()
    }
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

    /// A new particle, with its position scattered round `place`.
    #[inline(always)]
    pub fn draw(&self, place: Vec3, stream: &mut Stream) -> Particle {
        let (mean, by) = (&self.mean, &self.deviations);
        let brightness = Vec3::splat(by.brightness.vary(1.0, stream).max(0.0)).extend(1.0);
        let color = by.color.vary_each::<4>(mean.color, stream) * brightness;
        Particle {
            position: by.position.vary_each::<3>(place, stream),
            velocity: by.velocity.vary_each::<3>(mean.velocity, stream),
            color: color.clamp(Vec4::ZERO, Vec4::MAX.with_w(1.0)),
            age: (mean.age + f64::from(by.age.vary(0.0, stream))).max(0.0),
            lifetime: by.lifetime.vary_positive(mean.lifetime, stream),
            mass: by.mass.vary_positive(mean.mass, stream),
            size: by.size.vary(mean.size, stream).max(0.0),
            rotation: by.rotation.vary(mean.rotation, stream),
            spin: by.spin.vary(mean.spin, stream),
            ..*mean
        }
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
