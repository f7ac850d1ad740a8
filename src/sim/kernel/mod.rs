//! Kernels: code that was traced as a graph, and runs as a force or at births.
//!
//! `compile` turns the graph into a program over registers of one block each, and `run` executes it.
//! `field` says what it may read and write of a particle.

mod compile;
mod field;
mod run;
mod sparse;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{Vec3, Vec4};

pub use self::field::Field;
pub use self::run::{KernelStep, seeded_key};
use super::storage::block::Block;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Charge};
use crate::base::property::{Properties, Property, Range, Slot, Value};
use crate::kernel::graph::Graph;

/// A value that `Set` can change without the kernel being recorded again.
#[derive(Clone, Copy, Debug)]
pub enum Uniform {
    Number(f32),
    Flag(bool),
    Vector(Vec3),
    Color(Vec4),
}

impl Uniform {
    /// Of a value that `Set` could give it.
    pub fn of(name: &str, value: Value) -> Result<Self> {
        match value {
            _ if name == "enabled" => {
                Err(Error::invalid("uniforms", "names that no force has already", "'enabled'"))
            }
            Value::Number(x) => Ok(Self::Number(Range::Any.check_wide(name, x)? as f32)),
            Value::Bool(flag) => Ok(Self::Flag(flag)),
            Value::Vector(vector) => Ok(Self::Vector(vector)),
            Value::Color(color) => Ok(Self::Color(color)),
            _ => Err(Error::invalid(name, "a number, a boolean, a vector or a colour", value)),
        }
    }

    pub fn slot(&mut self) -> Slot<'_> {
        match self {
            Self::Number(x) => Slot::Number(x, Range::Any),
            Self::Flag(flag) => Slot::Flag(flag),
            Self::Vector(vector) => Slot::Vector(vector, Range::Any),
            Self::Color(color) => Slot::Color(color.as_mut()),
        }
    }

    /// How many numbers it is.
    pub fn width(self) -> u8 {
        match self {
            Self::Vector(_) => 3,
            Self::Color(_) => 4,
            _ => 1,
        }
    }

    fn component(self, index: u8) -> f32 {
        match self {
            Self::Number(x) => x,
            Self::Flag(flag) => f32::from(flag),
            Self::Vector(vector) => vector[index.into()],
            Self::Color(color) => color[index.into()],
        }
    }
}

/// Code for each particle, from [`Context::kernel`](crate::Context::kernel). It is a force, or a birth kernel.
#[derive(Clone, Debug)]
pub struct Kernel {
    program: Arc<(compile::Program, Charge)>,
    uniforms: Vec<(String, Uniform)>,
    /// What all particles share in the present step.
    scalars: Vec<f32>,
}

impl Kernel {
    pub(crate) fn new(
        graph: Graph<Field>,
        uniforms: Vec<(String, Uniform)>,
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        let program = compile::compile(graph)?;
        let charge = budget.reserve(program.bytes() + size_of_val(&*uniforms))?;
        Ok(Self { program: Arc::new((program, charge)), uniforms, scalars: Vec::new() })
    }

    /// Works out what all particles share in a step.
    pub(crate) fn begin(&mut self, time: f64, dt: f32) {
        run::evaluate_scalars(&self.program.0, &self.uniforms, time as f32, dt, &mut self.scalars);
    }

    pub(crate) fn run(&self, block: &mut Block, step: &KernelStep) {
        run::run(&self.program.0, &self.scalars, block, step);
    }

    /// Its number of instructions.
    pub(crate) fn length(&self) -> usize {
        self.program.0.instructions.len()
    }

    pub(crate) fn reads(&self, field: Field) -> bool {
        self.program.0.instructions.iter().any(|instruction| matches!(instruction, compile::Instruction::Compute(compile::Computation::Read(read), _) if *read == field))
    }
}

/// One that all the sources that were made with it share, so that `Set` reaches them.
#[derive(Clone, Debug)]
pub struct SharedKernel(Arc<Mutex<Kernel>>);

impl SharedKernel {
    pub fn new(kernel: Kernel) -> Self {
        Self(Arc::new(kernel.into()))
    }

    pub fn lock(&self) -> MutexGuard<'_, Kernel> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Properties for Kernel {
    fn properties(&mut self) -> Vec<Property<'_>> {
        self.uniforms
            .iter_mut()
            .map(|(name, uniform)| Property::new(name, uniform.slot()))
            .collect()
    }

    fn check(&self) -> Result<()> {
        if self.reads(Field::Index) {
            return Err(Error::misplaced("only a birth kernel has p.index"));
        }
        Ok(())
    }
}
