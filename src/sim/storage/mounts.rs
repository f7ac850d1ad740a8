//! The frames that carriers keep for the children that are tied to them.
//!
//! Each row has a list of them, in which a carrier comes before any carrier that is its child. A mount
//! outlives its carrier for as long as a child names it.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{Vec3, Vec3A};

use super::block::Block;
use super::rows::{RowSet, row_at};
use super::sparse::Sparse;
use super::tie::{Attach, CarrierFrame};
use crate::base::stored::stored;

const MOUNT_BYTES: usize = size_of::<Mount>() + size_of::<CarrierFrame>();

/// A mount's place in its row's list, from 1. A column holds its bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MountId(u32);

impl MountId {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn from_column(value: f32) -> Self {
        Self(value.to_bits())
    }

    pub fn to_column(self) -> f32 {
        f32::from_bits(self.0)
    }

    /// A carrier's own.
    pub fn of(block: &Block, lane: usize) -> Self {
        Self::from_column(block.sparse.get(Sparse::MOUNT, lane))
    }

    /// That of a child's carrier.
    pub fn holding(block: &Block, lane: usize) -> Self {
        Self::from_column(block.sparse.get(Sparse::HELD_BY, lane))
    }

    #[inline(always)]
    fn index(self) -> usize {
        (self.0 as usize).wrapping_sub(1)
    }
}

/// The way from a child's own coordinates to its carrier's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holder {
    pub mount: MountId,
    pub attach: Attach,
    /// Where its carrier was at its birth.
    pub base: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Life {
    Alive,
    /// Its carrier has died in this round. It keeps its speed until the next.
    Ending,
    Over,
}

#[derive(Clone, Copy, Debug)]
struct Mount {
    /// Within its holder's.
    own: CarrierFrame,
    holder: Holder,
    life: Life,
}

#[derive(Clone, Debug)]
struct RowMounts {
    mounts: Vec<Mount>,
    /// Each one's, in the script's coordinates.
    frames: Vec<CarrierFrame>,
    charge: Charge,
}

impl RowMounts {
    /// Worked out from its holders' own frames, whether or not `frames` is up to date.
    fn present(&self, id: MountId) -> CarrierFrame {
        match self.mounts.get(id.index()) {
            Some(mount) if mount.life == Life::Alive => {
                self.within(id.index(), &self.present(mount.holder.mount))
            }
            Some(_) => self.frames[id.index()],
            None => CarrierFrame::STILL,
        }
    }

    /// One that would not be finite stays as it was.
    fn within(&self, index: usize, outer: &CarrierFrame) -> CarrierFrame {
        let Mount { own, holder, .. } = &self.mounts[index];
        if !holder.attach.any() {
            return *own;
        }
        let frame = outer.then(holder.attach, holder.base.into(), own);
        if frame.is_finite() { frame } else { self.frames[index] }
    }

    fn resolve(&mut self) {
        for index in 0..self.mounts.len() {
            let Mount { holder, life, .. } = self.mounts[index];
            if life == Life::Alive {
                let outer = self.frames.get(holder.mount.index()).unwrap_or(&CarrierFrame::STILL);
                self.frames[index] = self.within(index, outer);
            }
        }
    }

    /// Drops those whose new id is none, and gives the others theirs.
    fn renumber(&mut self, ids: &mut [MountId]) {
        let mut kept = 0;
        for index in 0..ids.len() {
            if ids[index] != MountId::NONE {
                let mut mount = self.mounts[index];
                mount.holder.mount =
                    ids.get(mount.holder.mount.index()).copied().unwrap_or_default();
                self.mounts[kept] = mount;
                self.frames[kept] = self.frames[index];
                kept += 1;
                ids[index] = MountId(kept as u32);
            }
        }
        self.mounts.truncate(kept);
        self.frames.truncate(kept);
        self.charge.resize(kept * MOUNT_BYTES);
    }

