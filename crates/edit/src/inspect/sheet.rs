//! The list of an effect's layers, and all that makes one thing.

use serde::Serialize;

use super::Inspector;
use super::rows::{Row, capitalized};
use crate::presets::{self, Preset, Setting};
use crate::study::fields::Address;
use crate::study::state::slot;
use crate::study::things::{Role, SCENE, spoken};
use crate::value::Value;

/// As many entries, or groups of one sheet, are listed.
const MOST_LISTED: usize = 200;

/// A line of the outline.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub thing: usize,
    pub name: String,
    pub role: Role,
    /// How many carriers it has above it.
    pub depth: usize,
    /// How many its call makes.
    pub count: usize,
    pub is_muted: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub title: String,
    pub help: String,
    /// The force or the collider that it is of, if that is not the sheet's own thing.
    pub thing: Option<usize>,
    /// The function that makes its shape, if another could.
    pub shape: Option<String>,
    pub is_open: bool,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sheet {
    pub entry: Entry,
    pub groups: Vec<Group>,
    /// Those that make it, in order.
    pub lines: Vec<usize>,
    /// The line to show of those.
    pub line: Option<usize>,
}

/// What can be added, as its name for an edit, a label and a line of help.
#[derive(Clone, Debug, Serialize)]
pub struct Offers {
    pub layers: Vec<[String; 3]>,
    pub children: Vec<[String; 3]>,
    pub forces: Vec<[String; 3]>,
    pub shapes: Vec<[String; 3]>,
}

fn group(title: &str, rows: Vec<Row>) -> Group {
    let is_open = title != presets::MORE;
    Group { title: title.into(), help: String::new(), thing: None, shape: None, is_open, rows }
}

