//! The editing layer, as text in and text out, with the real engine to run that text.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use dps::edit::{
    BLANK, Catalog, Control, Edit, Editor, Entry, Key, Moment, Motion, Refusal, Role, Row, View,
};
use dps::frame::Frame;
use dps::glam::Vec3;
use dps::{Effect, Options, Script, ScriptError, Setup};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::stage::{Stage, assert_clean_lua};

static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| dps::catalog().into());

/// An editor, and what runs its text.
struct Desk {
    editor: Editor,
    script: Script,
    effect: Effect,
}

fn spawn(script: &Script) -> Result<Effect, ScriptError> {
    let mut setup = Setup::default();
    (setup.is_edited, setup.draws) = (true, false);
    let mut options = Options::default();
    options.on_message = Arc::new(drop);
    Effect::spawn_with(script, options, setup)
}

impl Desk {
    fn open(script: Script, bytes: &[u8]) -> Self {
        let mut editor = Editor::open(CATALOG.clone(), bytes).unwrap();
        let effect = spawn(&script.with_text(bytes)).unwrap();
        editor.ran(bytes, effect.take_trace());
        Self { editor, script, effect }
    }

    fn of(text: &str) -> Self {
        Self::open(Script::from_source("a.lua", ""), text.as_bytes())
    }

    fn bundled(name: &str) -> Self {
        let text = std::fs::read(crate::stage::project(&format!("scripts/{name}.lua"))).unwrap();
        Self::open(Script::bundled(name).unwrap(), &text)
    }

    fn run(&mut self) -> Result<(), ScriptError> {
        let bytes = self.editor.bytes();
        self.effect = spawn(&self.script.with_text(&bytes))?;
        self.editor.ran(&bytes, self.effect.take_trace());
        self.editor.end_gesture();
        Ok(())
    }

    #[track_caller]
    fn apply(&mut self, edit: Edit) -> &str {
        self.editor.apply(edit).unwrap();
        self.run().unwrap_or_else(|error| panic!("{error}\n{}", self.editor.text()));
        self.editor.text()
    }

    fn outline(&self) -> Vec<Entry> {
        self.editor.inspector().unwrap().outline()
    }

    #[track_caller]
    fn thing(&self, name: &str) -> usize {
        self.outline().iter().find(|entry| entry.name == name).unwrap().thing
    }

    fn rows(&self, thing: usize) -> Vec<Row> {
        let groups = self.editor.inspector().unwrap().sheet(thing).groups;
        groups.into_iter().flat_map(|group| group.rows).collect()
    }

    #[track_caller]
    fn row(&self, name: &str, label: &str) -> Row {
        self.rows(self.thing(name)).into_iter().find(|row| row.label == label).unwrap()
    }

    #[track_caller]
    fn set(&mut self, name: &str, label: &str, control: Control) -> &str {
        self.apply(Edit::Set(self.row(name, label).address, control))
    }

    /// All that each layer has, by its name.
    fn layers(&self) -> BTreeMap<String, Vec<(String, Control)>> {
        let values = |thing| {
            self.rows(thing)
                .into_iter()
                .filter(|row| row.address.term.is_none())
                .map(|row| (row.label, row.control))
        };
        let layers = self.outline().into_iter().filter(|entry| entry.role == Role::Source);
        layers.map(|entry| (entry.name, values(entry.thing).collect())).collect()
    }

    fn frame_at_one_second(&self) -> Frame {
        let script = self.script.with_text(&self.editor.bytes());
        let mut effect = Effect::spawn(&script, Options::default()).unwrap();
        (0..60).for_each(|_| effect.tick().unwrap());
        let mut frame = Frame::default();
        effect.record(&mut frame).unwrap();
        frame
    }

    fn picture(&self) -> String {
        let mut frame = self.frame_at_one_second();
        frame.stage.samples = frame.stage.samples.max(1);
        format!("{:?} {:?}", frame.stage, frame.sprites().collect::<Vec<_>>())
    }
}

const TWO_SOURCES: &str = r##"local RATE = 40 -- a second
local size = dps.Param("size", 0.5)
local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()

local function jet(name, x, speed)
  local source = dps.NewDisc(x, 0, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, RATE, speed, 0.1 * speed)
  dps.Name(source, name)
