//! The forces. Their parameters are their properties, which each lists in `sim/force`.

use mlua::{Function, Table};

use super::properties;
use crate::lua::binding::argument::Answer;
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::binding::trace;
use crate::sim::force::builtin::*;
use crate::sim::force::{Force, ForceFunc};
use crate::sim::world::SetKind;

impl Draft<'_> {
    fn adds<F: Force + Default>(self) {
        let (parameters, later) = properties::parameters(F::default());
        self.reads(parameters, later, |call, mut arguments| {
            let mut force = F::default();
            properties::read_into(&mut force, &mut arguments)?;
            let mut results = arguments.finish()?;
            call.context().new_force(force)?.push(&mut results);
            Ok(results)
        });
    }
}

pub fn section() -> Section {
    let mut s = Section::new(
        "Forces",
        "Each adds a force to the open force set and returns its handle. `pull(M)` is `M / (r + epsilon)²` at distance \
         r, and nothing beyond `max_radius` or where r is 0. `epsilon` is `dps.EPSILON` unless given, and `max_radius` \
         has no limit. To relax at rate k is to multiply a difference by `exp(-k·dt)`.",
    );
    s.setting = ["dps.NewForceSet(fs)", "dps.EndForceSet()"];
    s.add("NewGravity -> integer force", "A constant acceleration.")
        .example("dps.NewGravity(0, -9.8, 0)")
        .adds::<Gravity>();
    relaxing(&mut s);
    fields(&mut s);
    mutual(&mut s);
    random(&mut s);
    rules(&mut s);
    s.add(
        "NewForceFunc(fn) -> integer force",
        "Plain Lua for each particle: `fn(x, y, z, vx, vy, vz, age, user)` returns an acceleration. Nothing of `dps` but \
         `dps.kernel` may be called in it. A kernel is some hundred times faster.",
    )
    .example("dps.NewForceFunc(function(x, y, z) return -x, -y, -z end)")
    .runs(|call, function: Function| {
        let force = ForceFunc(call.keep(function)?);
        Ok(call.context().new_force(force)?)
    });
    s.add(
        "NewKernel(fn, uniforms) -> integer force",
        "A force written in Lua that runs at native speed. `fn(p, dt, u)` is called once, with symbolic values; see \
         [Kernels](#kernels). The uniforms are numbers, booleans, vectors or colours, which `Set` changes later.",
    )
    .example(
        "local wave = dps.NewKernel(function(particle, dt, u)\n  particle.vx = particle.vx + dps.kernel.sin(particle.y * u.frequency) * dt\n\
         end, { frequency = 3 })\ndps.Set(wave, { frequency = 4 })",
    )
    .runs(|call, (function, uniforms): (Function, Option<Table>)| {
        call.context().expect_open(SetKind::Forces)?;
        let kernel = trace::record(call, "NewKernel", function, uniforms)?;
        Ok(call.context().new_force(kernel)?)
    });
    s
}

fn relaxing(s: &mut Section) {
    s.add("NewWind -> integer force", "Velocity relaxes to the wind's, at rate `drag / mass`.")
        .example("dps.NewWind(3, 0, 0, 0.5)")
        .adds::<Wind>();
    s.add("NewDamping -> integer force", "Velocity relaxes to zero.")
        .example("dps.NewDamping(0.8)")
        .adds::<Damping>();
    s.add("NewTargetColor -> integer force", "Colour relaxes to the target.")
        .example("dps.NewTargetColor(1, 0.2, 0, 0, 1.5)")
        .adds::<TargetColor>();
    s.add(
        "NewTargetVelocity -> integer force",
        "Velocity relaxes to the target, whatever the mass.",
    )
    .example("dps.NewTargetVelocity(0, 2, 0, 1)")
    .adds::<TargetVelocity>();
    s.add("NewTargetSize -> integer force", "Size relaxes to the target.")
        .example("dps.NewTargetSize(2, 0.5)")
        .adds::<TargetSize>();
}

