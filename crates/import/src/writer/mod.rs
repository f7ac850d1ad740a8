//! The model as a Lua script.
//!
//! Each emitter's `source`, `motion` and `look` add to a `draft`, which is then laid out as `text`.

mod draft;
mod look;
mod motion;
mod source;
pub mod text;

use glam::DVec3;

use self::draft::ScriptDraft;
use self::source::counted;
use self::text::{Lines, number, numbers, vector};
use super::framing;
use super::model::{ForeignEffect, ForeignEmitter, numbered, slug};
use super::values::Interval;

/// Whether some code has this name in it, and not as a field.
pub fn mentions(code: &str, name: &str) -> bool {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.' && c != '"')
        .any(|word| word.split('.').next() == Some(name))
}

pub fn script(effect: &ForeignEffect, opening: &str, warnings: &[String]) -> String {
    let mut body = Lines::default();
    let mut names = Vec::new();
    for emitter in &effect.emitters {
        let name = slug(&emitter.name, "particles");
        let name = numbered(&name).find(|name| !names.contains(name)).unwrap_or_default();
        body.line("");
        if effect.emitters.len() == 1 {
            write_emitter(&mut body, emitter, effect.is_flat, &name);
        } else {
            let inner = |body: &mut Lines| {
                body.line("dps.PushState()");
                write_emitter(body, emitter, effect.is_flat, &name);
                body.line("dps.PopState()");
            };
            body.within(&format!("do -- {name}"), inner, "end");
        }
        names.push(name);
    }

    let mut lines = Lines::default();
    let uses = |name| mentions(&body.text, name);
    lines.comment(opening);
    if effect.emitters.iter().any(|emitter| emitter.is_attached) {
        lines.comment(
            "Its particles are meant to move with it, so spawn it with space = dps.LOCAL.",
        );
    }
    warnings.iter().for_each(|warning| lines.comment(&format!("Differs: {warning}.")));
    lines.line("local dps = require(\"dps\")");
    lines.line("dps.Pooled()");
    for name in ["density", "size"].into_iter().filter(|name| uses(name)) {
        lines.line(format!("local {name} = dps.Param(\"{name}\", 1.0, {{ min = 0, max = 4 }})"));
    }
    match (uses("k") || uses("between"), uses("DEGREE")) {
        (true, true) => lines.line("local k, DEGREE = dps.kernel, math.pi / 180"),
        (true, false) => lines.line("local k = dps.kernel"),
        (false, true) => lines.line("local DEGREE = math.pi / 180"),
        (false, false) => {}
    }
    if uses("between") {
        lines.line("local function between(low, high, n) return k.mix(low, high, k.seeded(n)) end -- a particle's n-th draw");
    }
    lines.line("dps.Distribution(dps.UNIFORM)");
    lines.text += &body.text;
    lines.line("");
    write_stage(&mut lines, effect);
    lines.text
}

