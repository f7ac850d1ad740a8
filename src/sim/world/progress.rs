//! How far each source of a set has got with each system.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::members::Members;
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
use crate::base::limits::{Budget, Charge};

/// What a record takes, with its share of the tables.
const BYTES: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct SourceProgress {
    /// The time for which it has been iterated.
    pub clock: f64,
    /// The parts of a birth that it carries over, from its rate and from its travel.
    pub fractions: [f64; 2],
    pub births: u64,
}

#[derive(Debug)]
pub struct Progress {
    by_system: FxHashMap<Handle, FxHashMap<Serial, SourceProgress>>,
    charge: Charge,
}

impl Progress {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { by_system: FxHashMap::default(), charge: budget.charge(0) }
    }

    pub fn of<T>(
        &mut self,
        system: Handle,
        source: Serial,
        members: &Members<T>,
    ) -> Result<&mut SourceProgress> {
        let sources = self.by_system.entry(system).or_default();
        if !sources.contains_key(&source) {
            self.charge.try_grow(BYTES)?;
            // Those of removed sources go when the table is full, so that removing is cheap.
            if sources.len() == sources.capacity() {
                let gone = sources.extract_if(|serial, _| members.by_serial(*serial).is_none());
                self.charge.shrink(gone.count() * BYTES);
                sources.reserve(sources.len());
            }
        }
        Ok(sources.entry(source).or_default())
    }

    pub fn forget(&mut self, system: Handle) {
        self.charge
            .shrink(self.by_system.remove(&system).map_or(0, |sources| sources.len() * BYTES));
    }
}
