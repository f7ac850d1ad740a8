//! One iteration of a gas.

use std::sync::Arc;

use dps_common::budget::Budget;

use super::feed::Supply;
use super::links::Links;
use super::multigrid::Multigrid;
use super::settings::GasSettings;
use super::solids::{MovingFace, Solids};
use super::{Gas, advect, pressure, stir};
use crate::base::error::Result;
use crate::base::lanes::{LANES, for_lanes};
use crate::base::maths::{self, clamp, min, square, when};
use crate::sim::air::lattice::{Field, Lattice, peak};
use crate::sim::air::{Air, GREATEST};
use crate::sim::collision::layers::Layers;
use crate::sim::storage::block::Block;

/// An iteration is cut into steps of at most this many seconds, unless those would be too many.
const LONGEST_STEP: f32 = 1.0 / 29.0;
const MOST_STEPS: f32 = 32.0;
/// No force takes air across more cells than this in a step.
const FARTHEST: f32 = 15.0;
/// Less of an amount than this is none.
const TRACE: f32 = 1e-6;

/// Forces, as they act on the velocities of a block in a whole iteration.
pub type AirForces<'a> = &'a (dyn Fn(&mut Block) + Sync);

/// What acts on a gas in one iteration.
pub struct Influences<'a> {
    pub dt: f32,
    pub solid: &'a Layers<'a>,
    pub forces: Option<AirForces<'a>>,
    /// Those that are the same everywhere, and so move the air outside too.
    pub uniform_forces: AirForces<'a>,
    pub supplies: &'a [Supply<'a>],
    pub budget: &'a Arc<Budget>,
}

#[derive(Debug)]
pub struct Workspace {
    solids: Solids,
    links: Links,
    multigrid: Multigrid,
    scratch: [Field; 5],
}

impl Workspace {
    pub fn bytes(lattice: &Lattice) -> usize {
        let each = 5 * size_of::<f32>() + 2 * size_of::<u16>();
        lattice.len().saturating_mul(each).saturating_add(Multigrid::bytes(lattice))
    }

    fn new(lattice: Lattice) -> Box<Self> {
        Box::new(Self {
            solids: Solids::default(),
            links: lattice.field(),
            multigrid: Multigrid::new(lattice),
            scratch: [(); 5].map(|()| lattice.field()),
        })
    }

    /// Takes this share of an iteration. Only the first step has its `forces`.
    fn step(
        &mut self,
        air: &mut Air,
        settings: &GasSettings,
        (influences, forces): (&Influences, Option<AirForces>),
        share: f32,
    ) -> Result<()> {
        let Self { solids, links, multigrid, scratch } = self;
        let budget = influences.budget;
        let dt = influences.dt * share;
        let fastest = (FARTHEST / dt).min(GREATEST);
        advect::advect(air, links, scratch, dt, budget)?;
        air.age += f64::from(dt);

        let swirls = settings.swirl > 0.0;
        if swirls {
            stir::confine(air, links, scratch, settings.swirl, dt);
        } else if forces.is_some() {
            scratch[..3].iter_mut().for_each(|kicks| kicks.fill(0.0));
        }
        forces.inspect(|forces| stir::add_forces(air, scratch, forces));
        let give = |supply: &Supply| supply.give(share, air, links, settings.swirl, budget);
        let fed = influences.supplies.iter().try_for_each(give);
        let kicks = (swirls || forces.is_some()).then_some(&scratch[..3]);
        // Whatever a feed has done to the velocity, this makes it finite again.
        stir::accelerate(air, links, kicks, settings, (dt, fastest));
        fed?;
        stir::let_in(air, links, (dt, fastest));
        for &MovingFace { axis, index, speed } in &solids.moving {
            air.velocity[axis][index] = when(speed.is_finite(), clamp(speed, -fastest, fastest));
        }
        if settings.viscosity > 0.0 {
            let amount = settings.viscosity * dt / square(air.grid.cell);
            stir::diffuse(air, links, &mut scratch[0], amount, budget)?;
        }

        burn(air, settings, dt, &mut scratch[0]);
        pressure::project(air, (links, multigrid), scratch, (1.5 * fastest).min(GREATEST), budget)
    }
}

/// Burns, cools and fades the amounts, and writes the rate at which each cell grows.
fn burn(air: &mut Air, settings: &GasSettings, dt: f32, growth: &mut Field) {
    let GasSettings { soot, expansion, .. } = *settings;
    let [unburnt, warm, thick] =
        [settings.burn, settings.cooling, settings.fading].map(|rate| maths::exp(-rate * dt));
    let [smoke, heat, fuel] = &mut air.amounts;
    let per_second = dt.recip().min(GREATEST);
    air.grid.lattice.sweep([smoke, heat, fuel, growth], 0.3, |_, [smoke, heat, fuel, growth]| {
        // Most of a box is clear, and what is not written need not go back to memory.
        if [&*smoke, heat, fuel].into_iter().all(|amount| peak(amount) == 0.0) {
            return growth.fill(0.0);
        }
        let settled = |amount: f32| when(amount > TRACE, min(amount, GREATEST));
        for_lanes!(LANES, |lane| {
            let left = fuel[lane] * unburnt;
            let burnt = fuel[lane] - left;
            fuel[lane] = settled(left);
            heat[lane] = settled(heat[lane] * warm + burnt);
            smoke[lane] = settled(smoke[lane] * thick + burnt * soot);
            growth[lane] = clamp(burnt * expansion, -0.5, 0.5) * per_second;
        });
    });
}

impl Gas {
    /// Only the time or memory limit can fail it.
    pub fn iterate(&mut self, air: &mut Air, influences: &Influences) -> Result<()> {
        let Influences { dt, solid, budget, .. } = *influences;
        let workspace = self.workspace.get_or_insert_with(|| Workspace::new(air.grid.lattice));
        let Workspace { solids, links, multigrid, .. } = &mut **workspace;
        if solids.update((air.grid, self.settings.walls), (solid, dt), links, budget)? {
            multigrid.rebuild(links);
        }
        if influences.forces.is_some() {
            let mut outside = stir::probes();
            outside.len = 1;
            outside.motion.velocity.set(0, air.breeze);
            (influences.uniform_forces)(&mut outside);
            air.breeze = Some(outside.motion.velocity.get(0))
                .filter(|own| own.is_finite())
                .unwrap_or_default();
        }
        let steps = (dt / LONGEST_STEP).ceil().clamp(1.0, MOST_STEPS);
        let mut forces = influences.forces;
        (0..steps as usize).try_for_each(|_| {
            workspace.step(air, &self.settings, (influences, forces.take()), steps.recip())
        })
    }
}
