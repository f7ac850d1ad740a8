//! A value for each attribute: one particle, or the mean of many.

use std::ops::{Index, IndexMut};

use glam::{Vec3, Vec4};

use super::attribute::{Attribute, Storage};
use crate::base::property::{Properties, Property, Slot};
use crate::base::stored::stored;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AttributeValues {
    /// By attribute. The places of the two wide ones are not used.
    floats: [f32; Attribute::COUNT],
    pub age: f64,
    pub user: f64,
}

impl AttributeValues {
    pub const DEFAULT: Self = {
        let mut floats = [0.0; Attribute::COUNT];
        let mut row = 0;
        while row < Attribute::COUNT {
            floats[row] = Attribute::ALL[row].default();
            row += 1;
        }
        Self { floats, age: 0.0, user: 0.0 }
    };

    /// Any attribute, in 64 bits.
    pub fn get(&self, attribute: Attribute) -> f64 {
        match attribute.storage() {
            Storage::Birth => self.age,
            Storage::User => self.user,
            _ => self[attribute].into(),
        }
    }

    /// The attribute `first` and the next two.
    #[inline(always)]
    pub fn vector(&self, first: Attribute) -> Vec3 {
        Vec3::from_slice(&self.floats[first as usize..])
    }

    #[inline(always)]
    pub fn color(&self) -> Vec4 {
        Vec4::from_slice(&self.floats[Attribute::Red as usize..])
    }

    /// Sets the attribute `first` and those after it.
    #[inline(always)]
    pub fn set<const N: usize>(&mut self, first: Attribute, values: [f32; N]) {
        self.floats[first as usize..][..N].copy_from_slice(&values);
    }
}

impl Default for AttributeValues {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Index<Attribute> for AttributeValues {
    type Output = f32;

    #[inline(always)]
    fn index(&self, attribute: Attribute) -> &f32 {
        debug_assert!(!attribute.is_wide());
        &self.floats[attribute as usize]
    }
}

impl IndexMut<Attribute> for AttributeValues {
    #[inline(always)]
    fn index_mut(&mut self, attribute: Attribute) -> &mut f32 {
        debug_assert!(!attribute.is_wide());
        &mut self.floats[attribute as usize]
    }
}

impl Properties for AttributeValues {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let mut rest = &mut self.floats[..];
        let mut age = Some(&mut self.age);
        let mut user = Some(&mut self.user);
        let property = |parts: &[Attribute]| {
            let floats = rest.split_off_mut(..parts.len())?;
            let first = parts[0];
            let slot = match (first.storage(), parts.len()) {
                (Storage::Birth, _) => Slot::Wide(age.take()?, first.range()),
                (Storage::User, _) => Slot::Wide(user.take()?, first.range()),
                (_, 1) if first.may_be_infinite() => Slot::Bound(&mut floats[0], first.range()),
                (_, 1) => Slot::Number(&mut floats[0], first.range()),
                (_, 4) => Slot::Color(floats.as_mut_array()?),
                _ => Slot::Vector(bytemuck::cast_mut(floats.as_mut_array::<3>()?), first.range()),
            };
            Some(Property::new(first.property()?, slot))
        };
        let mut all = Vec::with_capacity(Attribute::COUNT);
        all.extend(
            Attribute::ALL.chunk_by(|a, b| a.property() == b.property()).filter_map(property),
        );
        all
    }
}

stored!(AttributeValues { floats, age, user });
