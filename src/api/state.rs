//! The current particle state, which lasts until it is changed.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use smallvec::SmallVec;

use super::{Context, TICK_RATE};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::DEPTH;
use crate::base::property::{Range, Value, check_color};
use crate::base::shared::CopyOnWrite;
use crate::base::stored::stored;
use crate::draw::meshes::MeshCall;
use crate::sim::emitter::{Emitter, EmitterOptions, Emitters};
use crate::sim::event::Callback;
use crate::sim::series::Series;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::particle::Traits;
use crate::sim::storage::sparse::Sparse;
use crate::sim::template::{BirthRules, Deviation, Distribution, Template};
use crate::sim::world::SetKind;

#[derive(Clone, Debug, Default)]
pub struct ParticleState {
    pub template: Template,
    /// For deviations that are set from now on.
    distribution: Distribution,
}

impl ParticleState {
    /// What a mesh callback starts with: its particle's colour and look.
    pub fn of_mesh(call: &MeshCall) -> Self {
        let mut template = Template { traits: call.traits.clone(), ..Template::default() };
        template.mean.set(Attribute::Red, call.color.to_array());
        Self { template, ..Self::default() }
    }
}

/// What the script and each mod have to themselves.
#[derive(Clone, Debug)]
pub struct ModState {
    pub state: ParticleState,
    pub stack: Vec<ParticleState>,
    pub dt: f64,
}

/// The script's, and then each mod's.
pub type ModStates = SmallVec<[CopyOnWrite<ModState>; 1]>;

impl Default for ModState {
    fn default() -> Self {
        Self { state: ParticleState::default(), stack: Vec::new(), dt: TICK_RATE.recip() }
    }
}

impl Context {
    #[inline]
    pub(super) fn mod_state(&self) -> &ModState {
        &self.own[self.world.row].states[self.current_mod]
    }

    #[inline]
    pub(super) fn mod_state_mut(&mut self) -> &mut ModState {
        &mut self.own[self.world.row].states[self.current_mod]
    }

    #[inline]
    pub(super) fn state(&self) -> &ParticleState {
        &self.mod_state().state
    }

    #[inline]
    pub(super) fn template(&mut self) -> &mut Template {
        &mut self.mod_state_mut().state.template
    }

    pub(super) fn deviation(&self, amount: f32) -> Result<Deviation> {
        Ok(Deviation {
            amount: Range::NotNegative.check("dev", amount)?,
            distribution: self.state().distribution,
        })
    }

    /// Sets the deviations of the attribute `first` and of those after it.
    fn set_deviations<const N: usize>(&mut self, first: Attribute, amounts: [f32; N]) {
        let distribution = self.state().distribution;
        let deviations = amounts.map(|amount| Deviation { amount, distribution });
        self.template().deviations[first as usize..][..N].copy_from_slice(&deviations);
    }

    fn set_vector(&mut self, first: Attribute, name: &str, vector: Vec3) -> Result<()> {
        self.template().mean.set(first, first.range().check_vector(name, vector)?.to_array());
        Ok(())
    }

    fn set_vector_dev(&mut self, first: Attribute, dev: Vec3) -> Result<()> {
        self.set_deviations(first, Range::NotNegative.check_vector("dev", dev)?.to_array());
        Ok(())
    }

    /// Sets an attribute and its deviation. `name` is the parameter's, for an error.
    pub(super) fn set_number(
        &mut self,
        attribute: Attribute,
        name: &str,
        mean: f32,
        dev: f32,
    ) -> Result<()> {
        let mean = attribute.range().check(name, mean)?;
        self.template().deviations[attribute as usize] = self.deviation(dev)?;
        self.template().mean[attribute] = mean;
        Ok(())
    }

    /// Sets the colour, as sRGB and alpha.
    pub fn color(&mut self, color: Vec4) -> Result<()> {
        self.template().mean.set(Attribute::Red, check_color("color", color)?.to_array());
        Ok(())
    }