impl Inspector<'_> {
    pub fn offers(&self) -> Offers {
        let starter = |(name, block): &(&str, &str)| {
            let comment = block.lines().next().unwrap_or_default().trim_start_matches("-- ");
            [name.to_string(), capitalized(name), comment.into()]
        };
        let function = |(name, _): &(&str, &str)| {
            [name.to_string(), capitalized(&spoken(name)), self.study.catalog.summary(name)]
        };
        Offers {
            layers: presets::STARTERS.iter().map(starter).collect(),
            children: presets::CHILDREN.iter().map(starter).collect(),
            forces: presets::FORCES.iter().map(function).collect(),
            shapes: presets::SHAPES.iter().map(function).collect(),
        }
    }

    pub(super) fn entry(&self, index: usize) -> Entry {
        let study = self.study;
        let thing = &study.things[index];
        let (key, muting) = study.muting(thing);
        let set =
            study.setter(thing, key).and_then(|step| study.steps[step].call.argument(1).get(key));
        Entry {
            thing: index,
            name: thing.name.clone(),
            role: thing.role,
            depth: std::iter::successors(thing.carrier, |own| study.things[*own].carrier).count(),
            count: study.steps[thing.step].times,
            is_muted: set == Some(&muting.value(&Value::Nil)),
        }
    }

    /// The scene, each layer with its children, and whatever acts on no layer.
    pub fn outline(&self) -> Vec<Entry> {
        let things = &self.study.things;
        let all = || 0..things.len();
        let layers: Vec<usize> =
            all().filter(|own| things[*own].is_layer()).take(MOST_LISTED).collect();
        let carried = |carrier| {
            layers.iter().rev().copied().filter(move |own| things[*own].carrier == carrier)
        };
        let mut listed = vec![SCENE];
        let mut waiting: Vec<usize> = carried(None).collect();
        while let Some(layer) = waiting.pop() {
            listed.push(layer);
            waiting.extend(carried(Some(layer)));
        }
        let shown: std::collections::HashSet<usize> =
            layers.iter().flat_map(|own| self.study.surroundings(*own)).collect();
        let is_apart = |own: &usize| {
            matches!(things[*own].role, Role::Force | Role::Collider | Role::Fixture)
                && !shown.contains(own)
        };
        listed.extend(all().filter(is_apart).take(MOST_LISTED));
        listed.into_iter().map(|own| self.entry(own)).collect()
    }

    pub fn sheet(&self, index: usize) -> Sheet {
        let study = self.study;
        let thing = &study.things[index];
        let mut groups = match thing.role {
            Role::Scene => self.scene_groups(),
            Role::Source | Role::Batch => self.layer_groups(index),
            _ => vec![Group { thing: None, ..self.own_group(index) }],
        };
        groups.retain(|group| {
            !group.rows.is_empty() || group.thing.is_some() || thing.role == Role::Force
        });
        let rows = groups.iter().flat_map(|group| &group.rows);
        let steps =
            rows.clone().filter_map(|row| row.call).chain([thing.step]).chain(study.naming(thing));
        let sites = steps.flat_map(|step| study.steps[step].frames.iter().flatten());
        let spans = sites.map(|site| &study.syntax.sites[*site].span);
        let lines = spans.flat_map(|span| study.line(span)..=study.document.line_of(span.end));
        let mut lines: Vec<usize> = lines.chain(rows.filter_map(|row| row.line)).collect();
        lines.sort_unstable();
        lines.dedup();
        let own = study.steps[thing.step].call.lines.last().copied();
        Sheet { entry: self.entry(index), groups, line: own.or(lines.first().copied()), lines }
    }

    /// The rows of the call that makes a thing.
    pub(super) fn own_rows(&self, index: usize) -> Vec<Row> {
        self.call_rows(index, &self.study.steps[self.study.things[index].step].call.name, 0)
    }

    fn own_group(&self, index: usize) -> Group {
        let study = self.study;
        let thing = &study.things[index];
        let step = &study.steps[thing.step];
        let bounces = step.call.arguments.iter().any(|own| own.text() == Some("COLLIDE"));
        let offered = match thing.role {
            Role::Collider if bounces => presets::COLLIDER,
            Role::Collider => &presets::COLLIDER[..1],
            _ => &[],
        };
        let mut rows = self.own_rows(index);
        rows.extend(
            offered.iter().flat_map(|own| self.key_rows(Address::property(index, ""), own)),
        );
        rows.extend(self.other_properties(index, offered));
        let times =
            if step.times > 1 { format!(" ({} of them)", step.times) } else { String::new() };
        Group {
            title: capitalized(&thing.name) + &times,
            help: study.catalog.summary(&step.call.name),
            thing: Some(index),
            shape: (study.catalog.chapter_of(&step.call.name) == "Shapes")
                .then(|| step.call.name.clone()),
            is_open: true,
            rows,
        }
    }

    /// What `dps.Set` has given a thing, beside those that are always offered.
    fn other_properties(&self, index: usize, offered: &[Setting]) -> Vec<Row> {
        let study = self.study;
        let tables = study
            .steps_on("Set", study.things[index].handle())
            .map(|step| study.steps[step].call.argument(1));
        let keys: std::collections::BTreeSet<&String> = tables
            .flat_map(|table| match table {
                Value::Table(entries) => entries.keys().collect(),
                _ => Vec::new(),
            })
            .collect();
        let is_other =
            |key: &&String| *key != "enabled" && offered.iter().all(|own| own.function != *key);
        let rows =
            |key: &String| self.rows(Address::property(index, key), key, Preset::Default("nil"));
        keys.into_iter().filter(is_other).flat_map(rows).collect()
    }

    fn scene_groups(&self) -> Vec<Group> {
        let of = |settings: &[Setting]| {
            group(
                settings[0].group,
                settings.iter().flat_map(|own| self.call_rows(SCENE, own.function, 0)).collect(),
            )
        };
        let things = &self.study.things;
        let others =
            (0..things.len()).filter(|own| things[*own].role == Role::Other).take(MOST_LISTED);
        let others = others.map(|own| Group { is_open: false, thing: None, ..self.own_group(own) });
        let others =
            others.filter(|own| own.rows.iter().any(|row| row.control != crate::Control::Fixed));
        presets::SCENE.chunk_by(|a, b| a.group == b.group).map(of).chain(others).collect()
    }

    fn layer_groups(&self, index: usize) -> Vec<Group> {
        let study = self.study;
        let thing = &study.things[index];
        let Group { help, shape, .. } = self.own_group(index);
        let (births, geometry) = self
            .own_rows(index)
            .into_iter()
            .partition(|row| thing.role == Role::Batch || row.address.parameter.starts_with("var"));
        let mut groups =
            vec![Group { help, shape, ..group("Shape", geometry) }, group("Births", births)];
        groups.extend(
            ["Timeline", "State", "Look", presets::MORE].map(|title| group(title, Vec::new())),
        );
        let mut add = |title: &str, mut rows: Vec<Row>| {
            groups
                .iter_mut()
                .filter(|own| own.title == title)
                .for_each(|own| own.rows.append(&mut rows))
        };
        // What the script has set is never hidden.
        let title = |setting: &Setting, rows: &[Row], home: &'static str| {
            if setting.group == presets::MORE && rows.iter().any(|row| row.call.is_some()) {
                home
            } else {
                setting.group
            }
        };
        let home = |function: &str| {
            if study.catalog.chapter_of(function) == "The look" { "Look" } else { "State" }
        };
        // A rate curve needs an end to run to.
        let has_end =
            ["stop", "period", "rate_curve"].iter().any(|key| study.setter(thing, key).is_some());
        let is_offered = |own: &&Setting| {
            thing.role == Role::Source && (has_end || own.function != "rate_curve")
        };
        for setting in presets::SOURCE.iter().filter(is_offered) {
            let rows = self.key_rows(Address::property(index, ""), setting);
            add(title(setting, &rows, "Births"), rows);
        }
        add("Births", self.other_properties(index, presets::SOURCE));
        for setting in presets::LAYER {
            let rows = self.call_rows(index, setting.function, 0);
            add(title(setting, &rows, home(setting.function)), rows);
        }
        let mut emitters = Vec::new();
        for step in &study.steps[thing.step].state {
            let function = &*study.steps[*step].call.name;
            let nth =
                study.in_force(thing, function).iter().position(|own| own == step).unwrap_or(0);
            let mut rows = match slot(function) {
                "Emitter" => {
                    emitters.extend(self.emitter_group(index, *step, nth));
                    continue;
                }
                part if presets::find(part).is_some() => continue,
                _ => self.call_rows(index, function, nth),
            };
            rows.iter_mut().for_each(|row| row.is_detail = true);
            if let Some(first) = rows.first_mut() {
                (first.label, first.is_detail) = (capitalized(&spoken(function)), false);
            }
            add(home(function), rows);
        }
        groups.append(&mut emitters);
        groups.extend(study.surroundings(index).take(MOST_LISTED).map(|own| self.own_group(own)));
        groups
    }

    fn emitter_group(&self, index: usize, step: usize, nth: usize) -> Option<Group> {
        let call = &self.study.steps[step].call;
        let child = &self.study.things[self.study.made(call.argument(0).number())?];
        let address = Address { nth, ..Address::new(index, &call.name, "options") };
        let is_always = |row: &Row| {
            presets::EMITTER.iter().any(|own| row.address.key.as_deref() == Some(own.function))
        };
        let others = self
            .call_rows(index, &call.name, nth)
            .into_iter()
            .filter(|row| row.address.key.is_some() && !is_always(row));
        // A count is only for an emitter that waits for something.
        let has = |key| call.argument(2).get(key).is_some();
        let offered = presets::EMITTER.iter().filter(|own| own.function != "count" || has("on"));
        let offered = offered.flat_map(|own| self.key_rows(address.clone(), own)).map(|row| {
            let is_needed = row.address.key.as_deref() == Some("on") && has("count");
            Row { can_reset: row.can_reset && !is_needed, ..row }
        });
        let help = self.study.catalog.summary("Emitter");
        Some(Group {
            help,
            ..group(&format!("Emits {}", child.name), offered.chain(others).collect())
        })
    }
}