end

dps.NewObjectSet(os)
dps.Sizef(size)
dps.Lifetimef(1)
dps.ColorOverLife({
  "#ffffff", -- hot
  "#ff000000", -- gone
})
jet("left", -1, 3)
dps.Color3f(0, 0, 1)
jet("right", 1, 5)
dps.EndObjectSet()
dps.Play(ps, nil, os)
"##;

#[test]
fn a_literal_is_edited_where_it_stands_and_no_other_byte_changes() {
    let cases = [
        ("Speed", 6.5, "1, 5)", "1, 6.5)"),
        ("Rate", 75.0, "= 40", "= 75"),
        ("Size", 2.0, "\"size\", 0.5", "\"size\", 2.0"),
        ("Outer", 0.25, "0.2, dps", "0.25, dps"),
        ("Number", -0.5, "0.1 *", "-0.5 *"),
    ];
    for (label, number, old, new) in cases {
        let mut desk = Desk::of(TWO_SOURCES);
        desk.editor
            .apply(Edit::Set(desk.row("right", label).address, Control::Number(number)))
            .unwrap();
        assert_eq!(desk.editor.text(), TWO_SOURCES.replace(old, new));
    }
    let mut desk = Desk::of(TWO_SOURCES);
    let Control::Gradient(mut keys) = desk.row("left", "Colour over life").control else {
        panic!()
    };
    keys.insert(1, Key { t: 0.5, value: vec![1.0, 0.5, 0.0], easing: None });
    let expected = TWO_SOURCES.replace("hot\n", "hot\n  \"#ff8000\",\n");
    assert_eq!(desk.set("left", "Colour over life", Control::Gradient(keys)), expected);
}

#[test]
fn calls_that_share_a_line_are_told_apart() {
    let lines = TWO_SOURCES.lines().map(|line| line.split("--").next().unwrap());
    let text = lines.collect::<Vec<_>>().join(" ");
    for (name, old, new) in [("left", "-1, 3)", "-1, 9)"), ("right", "1, 5)", "1, 9)")] {
        assert_eq!(
            Desk::of(&text).set(name, "Speed", Control::Number(9.0)),
            text.replace(old, new)
        );
    }
}

#[test]
fn a_row_has_its_unit_its_help_and_its_origin() {
    let mut desk = Desk::of(TWO_SOURCES);
    let lifetime = desk.row("left", "Lifetime");
    assert_eq!(
        (lifetime.unit, lifetime.line, lifetime.note.as_deref()),
        ("s", Some(12), Some("Shared by 2"))
    );
    assert!(lifetime.help.contains("the age at which a particle dies"));
    let spin = desk.row("left", "Spin");
    assert_eq!((spin.unit, spin.call, spin.control), ("°/s", None, Control::Number(0.0)));

    let computed = desk.row("right", "Speed dev");
    assert_eq!(
        (&computed.locks[..], computed.note.as_deref()),
        (&[true][..], Some("Line 6: 0.1 * speed"))
    );
    assert_eq!(
        desk.editor.apply(Edit::Set(computed.address, Control::Number(1.0))).unwrap_err(),
        Refusal::Computed(6)
    );

    let vigor = Desk::bundled("campfire").row("flame", "vigor");
    assert_eq!((vigor.least, vigor.most), (Some(0.2), Some(3.0)));

    let looped = "dps.NewObjectSet(dps.GenObjectSet()) for i = 1, 100 do dps.NewSphere(i, 0, 0, 0, 1, dps.SOURCE, 1, 1, 0) end dps.EndObjectSet()";
    let desk = Desk::of(looped);
    assert_eq!(desk.outline()[1].count, 100);
    assert_eq!(desk.row("sphere", "Center").locks, [true, false, false]);
}

#[test]
fn a_call_that_is_added_reaches_one_layer_and_leaves_without_a_trace() {
    let mut desk = Desk::of(TWO_SOURCES);
    let wrapped = "dps.PushState()\ndps.Spinf(90)\njet(\"left\", -1, 3)\ndps.PopState()";
    assert_eq!(
        desk.set("left", "Spin", Control::Number(90.0)),
        TWO_SOURCES.replace("jet(\"left\", -1, 3)", wrapped)
    );
    desk.set("left", "Spread", Control::Number(20.0));
    for label in ["Spin", "Spread"] {
        assert_eq!(desk.row("right", label).control, Control::Number(0.0));
    }
    for label in ["Spread", "Spin"] {
        desk.apply(Edit::Reset(desk.row("left", label).address));
    }
    assert_eq!(desk.editor.text(), TWO_SOURCES);
}

