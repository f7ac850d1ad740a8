//! What the studio and `inspect` show of the sets, and what they may try on them.

use std::time::Duration;

use super::Context;
use crate::base::handle::{Handle, ModId};
use crate::base::property::Value;
use crate::sim::object::Detail;
use crate::sim::world::{Entity, SetKind};

#[derive(Clone, Debug)]
pub struct SetOutline {
    pub handle: Handle,
    pub kind: SetKind,
    pub owner: ModId,
    pub count: usize,
    /// A system's: all the time that its iterations have taken, if they are timed, and the sets of
    /// the last.
    pub time: Duration,
    pub uses: Vec<Handle>,
    /// The oldest of its forces or objects.
    pub members: Vec<MemberOutline>,
}

#[derive(Clone, Debug)]
pub struct MemberOutline {
    pub handle: Handle,
    pub kind: String,
    pub properties: Vec<(String, Value)>,
}

impl Context {
    /// The oldest `most` sets, each with no more members than that.
    pub(crate) fn outline(&self, most: usize) -> Vec<SetOutline> {
        let world = &self.world;
        let sets = world.owned().filter_map(|(owner, handle)| {
            let Entity::Set(kind) = world.identify(handle)? else { return None };
            let forces =
                world.force_sets.get(&handle).into_iter().flat_map(|set| set.members.handles());
            let members = forces.chain(
                world.object_sets.get(&handle).into_iter().flat_map(|set| set.members.handles()),
            );
            let member = |handle| self.member_outline(handle);
            let system = world.systems.get(&handle);
            Some(SetOutline {
                handle,
                kind,
                owner,
                count: self.count(handle).ok()?,
                time: system.map_or(Duration::ZERO, |system| system.time),
                uses: system.into_iter().flat_map(|system| system.last_sets).flatten().collect(),
                members: members.take(most).map(member).collect(),
            })
        });
        sets.take(most).collect()
    }

    pub(crate) fn member_outline(&self, handle: Handle) -> MemberOutline {
        MemberOutline {
            handle,
            kind: self.kind_of(handle),
            properties: self.get(handle).unwrap_or_default(),
        }
    }

    /// In a word or two, such as "Gravity" or "Sphere source".
    pub(crate) fn kind_of(&self, handle: Handle) -> String {
        if let Some(object) = self.world.object(handle) {
            let shape = match object.detail {
                Some(Detail::Mesh(..)) => "Mesh".into(),
                Some(Detail::Image(..)) => "Image".into(),
                None => format!("{:?}", object.placement.shape)
                    .chars()
                    .take_while(char::is_ascii_alphabetic)
                    .collect::<String>(),
            };
            return format!("{shape} {}", object.action.name().to_lowercase());
        }
        match self.world.identify(handle) {
            Some(Entity::Force { set }) => {
                self.world.force_sets[&set].members[&handle].force.name()
            }
            Some(Entity::Set(SetKind::Particles)) => "particle system",
            Some(Entity::Set(SetKind::Forces)) => "force set",
            Some(Entity::Set(SetKind::Objects)) => "object set",
            Some(Entity::Particle) => "particle",
            Some(Entity::Gas) => "gas",
            Some(Entity::Feed { .. }) => "feed",
            Some(Entity::BirthKernel) => "birth kernel",
            _ => self.assets().noun(handle).map_or("handle", |noun| &noun[2..]),
        }
        .into()
    }

    /// Muted systems are simulated, and not drawn.
    pub(crate) fn mute(&mut self, is_muted: impl Fn(Handle) -> bool) {
        self.world
            .systems
            .iter_mut()
            .for_each(|(handle, system)| system.is_muted = is_muted(*handle));
        self.world.gases.iter_mut().for_each(|(handle, gas)| gas.is_muted = is_muted(*handle));
    }
}
