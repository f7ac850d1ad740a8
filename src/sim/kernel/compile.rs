//! From a graph to instructions: dead code goes, what all particles share is computed once, motion
//! is changed where it lies, and a register is used again as soon as its last reader is done.

use super::field::{Field, rebase_rotation};
use crate::base::error::Result;
use crate::base::lanes::Lanes;
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::kernel::table::Table;
use crate::sim::storage::attribute::Storage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Scalar(usize),
    Register(usize),
    /// Position and velocity are used where they lie: the three axes of one, and then the other's.
    Motion(usize),
}

impl Place {
    fn of(field: Field) -> Option<Self> {
        let Field::Attribute(attribute) = field else { return None };
        match attribute.storage() {
            Storage::Position => Some(Self::Motion(attribute.slot())),
            Storage::Velocity => Some(Self::Motion(3 + attribute.slot())),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// With the register for its result.
    Compute(Computation, usize),
    /// An array of the motion is the first operand, and takes the result. The second is not one.
    Update(Op, usize, Place),
}

#[derive(Clone, Copy, Debug)]
pub enum Computation {
    Apply(Op, [Place; 3]),
    /// Into a register, spreading a scalar over the lanes.
    Copy(Place),
    Read(Field),
    /// The time, or an axis of the origin, of each particle's row.
    Time,
    Origin(u8),
    Random(u64),
    Normal(u64),
    Seeded(u64),
}

#[derive(Debug, Default)]
pub struct Program {
    /// Nodes whose terms are places in this same list.
    pub scalars: Vec<Node<Field>>,
    pub instructions: Vec<Instruction>,
    /// From registers, once all the instructions have run.
    pub writes: Vec<(Field, usize)>,
    pub registers: usize,
    pub tables: Vec<Table>,
}

impl Program {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.scalars)
            + size_of_val(&*self.instructions)
            + self.tables.iter().map(Table::bytes).sum::<usize>()
            + self.registers * size_of::<Lanes>()
    }
}

#[derive(Default)]
struct Compiler {
    program: Program,
    free: Vec<usize>,
}

impl Compiler {
    fn emit(&mut self, work: Computation) -> usize {
        let register = self.free.pop().unwrap_or_else(|| {
            self.program.registers += 1;
            self.program.registers - 1
        });
        self.program.instructions.push(Instruction::Compute(work, register));
        register
    }

    fn scalar(&mut self, node: Node<Field>) -> Place {
        self.program.scalars.push(node);
        Place::Scalar(self.program.scalars.len() - 1)
    }

    /// Works in an operand's own array, if that is `spent`: due to be written, and read no more.
    fn update(&mut self, op: Op, [a, b, _]: [Place; 3], spent: [bool; 2]) -> Option<Place> {
        let commutes = matches!(op, Op::Add | Op::Multiply);
        let (own, other) = match spent {
            [true, _] if op.takes_scalars() => (a, b),
            [_, true] if commutes => (b, a),
            _ => return None,
        };
        let (Place::Motion(array), Place::Scalar(_) | Place::Register(_)) = (own, other) else {
            return None;
        };
        self.program.instructions.push(Instruction::Update(op, array, other));
        Some(own)
    }

    /// `finished` are the registers that nothing reads after this.
    fn apply(&mut self, op: Op, mut operands: [Place; 3], mut finished: Vec<usize>) -> Place {
        if let [Place::Scalar(a), Place::Scalar(b), Place::Scalar(c)] = operands
            && !matches!(op, Op::Gas(..))
        {
            return self.scalar(Node::Apply(op, [a, b, c].map(Term)));
        }
        for index in (0..3).filter(|_| !op.takes_scalars()) {
            if let scalar @ Place::Scalar(_) = operands[index] {
                let spread = self.emit(Computation::Copy(scalar));
                finished.push(spread);
                operands = operands
                    .map(|other| if other == scalar { Place::Register(spread) } else { other });
            }
        }
        self.free.extend(finished);
        Place::Register(self.emit(Computation::Apply(op, operands)))
    }
}

/// For each node, the last node that reads it; `None` if it is dead.
fn last_readers(graph: &Graph<Field>) -> Vec<Option<usize>> {
    let mut last = vec![None; graph.nodes.len()];
    graph.writes.iter().for_each(|(_, term)| last[term.0] = Some(usize::MAX));
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        if let (Some(_), Node::Apply(_, operands)) = (last[index], node) {
            operands.iter().for_each(|term| _ = last[term.0].get_or_insert(index));
        }
    }
    last
}