fn fields(s: &mut Section) {
    s.add("NewVortex -> integer force", "Acceleration `pull(magnitude)` round the axis, by the right-hand rule; r is the distance from the axis.")
        .example("dps.NewVortex(0, 0, 0, 0, 1, 0, 8, 0.5)")
        .adds::<Vortex>();
    s.add(
        "NewTornado -> integer force",
        "A funnel of wind, `radius` wide at the top, that draws particles in, spins them at `swirl` and lifts them at \
         `lift`. Velocity relaxes to the wind's at `drag / mass`.",
    )
    .example("dps.NewTornado(0, 0, 0, 0, 10, 0, 3, 8, 4, 2)")
    .adds::<Tornado>();
    s.add(
        "NewExplosion -> integer force",
        "A shell, `width` thick, leaves the centre at `speed`. A particle gains the outward velocity \
         `pull(magnitude) / mass` as the shell passes it. `epsilon` is 1 unless given. The force removes itself once the \
         shell is past `max_radius`, or else past where the pull is 0.01.",
    )
    .example("dps.NewExplosion(0, 0, 0, 20, 10, 0.5)")
    .adds::<Explosion>();
    s.add(
        "NewOrbitPoint -> integer force",
        "Acceleration `pull(magnitude)` toward a point; negative repels.",
    )
    .example("dps.NewOrbitPoint(0, 0, 0, 30, 0.2)")
    .adds::<OrbitPoint>();
    s.add(
        "NewOrbitLine -> integer force",
        "Acceleration `pull(magnitude)` toward a line; negative repels.",
    )
    .example("dps.NewOrbitLine(0, 0, 0, 0, 1, 0, 10, 0.2)")
    .adds::<OrbitLine>();
    s.add("NewJet -> integer force", "That acceleration times `pull(1) / mass`.")
        .example("dps.NewJet(0, 0, 0, 0, 40, 0, 1, 3)")
        .adds::<Jet>();
    s.add(
        "NewRadial -> integer force",
        "Constant accelerations, away from the centre and round the axis by the right-hand rule.",
    )
    .example("dps.NewRadial(0, 0, 0,  0, 0, 1,  -2, 5)")
    .adds::<Radial>();
}

fn mutual(s: &mut Section) {
    s.add(
        "NewGravitate -> integer force",
        "Every particle accelerates toward every other by `pull(magnitude × the other's mass)`. It is exact, at a cost \
         that grows with the square of the count, unless `theta` is above 0: 0.7 is within 1%.",
    )
    .example("dps.Set(dps.NewGravitate(0.01, 0.5), { theta = 0.7 })")
    .adds::<Gravitate>();
    s.add(
        "NewFollow -> integer force",
        "Acceleration `pull(magnitude)` toward the next older particle.",
    )
    .example("dps.NewFollow(5, 1)")
    .adds::<Follow>();
    s.add(
        "NewMatchVelocity -> integer force",
        "Velocity relaxes to the mean of the other particles within `radius`.",
    )
    .example("dps.NewMatchVelocity(2, 1.5)")
    .adds::<MatchVelocity>();
}

fn random(s: &mut Section) {
    s.add(
        "NewTurbulence -> integer force",
        "Curl noise, which has no divergence, with a root-mean-square acceleration of `magnitude` and eddies about \
         `scale` wide. The pattern renews itself about `speed` times a second; 0.5 unless given.",
    )
    .example("dps.NewTurbulence(4, 2)")
    .adds::<Turbulence>();
    s.add(
        "NewRandomAccel -> integer force",
        "Velocity gains a normal deviate of `dev·√dt` on each axis.",
    )
    .example("dps.NewRandomAccel(1, 0, 1)")
    .adds::<RandomAccel>();
    s.add("NewRandomDisplace -> integer force", "Position gains a normal deviate of `dev·√dt` on each axis, unless a collider is in the way.")
        .example("dps.NewRandomDisplace(0.2, 0.2, 0.2)")
        .adds::<RandomDisplace>();
    s.add("NewRandomVelocity -> integer force", "Velocity is drawn anew in each step.")
        .example("dps.NewRandomVelocity(0, 1, 0, 2, 0, 2)")
        .adds::<RandomVelocity>();
}

fn rules(s: &mut Section) {
    s.add("NewSpeedLimit -> integer force", "Clamps the speed; zero stays zero.")
        .example("dps.NewSpeedLimit(1, 5)")
        .adds::<SpeedLimit>();
    s.add("NewFriction -> integer force", "The speed falls by that much a second, down to 0.")
        .example("dps.NewFriction(3)")
        .adds::<Friction>();
    s.add(
        "NewRestore -> integer force",
        "Brings each particle to rest, after `time`, where the force first found it or where it was born since, and then \
         holds it there.",
    )
    .example("dps.NewRestore(2)")
    .adds::<Restore>();
    s.add("NewKillOld -> integer force", "Kills what is at least that old at the end of the step.")
        .example("dps.NewKillOld(5)")
        .adds::<KillOld>();
    s.add("NewKillSlow -> integer force", "Kills what is slower than that at the end of the step.")
        .example("dps.NewKillSlow(0.05)")
        .adds::<KillSlow>();
}
