//! The record of a kernel. Constants fold and repeats are shared as it is built.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::op::Op;
use super::table::Table;
use crate::base::error::{Error, Result};
use crate::base::limits::KERNEL_OPERATIONS;

/// Whole powers up to this are multiplied out, which is faster and more exact.
const SMALL_POWER: f32 = 16.0;

/// A node's number. Operands always have lower numbers than their result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node<Input> {
    /// A float, by its bits.
    Constant(u32),
    Dt,
    Time,
    /// One axis of the place of the instance.
    Origin(u8),
    /// Which one, and which of its components.
    Uniform(usize, u8),
    /// As it is when the kernel starts.
    Read(Input),
    /// Numbered, so that two draws are never taken for one.
    Random(u64),
    Normal(u64),
    /// The same all of a particle's life, and another for each number.
    Seeded(u64),
    /// Operands that it does not have repeat the first.
    Apply(Op, [Term; 3]),
}

/// `Input` names what it reads and writes, such as the attributes of a particle.
#[derive(Debug)]
pub struct Graph<Input> {
    pub nodes: Vec<Node<Input>>,
    /// The last value that each was given.
    pub writes: Vec<(Input, Term)>,
    pub tables: Vec<Table>,
    known: FxHashMap<Node<Input>, Term>,
    operations: usize,
}

impl<Input> Default for Graph<Input> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            writes: Vec::new(),
            tables: Vec::new(),
            known: FxHashMap::default(),
            operations: 0,
        }
    }
}

impl<Input: Copy + Eq + Hash> Graph<Input> {
    pub fn add(&mut self, node: Node<Input>) -> Result<Term> {
        if let Some(term) = self.known.get(&node) {
            return Ok(*term);
        }
        if matches!(node, Node::Apply(..) | Node::Random(_) | Node::Normal(_) | Node::Seeded(_)) {
            Error::check_limit(
                self.operations + 1,
                KERNEL_OPERATIONS,
                "operations in a kernel or shader",
            )?;
            self.operations += 1;
        }
        Error::check_limit(
            self.nodes.len(),
            16 * KERNEL_OPERATIONS,
            "values in a kernel or shader",
        )?;
        self.nodes.push(node);
        Ok(*self.known.entry(node).or_insert(Term(self.nodes.len() - 1)))
    }

    pub fn constant(&mut self, x: f32) -> Result<Term> {
        self.add(Node::Constant(x.to_bits()))
    }

    /// A fresh random number; `draw` is `Node::Random` or `Node::Normal`.
    pub fn draw(&mut self, draw: fn(u64) -> Node<Input>) -> Result<Term> {
        self.add(draw(self.operations as u64))
    }

    fn value(&self, term: Term) -> Option<f32> {
        match self.nodes[term.0] {
            Node::Constant(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Result<Term> {
        let [a, b, c] = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
        match (op, self.value(a), self.value(b), self.value(c)) {
            (Op::Gas(..), ..) => self.add(Node::Apply(op, [a, b, c])),
            (_, Some(a), Some(b), Some(c)) => {
                self.constant(Table::evaluate(&self.tables, op, [a, b, c]))
            }
            (Op::Add | Op::Subtract, _, Some(0.0), _)
            | (Op::Multiply | Op::Divide, _, Some(1.0), _) => Ok(a),
            (Op::Add, Some(0.0), ..) | (Op::Multiply, Some(1.0), ..) => Ok(b),
            (Op::Select, Some(condition), ..) => Ok(if condition != 0.0 { b } else { c }),
            (Op::Power, _, Some(0.5), _) => self.apply(Op::Sqrt, &[a]),
            (Op::Power, _, Some(n), _) if n.fract() == 0.0 && n.abs() <= SMALL_POWER => {
                self.power(a, n as i32)
            }
            (Op::Add | Op::Multiply, ..) => {
                self.add(Node::Apply(op, [a.min(b), a.max(b), a.min(b)]))
            }
            _ => self.add(Node::Apply(op, [a, b, c])),
        }
    }

    /// The four channels of a table at a place.
    pub fn look_up(&mut self, table: &Table, place: &[Term]) -> Result<[Term; 4]> {
        let index =
            self.tables.iter().position(|known| known.is(table)).unwrap_or(self.tables.len());
        Error::check_limit(index + 1, 256, "curves and textures in a kernel or shader")?;
        self.tables.extend((index == self.tables.len()).then(|| table.clone()));
        let [r, g, b, a] =
            [0, 1, 2, 3].map(|channel| self.apply(Op::Lookup(index as u8, channel), place));
        Ok([r?, g?, b?, a?])
    }

    fn power(&mut self, base: Term, exponent: i32) -> Result<Term> {
        match exponent {
            0 => self.constant(1.0),
            ..0 => {
                let operands = [self.constant(1.0)?, self.power(base, -exponent)?];
                self.apply(Op::Divide, &operands)
            }
            _ => {
                let root = self.power(base, exponent / 2)?;
                let square = self.apply(Op::Multiply, &[root, root])?;
                if exponent % 2 == 1 {
                    self.apply(Op::Multiply, &[square, base])
                } else {
                    Ok(square)
                }
            }
        }
    }

    /// The value that `input` was last given, if any.
    pub fn written(&self, input: Input) -> Option<Term> {
        self.writes.iter().find(|(written, _)| *written == input).map(|(_, term)| *term)
    }

    pub fn write(&mut self, input: Input, term: Term) {
        self.writes.retain(|(written, _)| *written != input);
        self.writes.push((input, term));
    }
}
