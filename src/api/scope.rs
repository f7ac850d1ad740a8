//! What a handler or callback starts with, what it may do, and what is put back when it returns.

use glam::Vec3;
use smallvec::smallvec;

use super::Context;
use super::state::{ModState, ParticleState};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::shared::CopyOnWrite;
use crate::draw::meshes::MeshCall;
use crate::draw::pen::Pen;
use crate::sim::event::Contact;
use crate::sim::storage::attribute::Attribute;
use crate::sim::world::SetKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// The top level, a timer or an ordinary handler.
    Free,
    Callback,
    Draw,
    MeshCallback,
    /// Inside `NewMesh`.
    Recording,
}

#[derive(Clone, Debug)]
pub struct Opened {
    pub set: Handle,
    pub site: Option<String>,
}

/// A way into a script's function.
#[derive(Clone, Copy)]
pub enum ScopeKind<'a> {
    /// Keeps the caller's phase and particle state.
    Handler,
    Callback {
        position: Vec3,
        contact: Option<Contact>,
    },
    Draw,
    Mesh(&'a MeshCall),
    Recording,
}

/// What `enter` took from the caller.
pub struct SavedScope {
    /// `None` if no set was open.
    open: Option<Box<[Option<Opened>; 3]>>,
    phase: Phase,
    contact: Option<Contact>,
    current_mod: ModId,
    states: SavedStates,
    pen: Option<Box<Pen>>,
}

enum SavedStates {
    Kept,
    Own(CopyOnWrite<ModState>),
    /// Those that are changed are kept in the context.
    All,
}

impl Context {
    /// Starts a function of the current mod. Every call must be followed by [`Self::leave`].
    #[inline(always)]
    pub(crate) fn enter(&mut self, scope: ScopeKind) -> SavedScope {
        let phase = self.phase;
        let contact = self.contact;
        let current_mod = self.current_mod;
        let mut states = SavedStates::Kept;
        let mut pen = None;
        match scope {
            ScopeKind::Handler => {}
            ScopeKind::Callback { position, contact } => {
                self.phase = Phase::Callback;
                self.contact = contact;
                states = self.start_afresh();
                self.mod_state_mut().state.template.mean.set(Attribute::X, position.to_array());
            }
            ScopeKind::Draw => {
                self.phase = Phase::Draw;
                states = SavedStates::All;
                self.saved_states = Some(smallvec![(
                    current_mod,
                    self.own[self.world.row].states[current_mod].clone()
                )]);
                pen = Some(Box::new(std::mem::take(&mut self.canvas.pen)));
            }
            ScopeKind::Mesh(call) => {
                self.phase = Phase::MeshCallback;
                states = self.start_afresh();
                self.mod_state_mut().state = ParticleState::of_mesh(call);
                pen =
                    Some(Box::new(std::mem::replace(&mut self.canvas.pen, Pen::of_particle(call))));
            }
            ScopeKind::Recording => {
                self.phase = Phase::Recording;
                states = self.start_afresh();
                pen = Some(Box::new(std::mem::take(&mut self.canvas.pen)));
            }
        }
        let open = self.take_open();
        SavedScope { open, phase, contact, current_mod, states, pen }
    }

    #[inline]
    fn take_open(&mut self) -> Option<Box<[Option<Opened>; 3]>> {
        self.open.iter().any(Option::is_some).then(|| Box::new(std::mem::take(&mut self.open)))
    }

    #[inline]
    fn start_afresh(&mut self) -> SavedStates {
        let own = &mut self.own[self.world.row].states[self.current_mod];
        let mut fresh = self.spare_state.take().unwrap_or_default();
        fresh.dt = own.dt;
        SavedStates::Own(std::mem::replace(own, fresh))
    }

    /// Puts the caller's state back, and reports anything that the function left open.
    #[inline(always)]
    pub(crate) fn leave(&mut self, saved: SavedScope) -> Result<()> {
        let open = self.take_open();
        if let Some(before) = saved.open {
            self.open = *before;
        }
        self.phase = saved.phase;
        self.contact = saved.contact;
        self.current_mod = saved.current_mod;
        match saved.states {
            SavedStates::Kept => {}
            SavedStates::Own(mut own) => {
                if own.dt != self.mod_state().dt {
                    own.dt = self.mod_state().dt;
                }
                let mut used =
                    std::mem::replace(&mut self.own[self.world.row].states[saved.current_mod], own);
                used.state = ParticleState::default();
                used.stack.clear();
                self.spare_state = Some(used);
            }
            SavedStates::All => {
                let saved = self.saved_states.take().into_iter().flatten();
                saved.for_each(|(owner, state)| self.own[self.world.row].states[owner] = state);
            }
        }
        let unfinished =
            saved.pen.and_then(|pen| std::mem::replace(&mut self.canvas.pen, *pen).unfinished());
        open.map_or(Ok(()), |open| check_closed(&open))?;
        unfinished.map_or(Ok(()), |site| Err(left_open(site.as_deref(), "Begin", "End")))
    }

    #[cfg(feature = "lua")]
    pub(crate) fn expect_all_closed(&self) -> Result<()> {
        check_closed(&self.open)
    }

    pub(super) fn within(
        &mut self,
        scope: ScopeKind,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let saved = self.enter(scope);
        let result = body(self);
        result.and(self.leave(saved))
    }

    /// Refuses what would let the frame rate change the simulation.
    #[inline]
    pub(crate) fn allow_change(&self) -> Result<()> {
        let place = match self.phase {
            Phase::Free | Phase::Callback => return Ok(()),
            Phase::Draw => "a \"draw\" handler",
            Phase::MeshCallback => "a mesh callback",
            Phase::Recording => "NewMesh",
        };
        Err(Error::misplaced(format!(
            "{place} may not change the simulation; do this in \"update\""
        )))
    }

    pub(super) fn allow_iteration(&self) -> Result<()> {
        self.allow_change()?;
        if self.phase == Phase::Callback {
            return Err(Error::misplaced("a die or collide callback may not iterate"));
        }
        Ok(())
    }

    pub(super) fn allow_drawing(&self) -> Result<()> {
        match self.phase {
            Phase::Draw => Ok(()),
            Phase::MeshCallback => {
                Err(Error::misplaced("only in a \"draw\" handler, not in a mesh callback"))
            }
            _ => Err(Error::misplaced("only in a \"draw\" handler")),
        }
    }

    #[inline]
    pub(super) fn allow_geometry(&self) -> Result<()> {
        if self.is_drawing() || self.phase == Phase::Recording {
            return Ok(());
        }
        Err(Error::misplaced("only in a \"draw\" handler, a mesh callback or NewMesh"))
    }

    fn is_drawing(&self) -> bool {
        matches!(self.phase, Phase::Draw | Phase::MeshCallback)
    }
}

#[inline]
fn check_closed(open: &[Option<Opened>; 3]) -> Result<()> {
    let kinds = [SetKind::Particles, SetKind::Forces, SetKind::Objects];
    match kinds.iter().zip(open).find_map(|(kind, opened)| Some((kind.suffix(), opened.as_ref()?)))
    {
        Some((kind, opened)) => {
            Err(left_open(opened.site.as_deref(), &format!("New{kind}"), &format!("End{kind}")))
        }
        None => Ok(()),
    }
}

fn left_open(site: Option<&str>, opener: &str, closer: &str) -> Error {
    let site = site.map_or(String::new(), |site| format!("{site}: "));
    Error::misplaced(format!("{site}{opener} was not followed by {closer}"))
}