    /// A holder comes first, and no more are within each other than emitters can be.
    #[cfg(feature = "lua")]
    fn is_sound(&self) -> bool {
        let mut depths = Vec::with_capacity(self.mounts.len());
        for Mount { holder, .. } in &self.mounts {
            match depths.get(holder.mount.index()) {
                Some(depth) => depths.push(depth + 1),
                None if holder.mount == MountId::NONE => depths.push(0),
                None => return false,
            }
        }
        depths.len() == self.frames.len()
            && depths.iter().all(|depth| *depth <= crate::base::limits::DEPTH)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mounts {
    /// By row, as far as the last that has had any.
    rows: Vec<RowMounts>,
    /// The rows in which a carrier has moved since their frames were worked out.
    unresolved: RowSet,
    /// The rows in which one has died, since the last round began and since orphans were looked for.
    ending: RowSet,
    bereaved: RowSet,
    /// Rises whenever a frame may have changed.
    pub version: u64,
    /// Whether any carrier has ever had a scale other than 1.
    pub has_scales: bool,
    /// How many were left when the unused were last dropped, and how many have been added since.
    kept: usize,
    added: usize,
}

impl Mounts {
    fn row_mut(&mut self, row: usize, budget: &Arc<Budget>) -> &mut RowMounts {
        while self.rows.len() <= row {
            self.rows.push(RowMounts {
                mounts: Vec::new(),
                frames: Vec::new(),
                charge: budget.charge(0),
            });
        }
        &mut self.rows[row]
    }

    pub fn add(
        &mut self,
        row: usize,
        own: CarrierFrame,
        holder: Holder,
        budget: &Arc<Budget>,
    ) -> MountId {
        self.added += 1;
        self.has_scales |= own.scale != Vec3A::ONE;
        let all = self.row_mut(row, budget);
        all.charge.grow(MOUNT_BYTES);
        let own = if own.is_finite() { own } else { CarrierFrame::STILL };
        let is_held = holder.mount.index() < all.mounts.len();
        let holder = if is_held { holder } else { Holder::default() };
        all.mounts.push(Mount { own, holder, life: Life::Alive });
        all.frames.push(CarrierFrame::STILL);

        let id = MountId(all.mounts.len() as u32);
        all.frames[id.index()] = all.present(id);
        id
    }

    pub fn is_used(&self) -> bool {
        !self.rows.is_empty()
    }

    /// As it was last worked out.
    #[inline(always)]
    pub fn frame(&self, row: usize, id: MountId) -> &CarrierFrame {
        self.rows
            .get(row)
            .and_then(|all| all.frames.get(id.index()))
            .unwrap_or(&CarrierFrame::STILL)
    }

    /// As it is now, though a script may just have moved a carrier.
    pub fn present(&self, row: usize, id: MountId) -> CarrierFrame {
        match self.rows.get(row).filter(|_| self.unresolved.has(row)) {
            Some(all) => all.present(id),
            None => *self.frame(row, id),
        }
    }

    pub fn is_alive(&self, row: usize, id: MountId) -> bool {
        let mount = self.rows.get(row).and_then(|all| all.mounts.get(id.index()));
        mount.is_some_and(|mount| mount.life == Life::Alive)
    }

    /// Says where a carrier is within its holder's frame.
    pub fn update(&mut self, row: usize, id: MountId, own: CarrierFrame) {
        let mount = self.rows.get_mut(row).and_then(|all| all.mounts.get_mut(id.index()));
        if let Some(mount) = mount.filter(|mount| mount.own != own && own.is_finite()) {
            mount.own = own;
            self.has_scales |= own.scale != Vec3A::ONE;
            self.unresolved.set(row, true);
        }
    }

    /// Says that a carrier has gone. Its frame stays as it is now.
    pub fn release(&mut self, row: usize, id: MountId) {
        if self.is_alive(row, id) {
            let all = &mut self.rows[row];
            all.frames[id.index()] = all.present(id);
            all.mounts[id.index()].life = Life::Ending;
            self.ending.set(row, true);
            self.bereaved.set(row, true);
        }
    }

    /// Works out the frames of the rows whose carriers have moved.
    pub fn resolve(&mut self) {
        if self.unresolved.any() {
            self.version += 1;
            for row in std::mem::take(&mut self.unresolved).iter() {
                self.rows.get_mut(row).into_iter().for_each(RowMounts::resolve);
            }
        }
    }

    /// Brings to rest the frames whose carriers died in the last round of these rows.
    pub fn begin_round(&mut self, due: RowSet) {
        let rows = self.ending & due;
        self.ending = self.ending - rows;
        self.unresolved = self.unresolved | rows;
        for row in rows.iter() {
            let Some(RowMounts { mounts, frames, .. }) = self.rows.get_mut(row) else { continue };
            for (mount, frame) in
                mounts.iter_mut().zip(frames).filter(|(own, _)| own.life == Life::Ending)
            {
                mount.life = Life::Over;
                frame.velocity = Vec3A::ZERO;
                frame.spin = Vec3A::ZERO;
            }
        }
    }

    /// Takes those of some rows in which a carrier has died since this was last asked.
    pub fn take_bereaved(&mut self, due: RowSet) -> RowSet {
        let rows = self.bereaved & due;
        self.bereaved = self.bereaved - rows;
        rows
    }

    /// Whether so many have been added that it is time to [drop the unused](Self::drop_unused).
    pub fn has_grown(&self) -> bool {
        self.added > self.kept + 16 * self.rows.len() + 256
    }

    /// Drops those that no particle of these blocks names.
    pub fn drop_unused(&mut self, mut blocks: Vec<&mut Block>) {
        const COLUMNS: [Sparse; 2] = [Sparse::MOUNT, Sparse::HELD_BY];
        let mut ids: Vec<_> =
            self.rows.iter().map(|all| vec![MountId::NONE; all.mounts.len()]).collect();
        for (block, which) in blocks.iter().flat_map(|block| COLUMNS.map(|which| (block, which))) {
            let Some(column) = block.sparse.column(which) else { continue };
            for lane in (block.held_lanes() | block.aged_out).iter() {
                let id = MountId::from_column(column.get(lane));
                let used =
                    ids.get_mut(row_at(&block.ids, lane)).and_then(|ids| ids.get_mut(id.index()));
                used.into_iter().for_each(|used| *used = id);
            }
        }

        self.rows.iter_mut().zip(&mut ids).for_each(|(all, ids)| all.renumber(ids));
        for Block { sparse, charge, ids: particles, len, .. } in
            blocks.iter_mut().map(|block| &mut **block)
        {
            for which in COLUMNS
                .into_iter()
                .filter(|which| sparse.column(*which).is_some())
                .collect::<Vec<_>>()
            {
                for (lane, value) in sparse.lanes_mut(which, charge)[..*len].iter_mut().enumerate()
                {
                    let own = ids.get(row_at(particles, lane));
                    let id = own.and_then(|ids| ids.get(MountId::from_column(*value).index()));
                    *value = id.copied().unwrap_or_default().to_column();
                }
            }
        }
        self.kept = self.rows.iter().map(|all| all.mounts.len()).sum();
        self.added = 0;
    }

    /// Gives the vacant row `to` what another has for the row `from`.
    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        if let Some(theirs) = other.rows.get(from).filter(|all| !all.mounts.is_empty()) {
            *self.row_mut(to, theirs.charge.budget()) = theirs.clone();
            self.kept += theirs.mounts.len();
            self.has_scales |= other.has_scales;
            self.unresolved.set(to, true);
            self.ending.set(to, other.ending.has(from));
            self.bereaved.set(to, other.bereaved.has(from));
        }
    }

    pub fn vacate(&mut self, row: usize) {
        if let Some(all) = self.rows.get_mut(row) {
            self.kept = self.kept.saturating_sub(all.mounts.len());
            all.renumber(&mut []);
        }
    }
}

stored!(MountId(number));
stored!(Holder { mount, attach, base });
stored!(
    enum Life {
        Alive,
        Ending,
        Over,
    }
);
stored!(Mount { own, holder, life });
stored!(RowMounts { mounts, frames, charge } where RowMounts::is_sound);
stored!(Mounts { rows, unresolved, ending, bereaved, has_scales } skipping { version, kept, added });
