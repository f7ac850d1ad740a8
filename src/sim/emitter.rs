//! Emitters: the sources that particles carry.

use std::sync::Arc;

use glam::DVec3;

use super::kernel::ParentField;
use super::object::Object;
use super::storage::block::SharedTraits;
use super::storage::particle::{Offspring, Traits};
use super::storage::tie::{Attach, Tie};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::{DEPTH, EMITTERS};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// When an emitter gives birth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trigger {
    /// Along its carrier's path, by its source's rate and timeline.
    #[default]
    Path,
    /// So many at each impact, aimed along the normal.
    Impact(u64),
    /// So many when its carrier dies.
    Death(u64),
}

/// When an emitter's children are born, and what they have from their carrier.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EmitterOptions {
    /// When they are born.
    pub on: Trigger,
    /// They are born turned by its orientation, and scaled by its scale.
    pub turn: bool,
    /// What of it they go on following.
    pub attach: Attach,
    /// They die with it.
    pub die: bool,
    /// Their colour is multiplied by its drawn colour at their birth.
    pub color: bool,
}

/// A source that particles carry.
#[derive(Debug)]
pub struct Emitter {
    pub source: Object,
    /// Where its births go, if not to the carrier's system.
    pub system: Option<Handle>,
    pub options: EmitterOptions,
    /// The shape's first point, which is put at the carrier.
    pub anchor: DVec3,
    /// What its birth kernel reads of the carrier.
    pub fields: Vec<ParentField>,
    pub reads_frame: bool,
    pub is_steady: bool,
    /// How many emitters deep its descendants go, itself included.
    depth: usize,
}

impl Emitter {
    pub fn new(
        mut source: Object,
        system: Option<Handle>,
        options: EmitterOptions,
    ) -> Result<Self> {
        let inner = Emitters::of(&source.template.traits).iter().map(|emitter| emitter.depth);
        let depth = 1 + inner.max().unwrap_or(0);
        Error::check_limit(depth, DEPTH, "emitters within emitters")?;

        let tie = Tie { attach: options.attach, dies: options.die };
        if source.template.traits.as_ref().map_or(Tie::default(), |traits| traits.tie) != tie {
            source.template.traits_mut().tie = tie;
        }
        let fields = source.template.kernel().map_or(Vec::new(), |kernel| kernel.parent_fields());
        Ok(Self {
            anchor: source.placement.shape.anchor().as_dvec3(),
            reads_frame: fields.iter().any(|field| field.is_of_frame()),
            fields,
            is_steady: source.timeline.is_steady(),
            source,
            system,
            options,
            depth,
        })
    }

    /// Whether its births are worked out round the origin, and then turned or attached.
    pub fn is_framed(&self) -> bool {
        let EmitterOptions { on, turn, attach, .. } = self.options;
        turn || attach.any() || matches!(on, Trigger::Impact(_))
    }

    /// Whether its births need more of their carrier than its path.
    pub fn reads_parent(&self) -> bool {
        self.is_framed() || self.options.die || self.options.color || !self.fields.is_empty()
    }
}

/// Those of one kind of particle.
#[derive(Debug)]
pub struct Emitters(Vec<Arc<Emitter>>);

impl Emitters {
    pub fn of(kind: &SharedTraits) -> &[Arc<Emitter>] {
        let all = kind.as_ref().and_then(|traits| traits.emitters.as_ref()?.downcast_ref::<Self>());
        all.map_or(&[], |all| &all.0)
    }

    /// Puts these in place of any that some traits have.
    pub fn give(all: Vec<Arc<Emitter>>, traits: &mut Traits) -> Result<()> {
        Error::check_limit(all.len(), EMITTERS, "emitters on a particle")?;
        traits.offspring = Offspring::default();
        let Offspring { on_path, on_impact, on_death, are_tied, are_turned } =
            &mut traits.offspring;
        for EmitterOptions { on, turn, attach, die, .. } in
            all.iter().map(|emitter| emitter.options)
        {
            *on_path |= on == Trigger::Path;
            *on_impact |= matches!(on, Trigger::Impact(_));
            *on_death |= matches!(on, Trigger::Death(_));
            *are_tied |= attach.any() || die;
            *are_turned |= turn || attach.orientation;
        }
        *are_turned |= all.iter().any(|emitter| emitter.reads_frame);
        traits.emitters = if all.is_empty() { None } else { Some(Arc::new(Self(all))) };
        Ok(())
    }
}

stored!(
    enum Trigger {
        Path,
        Impact(count),
        Death(count),
    }
);
stored!(EmitterOptions { on, turn, attach, die, color });
stored!(Emitters(all) where |all| all.0.len() <= EMITTERS);

#[cfg(feature = "lua")]
impl Stored for Emitter {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.source);
        encoder.put(&(self.system, self.options));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let emitter = Self::new(decoder.take()?, decoder.take()?, decoder.take()?).ok();
        emitter.filter(|own| own.source.is_source()).ok_or_else(|| decoder.unsound("emitter"))
    }
}
