//! Long random sequences of calls, against a plain list of particles as the model.

use glam::Vec3;
use rand::RngExt;

use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Value;
use crate::base::random::{RandomKey, Stream};
use crate::sim::event::Callback;
use crate::sim::world::SetKind;

/// All numbers are small and whole, and a step is a second, so the model is exact.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Modelled {
    handle: Handle,
    x: f32,
    speed: f32,
    size: f32,
    age: f64,
    lifetime: f32,
    callback: Option<u64>,
    is_doomed: bool,
}

struct Trial {
    dps: Context,
    ps: Handle,
    model: Vec<Modelled>,
    stream: Stream,
}

impl Trial {
    /// Adds `groups` of `count` particles. Each group has a state of its own.
    fn add(&mut self, groups: u64, count: u64) -> Result<()> {
        let has_callbacks = self.stream.random_bool(0.6);
        self.dps.open(SetKind::Particles, self.ps)?;
        for _ in 0..groups {
            let [x, speed, size] = [(); 3].map(|()| self.stream.random_range(0..3) as f32);
            let lifetime = [None, Some(1.0), Some(4.0)][self.stream.random_range(0..3)];
            let callback = has_callbacks.then(|| self.stream.random());
            self.dps.load_defaults();
            self.dps.position(Vec3::X * x)?;
            self.dps.velocity(Vec3::X * speed)?;
            self.dps.size(size, 0.0)?;
            self.dps.lifetime(lifetime, 0.0)?;
            callback.inspect(|id| self.dps.die_func(Some(Callback::new(*id))));
            let first = self.dps.new_particle()?.expect("there is room").0;
            self.dps.new_particles(count - 1)?;
            let lifetime = lifetime.unwrap_or(f32::INFINITY);
            self.model.extend((first..first + count).map(Handle).map(|handle| Modelled {
                handle,
                x,
                speed,
                size,
                age: 0.0,
                lifetime,
                callback,
                is_doomed: false,
            }));
        }
        self.dps.end(SetKind::Particles)
    }

    fn remove(&mut self, share: f64) {
        let Self { dps, model, stream, .. } = self;
        model.retain(|p| !(stream.random_bool(share) && dps.remove(p.handle).is_ok()));
    }

    fn change(&mut self) -> Result<()> {
        for particle in &mut self.model {
            match self.stream.random_range(0..20) {
                0 => {
                    particle.size = 7.0;
                    particle.lifetime = particle.age as f32 + 2.0;
                    let [size, lifetime] =
                        [particle.size, particle.lifetime].map(|x| Value::Number(x.into()));
                    self.dps.set(particle.handle, &[("size", size), ("lifetime", lifetime)])?;
                }
                1 => {
                    particle.is_doomed = true;
                    self.dps.kill(particle.handle)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn iterate(&mut self) -> Result<()> {
        self.model.iter_mut().for_each(|p| (p.x, p.age) = (p.x + p.speed, p.age + 1.0));
        let dead = self.model.extract_if(.., |p| p.is_doomed || p.age >= p.lifetime.into());
        let want: Vec<_> = dead.filter_map(|p| Some((p.handle, Some(p.callback?), p.x))).collect();
        let mut got = Vec::new();
        self.dps.iterate_particles(self.ps, None, None, |dps, event| {
            got.push((event.particle, event.callback, dps.particle(event.particle)?.position.x));
            Ok(())
        })?;
        assert_eq!(got, want);
        Ok(())
    }

    fn compare(&self) -> Result<()> {
        assert_eq!(self.dps.count(self.ps)?, self.model.len());
        assert!(self.dps.each(self.ps)?.eq(self.model.iter().map(|p| p.handle)));
        for want in &self.model {
            let p = self.dps.particle(want.handle)?;
            let x = p.position.x;
            let speed = p.velocity.x;
            let got =
                Modelled { x, speed, size: p.size, age: p.age, lifetime: p.lifetime, ..*want };
            assert_eq!(got, *want);
        }
        Ok(())
    }
}

#[test]
fn a_system_reads_as_a_plain_list_after_any_sequence_of_calls() -> Result<()> {
    for seed in 0..12 {
        let mut dps = Context::new(seed);
        let ps = dps.gen_set(SetKind::Particles)?;
        dps.time_increment(1.0)?;
        let empty = dps.budget().used();
        let mut trial = Trial { dps, ps, model: Vec::new(), stream: RandomKey::new(seed).stream() };
        for _ in 0..400 {
            // Sizes that just fill a block are where mistakes hide.
            let count = [1, 2, 100, 511, 512, 513, 1024][trial.stream.random_range(0..7)];
            let share = [0.05, 0.2, 0.6, 1.0, 1.0][trial.stream.random_range(0..5)];
            match trial.stream.random_range(0..16) {
                0..3 => trial.add(1, count)?,
                3..6 => trial.add(count, 1)?,
                6..10 => trial.remove(share),
                10 | 11 => trial.change()?,
                12..15 => trial.iterate()?,
                _ => {
                    trial.dps.clear(ps)?;
                    trial.model.clear();
                }
            }
            trial.compare()?;
        }
        trial.dps.clear(ps)?;
        assert_eq!(trial.dps.budget().used(), empty, "all that was counted is given back");
    }
    Ok(())
}
