//! Nothing is dropped in silence, and a message names its true cause.

use serde_json::Value;

use crate::stage::{Stage, sim};

#[test]
fn births_that_the_default_capacity_drops_get_one_warning_and_a_chosen_one_none() {
    let flood = |setup: &str| {
        let source = format!(
            "local ps, os = dps.GenParticleSystem(), dps.GenObjectSet() {setup}
            dps.NewObjectSet(os) dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 2e7, 0, 0) dps.EndObjectSet()
            dps.Play(ps, nil, os)"
        );
        sim(source, "--ticks 8").succeeds().err.matches("MaxParticles").count()
    };
    assert_eq!([flood(""), flood("dps.MaxParticles(ps, 100)")], [1, 0]);
}

#[test]
fn a_mistake_in_a_traced_function_names_the_call_that_it_was_given_to() {
    for call in ["NewShader", "BirthKernel"] {
        let run = sim(format!("dps.{call}(function(p) return p.nothing end)"), "");
        assert!(!run.ends(1, call).err.contains("NewKernel"), "{}", run.err);
    }
}

#[test]
fn check_says_ok_only_when_it_succeeds() {
    let stage = Stage::with("");
    let says_ok = |run: &crate::stage::Run| format!("{}{}", run.out, run.err).contains(": ok");
    assert!(says_ok(stage.run("check effect.lua").succeeds()));
    stage.write("mods/broken.lua", "error('oops')");
    assert!(!says_ok(stage.run("check effect.lua").ends(1, "oops")));
}

#[test]
fn inspect_counts_every_event() {
    let stage = Stage::with("for _ = 1, 9000 do dps.Emit('a:many') end dps.Emit('a:last')");
    let found: Value =
        serde_json::from_str(&stage.run("inspect effect.lua --json").succeeds().out).unwrap();
    assert_eq!(found["events"]["a:many"]["count"], 9000);
    assert_eq!(found["events"]["a:last"]["count"], 1);
}

#[test]
fn a_character_that_the_font_lacks_is_named() {
    assert_eq!(sim("dps.NewText('Nguy\u{1ec5}n')", "--ticks 0").succeeds().err, "");
    sim("dps.NewText('a\u{4e2d}')", "--ticks 0").ends(0, "4E2D");
}
