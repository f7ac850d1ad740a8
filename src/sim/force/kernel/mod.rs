//! Kernels: forces that were traced as a graph.
//!
//! `compile` turns the graph into a program over registers of one block each, and `run` executes it.
//! `field` says what it may read and write of a particle.

mod compile;
mod field;
mod run;

use std::sync::Arc;

use glam::{Vec3, Vec4};

pub use self::field::Field;
use super::{Dynamics, ForceStep};
use crate::base::error::Result;
use crate::base::limits::{Budget, Charge};
use crate::base::property::{Properties, Property, Range, Slot};
use crate::kernel::graph::Graph;
use crate::sim::storage::block::Block;

/// A value that `Set` can change without the kernel being recorded again.
#[derive(Clone, Copy, Debug)]
pub enum Uniform {
    Number(f32),
    Flag(bool),
    Vector(Vec3),
    Color(Vec4),
}

impl Uniform {
    fn component(self, index: u8) -> f32 {
        match self {
            Self::Number(x) => x,
            Self::Flag(flag) => f32::from(flag),
            Self::Vector(vector) => vector[index.into()],
            Self::Color(color) => color[index.into()],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Kernel {
    program: Arc<(compile::Program, Charge)>,
    uniforms: Vec<(String, Uniform)>,
    /// What all particles share in the present step.
    scalars: Vec<f32>,
}

impl Kernel {
    pub fn new(
        graph: Graph<Field>,
        uniforms: Vec<(String, Uniform)>,
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        let program = compile::compile(graph)?;
        let charge = budget.reserve(program.bytes() + size_of_val(&*uniforms))?;
        Ok(Self { program: Arc::new((program, charge)), uniforms, scalars: Vec::new() })
    }
}

impl Properties for Kernel {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let slots = self.uniforms.iter_mut().map(|(name, uniform)| {
            let slot = match uniform {
                Uniform::Number(x) => Slot::Number(x, Range::Any),
                Uniform::Flag(flag) => Slot::Flag(flag),
                Uniform::Vector(vector) => Slot::Vector(vector, Range::Any),
                Uniform::Color(color) => Slot::Color(color.as_mut()),
            };
            Property::new(name, slot)
        });
        slots.collect()
    }
}

impl Dynamics for Kernel {
    fn prepare(&mut self, step: &ForceStep) {
        run::evaluate_scalars(&self.program.0, &self.uniforms, step, &mut self.scalars);
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        run::run(&self.program.0, &self.scalars, block, step);
    }

    fn cost(&self) -> f32 {
        0.1 * self.program.0.instructions.len() as f32
    }
}
