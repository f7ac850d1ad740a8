//! Inputs, tints, budgets, detail and masks, as a spawner's script has them.

use crate::instances::prints;
use crate::stage::{Stage, sim};

const AIMED: &str = "dps.Input('aim', { 1, 0, 0 }) dps.Input('rate', 0) dps.Lifetimef(9)
    dps.BirthKernel(function(p) p.position = p.input.aim end) dps.Recapture(source) dps.Bind(source, 'rate', 'rate')
    dps.On('test:ask', function() print(dps.GetInput('aim')[2], dps.Get(source).rate) end)";

#[test]
fn each_instance_has_its_own_inputs_in_kernels_properties_and_lua() {
    prints(
        AIMED,
        "local a = dps.Spawn(puff, { inputs = { aim = { 0, 2, 0 }, rate = 1 } })
        local b = dps.Spawn(puff)
        dps.After(1.5, function() dps.Set(b, { inputs = { rate = 1 } }) dps.Set(a, { inputs = { rate = 0 } }) end)
        dps.After(3, function() for _, own in ipairs({ a, b }) do dps.Send(own, 'test:where') dps.Send(own, 'test:ask') end end)",
        "0.00 2.00 0.00 2.0 0.0 1.00 0.00 0.00 0.0 1.0",
    );
}

#[test]
fn an_input_refuses_what_its_property_would_and_keeps_the_others_as_they_were() {
    prints(
        AIMED,
        "local a = dps.Spawn(puff)
        for _, inputs in ipairs({ { aim = { 0, 5, 0 }, rate = -1 }, { aim = 1 }, { rate = 0 / 0 }, { ain = 1 } }) do
          print((pcall(dps.Set, a, { inputs = inputs })))
        end
        dps.After(0.1, function() dps.Send(a, 'test:ask') end)",
        "false false false false 0.0 0.0",
    );
}

#[test]
fn alone_an_effect_takes_its_inputs_from_set() {
    sim("dps.Input('heat', 1) print(dps.GetInput('heat'))", "--set heat=2.5").prints("2.5");
    sim("dps.On('update', function() dps.Input('heat', 1) end)", "").ends(1, "top level");
}

#[test]
fn a_budget_holds_however_particles_are_born_and_favours_priority() {
    prints(
        "dps.Emitter(source, ps) dps.Set(source, { rate = 300 })
        dps.On('update', function() dps.NewParticleSystem(ps) dps.NewParticles(3) dps.EndParticleSystem() dps.Burst(source, ps, 5) end)",
        "dps.Budget(500)
        local low, high, most = dps.Spawn(puff), dps.Spawn(puff, { priority = 1 }), 0
        dps.On('update', function() most = math.max(most, dps.Count(low) + dps.Count(high)) end)
        dps.After(3, function() print(most <= 500, most > 300, dps.Count(high) > 3 * dps.Count(low)) end)",
        "true true true",
    );
}

#[test]
fn a_high_priority_gets_its_births_though_the_others_filled_the_budget_first() {
    prints(
        "dps.Set(source, { rate = 200, bursts = { { 0.1, 100 } }, period = 0.25 })",
        "dps.Budget(3000) for _ = 1, 30 do dps.Spawn(puff) end
        dps.After(0.4, function()
          local hero = dps.Spawn(puff, { priority = 1 })
          dps.After(2.8, function() print(dps.Count(hero) > 0.8 * 600) end)
        end)",
        "true",
    );
}

#[test]
fn detail_thins_evenly_with_distance_once_there_is_a_viewer_but_not_what_is_essential() {
    let spawner = "local all = {}
        for n, x in ipairs({ 0, 20, 30 }) do all[n] = dps.Spawn(puff, { position = { x, 0, 0 } }) end
        local function show() for _, own in ipairs(all) do print((dps.Count(own) + 150) // 300) end end
        dps.After(1.1, function() show() dps.Viewer(0, 0, 0) end) dps.After(2.5, show)";
    prints("dps.Detail(10, 30) dps.Set(source, { rate = 1200 })", spawner, "4 4 4 4 2 0");
    prints(
        "dps.Detail(10, 30) dps.Set(source, { rate = 1200, essential = true })",
        spawner,
        "4 4 4 4 4 4",
    );
}

#[test]
fn an_instance_meets_only_what_shares_a_bit_with_its_mask() {
    prints(
        "dps.Set(source, { bursts = { { 0, 1 } }, speed = 1, lifetime = 9 })
        dps.On('test:high', function() for p in dps.Each(ps) do print(select(2, dps.GetPosition(p)) > 1.5) end end)",
        "local fs, os = dps.GenForceSet(), dps.GenObjectSet()
        dps.NewObjectSet(os) dps.Set(dps.NewPlane(0, 1, 0, 0, -1, 0, dps.COLLIDE, 0, 0, 0), { mask = 6 }) dps.EndObjectSet()
        dps.Environment(fs, os)
        local all = { dps.Spawn(puff, { mask = 1 }), dps.Spawn(puff, { mask = 4 }), dps.Spawn(puff) }
        dps.After(0.5, function() dps.Set(all[3], { mask = 8 }) end)
        dps.After(2, function() for _, own in ipairs(all) do dps.Send(own, 'test:high') end end)",
        "true false true",
    );
}

#[test]
fn a_mod_sets_a_default_that_the_user_overrules_and_finds_lights_and_shaders() {
    let stage = Stage::with(
        "print(dps.Param('size', 1)) dps.NewLight(0, 0, 0, 1, 1, 1, 3) dps.NewShader(function(s) return 1, 0, 0, 1 end)",
    );
    stage.write(
        "mods/big.lua",
        "dps.SetParam('size', 4) dps.On('loaded', function() print(#dps.Sets('lights'), #dps.Sets('shaders')) end)",
    );
    stage.run("sim effect.lua").prints("4 1 1");
    stage.run("sim effect.lua --set size=7").prints("7 1 1");
}
