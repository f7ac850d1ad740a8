//! The particles of one system: a list of blocks, in order of handle.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::block::{Block, Newborns};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Mask};
use crate::base::limits::Budget;

#[derive(Debug)]
pub struct Particles {
    pub blocks: Vec<Box<Block>>,
    /// Living particles. The dying no longer count.
    pub count: usize,
    /// The time that this system has been iterated for.
    pub clock: f64,
    /// Some have died since the blocks were last compacted.
    pub has_gaps: bool,
    /// How many pages of handles it has used up. No block mixes two.
    pub page: u32,
    pub budget: Arc<Budget>,
    /// Blocks that were emptied in this iteration, for its births to use again.
    pub spare: Vec<Box<Block>>,
    /// The block of the last look-up, which is usually that of the next.
    recent: AtomicUsize,
}

impl Clone for Particles {
    fn clone(&self) -> Self {
        Self {
            blocks: self.blocks.clone(),
            budget: self.budget.clone(),
            spare: Vec::new(),
            recent: 0.into(),
            ..*self
        }
    }
}

/// A time rounded to a whole number of 2^-40 s. Such times add with no rounding for over two hours, so a particle's age
/// does not depend on when its system's clock began.
#[inline(always)]
pub fn on_clock(seconds: f64) -> f64 {
    (seconds + 6144.0) - 6144.0
}

/// What a step adds to a system's clock. A very short one would lose too much by [`on_clock`].
#[inline]
pub fn clock_step(dt: f64) -> f64 {
    if dt < 1e-3 { dt } else { on_clock(dt) }
}