    /// Sets the deviation of each channel of the colour.
    pub fn color_dev(&mut self, amount: Vec4) -> Result<()> {
        check_color("dev", amount)
            .map_err(|_| Error::invalid("dev", "no channel below 0", Value::from(amount)))?;
        self.set_deviations(Attribute::Red, amount.to_array());
        Ok(())
    }

    /// Sets the deviation of one factor on red, green and blue together.
    pub fn brightness_dev(&mut self, dev: f32) -> Result<()> {
        self.template().brightness = self.deviation(dev)?;
        Ok(())
    }

    /// Sets the position.
    pub fn position(&mut self, position: Vec3) -> Result<()> {
        self.set_vector(Attribute::X, "position", position)
    }

    /// Sets the position's deviation on each axis.
    pub fn position_dev(&mut self, dev: Vec3) -> Result<()> {
        self.set_vector_dev(Attribute::X, dev)
    }

    /// Sets the velocity.
    pub fn velocity(&mut self, velocity: Vec3) -> Result<()> {
        self.set_vector(Attribute::VelocityX, "velocity", velocity)
    }

    /// Sets the velocity's deviation on each axis.
    pub fn velocity_dev(&mut self, dev: Vec3) -> Result<()> {
        self.set_vector_dev(Attribute::VelocityX, dev)
    }

    /// Sets a particle's own constant acceleration.
    pub fn acceleration(&mut self, acceleration: Vec3) -> Result<()> {
        self.set_vector(Attribute::AccelerationX, "acceleration", acceleration)
    }

    /// Sets the age at birth, and its deviation.
    pub fn age(&mut self, age: f64, dev: f32) -> Result<()> {
        let age = Attribute::Age.range().check_wide("age", age)?;
        let dev = self.deviation(dev)?;
        let Template { mean, deviations, .. } = self.template();
        mean.age = age;
        deviations[Attribute::Age as usize] = dev;
        Ok(())
    }

    /// Sets the mass, and its deviation.
    pub fn mass(&mut self, mass: f32, dev: f32) -> Result<()> {
        self.set_number(Attribute::Mass, "mass", mass, dev)
    }

    /// Sets the lifetime, with `None` for ever, and its deviation.
    pub fn lifetime(&mut self, seconds: Option<f32>, dev: f32) -> Result<()> {
        self.set_number(Attribute::Lifetime, "lifetime", seconds.unwrap_or(1.0), dev)?;
        self.template().mean[Attribute::Lifetime] = seconds.unwrap_or(f32::INFINITY);
        Ok(())
    }

    /// Sets the full width, and its deviation.
    pub fn size(&mut self, size: f32, dev: f32) -> Result<()> {
        self.set_number(Attribute::Size, "size", size, dev)
    }

    /// Sets the rotation in degrees, and its deviation.
    pub fn rotation(&mut self, degrees: f32, dev: f32) -> Result<()> {
        self.set_number(Attribute::Rotation, "deg", degrees, dev)
    }

    /// Sets the spin in degrees a second, and its deviation.
    pub fn spin(&mut self, rate: f32, dev: f32) -> Result<()> {
        self.set_number(Attribute::Spin, "deg_per_s", rate, dev)
    }

    /// Sets the caller's own number.
    pub fn user(&mut self, number: f64) -> Result<()> {
        self.template().mean.user = Attribute::User.range().check_wide("n", number)?;
        Ok(())
    }

    /// Sets how deviations that are set from now on are read.
    pub fn distribution(&mut self, distribution: Distribution) {
        self.mod_state_mut().state.distribution = distribution;
    }

    /// Makes deaths reach the closure of [`Self::iterate_particles`].
    pub fn die_func(&mut self, callback: Option<Callback>) {
        self.template().traits_mut().die = callback;
    }

    /// Makes impacts reach the closure of [`Self::iterate_particles`].
    pub fn collide_func(&mut self, callback: Option<Callback>) {
        self.template().traits_mut().collide = callback;
    }