#[test]
fn each_default_that_is_shown_is_the_engines_and_each_offer_runs() {
    let plain = "local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()\ndps.NewObjectSet(os)\n\
                 dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 9, 1, 0)\ndps.NewPlane(0, -1, 0, 0, 1, 0, dps.COLLIDE, 0, 0, 0)\n\
                 dps.EndObjectSet()\ndps.Play(ps, nil, os)\n";
    let desk = Desk::of(plain);
    let picture = desk.picture();
    let rows = desk.outline().into_iter().flat_map(|entry| desk.rows(entry.thing));
    let unset: Vec<Row> = rows.filter(|row| row.call.is_none()).collect();
    assert!(unset.len() > 60);
    for Row { address, control, help, label, .. } in unset {
        assert!(!help.is_empty(), "{label}");
        let mut desk = Desk::of(plain);
        let is_default = !matches!(control, Control::Absent(_));
        assert_ne!(desk.apply(Edit::Set(address, control)), plain, "{label}");
        assert!(!is_default || desk.picture() == picture, "{}", desk.editor.text());
    }
}

#[test]
#[ignore = "needs luacheck and StyLua"]
fn all_that_can_be_added_runs_and_passes_the_linter_and_the_formatter() {
    let mut desk = Desk::of(BLANK);
    let offers = desk.editor.inspector().unwrap().offers();
    for [name, ..] in &offers.layers {
        let mut alone = Desk::of(BLANK);
        alone.apply(Edit::AddLayer(name.clone()));
        (0..20).for_each(|_| alone.effect.tick().unwrap());
        assert!(alone.effect.particle_count() > 0, "{name}");
        assert_eq!(alone.apply(Edit::Delete(alone.thing(name))), BLANK);
        desk.apply(Edit::AddLayer(name.clone()));
    }
    for [name, ..] in &offers.forces {
        desk.apply(Edit::AddForce(desk.thing("sparks"), name.clone()));
    }
    for [name, ..] in &offers.shapes {
        desk.apply(Edit::Reshape(desk.thing("smoke"), name.clone()));
        if name != "NewLine" {
            desk.apply(Edit::AddCollider(desk.thing("sparks"), name.clone()));
        }
    }
    for action in ["KILL", "AVOID"] {
        let chosen = dps::edit::Value::Text(action.into());
        desk.set("sparks", "Action", Control::Choice { chosen, options: Vec::new() });
    }
    for [name, ..] in &offers.children {
        let before = desk.editor.text().to_owned();
        desk.apply(Edit::AddChild(desk.thing("embers"), name.clone()));
        assert_eq!(desk.apply(Edit::Delete(desk.thing(name))), before);
        desk.apply(Edit::AddChild(desk.thing("embers"), name.clone()));
    }
    desk.apply(Edit::AddChild(desk.thing("pop"), "glitter".into()));
    desk.apply(Edit::AddForce(desk.thing("pop"), "NewGravity".into()));
    desk.apply(Edit::Duplicate(desk.thing("embers")));
    desk.apply(Edit::Rename(desk.thing("embers 2"), "Été \"2\"".into()));
    let key = |step: u8| Key {
        t: f64::from(step * step) / 49.0,
        value: vec![2.125, 0.5, 0.25, 0.75],
        easing: None,
    };
    desk.set("flame", "Colour over life", Control::Gradient((0..8).map(key).collect()));
    desk.set("flame", "Trail", Control::Number(0.2));
    desk.apply(Edit::Mute(desk.thing("rain"), true));
    desk.apply(Edit::Earlier(desk.thing("sparks")));
    assert_clean_lua(&Stage::with(desk.editor.text()).path("effect.lua"));
}