fn write_emitter(lines: &mut Lines, emitter: &ForeignEmitter, is_flat: bool, name: &str) {
    let mut draft = ScriptDraft::new(emitter, is_flat);
    draft.lifetime();
    let shape = draft.shape();
    let (shape, speed) = draft.motion().map_or((shape, Interval::ZERO), |(direction, speed)| {
        (("NewPlane", [emitter.center, direction].map(vector).into()), speed)
    });
    draft.look();
    let uses = |kernel: &[String], name| kernel.iter().any(|line| mentions(line, name));
    let has_t = uses(&draft.over_life, "t");
    if !draft.over_life.is_empty() {
        let call =
            |t: &str| if has_t { format!("over_life(p, {t})") } else { "over_life(p)".into() };
        draft.birth.push(call(if emitter.age.is_zero() { "0" } else { "t" }));
        draft.step.push(call("t"));
    }
    draft.birth.extend(
        (!emitter.age.is_zero()).then(|| "p.position = p.position + p.velocity * p.age".into()),
    );
    // A life's curves are read at the end of a step, as the other players read them.
    for (kernel, t) in
        [(&mut draft.step, "(p.age + dt) / p.lifetime"), (&mut draft.birth, "p.age / p.lifetime")]
    {
        if uses(kernel, "t") {
            kernel.insert(0, format!("local t = {t}"));
        }
    }
    if uses(&draft.birth, "phase") {
        draft.birth.insert(0, draft.phase());
    }

    let has_forces = draft.forces.len() + draft.step.len() + draft.late_forces.len() > 0;
    lines.line(match has_forces {
        true => "local particles, forces, objects = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()",
        false => "local particles, objects = dps.GenParticleSystem(), dps.GenObjectSet()",
    });
    emitter
        .capacity
        .inspect(|count| lines.line(format!("dps.MaxParticles(particles, {})", counted(*count))));
    // Short calls share a line.
    let mut state: Vec<String> = Vec::new();
    for call in &draft.state {
        match state.last_mut().filter(|line| line.len() + call.len() < 100) {
            Some(line) => *line += &format!(" {call}"),
            None => state.push(call.clone()),
        }
    }
    state.iter().for_each(|line| lines.line(line));
    lines.block(
        if has_t { "local function over_life(p, t)" } else { "local function over_life(p)" },
        &draft.over_life,
        "end",
    );
    lines.block("dps.BirthKernel(function(p)", &draft.birth, "end)");
    draft.source(lines, shape, speed, name);
    if has_forces {
        let forces = |lines: &mut Lines| {
            draft.forces.iter().for_each(|force| lines.line(force));
            lines.block(
                if uses(&draft.step, "dt") {
                    "dps.NewKernel(function(p, dt)"
                } else {
                    "dps.NewKernel(function(p)"
                },
                &draft.step,
                "end)",
            );
            draft.late_forces.iter().for_each(|force| lines.line(force));
        };
        lines.within("dps.NewForceSet(forces)", forces, "dps.EndForceSet()");
    }
    lines.line(format!(
        "dps.Play(particles, {}, objects)",
        if has_forces { "forces" } else { "nil" }
    ));
}

fn write_stage(lines: &mut Lines, effect: &ForeignEffect) {
    let end = |ForeignEmitter { timeline, lifetime, .. }: &ForeignEmitter| {
        let last = timeline
            .bursts
            .iter()
            .map(|burst| burst.0)
            .fold(timeline.stop.or(timeline.rate.is_zero().then_some(timeline.start))?, f64::max);
        timeline.period.is_none().then(|| last + lifetime.range().high)
    };
    let end =
        effect.emitters.iter().try_fold(0.0, |latest, emitter| Some(end(emitter)?.max(latest)));
    end.inspect(|end| {
        lines.line(format!("dps.Duration({})", number((end - effect.prewarm).clamp(0.1, 1e5))))
    });
    if effect.prewarm > 0.0 {
        lines.line(format!("dps.Prewarm({})", number(effect.prewarm)));
    }
    let [least, most] = framing::bounds(effect);
    let size = (most - least).max(DVec3::splat(1e-3));
    let short = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    let target =
        ((least + most) / 2.0 / size.max_element() * 200.0).round() * size.max_element() / 200.0;
    let height = 1.15 * size.y.max(size.x * 9.0 / 16.0);
    if effect.is_flat {
        let height = 9.0 * (height / 9.0).ceil();
        let target = target.with_z(0.0).round();
        let width = height * 16.0 / 9.0;
        lines.line(format!(
            "dps.Pixels({}) dps.LookAt({},  {})",
            numbers([width, height]),
            vector(target.with_z(width)),
            vector(target)
        ));
    } else {
        let distance = short(1.25 * height + 0.5 * size.z + 0.3);
        lines.line(format!(
            "dps.LookAt({},  {})",
            vector(target + distance * DVec3::new(0.0, 0.2, 1.0)),
            vector(target)
        ));
        if distance > 300.0 {
            lines.line(format!(
                "dps.Perspective(45, {})",
                numbers([distance / 100.0, distance * 10.0])
            ));
        }
    }
    let adds_light = effect.emitters.iter().all(|emitter| emitter.look.blend == "ADDITIVE");
    let calls = [
        (!adds_light).then_some("dps.ClearColor(\"#343a46\")"),
        (!adds_light && effect.is_flat).then_some("dps.DrawOrder(dps.AS_CALLED)"),
        (!effect.is_flat).then_some("dps.Linear(true)"),
    ];
    Some(calls.into_iter().flatten().collect::<Vec<_>>().join(" "))
        .filter(|line| !line.is_empty())
        .inspect(|line| lines.line(line));
}
