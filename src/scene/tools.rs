//! What a player or a tool asks of an [`Effect`], beyond what a game does.

#[cfg(feature = "cli")]
use std::time::Duration;

use super::effect::Effect;
#[cfg(feature = "cli")]
use super::effect::LEAD;
use super::effects::ParamInfo;
#[cfg(feature = "cli")]
use super::library::Library;
use super::roster::LiveInstance;
#[cfg(feature = "cli")]
use crate::api::Stats;
use crate::api::{Context, TICK_RATE};
use crate::base::error::Error;
use crate::data::params::{Param, Params};
use crate::frame::Viewport;
use crate::geometry::pose::Pose;
use crate::lua::input::{Announcement, Input};
use crate::lua::runtime::host::Kept;
use crate::lua::runtime::instance::Request;
use crate::lua::runtime::schedule::Topic;
#[cfg(feature = "cli")]
use crate::lua::{console, outline::EffectOutline};
#[cfg(feature = "cli")]
use crate::package::script::Script;
use crate::package::script_error::ScriptError;

/// Where the time has gone since the effect was loaded.
#[cfg(feature = "cli")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// Whole ticks, and the iterations within them.
    pub ticks: Duration,
    pub iterations: Duration,
    /// Die and collide callbacks.
    pub callbacks: Duration,
    /// Recording frames.
    pub frames: Duration,
}

impl Effect {
    /// The error that it has stopped on, if any.
    pub fn failure(&self) -> Option<&ScriptError> {
        self.failure.as_ref()
    }

    /// Says what the viewer sees, for `Pick` and `GetViewport`.
    pub fn look_through(&mut self, viewport: Viewport) {
        self.setup.viewport = viewport;
        self.with_context(|context| context.set_viewport(viewport));
    }

    /// Runs the script's `"key"`, `"mouse"` or `"mousemove"` handlers.
    pub fn send_input(&mut self, input: &Input) -> Result<(), ScriptError> {
        self.announce(Announcement::Input(input))
    }

    /// Whether the script has a `"mouse"` handler, so that a player should leave the left button to
    /// it.
    pub fn takes_mouse(&self) -> bool {
        self.has_handlers(&Topic::Mouse)
    }

    pub(crate) fn has_handlers(&self, topic: &Topic) -> bool {
        self.with_lead(|lead, _| lead.state.has_handlers(topic)) == Some(true)
    }

    /// Whether an input or a handler has taken the change; if not, it must be run afresh.
    pub(crate) fn change_param(&mut self, name: &str, text: &str) -> Result<bool, ScriptError> {
        let declared = self.declared_params().into_iter().find(|param| param.name == name);
        let mut is_taken = false;
        if let Some(param) = declared.filter(|param| param.is_input && self.failure.is_none())
            && let Some(input) = param.read(name, text)?.plain()
        {
            is_taken = self
                .with_context(|context| context.set_input(0, name, input))
                .transpose()?
                .is_some();
        }
        let value = self.host(|host| host.params.borrow_mut().change(name, text)).transpose()?;
        self.options.params.retain(|(known, _)| known != name);
        self.options.params.push((name.into(), text.into()));
        if is_taken {
            return Ok(true);
        }
        let listens = self.has_handlers(&Topic::Param) && self.failure.is_none();
        let Some(value) = value.filter(|_| listens) else { return Ok(false) };
        self.announce(Announcement::Param(name, &value)).map(|()| true)
    }

    /// The parameters that the script has declared, in order.
    pub fn params(&self) -> Vec<ParamInfo> {
        self.declared_params().iter().map(ParamInfo::of).collect()
    }

    pub(crate) fn declared_params(&self) -> Vec<Param> {
        self.host(|host| host.params.borrow().all().cloned().collect()).unwrap_or_default()
    }

    /// Given parameters that do not fit; and, if the top level has run, those that nothing
    /// declares.
    pub fn param_problems(&self) -> Vec<Error> {
        let problems = |params: &Params| {
            if self.failure.is_none() { params.problems() } else { params.misfits.clone() }
        };
        self.host(|host| problems(&host.params.borrow())).unwrap_or_default()
    }

    pub(crate) fn kept(&self) -> Kept {
        let runtime = |lead: &LiveInstance, _: &mut Context| {
            lead.runtime.as_ref().map(|runtime| runtime.interpreter.kept())
        };
        let mut kept = self.with_lead(runtime).flatten().unwrap_or_default();
        kept.extend(
            self.host(|host| host.persisted.of_failed_mods.borrow().clone()).into_iter().flatten(),
        );
        kept
    }

