//! What a kernel reads and writes of a particle.

use crate::base::error::Result;
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::sim::storage::attribute::Attribute;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Attribute(Attribute),
    Dead,
}

/// The present rotation is the first of these, plus the second times the third.
const ROTATION: [Field; 3] = [
    Field::Attribute(Attribute::Rotation),
    Field::Attribute(Attribute::Spin),
    Field::Attribute(Attribute::Age),
];

impl Field {
    /// Each field that a kernel may use, with its name.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let attributes =
            Attribute::ALL.into_iter().filter(|attribute| attribute.property().is_some());
        attributes
            .map(|attribute| (attribute.name(), Self::Attribute(attribute)))
            .chain([("dead", Self::Dead)])
    }

    /// Its value at this point of the kernel.
    pub fn read(self, graph: &mut Graph<Self>) -> Result<Term> {
        match graph.written(self) {
            Some(term) => Ok(term),
            None if self == Self::Dead => graph.constant(0.0),
            None if self == ROTATION[0] => {
                let [start, spin, age] = ROTATION.map(|field| graph.add(Node::Read(field)));
                let turned = graph.apply(Op::Multiply, &[spin?, age?])?;
                graph.apply(Op::Add, &[start?, turned])
            }
            None => graph.add(Node::Read(self)),
        }
    }
}

/// A kernel works with the present rotation, and blocks store the one at age 0. This converts back.
pub fn rebase_rotation(graph: &mut Graph<Field>) -> Result<()> {
    if graph.writes.iter().any(|(field, _)| ROTATION.contains(field)) {
        let [present, spin, age] = ROTATION.map(|field| field.read(graph));
        let turned = graph.apply(Op::Multiply, &[spin?, age?])?;
        let start = graph.apply(Op::Subtract, &[present?, turned])?;
        graph.write(ROTATION[0], start);
    }
    Ok(())
}
