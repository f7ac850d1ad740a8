//! When births and coroutines fall due.

use crate::stage::{Run, sim};

/// Prints the count of particles, which never die, after each of `ticks`.
fn counts(setup: &str, changes: &str, ticks: &[u32]) -> Run {
    let source = format!(
        "{setup}
        local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()
        dps.NewObjectSet(os)
        dps.Set(dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 0, 0, 0), {{ {changes} }})
        dps.EndObjectSet()
        local tick = 0
        dps.On('update', function()
          dps.IterateParticles(ps, nil, os)
          tick = tick + 1
          for _, wanted in ipairs {{ {} }} do
            if tick == wanted then print(dps.Count(ps)) end
          end
        end)",
        ticks.iter().map(|tick| format!("{tick},")).collect::<String>()
    );
    sim(source, &format!("--ticks {}", ticks[ticks.len() - 1]))
}

#[test]
fn a_burst_at_the_end_of_a_period_fires_and_a_later_one_is_named() {
    let at_end = counts("", "period = 0.5, bursts = { { 0.5, 4 } }", &[20, 40, 100]);
    assert_eq!(at_end.prints("0 4 12").err, "");
    let at_end = counts("dps.Loop(0.5)", "bursts = { { 0.5, 4 } }", &[20, 40, 100]);
    assert_eq!(at_end.prints("0 4 12").err, "");
    counts("", "period = 0.5, bursts = { { 0.7, 4 } }", &[100]).prints("0").ends(0, "burst");
    counts("dps.Loop(0.5)", "bursts = { { 0.7, 4 } }", &[100]).prints("0").ends(0, "burst");
}

#[test]
fn a_loop_has_the_nearest_whole_number_of_births_and_at_least_one() {
    for (rate, in_ten_loops) in [(0.1, "10"), (0.4, "10"), (1.2, "20"), (1.3, "30"), (4.0, "80")] {
        counts("dps.Loop(2)", &format!("rate = {rate}"), &[1200]).prints(in_ten_loops);
    }
}

#[test]
fn a_step_in_a_rate_curve_has_no_ramp() {
    let changes = "rate = 60000, stop = 1, rate_curve = { { 0, 0 }, { 0.9, 1, 'step' }, { 1, 1 } }";
    let run = counts("", changes, &[53, 60]);
    let born: Vec<u32> = run.out.lines().map(|line| line.parse().unwrap()).collect();
    assert!(born[0] == 0 && born[1].abs_diff(6000) <= 1, "{run:?}");
}

#[test]
fn waits_add_up_with_no_drift() {
    for (wait, wakings) in [("0.025", 400), ("0.07", 142), ("1 / 60", 600), ("0.001", 600)] {
        let source = format!(
            "local count = 0
            dps.Start(function() while true do dps.Wait({wait}) count = count + 1 end end)
            dps.On('update', function() if dps.GetTime() > 10.005 then print(count) dps.Quit() end end)"
        );
        let run = sim(source, "--ticks 700");
        let count: u32 = run.succeeds().out.trim().parse().unwrap();
        assert!(count.abs_diff(wakings) <= 2, "{wait}: {count}");
    }
}