    /// Ticks since the first frame, which comes after any `Prewarm`.
    pub fn ticks(&self) -> u64 {
        self.with_lead(|lead, context| context.ticks().saturating_sub(lead.prewarm)).unwrap_or(0)
    }

    /// How far the last tick is ahead of the clock, as a share of a tick.
    pub(crate) fn lead(&self) -> f32 {
        self.pace.lead as f32
    }

    /// The ticks of its `Loop`.
    pub(crate) fn period(&self) -> Option<u64> {
        self.with_context(|context| context.period()).flatten()
    }

    pub(crate) fn duration(&self) -> Option<f64> {
        self.with_lead(|lead, _| lead.state.duration.get()).flatten()
    }

    /// Whether it is past a `Duration` that is no `Loop`, so that a player starts it again.
    pub fn is_over(&self) -> bool {
        let last =
            self.duration().filter(|_| self.period().is_none() && self.exit_code().is_none());
        last.is_some_and(|seconds| self.ticks() as f64 >= seconds * TICK_RATE + 1e-6)
    }

    pub(crate) fn exit_code(&self) -> Option<u8> {
        if let Request::Quit(code) = self.request()? { Some(code) } else { None }
    }

    pub(crate) fn with_context<R>(&self, work: impl FnOnce(&mut Context) -> R) -> Option<R> {
        self.with_lead(|_, context| work(context))
    }

    /// Visits itself and then each of its instances, with what leads from that one's coordinates to
    /// its own.
    pub(super) fn walk<E>(
        &self,
        mut visit: impl FnMut(&LiveInstance, &Context, &Pose) -> Result<(), E>,
    ) -> Result<(), E> {
        self.with_troupe(|troupe| troupe.roster.walk(&Pose::IDENTITY, &mut visit)).unwrap_or(Ok(()))
    }
}

#[cfg(feature = "cli")]
impl Effect {
    pub(crate) fn stats(&self) -> Stats {
        let own = self.with_lead(|lead, context| Stats {
            instances: lead.children.as_ref().map_or(0, |children| children.len()),
            ..context.stats()
        });
        Stats { particles: self.particle_count(), ..own.unwrap_or_default() }
    }

    pub(crate) fn timings(&self) -> Timings {
        let iterations =
            self.with_context(|context| context.iteration_time()).flatten().unwrap_or_default();
        let callbacks =
            self.host(|host| host.lifecycle.callback_time.get()).flatten().unwrap_or_default();
        Timings { ticks: self.times[0], iterations, callbacks, frames: self.times[1] }
    }

    /// Starts it again as this run started, with the `Persist()` data that it had then.
    pub(crate) fn rewind(&mut self) -> Result<(), ScriptError> {
        self.load(self.host(|host| host.persisted.at_start.clone()).unwrap_or_default())
    }

    /// Whether all that is older than so many ticks repeats after that many.
    pub(crate) fn repeats_after(&self, ticks: u64) -> bool {
        let repeats = |instance: &LiveInstance, context: &Context| {
            let own = ticks as f64 * f64::from(instance.controls.factors.speed);
            let is_young =
                (context.ticks_of(instance.row).saturating_sub(instance.prewarm) as f64) < own;
            is_young || context.period().is_some_and(|period| (own / period as f64).fract() == 0.0)
        };
        self.walk(|instance, context, _| repeats(instance, context).then_some(()).ok_or(())).is_ok()
    }

    /// What `LoadEffect` has loaded, each with the values that it was given.
    pub(crate) fn loaded_effects(&self) -> Vec<(Script, Vec<(String, String)>)> {
        let family = self.with_troupe(|troupe| troupe.family_of(LEAD));
        let list = |library: &Library| {
            library
                .effects
                .values()
                .map(|effect| (effect.script.clone(), effect.options.params.clone()))
                .collect()
        };
        family.map(|family| list(&family.library.borrow())).unwrap_or_default()
    }

    /// With no more than `most` names, sets, and members of each.
    pub(crate) fn outline(&self, most: usize) -> EffectOutline {
        self.visit(|lua, host| EffectOutline::of(host, lua, most)).unwrap_or_default()
    }

    /// Runs a line that was typed into the console.
    pub(crate) fn evaluate(&self, line: &str) -> Result<String, ScriptError> {
        self.visit(|lua, host| console::evaluate(host, lua, line)).map_err(console::explain)
    }
}
