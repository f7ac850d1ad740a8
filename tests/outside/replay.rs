//! The same bits on every run, for any number of threads and any vector width, with any idle mod.

use crate::stage::{Run, Stage, coarsely, project};

/// The widest that this processor has, up to a `ceiling`.
fn expected_width(ceiling: &str) -> &str {
    #[cfg(target_arch = "x86_64")]
    match ceiling {
        "" if is_x86_feature_detected!("avx512vl") => return "avx512",
        "" | "avx2" if is_x86_feature_detected!("avx2") => return "avx2",
        _ => {}
    }
    if ceiling == "scalar" { "scalar" } else { "baseline" }
}

/// FNV-1a. Unlike the standard library's hash, it is the same in every version of Rust.
fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

/// The hashes are the same on every platform. A change that is meant to alter particles renews
/// them, with `DPS_WRITE_HASHES=1`, in a commit of its own.
fn assert_pinned(file: &str, hashes: impl Iterator<Item = (&'static str, u64)>) {
    let lines: String = hashes.map(|(name, hash)| format!("{hash:016x} {name}\n")).collect();
    let path = project("tests/hashes").join(file);
    if std::env::var_os("DPS_WRITE_HASHES").is_some() {
        std::fs::write(&path, &lines).unwrap();
    }
    let pinned = std::fs::read_to_string(path).unwrap();
    assert_eq!(lines.lines().collect::<Vec<_>>(), pinned.lines().collect::<Vec<_>>());
}

/// Returns the hash of the last state.
fn assert_repeats(stage: &Stage, script: &str, ticks: u32) -> u64 {
    let dump = |threads: u8, width: &str, seed: u8| {
        let line = format!(
            "sim {script} --ticks {ticks} --threads {threads} --seed {seed} --dump state.csv"
        );
        let run = Run::of(stage.command(&line).arg("--stats").env("DPS_SIMD", width));
        let stats: serde_json::Value = serde_json::from_str(&run.succeeds().err).expect(script);
        assert_eq!(stats["simd"], expected_width(width));
        stage.read("state.csv")
    };
    let want = dump(1, "", 0);
    assert!(want.lines().count() > 4, "{script} has no particles");
    for (threads, width) in [(2, "scalar"), (5, "avx2"), (3, "baseline")] {
        assert!(
            dump(threads, width, 0) == want,
            "{script} differs on {threads} threads with {width}"
        );
    }
    assert!(dump(1, "", 1) != want, "the seed does nothing to {script}");
    hash(&want)
}

#[test]
fn every_bundled_effect_repeats() {
    let stage = Stage::new();
    let ticks = |name| if name == "fireworks" { 130 } else { 75 };
    let hash = |name| (name, assert_repeats(&stage, &coarsely(name), ticks(name)));
    assert_pinned("effects.txt", dps::Script::bundled_names().map(hash));
}

#[test]
fn every_force_repeats() {
    let stage = Stage::with(include_str!("../hashes/forces.lua"));
    assert_pinned("forces.txt", [("all", assert_repeats(&stage, "effect.lua", 14))].into_iter());
}

#[test]
fn a_mod_that_keeps_to_its_own_sets_changes_no_other_particle() {
    // It marks its particles by their size, and keeps a handle of each kind in some.
    let effect = |size: u8| {
        format!(
            "local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
            dps.NewForceSet(fs) dps.NewRandomAccel(1, 1, 1) dps.NewRestore(9)
              dps.NewKernel(function(p) p.rotation = dps.kernel.random() end)
            dps.EndForceSet()
            dps.Sizef({size}) dps.VelocityDev(1, 1, 1)
            dps.NewObjectSet(os) dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 99, 1, 1) dps.EndObjectSet()
            dps.On('update', function()
              dps.NewParticleSystem(ps)
              dps.Userf(math.random())
              local p = dps.NewParticle()
              local texture = dps.NewTexture(1, 1, function() return 1, 1, 1, 1 end)
              for _, handle in ipairs({size} == 1 and {{ p, dps.GenForceSet(), dps.After(9, print), texture }} or {{}}) do
                dps.Userf(handle) dps.NewParticle()
              end
              dps.EndParticleSystem()
              dps.IterateParticles(ps, fs, os)
            end)"
        )
    };
    let stage = Stage::with(effect(1));
    let rows = |size: &str, columns: usize| -> Vec<String> {
        stage.run("sim effect.lua --ticks 9 --dump state.csv").succeeds();
        let rows = stage.read("state.csv");
        let rows = rows.lines().map(|row| row.split(',').take(columns).collect::<Vec<_>>());
        rows.filter(|row| row[13] == size).map(|row| row.join(",")).collect()
    };
    let alone = rows("1.0", 22);
    stage.write("mods/second.lua", effect(2));
    // A mod's own handles do depend on the other mods.
    let of_the_mod = rows("2.0", 20);
    stage.write("mods/first.lua", effect(3));
    assert!(alone.len() > 50 && of_the_mod.len() > 20);
    assert_eq!((rows("1.0", 22), rows("2.0", 20)), (alone, of_the_mod));
}

#[test]
fn birth_rules_timelines_and_meshes_repeat() {
    let stage = Stage::with(include_str!("../hashes/shapes.lua"));
    assert_pinned("shapes.txt", [("all", assert_repeats(&stage, "effect.lua", 40))].into_iter());
    let header = stage.read("state.csv").lines().next().unwrap().to_owned();
    assert!(header.ends_with("user,system,handle,rx,ry,tumble_x,tumble_y,heat"), "{header}");
}
