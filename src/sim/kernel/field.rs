//! What a kernel reads and writes of a particle.

use crate::base::error::{Error, Result};
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::sparse::{AttributeNames, Sparse};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Attribute(Attribute),
    Sparse(Sparse),
    Dead,
    Jump,
    /// These and the time are only read.
    Life,
    Contact,
    Index,
    Time,
    Origin(u8),
    /// Which input of its row, and which of its components.
    #[cfg_attr(not(feature = "lua"), expect(dead_code, reason = "only a script declares inputs"))]
    Input(u8, u8),
    /// Of the carrier, at a birth from an emitter.
    Parent(ParentField),
    /// What only a shader has, as an expression of GLSL.
    Pixel(&'static str),
}

/// What a birth kernel can read of a carrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "lua"), expect(dead_code, reason = "only a script reads a frame"))]
pub enum ParentField {
    Attribute(Attribute),
    Sparse(Sparse),
    /// One of its own axes in the script's coordinates, and a component of that.
    Axis(u8, u8),
    /// Its scale on an axis, with what it has from the carriers above it.
    Extent(u8),
}

impl ParentField {
    pub fn read(self, block: &Block, lane: usize, clock: f64) -> f32 {
        match self {
            Self::Attribute(attribute) => block.read(lane, clock).get(attribute) as f32,
            Self::Sparse(which) => block.present(which, lane, clock),
            // They wait for the frames above it.
            Self::Axis(..) | Self::Extent(_) => self.default(),
        }
    }

    /// For a birth that has no carrier.
    pub fn default(self) -> f32 {
        match self {
            Self::Attribute(attribute) => attribute.default(),
            Self::Sparse(which) => which.default(),
            Self::Axis(axis, component) => f32::from(axis == component),
            Self::Extent(_) => 1.0,
        }
    }

    pub fn is_of_frame(self) -> bool {
        matches!(self, Self::Axis(..) | Self::Extent(_))
    }

    /// Those of its frame that a vector's name stands for.
    #[cfg(feature = "lua")]
    pub fn of_frame(name: &str) -> Option<[Self; 3]> {
        let axis = ["right", "up", "front"].iter().position(|own| *own == name);
        match axis {
            Some(axis) => Some([0, 1, 2].map(|component| Self::Axis(axis as u8, component))),
            None => (name == "extent").then(|| [0, 1, 2].map(Self::Extent)),
        }
    }
}

/// The present rotation is the first of these, plus the second times the third.
const ROTATION: [Field; 3] = [
    Field::Attribute(Attribute::Rotation),
    Field::Attribute(Attribute::Spin),
    Field::Attribute(Attribute::Age),
];

impl Field {
    pub fn named(name: &str, names: &AttributeNames) -> Result<Self> {
        let all = || {
            let attributes =
                Attribute::ALL.into_iter().filter(|attribute| attribute.property().is_some());
            let others = [
                ("dead", Self::Dead),
                ("jump", Self::Jump),
                ("life", Self::Life),
                ("contact", Self::Contact),
                ("index", Self::Index),
                ("time", Self::Time),
            ];
            attributes
                .map(|attribute| (attribute.name(), Self::Attribute(attribute)))
                .chain(others)
                .chain(names.all().map(|(name, which)| (name, Self::Sparse(which))))
                .chain([("density", Self::Sparse(Sparse::DENSITY))])
        };
        all().find(|(known, _)| *known == name).map(|(_, field)| field).ok_or_else(|| {
            let known: Vec<_> = all()
                .map(|(name, _)| name)
                .chain(["position", "velocity", "origin", "input", "parent"])
                .collect();
            Error::unknown("particle field", name, &known)
        })
    }

    /// The fields that a vector's name stands for.
    #[cfg(feature = "lua")]
    pub fn vector(name: &str) -> Option<[Self; 3]> {
        if name == "origin" {
            return Some([0, 1, 2].map(Self::Origin));
        }
        let first = [Attribute::X, Attribute::VelocityX]
            .into_iter()
            .find(|first| first.property() == Some(name))?;
        Some([0, 1, 2].map(|axis| Self::Attribute(Attribute::ALL[first as usize + axis])))
    }

    /// An error calls it `name`.
    pub fn write(self, name: &str, term: Term, graph: &mut Graph<Self>) -> Result<()> {
        if matches!(
            self,
            Self::Life
                | Self::Contact
                | Self::Index
                | Self::Time
                | Self::Origin(_)
                | Self::Input(..)
                | Self::Parent(_)
                | Self::Sparse(Sparse::DENSITY)
        ) {
            return Err(Error::misplaced(format!("p.{name} can only be read")));
        }
        graph.write(self, term);
        Ok(())
    }

    /// The value that the carrier has for it. An error calls it `name`.
    pub fn read_of_parent(self, name: &str, graph: &mut Graph<Self>) -> Result<Term> {
        let mut read = |field| graph.add(Node::Read(Self::Parent(field)));
        match self {
            Self::Attribute(attribute) => read(ParentField::Attribute(attribute)),
            Self::Sparse(which) => read(ParentField::Sparse(which)),
            Self::Life => {
                let age = read(ParentField::Attribute(Attribute::Age))?;
                let lifetime = read(ParentField::Attribute(Attribute::Lifetime))?;
                graph.apply(Op::Divide, &[age, lifetime])
            }
            _ => Err(Error::misplaced(format!(
                "p.parent has a particle's attributes and its life, and no {name}"
            ))),
        }
    }

    /// Its value at this point of the kernel.
    pub fn read(self, graph: &mut Graph<Self>) -> Result<Term> {
        match graph.written(self) {
            Some(term) => Ok(term),
            None if matches!(self, Self::Dead | Self::Jump) => graph.constant(0.0),
            None if self == Self::Time => graph.add(Node::Time),
            None if let Self::Origin(axis) = self => graph.add(Node::Origin(axis)),
            None if self == Self::Life => {
                let [age, lifetime] = [Attribute::Age, Attribute::Lifetime]
                    .map(|attribute| Self::Attribute(attribute).read(graph));
                graph.apply(Op::Divide, &[age?, lifetime?])
            }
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