#[test]
fn a_layer_is_copied_moved_and_deleted_and_the_others_keep_what_they_had() {
    let mut done = 0;
    for open in
        [|| Desk::of(TWO_SOURCES), || Desk::bundled("explosion"), || Desk::bundled("campfire")]
    {
        let mut desk = open();
        let before = desk.layers();
        let edits = [Edit::Duplicate, Edit::Earlier, Edit::Later, Edit::Delete];
        for (name, edit) in before.keys().flat_map(|name| edits.map(|edit| (name, edit))) {
            let edit = edit(desk.thing(name));
            if desk.editor.apply(edit.clone()).is_err() {
                continue;
            }
            let text = desk.editor.text().to_owned();
            desk.run().unwrap_or_else(|error| panic!("{error}\n{text}"));
            let mut expected = before.clone();
            match edit {
                Edit::Duplicate(_) => {
                    _ = expected.insert(format!("{name} 2"), before[name].clone())
                }
                Edit::Delete(_) => {
                    expected.retain(|own, _| own != name && (name != "debris" || own != "tail"))
                }
                _ => {}
            }
            // The debris carries the tail.
            if name == "tail" {
                expected.remove("debris");
            }
            let after = desk.layers();
            assert!(
                expected.iter().all(|(name, own)| after.get(name) == Some(own)),
                "{edit:?} {name}\n{text}"
            );
            assert_eq!(after.contains_key(name), !matches!(edit, Edit::Delete(_)));
            done += 1;
            desk.editor.undo();
            desk.run().unwrap();
        }
    }
    assert!(done >= 50, "{done}");
}

#[test]
fn a_muted_layer_or_child_is_not_seen() {
    let mut desk = Desk::of(BLANK);
    desk.apply(Edit::AddLayer("embers".into()));
    let is_seen =
        |desk: &Desk| desk.frame_at_one_second().sprites().filter(|own| own.color[3] > 0.0).count();
    let alone = is_seen(&desk);
    let loud = desk.apply(Edit::AddChild(desk.thing("embers"), "glitter".into())).to_owned();
    assert!(is_seen(&desk) > 10 * alone);
    for (name, left) in [("glitter", alone), ("embers", 0)] {
        desk.apply(Edit::Mute(desk.thing(name), true));
        assert_eq!(is_seen(&desk), left);
        assert_eq!(desk.outline().iter().filter(|entry| entry.is_muted).count(), 1);
        assert_eq!(desk.apply(Edit::Mute(desk.thing(name), false)), loud);
    }
}

#[test]
fn a_picture_from_a_file_becomes_a_layers_texture() {
    let stage = Stage::with(TWO_SOURCES);
    image::RgbaImage::new(2, 2).save(stage.path("it's é.png")).unwrap();
    let mut desk =
        Desk::open(Script::load(stage.path("effect.lua")).unwrap(), TWO_SOURCES.as_bytes());
    let edited =
        desk.apply(Edit::Picture(desk.row("right", "Texture").address, "it's é.png".into()));
    assert!(
        edited.contains("(0, 0, 1)\ndps.Texture(dps.LoadTexture(\"it's é.png\"))\njet(\"right\""),
        "{edited}"
    );
    let star = Control::Texture { chosen: Some("STAR".into()), options: Vec::new() };
    assert!(desk.set("right", "Texture", star).contains("\ndps.Texture(dps.STAR)\n"));
}

fn front_view() -> Box<View> {
    let camera = Frame::default().stage.camera.view(1.0);
    let matrix = (camera.projection * camera.view).as_dmat4().to_cols_array();
    View { matrix, size: [800.0; 2] }.into()
}

