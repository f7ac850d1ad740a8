//! The library as a game uses it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use dps::frame::Frame;
use dps::glam::{Affine3A, Vec3};
use dps::{Datum, Effect, Message, Options, Script, ScriptErrorKind};

use crate::stage::Stage;

const PUFF: &str = "local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()
    dps.Lifetimef(0.5) dps.Sizef(dps.Param('size', 1))
    dps.NewObjectSet(os) local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 60, 1, 0) dps.EndObjectSet()
    dps.Every(0.1, function() dps.Burst(source, ps, 1) end)
    dps.On('game:ping', function(n, point) dps.Emit('puff:pong', n + 1, point, 'back') end)
    dps.On('game:spin', function() while true do end end)
    dps.On('update', function() dps.IterateParticles(ps, nil, os) end)
    dps.On('draw', function() dps.DrawParticleSystem(ps) end)";

fn spawn(script: &Script, seed: u64) -> Effect {
    let mut options = Options::default();
    options.seed = seed;
    options.time_limit = Some(Duration::from_millis(500));
    Effect::spawn(script, options).unwrap()
}

/// Options that keep what the effect says.
pub fn listening() -> (Options, Arc<Mutex<Vec<Message>>>) {
    let mut options = Options::default();
    let messages = Arc::<Mutex<Vec<_>>>::default();
    let shared = messages.clone();
    options.on_message = Arc::new(move |message| shared.lock().unwrap().push(message));
    (options, messages)
}

fn first_data(effect: &mut Effect) -> Vec<Datum> {
    effect.take_events().into_iter().map(|event| event.data[0].clone()).collect()
}

fn frame_of(effect: &mut Effect) -> Frame {
    let mut frame = Frame::default();
    effect.record(&mut frame).unwrap();
    frame
}

#[test]
fn instances_have_their_own_seed_parameters_and_place() {
    let script = Script::from_source("puff.lua", PUFF);
    let [mut a, mut twin, mut other] = [1, 1, 2].map(|seed| spawn(&script, seed));
    twin.set_param("size", 3).unwrap();
    twin.set_transform(Affine3A::from_translation(Vec3::X * 8.0));
    let [a, twin, other] = [&mut a, &mut twin, &mut other].map(|effect| {
        effect.advance(0.05).unwrap();
        frame_of(effect).sprites().next().unwrap()
    });
    assert_eq!((twin.position, twin.size, a.size), (a.position + Vec3::X * 8.0, 3.0, 1.0));
    assert_ne!(a.position, other.position);
}

#[test]
fn events_go_both_ways_and_a_stopped_instance_drains() {
    let mut effect = spawn(&Script::from_source("puff.lua", PUFF), 0);
    let point = Datum::Numbers(vec![1.0, 2.0, 3.0]);
    effect.send("game:ping", &[Datum::Number(1.0), point.clone()]).unwrap();
    assert_eq!(
        effect.take_events()[0].data,
        [Datum::Number(2.0), point, Datum::Text("back".into())]
    );
    (0..40).for_each(|_| effect.tick().unwrap());
    effect.stop();
    let ticks = (0..99).take_while(|_| !effect.is_finished() && effect.tick().is_ok()).count();
    assert_eq!((ticks, effect.particle_count()), (30, 0));
}

#[test]
fn a_looping_instance_fails_alone_and_a_reload_mends_it() {
    let stage = Stage::with(PUFF);
    let script = Script::load(stage.path("effect.lua")).unwrap();
    let mut stuck = spawn(&script, 0);
    let mut sound = spawn(&script, 0);
    assert!(
        stuck.send("game:spin", &[]).unwrap_err().message.contains("effect.lua:6: the time limit")
    );
    assert!(stuck.tick().is_err() && stuck.is_finished() && sound.tick().is_ok());

    stage.write("effect.lua", "broken(");
    assert!(script.is_stale() && sound.reload(&script.refreshed()).is_err());
    assert_eq!((sound.tick(), sound.particle_count()), (Ok(()), 2));
    assert_eq!(stuck.reload(&script).and_then(|()| stuck.tick()), Ok(()));
}

