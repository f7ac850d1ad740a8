//! What has made the particle under a pointer.

use std::sync::Arc;

use glam::Vec3;

use super::Context;
use crate::base::handle::Handle;
use crate::draw::style::Style;
use crate::sim::object::Action;
use crate::sim::storage::particle::{Particle, Traits};

/// By how much a ray may miss, in radians.
const SLACK: f32 = 0.012;

fn has_same_look(a: &Option<Arc<Traits>>, b: &Option<Arc<Traits>>) -> bool {
    let [a, b] = [a, b].map(|traits| Some(Arc::as_ptr(traits.as_ref()?.look.as_ref()?).addr()));
    a == b
}

impl Context {
    /// Of the particles that a ray meets, the one whose centre it passes nearest counts. So a
    /// spark can be picked in front of smoke.
    pub(crate) fn maker_along(&self, origin: Vec3, direction: Vec3) -> Option<Handle> {
        let shown = self.world.systems.iter().filter(|(_, system)| !system.is_muted);
        let blocks = shown.flat_map(|(ps, system)| {
            system.particles.blocks.iter().map(move |block| (*ps, system, block))
        });
        let lanes = blocks.flat_map(|own| own.2.living.iter().map(move |lane| (own, lane)));
        let met = lanes.filter_map(|((ps, system, block), lane)| {
            let particle =
                Particle::from(self.world.snapshot(block, lane, system.particles.clock).values);
            let traits = block.kind(lane);
            let life = particle.age as f32 / particle.lifetime;
            let growth =
                Style::of(traits).size_curve.as_ref().map_or(1.0, |curve| curve.0.at(life).x);
            let depth = (particle.position - origin).dot(direction);
            let miss = particle.position.distance(origin + depth * direction);
            let is_met = depth > 0.0 && miss <= particle.size * growth / 2.0 + SLACK * depth;
            is_met.then_some((miss / depth, ps, particle, traits))
        });
        let (_, ps, particle, traits) = met.min_by(|a, b| a.0.total_cmp(&b.0))?;

        // A particle does not know its source. But it shares that one's look, and is like its mean.
        let sets = self.world.object_sets.iter();
        let objects =
            sets.flat_map(|(set, own)| own.members.handles().map(move |handle| (*set, handle)));
        let alike = objects.filter_map(|(set, handle)| {
            let source = self
                .world
                .object(handle)
                .filter(|own| matches!(own.action, Action::Source { .. }))?;
            let mean = Particle::from(source.template.mean);
            let is_apart = !self.world.systems[&ps].last_sets.contains(&Some(set));
            let unlikeness =
                (mean.size - particle.size).abs() + mean.color.distance(particle.color);
            has_same_look(&source.template.traits, traits).then_some((is_apart, unlikeness, handle))
        });
        let source =
            alike.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        Some(source.map_or(ps, |(.., handle)| handle))
    }
}
