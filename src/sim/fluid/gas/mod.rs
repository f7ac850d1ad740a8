//! Smoke and fire: incompressible air on a staggered grid.
//!
//! One `step` goes through these in turn:
//!
//! 1. `solids` finds the cells and faces that colliders take, and `links` turns that into flags.
//! 2. `advect` carries the amounts, and the velocity itself, along the velocity, by `transport`.
//! 3. Each `feed` adds to them.
//! 4. `stir` adds the forces, the buoyancy and the viscosity, and the fuel burns.
//! 5. `pressure` takes away what would compress the air, with `multigrid`'s help.
//!
//! Lengths are in cells throughout. Every sum has one order, so threads change no bit.

mod advect;
pub mod feed;
mod links;
mod multigrid;
mod pressure;
pub mod settings;
mod solids;
pub mod step;
mod stir;
mod transport;

use std::collections::BTreeMap;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use self::feed::Feed;
use self::settings::GasSettings;
use self::step::Workspace;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::stored::stored;
use crate::sim::air::lattice::Lattice;

/// A gas, but for its air.
#[derive(Debug)]
pub struct Gas {
    pub settings: GasSettings,
    pub feeds: BTreeMap<Handle, Feed>,
    /// The round of its last iteration.
    pub last_round: Option<u64>,
    /// It is not drawn.
    pub is_muted: bool,
    /// For the workspace, which is made when it is first needed.
    charge: Charge,
    workspace: Option<Box<Workspace>>,
}

impl Gas {
    pub fn new(settings: GasSettings, lattice: &Lattice, budget: &Arc<Budget>) -> Result<Self> {
        Ok(Self {
            settings,
            feeds: BTreeMap::new(),
            last_round: None,
            is_muted: false,
            charge: budget.reserve(Workspace::bytes(lattice))?,
            workspace: None,
        })
    }
}

/// No result depends on what a workspace holds, so a copy starts without one.
impl Clone for Gas {
    fn clone(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            feeds: self.feeds.clone(),
            charge: self.charge.clone(),
            workspace: None,
            ..*self
        }
    }
}

stored!(Gas { settings, feeds, last_round, charge } skipping { is_muted, workspace });
