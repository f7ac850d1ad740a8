//! `inspect`: what an effect offers to mods, for people or as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;

use dps_common::text::escaped_name;
use serde_json::{Map, Value, json};

use super::batch;
use crate::api::outline::MemberOutline;
use crate::data::datum::Datum;
use crate::data::param_value::ParamValue;
use crate::data::params::Param;
use crate::lua::outline::EffectOutline;
use crate::output::{self, Result};
use crate::runner::Launch;
use crate::scene::Effect;
use crate::sim::world::SetKind;

const TICKS: u32 = 600;
/// Names, sets, members of a set, and kinds of event.
const MOST_LISTED: usize = 1000;

struct Findings {
    params: Vec<Param>,
    outline: EffectOutline,
    /// By name: how often, and the arguments of the first.
    events: BTreeMap<String, (u64, Vec<String>)>,
    files: Vec<String>,
}

pub fn inspect(launch: Launch, as_json: bool) -> Result<String> {
    let mut launch = batch::without_prints(launch);
    launch.setup.listens = true;
    // They are taken after each tick, and the memory limit bounds one tick's.
    launch.options.event_capacity = usize::MAX;
    let found = batch::supervise(launch, || false, find)?;
    Ok(if as_json { format!("{:#}\n", found.json()) } else { found.text() })
}

fn find(mut effect: Effect) -> Result<Findings> {
    output::load(&mut effect)?;
    let mut events = BTreeMap::<_, (u64, _)>::new();
    batch::play_briefly(&mut effect, TICKS, 60, |effect| {
        for event in effect.take_events() {
            if events.len() < MOST_LISTED || events.contains_key(&event.name) {
                events
                    .entry(event.name)
                    .or_insert_with(|| (0, event.data.iter().map(Datum::summary).collect()))
                    .0 += 1;
            }
        }
    })?;
    let files =
        std::iter::once(effect.script.name().into()).chain(effect.script.files_used()).collect();
    Ok(Findings {
        params: effect.declared_params(),
        outline: effect.outline(MOST_LISTED),
        events,
        files,
    })
}

fn kind_name(kind: SetKind) -> &'static str {
    match kind {
        SetKind::Particles => "particles",
        SetKind::Forces => "forces",
        SetKind::Objects => "objects",
    }
}

fn value_json(value: &ParamValue) -> Value {
    match value {
        ParamValue::Number(n, true) if n.fract() == 0.0 && n.abs() < 9e15 => json!(*n as i64),
        ParamValue::Number(n, _) => json!(n),
        ParamValue::Bool(flag) => json!(flag),
        ParamValue::Color(numbers) | ParamValue::Vector(numbers) => json!(numbers),
        other => json!(other.to_string()),
    }
}

fn param_json(Param { default, value, min, max, choices, .. }: &Param) -> Value {
    json!({
        "kind": default.kind(),
        "default": value_json(default),
        "value": value_json(value),
        "min": min,
        "max": max,
        "choices": choices.iter().map(value_json).collect::<Value>(),
    })
}

fn member_json(member: &MemberOutline, outline: &EffectOutline) -> Value {
    let properties =
        member.properties.iter().map(|(name, value)| (name.clone(), json!(value.to_string())));
    json!({
        "handle": member.handle.0,
        "name": outline.name_of(member.handle),
        "kind": member.kind,
        "properties": Map::from_iter(properties),
    })
}

