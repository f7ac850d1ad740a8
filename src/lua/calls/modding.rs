//! What lets a mod find and hear an effect's sets.

use mlua::Function;

use super::script::add_handler;
use super::sets::is_alive;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::runtime::schedule::Topic;
use crate::sim::event::EventKind;
use crate::sim::world::SetKind;

impl Draft<'_> {
    fn hears(self, kind: EventKind, topic: fn(Handle) -> Topic) {
        self.runs(move |call, (ps, function): (Handle, Function)| {
            call.context().allow_change()?;
            call.context().subscribe(ps, kind)?;
            add_handler(call, topic(ps), function)
        });
    }
}

pub fn section() -> Section {
    let mut s = Section::new("Mods", "See [Modding](modding.md).");
    s.add("Name(h, name)", "Publishes a handle under a name, in place of any that had it.")
        .example("dps.Name(ps, \"sparks\")")
        .runs(|call, (handle, name): (Handle, String)| {
            call.context().allow_change()?;
            if !is_alive(call, handle) {
                return Err(call
                    .context()
                    .wrong_handle("h", "the handle of something that exists", handle)
                    .into());
            }
            Ok(call.host.names.borrow_mut().insert(&name, handle, call.owner)?)
        });
    s.add(
        "Find(name) -> integer handle",
        "The handle that was published under a name, or nil if there is none or it is gone.",
    )
    .example("dps.Name(fs, \"weather\")\nassert(dps.Find(\"weather\") == fs)")
    .runs(|call, name: String| {
        Ok(call.host.names.borrow().get(&name).copied().filter(|h| is_alive(call, *h)))
    });
    s.add(
        "Sets(kind) -> integer[] sets",
        "Lists the script's `\"particles\"`, `\"forces\"` or `\"objects\"` sets, named or not.",
    )
    .example(
        "for _, system in ipairs(dps.Sets(\"particles\")) do dps.MaxParticles(system, 100) end",
    )
    .runs(|call, name: String| {
        let names = ["particles", "forces", "objects"];
        let index = names
            .iter()
            .position(|known| *known == name)
            .ok_or_else(|| Error::unknown("kind", &name, &names))?;
        let sets = call
            .context()
            .script_sets([SetKind::Particles, SetKind::Forces, SetKind::Objects][index]);
        Ok(call.lua.create_sequence_from(sets.iter().map(|set| set.0))?)
    });
    s.add(
        "OnDie(ps, fn) -> integer handler",
        "Hears the death of every particle of a system, after its own callback and as one.",
    )
    .example(
        "dps.OnDie(ps, function(particle) dps.Burst(source, ps, 3, dps.GetPosition(particle)) end)",
    )
    .hears(EventKind::Die, Topic::Deaths);
    s.add(
        "OnCollide(ps, fn) -> integer handler",
        "Hears every impact in a system, after the particle's own callback and as one.",
    )
    .example("dps.OnCollide(ps, function(particle) dps.Kill(particle) end)")
    .hears(EventKind::Collide, Topic::Impacts);
    s
}