    /// Makes each particle carry a copy of a source, which feeds `ps` or else its own system.
    /// It takes the place of all other emitters.
    pub fn emitter(&mut self, source: Option<Handle>, ps: Option<Handle>) -> Result<()> {
        self.set_emitter(source, ps, EmitterOptions::default())
    }

    pub(crate) fn set_emitter(
        &mut self,
        source: Option<Handle>,
        ps: Option<Handle>,
        options: EmitterOptions,
    ) -> Result<()> {
        let emitter = source.map(|source| self.new_emitter(source, ps, options)).transpose()?;
        ps.map_or(Ok(()), |ps| self.expect_set(SetKind::Particles, ps))?;
        self.give_emitters(Vec::from_iter(emitter))
    }

    /// Makes each particle carry one more source, of up to 16.
    pub fn add_emitter(
        &mut self,
        source: Handle,
        ps: Option<Handle>,
        options: EmitterOptions,
    ) -> Result<()> {
        let mut all = Emitters::of(&self.state().template.traits).to_vec();
        all.push(self.new_emitter(source, ps, options)?);
        ps.map_or(Ok(()), |ps| self.expect_set(SetKind::Particles, ps))?;
        self.give_emitters(all)
    }

    fn give_emitters(&mut self, all: Vec<Arc<Emitter>>) -> Result<()> {
        let mut series = all.iter().filter_map(|emitter| emitter.source.timeline.series.as_deref());
        let is_random = series.any(Series::is_random);
        let template = self.template();
        Emitters::give(all, template.traits_mut())?;
        if is_random || template.rules.is_some() {
            let amount = f32::from(is_random);
            let deviation = Deviation { amount, distribution: Distribution::Uniform };
            template.rules_mut().set(Sparse::DRAW, 0.0, deviation);
        }
        Ok(())
    }

    fn new_emitter(
        &mut self,
        source: Handle,
        ps: Option<Handle>,
        options: EmitterOptions,
    ) -> Result<Arc<Emitter>> {
        let emitter = Emitter::new(self.source(source)?.clone(), ps, options)?;
        self.warn_of_idle_curve(emitter.source.template.has_idle_curve());
        Ok(emitter.into())
    }

    /// Resets the particle state and the look.
    pub fn load_defaults(&mut self) {
        self.mod_state_mut().state = ParticleState::default();
    }

    /// Saves the particle state and the look.
    pub fn push_state(&mut self) -> Result<()> {
        let own = self.mod_state_mut();
        Error::check_limit(own.stack.len() + 1, DEPTH, "states on the stack")?;
        own.stack.push(own.state.clone());
        Ok(())
    }

    /// Restores what was last saved.
    pub fn pop_state(&mut self) -> Result<()> {
        let own = self.mod_state_mut();
        own.state =
            own.stack.pop().ok_or_else(|| Error::misplaced("no state was saved with PushState"))?;
        Ok(())
    }

    /// Sets the state to a particle's attributes and look, with age 0 and no deviations,
    /// callbacks or emitter.
    pub fn load_particle(&mut self, p: Handle) -> Result<()> {
        let snapshot = self.snapshot(p)?;
        let mut mean = snapshot.values;
        let mut rules = BirthRules::default();
        self.world
            .attribute_names
            .all()
            .for_each(|(_, which)| rules.set(which, snapshot.get(which), Deviation::default()));
        let rules = (!rules.sparse.is_empty()).then(|| Arc::new(rules));
        mean.age = 0.0;
        let traits = self.world.find(p).and_then(|(_, block, lane)| block.kind(lane).as_deref());
        let traits = traits.map(|traits| {
            let Traits { look, color_curve, oriented, has_orientation, has_trail, .. } =
                traits.clone();
            Arc::new(Traits {
                look,
                color_curve,
                oriented,
                has_orientation,
                has_trail,
                ..Traits::default()
            })
        });
        *self.template() = Template { mean, traits, rules, ..Template::default() };
        Ok(())
    }
}

stored!(ParticleState { template, distribution });
stored!(ModState { state, stack, dt } where |own| Range::NotNegative.contains(own.dt as f32));