#[test]
fn handles_move_turn_and_size_a_shape_and_marks_move_its_times() {
    let mut desk = Desk::of(BLANK);
    desk.apply(Edit::AddLayer("confetti".into()));
    let thing = desk.thing("confetti");
    // From 10 units away, 45 degrees take in 8.28 units.
    let unit = 800.0 / 8.284;
    let mut drag = |motion: Motion, [dx, dy]: [f64; 2]| {
        let grips = desk.editor.inspector().unwrap().overlay(thing, &front_view()).grips;
        let [x, y] = grips.iter().find(|grip| grip.motion == motion).unwrap().place;
        desk.apply(Edit::Drag(thing, motion, [x + dx, y + dy], front_view())).to_owned()
    };
    assert!(
        drag(Motion::Size("outer".into()), [-unit, 30.0])
            .contains("NewDisc(0, 0, 0, 0, 1, 0, 0, 1.1,")
    );
    assert!(drag(Motion::Slide(0), [2.0 * unit, 50.0]).contains("NewDisc(2, 0, 0,"));
    assert!(drag(Motion::Move, [-unit, -unit]).contains("NewDisc(1, 1, 0,"));
    assert!(
        drag(Motion::Turn("normal".into()), [88.0, 88.0]).contains("NewDisc(1, 1, 0, 1, 0, 0,")
    );
    desk.apply(Edit::Retime(thing, Moment::Burst(0), 1.234));
    desk.apply(Edit::Retime(thing, Moment::Stop, 9.0));
    assert!(
        desk.apply(Edit::Retime(thing, Moment::Start, 0.5))
            .contains("{ { 1.23, 400 } }, period = 4, stop = 4, start = 0.5 }")
    );
    assert!(
        desk.apply(Edit::Camera([1.004, 2.0, 3.0], [0.0; 3]))
            .starts_with("dps.LookAt(1, 2, 3, 0, 0, 0)\n")
    );
}

#[test]
fn a_click_on_a_particle_selects_its_source() {
    let mut desk = Desk::of(TWO_SOURCES);
    (0..30).for_each(|_| desk.effect.tick().unwrap());
    for (x, name) in [(-1.0, Some("left")), (1.0, Some("right")), (4.0, None)] {
        let handle = desk.effect.pick(Vec3::new(x, 0.8, 10.0), Vec3::NEG_Z);
        let selected = handle
            .filter(|own| desk.editor.select_handle(own.to_bits() as f64))
            .map(|_| desk.editor.selected());
        assert_eq!(selected, name.map(|name| desk.thing(name)));
    }
}

#[test]
fn an_edit_that_fails_the_script_can_be_mended_or_undone() {
    let mut desk = Desk::of(TWO_SOURCES);
    let address = desk.row("left", "Lifetime").address;
    desk.editor.apply(Edit::Set(address.clone(), Control::Number(-1.0))).unwrap();
    assert!(desk.run().is_err());
    assert_eq!(desk.editor.apply(Edit::Delete(1)).unwrap_err(), Refusal::Stale);
    assert!(desk.editor.apply(Edit::Set(address.clone(), Control::Number(f64::NAN))).is_err());
    assert_eq!(
        desk.apply(Edit::Set(address, Control::Number(3.0))),
        TWO_SOURCES.replace("Lifetimef(1)", "Lifetimef(3)")
    );
    desk.editor.undo();
    assert_eq!(desk.editor.text(), TWO_SOURCES);
}

#[test]
fn a_revision_does_not_compute_a_mesh_again_and_has_the_same_random_numbers() {
    let mut desk = Desk::of(
        "dps.Pooled() dps.NewMesh(function() dps.SolidCube(math.random()) end)
        dps.ClearColor(math.random(), 0, 0)",
    );
    let clear_color = |desk: &mut Desk| {
        let mut frame = Frame::default();
        desk.effect.record(&mut frame).unwrap();
        frame.stage.clear_color
    };
    let before = clear_color(&mut desk);
    let broken = desk.editor.text().replace("SolidCube", "NoSuchSolid");
    let script = desk.script.with_text(broken.as_bytes());
    desk.effect.revise(&script, true, true).unwrap();
    assert_eq!(clear_color(&mut desk), before);
    assert!(desk.effect.revise(&script, false, true).is_err());
}

#[test]
fn a_revision_that_takes_the_last_runs_assets_draws_the_same() {
    let mut desk = Desk::bundled("campfire");
    (0..30).for_each(|_| desk.effect.tick().unwrap());
    let spares = |desk: &mut Desk, label, control| {
        desk.editor
            .apply(Edit::Set(desk.row("flame", label).address, control))
            .unwrap()
            .spares_assets
    };
    assert!(spares(&mut desk, "Size", Control::Number(2.0)));
    let script = desk.script.with_text(&desk.editor.bytes());
    let pictures = [true, false].map(|spares_assets| {
        desk.effect.revise(&script, spares_assets, true).unwrap();
        let mut frame = Frame::default();
        desk.effect.record(&mut frame).unwrap();
        (desk.effect.ticks(), format!("{:?}", frame.sprites().collect::<Vec<_>>()))
    });
    assert!(pictures[0] == pictures[1] && pictures[0].0 == 30);

    let mut desk = Desk::of(
        "local w = 1\ndps.Mesh(dps.NewMesh(function() dps.SolidCube(w) end))\ndps.Sizef(w)\n\
                             dps.NewObjectSet(dps.GenObjectSet()) local flame = dps.NewLine(0, 0, 0, 1, 0, 0, dps.SOURCE, 1, 1, 0) dps.EndObjectSet()",
    );
    assert!(!spares(&mut desk, "Size", Control::Number(2.0)));
}

