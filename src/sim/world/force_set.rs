//! A set of forces, with the systems that each has acted on.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use rustc_hash::FxHashSet;

use super::keys::Branch;
use super::members::Members;
use crate::base::handle::{Handle, Serial};
use crate::base::stored::stored;
use crate::sim::force::Dynamics;
use crate::sim::force::variants::{ForceVariant, Variants, Versions};
use crate::sim::storage::rows::RowMap;

/// What a system's entry takes, with its share of the table.
const ENTRY_BYTES: usize = 32;

/// How long each force has acted on each system, for a force that keeps time.
pub type Clocks = RowMap<(Handle, Handle), f64>;

#[derive(Clone, Debug)]
pub struct ForceMember {
    pub force: Box<dyn Dynamics>,
    pub enabled: bool,
    /// In an environment, the instances that it acts on.
    pub mask: u32,
    pub variants: Variants,
    /// With a row's seed, the root of its random numbers.
    pub branch: Branch,
    /// Those that it has acted on, if it keeps time.
    pub systems: FxHashSet<Handle>,
}

impl ForceMember {
    pub fn versions(&self) -> Versions<'_> {
        Versions { usual: &*self.force, is_usual_enabled: self.enabled, variants: &self.variants.0 }
    }

    /// A copy of it as a row has it.
    pub fn variant(&self, row: usize) -> ForceVariant {
        let usual = || ForceVariant { force: self.force.clone(), enabled: self.enabled };
        self.variants.get(row).cloned().unwrap_or_else(usual)
    }

    /// Makes a variant the force of all rows.
    pub fn replace(&mut self, variant: ForceVariant) {
        self.force = variant.force;
        self.enabled = variant.enabled;
    }
}

#[derive(Clone, Debug)]
pub struct ForceSet {
    pub members: Members<ForceMember>,
    charge: Charge,
}

impl ForceSet {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { members: Members::default(), charge: budget.charge(0) }
    }

    pub fn insert(
        &mut self,
        serial: Serial,
        handle: Handle,
        force: Box<dyn Dynamics>,
        branch: Branch,
    ) {
        let member = ForceMember {
            force,
            enabled: true,
            mask: u32::MAX,
            variants: Variants::default(),
            branch,
            systems: FxHashSet::default(),
        };
        self.members.insert(serial, handle, member);
    }

    pub fn remove(&mut self, handle: Handle) -> Option<(Serial, Box<ForceMember>)> {
        let (serial, member) = self.members.remove(handle)?;
        self.charge.shrink(member.systems.len() * ENTRY_BYTES);
        Some((serial, member))
    }

    /// The enabled forces, as they are about to act on a system.
    pub fn acting_on(
        &mut self,
        system: Handle,
    ) -> impl Iterator<Item = (Serial, Handle, &mut ForceMember)> {
        let charge = &mut self.charge;
        let enabled = self
            .members
            .iter_mut()
            .filter(|(.., member)| member.enabled || member.versions().differ());
        enabled.map(move |(serial, handle, member)| {
            if member.force.keeps_time() && member.systems.insert(system) {
                charge.grow(ENTRY_BYTES);
            }
            (serial, handle, member)
        })
    }

    /// Lets go of a system that has been removed.
    pub fn forget(&mut self, system: Handle) {
        for (.., member) in self.members.iter_mut() {
            // With no system left, the force would never count as spent.
            if member.systems.len() > 1 && member.systems.remove(&system) {
                self.charge.shrink(ENTRY_BYTES);
            }
        }
    }
}

stored!(ForceMember { force, enabled, mask, variants, branch, systems } where |member| member.variants.0.iter().flatten().all(|own| own.force.name() == member.force.name() && own.force.can_vary_by_row()));
stored!(ForceSet { members, charge });