/// A kernel's code.
#[derive(Debug)]
pub struct KernelPrograms {
    pub plain: Program,
    /// For rows that differ in their time or their origin, if it reads those.
    pub by_row: Option<Program>,
    pub is_random: bool,
}

pub fn compile(mut graph: Graph<Field>) -> Result<KernelPrograms> {
    rebase_rotation(&mut graph)?;
    let nodes = &graph.nodes;
    graph.writes.retain(|(field, term)| nodes[term.0] != Node::Read(*field));
    // Position comes first, so that a later write of NaN can still mark the particle as lost.
    graph.writes.sort_by_key(|(field, _)| !matches!(Place::of(*field), Some(Place::Motion(0..3))));
    let plain = program(&graph, false);
    let reads_row = plain.scalars.iter().any(|node| matches!(node, Node::Time | Node::Origin(_)));
    let draws = |step: &Instruction| {
        matches!(
            step,
            Instruction::Compute(
                Computation::Random(_) | Computation::Normal(_) | Computation::Seeded(_),
                _
            )
        )
    };
    Ok(KernelPrograms {
        is_random: plain.instructions.iter().any(draws),
        plain,
        by_row: reads_row.then(|| program(&graph, true)),
    })
}

fn program(graph: &Graph<Field>, is_by_row: bool) -> Program {
    let written: Vec<_> = graph.writes.iter().filter_map(|(field, _)| Place::of(*field)).collect();
    let mut last = last_readers(graph);
    let mut compiler = Compiler::default();
    let mut places = vec![Place::Scalar(0); graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        places[index] = match *node {
            _ if last[index].is_none() => continue,
            Node::Read(field) if let Some(array) = Place::of(field) => array,
            Node::Read(field) => Place::Register(compiler.emit(Computation::Read(field))),
            Node::Time if is_by_row => Place::Register(compiler.emit(Computation::Time)),
            Node::Origin(axis) if is_by_row => {
                Place::Register(compiler.emit(Computation::Origin(axis)))
            }
            Node::Random(draw) => Place::Register(compiler.emit(Computation::Random(draw))),
            Node::Normal(draw) => Place::Register(compiler.emit(Computation::Normal(draw))),
            Node::Seeded(number) => Place::Register(compiler.emit(Computation::Seeded(number))),
            Node::Apply(op, terms) => {
                let operands = terms.map(|term| places[term.0]);
                let spent = [0, 1]
                    .map(|at| written.contains(&operands[at]) && last[terms[at].0] == Some(index));
                let finished = terms.iter().filter_map(|term| match places[term.0] {
                    Place::Register(register) => {
                        last[term.0].take_if(|last| *last == index).map(|_| register)
                    }
                    _ => None,
                });
                let finished = finished.collect();
                match compiler.update(op, operands, spent) {
                    Some(array) => {
                        compiler.free.extend(finished);
                        array
                    }
                    None => compiler.apply(op, operands, finished),
                }
            }
            shared => compiler.scalar(shared),
        };
    }
    for &(field, term) in &graph.writes {
        let register = match places[term.0] {
            place if Place::of(field) == Some(place) => continue,
            Place::Register(register) => register,
            other => compiler.emit(Computation::Copy(other)),
        };
        compiler.program.writes.push((field, register));
    }
    Program { tables: graph.tables.clone(), ..compiler.program }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::storage::attribute::Attribute;

    #[test]
    fn constants_fold_repeats_are_shared_and_dead_code_goes() {
        let mut graph = Graph::default();
        let x = Field::Attribute(Attribute::X).read(&mut graph).unwrap();
        let dt = graph.add(Node::Dt).unwrap();
        let two = graph.constant(2.0).unwrap();
        let mut apply = |op, operands: &[Term]| graph.apply(op, operands).unwrap();
        let four = apply(Op::Add, &[two, two]);
        let gain = apply(Op::Multiply, &[four, dt]);
        let wave = apply(Op::Sin, &[x]);
        let again = apply(Op::Sin, &[x]);
        apply(Op::Exp, &[x]);
        let sum = apply(Op::Add, &[wave, again]);
        let result = apply(Op::Multiply, &[sum, gain]);
        graph.write(Field::Attribute(Attribute::VelocityY), result);
        let program = compile(graph).unwrap().plain;
        assert_eq!(
            (program.instructions.len(), program.registers, program.scalars.len()),
            (3, 1, 3)
        );
    }
}
