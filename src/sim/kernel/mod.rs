//! Kernels: code that was traced as a graph, and runs as a force or at births.
//!
//! `compile` turns the graph into a program over registers of one block each, and `run` executes it.
//! `field` says what it may read and write of a particle.

mod compile;
mod field;
mod run;
mod sparse;

use std::sync::{Arc, Weak};

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

pub use self::field::Field;
pub use self::run::{KernelStep, KernelTime, seeded_key};
use super::storage::block::Block;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Charge};
use crate::base::property::{Properties, Property, Range, Slot, Value};
use crate::kernel::graph::{Graph, Node};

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
    pub(crate) fn begin(&mut self, time: KernelTime) {
        run::evaluate_scalars(&self.program.0, &self.uniforms, time, &mut self.scalars);
    }

    /// [`Self::begin`] and [`Self::run`], with `scalars` as working space.
    pub(crate) fn run_once(
        &self,
        time: KernelTime,
        scalars: &mut Vec<f32>,
        block: &mut Block,
        step: &KernelStep,
    ) {
        run::evaluate_scalars(&self.program.0, &self.uniforms, time, scalars);
        run::run(&self.program.0, scalars, block, step);
    }

    /// Whether its results follow from a particle's attributes alone.
    pub(crate) fn is_pure(&self) -> bool {
        use compile::Computation::{Normal, Random, Seeded};
        let program = &self.program.0;
        !program.scalars.iter().any(|node| matches!(node, Node::Time | Node::Origin(_)))
            && !program.instructions.iter().any(|step| {
                matches!(step, compile::Instruction::Compute(Random(_) | Normal(_) | Seeded(_), _))
            })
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

/// The birth kernels that `Set` has changed. Sources keep a kernel as it was made, so that copies of a world can
/// share them and still have uniforms of their own.
#[derive(Clone, Debug, Default)]
pub struct ChangedKernels(FxHashMap<usize, (Weak<Kernel>, Kernel)>);

impl ChangedKernels {
    #[inline]
    pub fn present<'a>(&'a self, made: &'a Arc<Kernel>) -> &'a Kernel {
        self.0.get(&Arc::as_ptr(made).addr()).map_or(made, |(_, changed)| changed)
    }

    pub fn insert(&mut self, made: &Arc<Kernel>, changed: Kernel) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, (made, _)| made.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        self.0.insert(Arc::as_ptr(made).addr(), (Arc::downgrade(made), changed));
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
