//! Worlds that separate runs of one script have made.
//!
//! They can trade rows if they have the same outline, which is all that a row cannot have its own
//! copy of. The rest may differ, as when a top level draws random numbers.

use super::World;
use super::force_set::ForceMember;
use super::object_set::ObjectSet;
use crate::base::stored::{Attachments, Encoder, Likeness, Stored};
use crate::sim::force::variants::ForceVariant;
use crate::sim::template::Template;

fn likeness(attachments: Attachments, value: &impl Stored) -> Likeness {
    Encoder::likeness(attachments, |encoder| encoder.put(value))
}

fn put_force_outline(member: &ForceMember, encoder: &mut Encoder) {
    let ForceMember { force, enabled, mask, variants: _, branch, systems } = member;
    encoder.put(&(force.name().to_owned(), *mask, *branch));
    encoder.put(systems);
    if !force.can_vary_by_row() {
        encoder.put(force);
        encoder.put(enabled);
    }
}

/// Which objects are sources, and how the others act on particles.
fn put_objects_outline(set: &mut ObjectSet, encoder: &mut Encoder) {
    for (_, handle, member) in set.members.iter_mut() {
        member.object.template = Template::default();
        let obstacle = (!member.object.is_source()).then(|| member.object.clone());
        encoder.put(&(handle, obstacle));
    }
}

impl World {
    pub fn put_outline(&self, encoder: &mut Encoder) {
        let mut rest = self.empty_copy();
        let mut force_sets = Vec::from_iter(rest.force_sets.drain());
        force_sets.sort_unstable_by_key(|(handle, _)| *handle);
        for member in force_sets.iter().flat_map(|(_, set)| set.members.values()) {
            put_force_outline(member, encoder);
        }
        let mut object_sets = Vec::from_iter(rest.object_sets.drain());
        object_sets.sort_unstable_by_key(|(handle, _)| *handle);
        for (_, set) in &mut object_sets {
            put_objects_outline(set, encoder);
        }
        encoder.put(&rest);
    }

    /// Gives the row `to`, which was the row `from` of a world with the same outline, its own
    /// copies of the sources and forces that were different there.
    pub fn keep_differences(&mut self, to: usize, other: &Self, from: usize, how: Attachments) {
        let objects = |set: &ObjectSet| likeness(how, &set.members);
        // A ribbon joins particles of one kind, so one that has begun must keep its very source.
        let may_have_ribbon = |set: &ObjectSet| {
            set.members.values().any(|member| member.object.template.is_ribbon)
                && other.particle_count(from) > 0
        };
        for (handle, theirs) in &other.object_sets {
            if objects(theirs) != objects(&self.object_sets[handle]) || may_have_ribbon(theirs) {
                self.own_sets.entry((*handle, to)).or_insert_with(|| theirs.clone());
            }
        }

        let force = |variant: &ForceVariant| likeness(how, variant);
        for (set, forces) in &other.force_sets {
            for (handle, theirs) in &forces.members {
                let wanted = theirs.variant(from);
                let member = self.force_mut(*set, *handle);
                if force(&member.variant(to)) != force(&wanted) {
                    member.variants.set(to, Some(wanted));
                }
            }
        }
    }
}
