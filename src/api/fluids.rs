//! Gases, their feeds, and births in a lattice.

use glam::Vec3;

use super::Context;
use crate::base::curve::Curve;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::lanes::LANES;
use crate::base::limits::MEMBERS;
use crate::base::property::{self, Properties, Range, Value};
use crate::sim::Iteration;
use crate::sim::air::{Air, CellGrid, GasSample};
use crate::sim::fluid::gas::Gas;
use crate::sim::fluid::gas::feed::Feed;
use crate::sim::fluid::gas::settings::GasSettings;
use crate::sim::world::SetKind;

impl Context {
    /// Makes still, clear air in the box between two corners, with so many cells along its longest
    /// side. [`Self::set`] changes its properties.
    ///
    /// ```
    /// use dps::glam::Vec3;
    ///
    /// let mut dps = dps::Context::new(0);
    /// let gas = dps.new_gas(Vec3::ZERO, Vec3::new(1.0, 2.0, 1.0), 16)?;
    /// dps.fill(gas, |at| dps::GasSample { heat: f32::from(at.distance(Vec3::splat(0.5)) < 0.3), ..Default::default() })?;
    /// dps.tick(|dps| dps.iterate_gas(gas, None, None))?;
    /// assert!(dps.sample(gas, Vec3::splat(0.5))?.velocity.y > 0.0);
    /// # Ok::<(), dps::Error>(())
    /// ```
    pub fn new_gas(&mut self, a: Vec3, b: Vec3, cells: usize) -> Result<Handle> {
        self.add_gas(GasSettings::new(a, b), cells)
    }

    pub(crate) fn add_gas(&mut self, settings: GasSettings, cells: usize) -> Result<Handle> {
        self.allow_change()?;
        let grid = CellGrid::new(settings.a, settings.b, cells)?;
        self.own_sets();
        self.world.add_gas(settings, grid, self.current_mod)
    }

    pub(crate) fn is_gas(&self, handle: Handle) -> bool {
        self.world.gases.contains_key(&handle)
    }

    pub(crate) fn air(&self, gas: Handle) -> Result<&Air> {
        self.world
            .airs
            .get(&gas)
            .map(|air| &**air)
            .ok_or_else(|| self.wrong_handle("gas", "a gas", gas))
    }

    fn gas_mut(&mut self, gas: Handle) -> Result<&mut Gas> {
        self.allow_change()?;
        self.air(gas)?;
        Ok(self.world.gases.get_mut(&gas).expect("each air has its gas"))
    }

    /// Moves a gas on by one step.
    pub fn iterate_gas(
        &mut self,
        gas: Handle,
        fs: Option<Handle>,
        os: Option<Handle>,
    ) -> Result<()> {
        self.allow_iteration()?;
        self.air(gas)?;
        self.expect_sets(fs, os)?;
        let job = Iteration { system: gas, forces: fs, objects: os, dt: self.mod_state().dt };
        let (report, result) = self.run(job, &mut |_, _| None);
        report.recycle();
        result
    }

    /// Draws a gas.
    pub fn draw_gas(&mut self, gas: Handle) -> Result<()> {
        self.allow_drawing()?;
        self.air(gas)?;
        self.idle_pen()?;
        let layer = self.style().material.layer;
        self.canvas.draw_gas(&self.world.gases[&gas], &self.world.airs[&gas], layer)
    }

    /// Has a source's shape, or a system's particles, add to a gas whenever that is iterated. The
    /// properties are `smoke`, `heat`, `fuel` and `push`.
    pub fn feed(
        &mut self,
        gas: Handle,
        from: Handle,
        properties: &[(&str, Value)],
    ) -> Result<Handle> {
        Error::check_limit(self.gas_mut(gas)?.feeds.len() + 1, MEMBERS, "feeds of a gas")?;
        if self.source(from).is_err() && !self.world.has_set(SetKind::Particles, from) {
            return Err(self.wrong_handle("from", "a source or a particle system", from));
        }
        let mut feed = Feed::new(from);
        property::write(feed.properties(), properties)?;
        self.world.add_feed(gas, feed, self.current_mod)
    }

