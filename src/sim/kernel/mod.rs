//! Kernels: code that was traced as a graph, and runs as a force or at births.
//!
//! `compile` turns the graph into a program over registers of one block each, and `run` executes
//! it. `field` says what it may read and write of a particle.

mod compile;
mod field;
mod run;
mod sparse;

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

pub use self::field::{Field, ParentField};
pub use self::run::{KernelStep, KernelTime};
use super::storage::block::Block;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{Properties, Property, Range, Slot, Value};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::kernel::graph::Graph;
use crate::kernel::op::Op;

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

/// What the copies of a kernel share.
#[derive(Debug)]
struct KernelCode {
    programs: compile::KernelPrograms,
    /// How many numbers each uniform is.
    #[cfg(feature = "lua")]
    widths: Vec<u8>,
    _charge: Charge,
}

/// Code for each particle, from [`Context::kernel`](crate::Context::kernel). It is a force, or a
/// birth kernel.
#[derive(Clone, Debug)]
pub struct Kernel {
    code: Arc<KernelCode>,
    uniforms: Vec<(String, Uniform)>,
    /// Of a birth kernel: what `Set` knows it by.
    pub(crate) handle: Option<Handle>,
    /// What all particles share in the present step.
    scalars: Vec<f32>,
    /// Whether each row has its own time and origin in that step.
    is_by_row: bool,
}

impl Kernel {
    pub(crate) fn new(
        graph: Graph<Field>,
        uniforms: Vec<(String, Uniform)>,
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        let programs = compile::compile(graph)?;
        let bytes =
            programs.plain.bytes() + programs.by_row.as_ref().map_or(0, compile::Program::bytes);
        let charge = budget.reserve(bytes + size_of_val(&*uniforms))?;
        Ok(Self {
            code: Arc::new(KernelCode {
                programs,
                #[cfg(feature = "lua")]
                widths: uniforms.iter().map(|(_, uniform)| uniform.width()).collect(),
                _charge: charge,
            }),
            uniforms,
            handle: None,
            scalars: Vec::new(),
            is_by_row: false,
        })
    }

    fn program(&self, is_by_row: bool) -> &compile::Program {
        let programs = &self.code.programs;
        programs.by_row.as_ref().filter(|_| is_by_row).unwrap_or(&programs.plain)
    }

    /// Works out what all particles share in a step.
    pub(crate) fn begin(&mut self, time: KernelTime, is_by_row: bool) {
        let mut scalars = std::mem::take(&mut self.scalars);
        run::evaluate_scalars(self.program(is_by_row), &self.uniforms, time, &mut scalars);
        self.scalars = scalars;
        self.is_by_row = is_by_row;
    }

    /// [`Self::begin`] and [`Self::run`] for a step of `dt`, with `scalars` as working space.
    pub(crate) fn run_once(
        &self,
        dt: f64,
        scalars: &mut Vec<f32>,
        block: &mut Block,
        step: &KernelStep,
    ) {
        let program = self.program(step.rows.len() > 1);
        let time = KernelTime { time: step.rows[0].time.into(), dt, origin: step.rows[0].origin };
        run::evaluate_scalars(program, &self.uniforms, time, scalars);
        run::run(program, scalars, block, step);
    }

    pub(crate) fn draws_numbers(&self) -> bool {
        self.code.programs.is_random
    }

    /// Whether it reads anything of a particle's row.
    pub(crate) fn differs_by_row(&self) -> bool {
        self.draws_numbers() || self.code.programs.by_row.is_some()
    }

    pub(crate) fn run(&self, block: &mut Block, step: &KernelStep) {
        run::run(self.program(self.is_by_row), &self.scalars, block, step);
    }

    /// Its number of instructions.
    pub(crate) fn length(&self) -> usize {
        self.program(false).instructions.len()
    }

    fn reads(&self) -> impl Iterator<Item = Field> {
        self.program(false).instructions.iter().filter_map(|instruction| match instruction {
            compile::Instruction::Compute(compile::Computation::Read(field), _) => Some(*field),
            _ => None,
        })
    }

    /// Whether it reads nothing of a particle but its place and its velocity.
    pub(crate) fn reads_only_motion(&self) -> bool {
        !self.draws_numbers() && self.reads().all(|field| matches!(field, Field::Input(..)))
    }

    pub(crate) fn gases_read(&self) -> impl Iterator<Item = Handle> {
        self.program(false).instructions.iter().filter_map(|instruction| match instruction {
            compile::Instruction::Compute(compile::Computation::Apply(Op::Gas(gas, _), _), _) => {
                Some(*gas)
            }
            _ => None,
        })
    }

    pub(crate) fn parent_fields(&self) -> Vec<ParentField> {
        self.reads()
            .filter_map(|field| if let Field::Parent(own) = field { Some(own) } else { None })
            .collect()
    }
}

/// The birth kernels that `Set` has changed. Sources keep a kernel as it was made, so that copies
/// of a world can share them and still have uniforms of their own.
#[derive(Clone, Debug, Default)]
pub struct ChangedKernels(FxHashMap<Handle, Kernel>);

impl ChangedKernels {
    #[inline]
    pub fn present<'a>(&'a self, made: &'a Kernel) -> &'a Kernel {
        made.handle.and_then(|handle| self.0.get(&handle)).unwrap_or(made)
    }

    pub fn insert(&mut self, handle: Handle, changed: Kernel) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, kernel| Arc::strong_count(&kernel.code) > 1);
            self.0.reserve(self.0.len());
        }
        self.0.insert(handle, changed);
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
        if !self.parent_fields().is_empty() {
            return Err(Error::misplaced("only a birth kernel has p.parent"));
        }
        if self.reads().any(|field| field == Field::Index) {
            return Err(Error::misplaced("only a birth kernel has p.index"));
        }
        Ok(())
    }
}

stored!(
    enum Uniform {
        Number(number),
        Flag(flag),
        Vector(vector),
        Color(color),
    }
);
stored!(ChangedKernels(by_handle));
stored!(Kernel { code, uniforms, handle } skipping { scalars, is_by_row } where |kernel| kernel.uniforms.iter().map(|(_, uniform)| uniform.width()).eq(kernel.code.widths.iter().copied()));

#[cfg(feature = "lua")]
impl Stored for KernelCode {
    const IS_ASSET: bool = true;

    fn put(&self, encoder: &mut Encoder) {
        encoder.refuse("a kernel that was made after its script's top level");
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Err(decoder.unsound("kernel"))
    }
}