impl Particles {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self {
            blocks: Vec::new(),
            spare: Vec::new(),
            count: 0,
            clock: 0.0,
            has_gaps: false,
            page: 0,
            budget,
            recent: 0.into(),
        }
    }

    /// Adds as many of these newborns as fit in one block, and returns it and their lanes. Their
    /// ids, which are consecutive, must be above all others.
    #[inline]
    pub fn extend(
        &mut self,
        first_id: u64,
        newborns: &Newborns,
        from: Range<usize>,
    ) -> Result<(&mut Block, Range<usize>)> {
        if self.blocks.last().is_none_or(|block| block.len == LANES || block.page != self.page) {
            self.make_room(newborns)?;
        }
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        let lanes = block.len..LANES.min(block.len + from.len());
        block.extend(first_id, newborns, from.start..from.start + lanes.len(), self.clock);
        self.count += lanes.len();
        Ok((block, lanes))
    }

    #[cold]
    fn make_room(&mut self, newborns: &Newborns) -> Result<()> {
        self.budget.check()?;
        let last = self.blocks.last_mut().filter(|block| block.page == self.page);
        if let Some(block) = last.filter(|block| 2 * block.held < LANES) {
            block.pack();
            return Ok(());
        }
        if let Some(mut block) = self.spare.pop() {
            block.reuse(self.page, newborns);
            self.blocks.push(block);
            return Ok(());
        }
        self.budget.afford(size_of::<Block>())?;
        self.blocks.push(Block::new(&self.budget, self.page));
        Ok(())
    }

    /// Sets empty blocks aside, and joins neighbours that fit in one.
    pub fn compact(&mut self) {
        if !std::mem::take(&mut self.has_gaps) {
            return;
        }
        self.spare.extend(self.blocks.extract_if(.., |block| block.held == 0));
        self.blocks.dedup_by(|younger, older| {
            let fits = older.held + younger.held <= LANES * 3 / 4 && older.page == younger.page;
            if fits {
                older.absorb(younger);
            }
            fits
        });
    }

    /// Takes out the particles with these handles, until [`Self::put_back`].
    pub fn take(&mut self, ids: Range<u64>) -> impl Iterator<Item = Box<Block>> {
        let blocks = self.split_at(ids.start)..self.split_at(ids.end);
        self.count -= self.blocks[blocks.clone()].iter().map(|b| b.living.count()).sum::<usize>();
        self.blocks.drain(blocks)
    }

    /// The caller counts their particles again.
    pub fn put_back(&mut self, blocks: Vec<Box<Block>>) {
        self.blocks.extend(blocks);
        self.blocks.sort_by_key(|block| block.ids[0]);
        self.has_gaps = true;
    }

    /// Parts the blocks at a handle, and returns the index of the first from there on.
    fn split_at(&mut self, id: u64) -> usize {
        let index = self.block_of(id);
        let Some(block) = self.blocks.get_mut(index) else { return 0 };
        let (at, held) = (block.first_from(id), block.living | block.dying);
        if !(held & Mask::first(at)).any() {
            return index;
        }
        if (held & !Mask::first(at)).any() {
            let younger = block.split_off(at);
            self.blocks.insert(index + 1, younger);
        }
        index + 1
    }

    /// The last block that starts at or before `id`.
    #[inline]
    fn block_of(&self, id: u64) -> usize {
        let recent = self.recent.load(Relaxed);
        let holds = |block: &Block| (block.ids[0]..=block.ids[block.len.max(1) - 1]).contains(&id);
        if self.blocks.get(recent).is_some_and(|block| holds(block)) {
            return recent;
        }
        let index = self.blocks.partition_point(|block| block.ids[0] <= id).saturating_sub(1);
        self.recent.store(index, Relaxed);
        index
    }

    #[inline]
    pub fn find(&self, id: Handle) -> Option<(&Block, usize)> {
        let block = self.blocks.get(self.block_of(id.0))?;
        Some((block, block.find(id)?))
    }

    #[inline]
    pub fn find_mut(&mut self, id: Handle) -> Option<(&mut Block, usize)> {
        let index = self.block_of(id.0);
        let block = self.blocks.get_mut(index)?;
        let lane = block.find(id)?;
        Some((block, lane))
    }

    /// The oldest living particle whose handle is `from` or later.
    pub fn first_from(&self, from: Handle) -> Option<Handle> {
        self.blocks.iter().skip(self.block_of(from.0)).find_map(|block| {
            let lane =
                (block.first_from(from.0)..block.len).find(|lane| block.living.has(*lane))?;
            Some(Handle(block.ids[lane]))
        })
    }

    /// Every living particle, oldest first.
    pub fn living(&self) -> impl Iterator<Item = (&Block, usize)> {
        self.blocks.iter().flat_map(|block| block.living.iter().map(move |lane| (&**block, lane)))
    }

    /// One value from every living particle, oldest first.
    pub fn collect<T>(&self, read: impl Fn(&Block, usize) -> T) -> Vec<T> {
        let mut all = Vec::with_capacity(self.count);
        for block in &self.blocks {
            if block.living == Mask::first(block.len) {
                all.extend((0..block.len.min(LANES)).map(|lane| read(block, lane)));
            } else {
                all.extend(block.living.iter().map(|lane| read(block, lane)));
            }
        }
        all
    }

    /// Takes out a living or dying particle at once.
    pub fn remove(&mut self, id: Handle) -> bool {
        let Some((block, lane)) = self.find_mut(id) else { return false };
        let was_living = block.living.has(lane);
        block.living.set(lane, false);
        block.dying.set(lane, false);
        block.held -= 1;
        let emptied = block.held == 0;
        self.count -= usize::from(was_living);
        self.has_gaps = true;
        if emptied && self.blocks.len() > 1 {
            // A system that is never iterated is never compacted, and must not grow for ever.
            self.blocks.remove(self.block_of(id.0));
        }
        true
    }

    pub fn clear(&mut self) {
        (self.blocks, self.spare) = Default::default();
        self.count = 0;
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::lanes::Lanes;
    use crate::base::random::RandomKey;
    use crate::sim::storage::attribute::Attribute;
    use crate::sim::storage::column::ColumnValues;
    use crate::sim::storage::motion::Motion;
    use crate::sim::storage::values::AttributeValues;

    #[test]
    fn handles_and_attributes_survive_any_history_of_births_and_deaths() {
        let (mut stream, budget) = (RandomKey::new(1).stream(), Budget::unlimited());
        let (mut particles, mut expected) = (Particles::new(budget.clone()), Vec::new());
        let numbered = |id: u64| {
            let mut values = AttributeValues::DEFAULT;
            values.set(Attribute::X, [id as f32; 3]);
            (values[Attribute::Size], values.user) = ((id / 700) as f32, (id % 3) as f64);
            values
        };
        let (motion, ages) = (&Motion::REST, &Lanes::splat(0.0));
        let (birthplaces, columns) =
            (&motion.position, [ColumnValues::Same(0.0); Attribute::COLUMN_COUNT]);
        let blank = Newborns {
            motion,
            birthplaces,
            ages,
            columns,
            user: ColumnValues::Same(0.0),
            sparse: crate::sim::storage::sparse::SparseColumns::NONE,
            kind: &None,
            are_timed: false,
        };
        for round in 0..40 {
            for id in round * 1000..round * 1000 + stream.random_range(0..1000) {
                let (block, lanes) = particles.extend(id, &blank, 0..1).unwrap();
                block.write(lanes.start, numbered(id), 0.0);
                expected.push(id);
            }
            let share = stream.random_range(0.0..0.7);
            expected.retain(|id| !(stream.random_bool(share) && particles.remove(Handle(*id))));
            particles.compact();
            assert!(particles.living().map(|(block, lane)| block.ids[lane]).eq(expected.clone()));
            for id in &expected {
                let (block, lane) = particles.find(Handle(*id)).unwrap();
                assert_eq!(block.read(lane, 0.0), numbered(*id));
            }
            assert!(particles.blocks.len() <= 1 + 3 * expected.len().div_ceil(LANES));
        }
        particles.clear();
        assert_eq!(budget.used(), 0);
    }
}