impl Findings {
    fn json(&self) -> Value {
        let Self { params, outline, events, files } = self;
        let declared = |are_inputs: bool| {
            let chosen = params.iter().filter(|param| param.is_input == are_inputs);
            Map::from_iter(chosen.map(|param| (param.name.clone(), param_json(param))))
        };
        let names = outline.names.iter().map(|(name, named)| {
            (
                name.clone(),
                match named.handle {
                    Some(handle) => json!({ "kind": named.description, "handle": handle.0 }),
                    None => json!({ "kind": "table", "contents": named.description }),
                },
            )
        });
        let sets = outline.sets.iter().map(|set| {
let members = set.members.iter().map(|member| member_json(member, outline));
            let owner = set.owner.checked_sub(1).map(|index| &outline.mods[index].name);
            json!({ "handle": set.handle.0, "name": outline.name_of(set.handle), "kind": kind_name(set.kind), "mod": owner, "count": set.count, "members": members.collect::<Value>() })
        });
        let events = events.iter().map(|(name, (count, arguments))| {
            (name.clone(), json!({ "count": count, "arguments": arguments }))
        });
        let mods = outline.mods.iter().map(|found| {
            (found.name.clone(), json!({ "version": found.version, "description": found.description, "error": found.error.as_ref().map(|error| &error.message) }))
        });
        let mut all = json!({
            "params": declared(false),
            "inputs": declared(true), "names": Map::from_iter(names), "events": Map::from_iter(events),
            "sets": sets.collect::<Value>(), "files": files, "mods": Map::from_iter(mods),
        });
        for (kind, members) in &outline.others {
            all[kind] = members.iter().map(|member| member_json(member, outline)).collect();
        }
        all
    }

    fn text(&self) -> String {
        let Self { params, outline, events, files } = self;
        let mut text = String::new();
        let mut section = |title: &str, rows: Vec<(String, String)>| {
            let width =
                rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(30);
            _ = writeln!(text, "{title}{}", if rows.is_empty() { ": none" } else { "" });
            rows.iter().for_each(|(name, about)| {
                _ = writeln!(
                    text,
                    "  {}",
                    escaped_name(format!("{name:width$}  {about}")).trim_end()
                )
            });
        };
        for (title, are_inputs) in [
            ("Parameters, for --set and dps.Param", false),
            ("Inputs, for --set and dps.GetInput", true),
        ] {
            let row = |param: &Param| {
                (param.name.clone(), format!("{}: {}", param.value.source(), param.expected()))
            };
            section(
                title,
                params.iter().filter(|param| param.is_input == are_inputs).map(row).collect(),
            );
        }
        section(
            "Names, for dps.Find",
            outline
                .names
                .iter()
                .map(|(name, named)| (name.clone(), named.description.clone()))
                .collect(),
        );
        let name = |handle| outline.name_of(handle).unwrap_or("(no name)");
        let sets = outline.sets.iter().flat_map(|set| {
            let uses: Vec<_> = set.uses.iter().map(|other| name(*other)).collect();
            let uses = if uses.is_empty() {
                String::new()
            } else {
                format!(", iterated with {}", uses.join(" and "))
            };
            let members = set.members.iter().map(|member| {
                (
                    format!("  {}", outline.name_of(member.handle).unwrap_or("-")),
                    member.kind.clone(),
                )
            });
            std::iter::once((
                name(set.handle).into(),
                format!("{}: {}{uses}", kind_name(set.kind), set.count),
            ))
            .chain(members)
        });
        section("Sets, for dps.Sets and dps.Each", sets.collect());
        let others = outline.others.iter().flat_map(|(kind, members)| {
            members.iter().map(move |member| {
                let properties: Vec<_> =
                    member.properties.iter().map(|(name, _)| &**name).collect();
                (name(member.handle).into(), format!("{kind}: {}", properties.join(", ")))
            })
        });
        section("Lights, shaders and gases, for dps.Sets", others.collect());
        section(
            "Events, for dps.On",
            events
                .iter()
                .map(|(name, (count, arguments))| {
                    (name.clone(), format!("{count}x, first with ({})", arguments.join(", ")))
                })
                .collect(),
        );
        section("Files", files.iter().map(|file| (file.clone(), String::new())).collect());
        let mods = outline.mods.iter().map(|found| {
            let about = found
                .error
                .as_ref()
                .map(|error| format!("failed: {}", error.message))
                .or(found.description.clone());
            (
                format!("{} {}", found.name, found.version.as_deref().unwrap_or_default()),
                about.unwrap_or_default(),
            )
        });
        section("Mods", mods.collect());
        text
    }
}