    /// Sets each cell of a gas from its centre.
    pub fn fill(&mut self, gas: Handle, mut at: impl FnMut(Vec3) -> GasSample) -> Result<()> {
        let grid = self.air(gas)?.grid;
        let _held = self.budget().reserve(grid.lattice.cell_count() * size_of::<GasSample>())?;
        self.set_cells(gas, &Vec::from_iter(grid.lattice.cells().map(|cell| at(grid.center(cell)))))
    }

    /// In the order of its lattice.
    pub(crate) fn set_cells(&mut self, gas: Handle, cells: &[GasSample]) -> Result<()> {
        self.gas_mut(gas)?;
        for &GasSample { velocity, smoke, heat, fuel } in cells {
            Range::Any.check_vector("a cell's velocity", velocity)?;
            Range::Any
                .check_vector("a cell's smoke, heat and fuel", Vec3::new(smoke, heat, fuel))?;
        }
        self.world.air_mut(gas).into_iter().for_each(|air| air.fill(cells));
        Ok(())
    }

    /// What a gas has at a point; zeros outside it.
    pub fn sample(&self, gas: Handle, point: Vec3) -> Result<GasSample> {
        Ok(self.air(gas)?.sample(Range::Any.check_vector("position", point)?))
    }

    /// Sets the light that a unit of a gas's length gives, over heat from 0 to 1.
    pub fn set_flame(&mut self, gas: Handle, flame: Curve) -> Result<()> {
        self.gas_mut(gas).map(|gas| gas.settings.flame = flame)
    }

    pub(super) fn gas_properties(&self, gas: Handle) -> Vec<(String, Value)> {
        let settings = &self.world.gases[&gas].settings;
        let air = &self.world.airs[&gas];
        let mut values = settings.read();
        let only_read = [
            ("a", settings.a.into()),
            ("b", settings.b.into()),
            ("cells", f64::from(air.grid.counts().max_element()).into()),
            ("total_smoke", air.total_smoke().into()),
        ];
        values.extend(only_read.map(|(name, value)| (name.into(), value)));
        values
    }

    pub(super) fn set_gas(&mut self, gas: Handle, changes: &[(&str, Value)]) -> Result<()> {
        let settings = &mut self.gas_mut(gas)?.settings;
        settings.changed(changes).map(|changed| *settings = changed)
    }

    pub(super) fn set_feed(
        &mut self,
        gas: Handle,
        feed: Handle,
        changes: &[(&str, Value)],
    ) -> Result<()> {
        let feeds = &mut self.gas_mut(gas)?.feeds;
        let mut changed = feeds[&feed].clone();
        property::write(changed.properties(), changes)?;
        feeds.insert(feed, changed);
        Ok(())
    }

    /// Moves its first corner to `place`.
    pub(super) fn move_gas(&mut self, gas: Handle, place: Vec3) -> Result<()> {
        let settings = &mut self.gas_mut(gas)?.settings;
        let b = Range::Any.check_vector("position", place + (settings.b - settings.a))?;
        settings.a = place;
        settings.b = b;
        self.world.place_gas(gas);
        Ok(())
    }

    /// Gives one birth at the centre of each cell of a lattice that lies in a source's shape, and
    /// returns how many fitted.
    pub fn burst_grid(&mut self, source: Handle, ps: Handle, spacing: f32) -> Result<usize> {
        self.allow_change()?;
        let object = self.source(source)?.clone();
        self.expect_set(SetKind::Particles, ps)?;
        let mut places = object.lattice(Range::Positive.check("spacing", spacing)?)?;
        let row = self.world.row;
        let mut added = 0;
        while self.unless_stopped(1) > 0 {
            self.budget().check()?;
            let tried: Vec<_> = places.by_ref().take(LANES).collect();
            if tried.is_empty() {
                break;
            }
            let points: Vec<_> = tried.into_iter().flatten().collect();
            let count = points.len() as u64;
            self.world.registry.note_demand(row, count, object.essential);
            let before = self.world.count_births(source, ps, count);
            let fitted = self.spawner(ps).burst_at(row, &object, &points, before)?;
            self.note_births(ps, fitted);
            added += fitted;
        }
        self.warn_of_idle_curve(added > 0 && object.template.has_idle_curve());
        Ok(added)
    }
}
