//! What the user tries out on a running effect, which no file keeps.

use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Value;
use crate::scene::Effect;

/// Which systems are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mix {
    pub muted: Vec<Handle>,
    /// If there are any, only these.
    pub solo: Vec<Handle>,
}

impl Mix {
    pub fn hides(&self, system: Handle) -> bool {
        if self.solo.is_empty() {
            self.muted.contains(&system)
        } else {
            !self.solo.contains(&system)
        }
    }

    pub fn apply(&self, effect: &Effect) {
        effect.with_context(|context| context.mute(|system| self.hides(system)));
    }
}

#[derive(Clone, Debug)]
pub struct PropertyChange {
    pub handle: Handle,
    pub name: String,
    pub value: Value,
}

/// The changed properties of forces and objects, which last through restarts and seeks.
#[derive(Default)]
pub struct Trials {
    changes: Vec<PropertyChange>,
    /// The run of the effect that has them.
    run: u64,
}

fn set(effect: &Effect, PropertyChange { handle, name, value }: &PropertyChange) -> Result<()> {
    effect.with_context(|context| context.set(*handle, &[(name, *value)])).unwrap_or(Ok(()))
}

impl Trials {
    pub fn add(&mut self, effect: &Effect, change: PropertyChange) -> Result<()> {
        set(effect, &change)?;
        self.changes
            .retain(|earlier| (earlier.handle, &earlier.name) != (change.handle, &change.name));
        self.changes.push(change);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Makes the changes again if the effect has been restarted. What it has not made yet is passed
    /// over.
    pub fn renew(&mut self, effect: &Effect) {
        if std::mem::replace(&mut self.run, effect.runs) != effect.runs {
            self.changes.iter().for_each(|change| _ = set(effect, change));
        }
    }
}