/// Each of its numbers and colours changed a little, one at a time.
fn variations(control: &Control) -> Vec<Control> {
    fn each<T: Clone>(items: &[T], vary: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
        let with =
            |(index, new): (usize, T)| [&items[..index], &[new], &items[index + 1..]].concat();
        items
            .iter()
            .enumerate()
            .flat_map(|(index, own)| vary(own).into_iter().map(move |new| (index, new)))
            .map(with)
            .collect()
    }
    let numbers = |numbers: &Vec<f64>| each(numbers, |own| vec![own + 0.125]);
    let color = |own: &Vec<f64>| {
        vec![own.iter().map(|channel| (channel - 0.125).abs() * 0.9).collect::<Vec<_>>()]
    };
    let keys = |keys: &[Key], vary: &dyn Fn(&Vec<f64>) -> Vec<Vec<f64>>| {
        each(keys, |key| {
            vary(&key.value).into_iter().map(|value| Key { value, ..key.clone() }).collect()
        })
    };
    match control {
        Control::Number(own) => vec![Control::Number(own + 0.125)],
        Control::Whole(own) => vec![Control::Whole(own + 1.0)],
        Control::Vector(own) => numbers(own).into_iter().map(Control::Vector).collect(),
        Control::Color(own) => color(own).into_iter().map(Control::Color).collect(),
        Control::Rows(own) => each(own, numbers).into_iter().map(Control::Rows).collect(),
        Control::Palette(own) => each(own, color).into_iter().map(Control::Palette).collect(),
        Control::Curve(own) => keys(own, &numbers).into_iter().map(Control::Curve).collect(),
        Control::Gradient(own) => keys(own, &color).into_iter().map(Control::Gradient).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn nine_in_ten_of_the_bundled_effects_numbers_and_colours_can_be_edited() {
    // Those that the effect's own file gives, and those that a library gives for it.
    let mut counts = [[0; 2]; 2];
    for name in Script::bundled_names() {
        let mut desk = Desk::bundled(name);
        let text = desk.editor.text().to_owned();
        let mut rows: Vec<Row> =
            desk.outline().iter().flat_map(|entry| desk.rows(entry.thing)).collect();
        let mut seen = HashSet::new();
        rows.retain(|row| {
            let own = &row.address;
            row.call.is_some()
                && own.term.is_none()
                && seen.insert((row.call, own.parameter.clone(), own.key.clone()))
        });
        for row in rows {
            let is_of_library = row.note.as_ref().is_some_and(|note| note.contains("another file"));
            for control in variations(&row.control) {
                _ = desk.editor.apply(Edit::Set(row.address.clone(), control));
                counts[usize::from(is_of_library)][usize::from(desk.editor.text() != text)] += 1;
                desk.editor.undo();
            }
        }
    }
    let [[locked, edited], [of_libraries, _]] = counts;
    println!(
        "{edited} can be edited, {locked} are computed, and libraries give {of_libraries} more"
    );
    assert!(edited >= 9 * locked, "{counts:?}");
}

fn any<T: Clone>(random: &mut Xoshiro256PlusPlus, items: &[T]) -> Option<T> {
    items.get(random.random_range(0..items.len().max(1))).cloned()
}

fn any_edit(desk: &Desk, random: &mut Xoshiro256PlusPlus) -> Option<Edit> {
    let inspector = desk.editor.inspector().unwrap();
    let offers = inspector.offers();
    let row =
        any(random, &desk.outline()).and_then(|entry| any(random, &desk.rows(entry.thing)))?;
    let thing = row.address.thing;
    Some(match random.random_range(0..20) {
        0 | 1 => Edit::AddLayer(any(random, &offers.layers)?[0].clone()),
        2 => Edit::AddForce(thing, any(random, &offers.forces)?[0].clone()),
        3 => Edit::AddCollider(thing, any(random, &offers.shapes)?[0].clone()),
        4 => Edit::AddChild(thing, any(random, &offers.children)?[0].clone()),
        5 => Edit::Reshape(thing, any(random, &offers.shapes)?[0].clone()),
        6 => Edit::Duplicate(thing),
        7 => Edit::Rename(thing, any(random, &["end", "é \"x\"", "air", "]] --"])?.into()),
        8 => Edit::Earlier(thing),
        9 => Edit::Delete(thing),
        10 => Edit::Mute(thing, random.random()),
        11 if row.can_reset => Edit::Reset(row.address),
        12 => Edit::Retime(thing, any(random, &inspector.marks(thing))?.moment, random.random()),
        13 => {
            let grip = any(random, &inspector.overlay(thing, &front_view()).grips)?;
            Edit::Drag(
                thing,
                grip.motion,
                [(); 2].map(|()| random.random_range(0.0..800.0)),
                front_view(),
            )
        }
        _ => Edit::Set(row.address, any(random, &variations(&row.control)).unwrap_or(row.control)),
    })
}

#[test]
fn no_edit_of_a_bundled_effect_breaks_its_syntax() {
    let rounds = std::env::var("DPS_EDIT_ROUNDS").map_or(20, |rounds| rounds.parse().unwrap());
    let lua = mlua::Lua::new();
    for (seed, name) in (0..).zip(Script::bundled_names()) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut desk = Desk::bundled(name);
        let file = desk.editor.bytes();
        for _ in 0..rounds {
            let Some(edit) = any_edit(&desk, &mut random) else { continue };
            _ = desk.editor.apply(edit.clone());
            let compiled = lua.load(desk.editor.text()).into_function();
            compiled.unwrap_or_else(|error| panic!("{name}, {edit:?}: {error}"));
            desk.editor.undo();
            assert_eq!(desk.editor.bytes(), file);
        }
    }
}

#[test]
fn any_edits_all_undone_give_back_the_same_bytes() {
    let wide: Vec<u8> =
        format!("\u{feff}{TWO_SOURCES}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let legacy =
        [b"-- \xe9t\xe9\r\n", TWO_SOURCES.trim_end().replace('\n', "\r\n").as_bytes()].concat();
    let one_line = TWO_SOURCES
        .lines()
        .map(|line| line.split("--").next().unwrap())
        .collect::<Vec<_>>()
        .join(" ");
    let files = [BLANK.as_bytes(), &wide, &legacy, one_line.as_bytes(), b""];
    let rounds = std::env::var("DPS_EDIT_ROUNDS").map_or(10, |rounds| rounds.parse().unwrap());
    let mut made = 0;
    for (seed, file) in (0..rounds).zip(files.into_iter().cycle()) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut desk = Desk::open(Script::from_source("a.lua", ""), file);
        for _ in 0..40 {
            let Some(edit) = any_edit(&desk, &mut random) else { continue };
            let before = desk.editor.bytes();
            if desk.editor.apply(edit.clone()).is_err() {
                assert_eq!(desk.editor.bytes(), before);
            } else if let Err(error) = desk.run() {
                // The engine may refuse a value, but the text is always whole Lua with all its names.
                assert!(
                    error.message.contains("expected")
                        && !error.message.contains("near")
                        && !error.message.contains("got nil")
                        || error.message.contains("only be a source"),
                    "{seed} {edit:?}: {error}\n{}",
                    desk.editor.text()
                );
                desk.editor.undo();
                desk.run().unwrap();
            } else {
                made += 1;
            }
        }
        let edited = desk.editor.bytes();
        let steps = (0..)
            .take_while(|_| desk.editor.can_undo().then(|| desk.editor.undo()).is_some())
            .count();
        assert_eq!(desk.editor.bytes(), file);
        (0..steps).for_each(|_| desk.editor.redo());
        assert_eq!(desk.editor.bytes(), edited);
    }
    assert!(made > 15 * rounds, "{made}");
}