#[test]
fn a_reload_keeps_the_stop_and_the_unread_events() {
    let script = Script::from_source("puff.lua", &format!("{PUFF} dps.Emit('puff:loaded', 0)"));
    let mut effect = spawn(&script, 0);
    effect.send("game:ping", &[Datum::Number(1.0)]).unwrap();
    effect.stop();
    assert!(effect.reload(&Script::from_source("bad.lua", "dps.Emit('a:b', 9) error()")).is_err());
    effect.reload(&script).unwrap();
    (0..20).for_each(|_| effect.tick().unwrap());
    assert_eq!((effect.particle_count(), effect.is_finished()), (0, true));
    assert_eq!(first_data(&mut effect), [0.0, 2.0, 0.0].map(Datum::Number));
}

#[test]
fn the_manual_s_recipe_reloads_once_for_each_save_good_or_bad() {
    let stage = Stage::with("dps.Emit('a:b', 1)");
    let mut script = Script::load(stage.path("effect.lua")).unwrap();
    let mut effect = spawn(&script, 0);
    for (source, is_good) in
        [("dps.Emit('a:b', 22)", true), ("(", false), ("dps.Emit('a:b', 3)", true)]
    {
        stage.write("effect.lua", source);
        let mut reloads = Vec::new();
        for _frame in 0..5 {
            if script.refresh() {
                reloads.push(effect.reload(&script).is_ok());
            }
        }
        assert_eq!(reloads, [is_good]);
    }
    assert_eq!(first_data(&mut effect), [1.0, 22.0, 3.0].map(Datum::Number));
}

#[test]
fn a_keyed_table_crosses_both_ways() {
    let source = "local at = { 1, 2 }
        dps.On('game:echo', function(t) dps.Emit('a:b', t) end)
        dps.Emit('a:b', { 'first', to = at, from = at, [true] = { hit = false }, [2.5] = {} })";
    let mut effect = spawn(&Script::from_source("a.lua", source), 0);
    let text = |text: &str| Datum::Text(text.into());
    let at = Datum::Numbers(vec![1.0, 2.0]);
    let table = Datum::Table(vec![
        (Datum::Number(1.0), text("first")),
        (Datum::Number(2.5), Datum::Numbers(Vec::new())),
        (text("from"), at.clone()),
        (text("to"), at.clone()),
        (Datum::Bool(true), Datum::Table(vec![(text("hit"), Datum::Bool(false))])),
    ]);
    assert_eq!((table.get("to"), table.get("first")), (Some(&at), None));
    assert!(effect.send("game:echo", &[Datum::Table(vec![(Datum::Nil, at)])]).is_err());
    effect.send("game:echo", std::slice::from_ref(&table)).unwrap();
    assert_eq!(first_data(&mut effect), [table.clone(), table]);
}

#[test]
fn a_table_that_cannot_be_copied_arrives_as_nil_with_a_warning() {
    for build in [
        "t.me = t",
        "t[{}] = 1",
        "for _ = 1, 1e5 do t = { t } end",
        "for _ = 1, 60 do t = { t, t } end",
    ] {
        let (options, messages) = listening();
        let source = format!("local t = {{}} {build} dps.Emit('a:b', t, 1)");
        let mut effect = Effect::spawn(&Script::from_source("a.lua", &source), options).unwrap();
        assert_eq!(effect.take_events()[0].data, [Datum::Nil, Datum::Number(1.0)]);
        assert!(
            matches!(&messages.lock().unwrap()[..], [Message::Warning(w)] if w.contains("Emit"))
        );
    }
}

