//! A world in a saved scene, between two rounds.

use super::{Entity, Play, SetKind, World};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::stored::{Decoder, Encoder, Stored, stored};
use crate::sim::storage::rows::{ROWS, RowSet};

stored!(
    enum SetKind {
        Particles,
        Forces,
        Objects,
    }
);
stored!(enum Entity { Set(kind), Particle, Force { set }, Object { set }, BirthKernel, Play, Gas, Feed { gas } });
stored!(Play { system, forces, objects, owner });

/// The fields that are stored, in order. The others are caches, or are renewed by the next tick.
macro_rules! with_fields {
    ($then:ident) => {
        $then!(
            systems,
            force_sets,
            object_sets,
            gases,
            airs,
            birth_kernels,
            plays,
            registry,
            attribute_names,
            period,
            serial,
            entities,
            owned,
            uses,
            keys,
            branches,
            rows,
            inputs,
            occupied,
            is_private,
            poses,
            placements,
            progress,
            clocks,
            skins,
            own_sets,
            changed_kernels,
            round,
            active,
            last_travel,
            field_origin,
            charge
        )
    };
}

impl Stored for World {
    fn put(&self, encoder: &mut Encoder) {
        macro_rules! put {
            ($($field:ident),+) => {{
                let Self { $($field,)+ prefetcher: _, budget: _, row: _, due: _, surroundings: _, are_surroundings_settled: _ } = self;
                $(encoder.put($field);)+
            }};
        }
        with_fields!(put);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut world = Self::without_rows(decoder.budget.clone());
        macro_rules! take {
            ($($field:ident),+) => {{ $(world.$field = decoder.take()?;)+ }};
        }
        with_fields!(take);
        world.due = world.occupied;
        world.row = world.occupied.iter().next().unwrap_or(0);
        decoder.check_owners(world.entities.values().map(|(_, owner)| *owner))?;
        decoder.check_owners(world.plays.values().map(|play| play.owner))?;
        decoder.check(world.has_sound_rows(), "row")?;
        decoder.check(world.has_sound_sets(), "set")?;
        Ok(world)
    }
}

impl World {
    /// Whether rows can move between the two.
    pub fn has_sets_of(&self, other: &Self) -> bool {
        let kinds =
            |world: &Self| Vec::from_iter(world.inputs.columns.iter().map(|column| column.kind));
        self.entities == other.entities && kinds(self) == kinds(other)
    }

    fn has_sound_rows(&self) -> bool {
        let count = self.rows.len();
        let are_there = |rows: RowSet| !(rows - self.occupied).any();
        let lengths =
            [self.registry.pages.len(), self.poses.levels().len(), self.placements.levels().len()];
        let mut forces = self.force_sets.values().flat_map(|set| set.members.values());
        let has_only_occupied = |system: &crate::sim::storage::system::System| {
            system
                .shares
                .iter()
                .enumerate()
                .all(|(row, share)| share.count == 0 || self.occupied.has(row))
        };
        (1..=if self.is_private { 1 } else { ROWS }).contains(&count)
            && self.row < count
            && self.occupied.iter().all(|row| row < count)
            && lengths == [count; 3]
            && self.registry.quotas.len() <= count
            && self
                .systems
                .values()
                .all(|system| system.shares.len() == count && has_only_occupied(system))
            && self
                .inputs
                .columns
                .iter()
                .all(|own| own.values.len() == count && are_there(own.changed))
            && forces.all(|member| member.variants.0.len() <= count)
            && self.own_sets.keys().all(|(_, row)| *row < count)
            && self.round.max(self.serial) < 1 << 50
            && self.period.is_none_or(|(ticks, seconds)| ticks > 0 && seconds > 0.0)
    }

    /// Each table and the list of entities must agree.
    fn has_sound_sets(&self) -> bool {
        let mut all: Vec<(Handle, Entity)> = Vec::new();
        all.extend(self.systems.keys().map(|set| (*set, Entity::Set(SetKind::Particles))));
        for (&set, forces) in &self.force_sets {
            all.push((set, Entity::Set(SetKind::Forces)));
            all.extend(forces.members.handles().map(|force| (force, Entity::Force { set })));
        }
        for (&set, objects) in &self.object_sets {
            all.push((set, Entity::Set(SetKind::Objects)));
            all.extend(objects.members.handles().map(|object| (object, Entity::Object { set })));
        }
        for (&gas, own) in &self.gases {
            all.push((gas, Entity::Gas));
            all.extend(own.feeds.keys().map(|feed| (*feed, Entity::Feed { gas })));
        }
        all.extend(self.birth_kernels.keys().map(|kernel| (*kernel, Entity::BirthKernel)));
        all.extend(self.plays.handles().map(|play| (play, Entity::Play)));
        let is_listed = |(handle, entity): &(Handle, Entity)| {
            !handle.is_particle()
                && self.entities.get(handle).is_some_and(|(known, _)| known == entity)
        };
        all.len() == self.entities.len()
            && self.gases.keys().eq(self.airs.keys())
            && (self.is_private || !self.has_fluids())
            && all.iter().all(is_listed)
            && self.rows.iter().all(|row| all.iter().all(|(handle, _)| row.has_given(*handle)))
            && self.systems.iter().all(|(handle, system)| {
                system.handle == *handle && self.branches.contains_key(handle)
            })
            && self.own_sets.iter().all(|((set, _), own)| {
                self.object_sets
                    .get(set)
                    .is_some_and(|shared| shared.members.handles().eq(own.members.handles()))
            })
    }
}