#[test]
fn events_past_the_capacity_are_counted_and_named_once() {
    let source = "dps.On('update', function() for n = 1, 5000 do dps.Emit('a:b', n) end end)";
    for (capacity, dropped, warnings) in [(None, 904, 1), (Some(5000), 0, 0)] {
        let (mut options, messages) = listening();
        options.event_capacity = capacity.unwrap_or(options.event_capacity);
        let mut effect = Effect::spawn(&Script::from_source("a.lua", source), options).unwrap();
        for tick in 1..=2 {
            effect.tick().unwrap();
            assert_eq!(first_data(&mut effect)[0], Datum::Number(dropped as f64 + 1.0));
            assert_eq!(effect.dropped_events(), tick * dropped);
        }
        assert_eq!(messages.lock().unwrap().len(), warnings);
    }
}

#[test]
fn unread_events_count_against_the_limit_through_restarts() {
    let mut options = Options::default();
    options.memory_limit = 16 << 20;
    let source = "dps.Emit('a:b', { text = ('x'):rep(1 << 20) }) dps.After(0, dps.Restart)";
    let mut effect = Effect::spawn(&Script::from_source("a.lua", source), options).unwrap();
    let error = (0..16).find_map(|_| effect.tick().err()).unwrap();
    assert_eq!(error.kind, ScriptErrorKind::MemoryLimit);
    assert!(effect.take_events().len() >= 10 && effect.memory_used() < 4 << 20);
}

#[test]
fn an_error_tells_its_kind_and_names_no_flag() {
    for (source, kind) in [
        ("(", ScriptErrorKind::Syntax),
        ("require('broken')", ScriptErrorKind::Syntax),
        ("require('absent')", ScriptErrorKind::File),
        ("dps.Sizef(-1)", ScriptErrorKind::Runtime),
        ("pcall(require, 'broken') error('the time limit \\27')", ScriptErrorKind::Runtime),
        ("while true do end", ScriptErrorKind::TimeLimit),
        ("local _ = ('x'):rep(1 << 26)", ScriptErrorKind::MemoryLimit),
        ("dps.NewTexture(9999, 9999, print)", ScriptErrorKind::MemoryLimit),
        ("while true do dps.PushState() end", ScriptErrorKind::Limit),
    ] {
        let stage = Stage::with(source);
        let mut options = Options::default();
        options.memory_limit = 9 << 20;
        options.time_limit = Some(Duration::from_millis(500));
        let script = Script::load(stage.write("broken.lua", "end").path("effect.lua")).unwrap();
        let error = Effect::spawn(&script, options).unwrap_err();
        assert_eq!(error.kind, kind, "{error}");
        assert!(
            !error.to_string().contains("--") && !error.to_string().contains('\x1b'),
            "{error}"
        );
    }
}

#[test]
fn a_burst_sent_between_ticks_is_in_the_next_frame() {
    let source = format!(
        "{PUFF} dps.Set(source, {{ enabled = false }})
        dps.On('game:hit', function() dps.Burst(source, ps, 7, 5, 0, 0) end)"
    );
    for seconds in [0.0, 0.004, 0.02, 0.05] {
        let mut effect = spawn(&Script::from_source("puff.lua", &source), 0);
        effect.advance(seconds).unwrap();
        effect.send("game:hit", &[]).unwrap();
        let places: Vec<_> = frame_of(&mut effect).sprites().map(|s| s.position).collect();
        assert_eq!(places, [Vec3::X * 5.0; 7], "after {seconds} s");
    }
}

#[test]
fn each_instance_in_a_frame_has_its_own_shader_time() {
    let stage = Stage::with(format!("dps.Shader(dps.LoadShader('s.glsl')) {PUFF}"));
    stage.write("s.glsl", "vec4 shade(Sprite s) { return vec4(s.time); }");
    let script = Script::load(stage.path("effect.lua")).unwrap();
    let mut frame = Frame::default();
    for ticks in [30, 15, 45] {
        let mut effect = spawn(&script, 0);
        let first = frame.sprite_count();
        (0..ticks).for_each(|_| effect.tick().unwrap());
        effect.record(&mut frame).unwrap();
        assert!(frame.sprite_count() > first);
    }
    let mut times: Vec<_> = frame.sprites().map(|s| frame.looks[s.look as usize].time).collect();
    times.dedup();
    assert_eq!(times, [0.5, 0.25, 0.75]);
}
