//! The particles of one system: a list of blocks, in which each row's particles are in order of
//! handle.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use dps_common::budget::Budget;

use super::block::{Block, HeadStart, Newborns};
use super::rows::{RowSet, handle_of, id_of, row_of};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Mask};

#[derive(Debug)]
pub struct Particles {
    pub blocks: Vec<Box<Block>>,
    /// The blocks of the rows that sit out this round, and the clock when it began.
    resting: (Vec<Box<Block>>, f64),
    /// Living particles. The dying no longer count.
    pub count: usize,
    /// The time that this system has been iterated for.
    pub clock: f64,
    /// Some have died since the blocks were last compacted.
    pub has_gaps: bool,
    /// Whether rows come and go in it, so that its ids are in no order as a whole.
    pub is_shared: bool,
    /// For the particles that are being added.
    pub head_start: Option<HeadStart>,
    /// Whether any block has ever had one.
    pub has_head_starts: bool,
    pub budget: Arc<Budget>,
    /// Blocks that were emptied, for births to use again.
    pub spare: Vec<Box<Block>>,
    /// An empty list that has room.
    spare_list: Vec<Box<Block>>,
    /// The block and lane of the last look-up, as one number. They are often those of the next.
    recent: AtomicUsize,
}

impl Clone for Particles {
    fn clone(&self) -> Self {
        Self {
            blocks: self.blocks.clone(),
            resting: self.resting.clone(),
            budget: self.budget.clone(),
            spare: Vec::new(),
            spare_list: Vec::new(),
            recent: 0.into(),
            ..*self
        }
    }
}

/// A time rounded to a whole number of 2^-40 s. Such times add with no rounding for over two hours,
/// so a particle's age does not depend on when its system's clock began.
#[inline(always)]
pub fn on_clock(seconds: f64) -> f64 {
    (seconds + 6144.0) - 6144.0
}

/// What a step adds to a system's clock. A very short one would lose too much by [`on_clock`].
#[inline]
pub fn clock_step(dt: f64) -> f64 {
    if dt < 1e-3 { dt } else { on_clock(dt) }
}

/// The lanes of a block that still matter: to the simulation, or to a frame between ticks.
fn present(block: &Block) -> Mask {
    block.held_lanes() | block.aged_out
}

/// Copies some lanes of a block to the end of a list. Returns the block that has them, and the
/// first of its lanes that does.
fn append<'a>(
    list: &'a mut Vec<Box<Block>>,
    from: &Block,
    lanes: Mask,
    delay: f64,
) -> (&'a mut Block, usize) {
    let fits =
        |last: &Block| last.len + lanes.count() <= LANES && last.head_start == from.head_start;
    if !list.last().is_some_and(|last| fits(last)) {
        list.push_mut(Block::new(from.charge.budget())).head_start = from.head_start;
    }
    let last = list.len() - 1;
    let block = &mut list[last];
    let first = block.len;
    block.append(from, lanes, delay);
    (block, first)
}

impl Particles {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self {
            blocks: Vec::new(),
            resting: Default::default(),
            spare: Vec::new(),
            spare_list: Vec::new(),
            count: 0,
            clock: 0.0,
            has_gaps: false,
            is_shared: false,
            head_start: None,
            has_head_starts: false,
            budget,
            recent: 0.into(),
        }
    }

    /// One with the same clock, and no particles.
    pub fn empty_copy(&self) -> Self {
        Self { clock: self.clock, ..Self::new(self.budget.clone()) }
    }

    /// Adds as many of these newborns as fit in one block, and returns it and their lanes. The id
    /// of each must be above all others of its row.
    pub fn extend(
        &mut self,
        newborns: &Newborns,
        from: Range<usize>,
    ) -> Result<(&mut Block, Range<usize>)> {
        if self
            .blocks
            .last()
            .is_none_or(|block| block.len == LANES || block.head_start != self.head_start)
        {
            self.make_room(newborns)?;
        }
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        let lanes = block.len..LANES.min(block.len + from.len());
        block.extend(newborns, from.start..from.start + lanes.len(), self.clock);
        self.count += lanes.len();
        Ok((block, lanes))
    }

    #[cold]
    fn make_room(&mut self, newborns: &Newborns) -> Result<()> {
        self.budget.check()?;
        let last = self.blocks.last_mut().filter(|block| block.head_start == self.head_start);
        if let Some(block) = last.filter(|block| 2 * block.held < LANES) {
            block.pack();
            return Ok(());
        }
        let block = match self.spare.pop() {
            Some(mut block) => {
                block.reuse(newborns);
                block
            }
            None => self.budget.afford(size_of::<Block>()).map(|()| Block::new(&self.budget))?,
        };
        self.blocks.push_mut(block).head_start = self.head_start;
        self.has_head_starts |= self.head_start.is_some();
        Ok(())
    }

    /// Sets empty blocks aside, and joins neighbours that fit in one.
    pub fn compact(&mut self) {
        if !std::mem::take(&mut self.has_gaps) {
            return;
        }
        let mut kept = 0_usize;
        for index in 0..self.blocks.len() {
            let (before, [block, ..]) = self.blocks.split_at_mut(index) else { break };
            let fits = |older: &Block| {
                older.held + block.held <= LANES * 3 / 4 && older.head_start == block.head_start
            };
            match kept.checked_sub(1).map(|older| &mut before[older]) {
                _ if block.held == 0 => {}
                Some(older) if fits(older) => {
                    if older.len + block.held > LANES {
                        older.pack();
                    }
                    older.append(block, block.held_lanes(), 0.0);
                    block.vacate(block.rows, !Mask::NONE);
                }
                _ => {
                    self.blocks.swap(kept, index);
                    kept += 1;
                }
            }
        }
        self.spare.extend(self.blocks.drain(kept..));
    }

    /// Ends the head starts that are not to `last`.
    pub fn end_head_starts(&mut self, lasts: impl Fn(&HeadStart) -> bool) {
        for block in &mut self.blocks {
            self.has_gaps |= block.head_start.take_if(|start| !lasts(start)).is_some();
        }
    }

    /// Joins the last two blocks if they fit in one, as a system that is fed and never iterated is
    /// never compacted.
    pub fn join_tail(&mut self) {
        if let [.., older, younger] = &mut self.blocks[..]
            && older.head_start == younger.head_start
            && older.len + younger.len <= LANES
        {
            older.append(younger, present(younger), 0.0);
            younger.vacate(younger.rows, !Mask::NONE);
            self.spare.extend(self.blocks.pop());
        }
    }

    /// Takes the particles of some rows out of the list until [`Self::wake`], so that no step sees
    /// them. A block that has both kinds gives up the fewer, so rows that always rest together soon
    /// have blocks to themselves.
    pub fn rest(&mut self, rows: RowSet) {
        let (resting, since) = &mut self.resting;

        *since = self.clock;
        let mut active = std::mem::take(&mut self.spare_list);
        for mut block in self.blocks.drain(..) {
            let idle = block.lanes_of(rows);
            let [to_rest, to_go_on] = [idle, !idle].map(|lanes| lanes & present(&block));
            let (leaving, leaving_rows, from, to) = match to_rest.count() <= to_go_on.count() {
                true => (to_rest, rows, &mut active, &mut *resting),
                false => (to_go_on, block.rows - rows, &mut *resting, &mut active),
            };
            if leaving.any() {
                append(to, &block, leaving, 0.0);
                self.has_gaps = true;
            }
            block.vacate(leaving_rows, leaving);
            from.push(block);
        }
        self.spare_list = std::mem::replace(&mut self.blocks, active);
    }

    /// Puts back the particles that have rested, as old as they were.
    pub fn wake(&mut self) {
        let (resting, since) = &mut self.resting;
        if !resting.is_empty() {
            resting.iter_mut().for_each(|block| block.delay(self.clock - *since));
            resting.append(&mut self.blocks);
            std::mem::swap(resting, &mut self.blocks);
        }
    }

    /// Puts its clock back by so many seconds, and leaves each particle its age.
    pub fn put_back_clock(&mut self, seconds: f64) {
        self.clock -= seconds;
        self.resting.1 -= seconds;
        self.resting.0.iter_mut().for_each(|block| block.delay(-seconds));
        self.blocks.iter_mut().for_each(|block| block.delay(-seconds));
    }

    /// Copies the particles that the row `from` has in another list, to be the row `to`'s here.
    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        self.has_head_starts |= other.has_head_starts;
        for block in &other.blocks {
            let lanes = block.lanes_of_row(from) & present(block);
            if !lanes.any() {
                continue;
            }
            let rows = self.blocks.last().map_or(RowSet::NONE, |last| last.rows);
            let (copy, first) = append(&mut self.blocks, block, lanes, self.clock - other.clock);
            copy.ids[first..copy.len].iter_mut().for_each(|id| *id = id_of(to, handle_of(*id)));
            copy.rows = RowSet::only(to) | if first > 0 { rows } else { RowSet::NONE };
            self.count += (lanes & block.living).count();
        }
    }

    /// A copy of one row's particles.
    pub fn of_row(&self, row: usize) -> Self {
        let mut own = self.empty_copy();
        own.adopt(row, self, row);
        own
    }

    /// Takes out a row's particles, with no event.
    pub fn clear_row(&mut self, row: usize) {
        if !self.is_shared {
            (self.blocks, self.spare) = Default::default();
            self.count = 0;
        }
        for block in self.blocks.iter_mut().filter(|block| block.rows.has(row)) {
            let lanes = block.lanes_of_row(row);
            self.count -= (lanes & block.living).count();
            self.has_gaps |= (lanes & block.held_lanes()).any();
            block.vacate(RowSet::only(row), lanes);
        }
    }

    /// The first of a row's living or dying particles whose id is `id` or later, as its block's
    /// index and its lane.
    fn locate(&self, id: u64) -> Option<(usize, usize)> {
        let recent = self.recent.load(Relaxed);
        let index = recent / LANES;
        let lane = recent % LANES;
        let is_held = |block: &Block| block.living.has(lane) || block.dying.has(lane);
        if self.blocks.get(index).is_some_and(|block| block.ids[lane] == id && is_held(block)) {
            return Some((index, lane));
        }
        let (index, lane) = match self.is_shared {
            true => self.search_row(id, index),
            false => self.search_all(id, index),
        }?;
        self.recent.store(index * LANES + lane, Relaxed);
        Some((index, lane))
    }

    /// Where all ids are in order. `likely` is the block to try first.
    fn search_all(&self, id: u64, likely: usize) -> Option<(usize, usize)> {
        let holds = |block: &Block| (block.ids[0]..=block.ids[block.len.max(1) - 1]).contains(&id);
        let first = match self.blocks.get(likely) {
            Some(block) if holds(block) => likely,
            _ => self.blocks.partition_point(|block| block.ids[0] <= id).saturating_sub(1),
        };
        (first..).zip(self.blocks.get(first..)?).find_map(|(index, block)| {
            let is_held = |lane: &usize| block.living.has(*lane) || block.dying.has(*lane);
            Some((index, (block.first_from(id)..block.len).find(is_held)?))
        })
    }

    /// Where only each row's ids are in order.
    fn search_row(&self, id: u64, likely: usize) -> Option<(usize, usize)> {
        let mut unknown = 0..self.blocks.len();
        let mut found = None;
        let mut probe = likely.min(self.blocks.len().checked_sub(1)?);
        while !unknown.is_empty() {
            let next = (probe..unknown.end).find_map(|index| {
                let block = &self.blocks[index];
                let lanes = block.lanes_of_row(row_of(id)) & block.held_lanes();
                Some((index, block, lanes, lanes.last()?))
            });
            match next {
                Some((index, block, _, last)) if block.ids[last] < id => unknown.start = index + 1,
                Some((index, block, lanes, _)) => {
                    let lane = lanes.iter().find(|lane| block.ids[*lane] >= id)?;
                    found = Some((index, lane));
                    unknown.end = if block.ids[lane] == id { 0 } else { probe };
                }
                None => unknown.end = probe,
            }
            probe = unknown.start.midpoint(unknown.end);
        }
        found
    }

    /// A particle that is living or dying.
    pub fn find(&self, id: u64) -> Option<(&Block, usize)> {
        let (index, lane) = self.locate(id)?;
        Some((&*self.blocks[index], lane)).filter(|(block, _)| block.ids[lane] == id)
    }

    pub fn find_mut(&mut self, id: u64) -> Option<(&mut Block, usize)> {
        let (index, lane) = self.locate(id)?;
        Some((&mut *self.blocks[index], lane)).filter(|(block, _)| block.ids[lane] == id)
    }

    /// The oldest living particle of a row whose id is `id` or later.
    pub fn first_from(&self, mut id: u64) -> Option<Handle> {
        loop {
            let (index, lane) = self.locate(id)?;
            let block = &self.blocks[index];
            if block.living.has(lane) {
                return Some(handle_of(block.ids[lane]));
            }
            id = block.ids[lane] + 1;
        }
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

    /// Takes out a living or dying particle at once, and tells whether it was living.
    pub fn remove(&mut self, id: u64) -> Option<bool> {
        let (index, lane) =
            self.locate(id).filter(|(index, lane)| self.blocks[*index].ids[*lane] == id)?;
        let block = &mut self.blocks[index];
        let was_living = block.living.has(lane);
        block.living.set(lane, false);
        block.dying.set(lane, false);
        block.held -= 1;
        self.count -= usize::from(was_living);
        self.has_gaps = true;
        // A system that is never iterated is never compacted, and must not grow for ever.
        if block.held == 0 && !block.aged_out.any() && self.blocks.len() > 1 {
            let emptied = self.blocks.remove(index);
            self.spare.extend(self.spare.is_empty().then_some(emptied));
        }
        Some(was_living)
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
        let mut stream = RandomKey::new(1).stream();
        let budget = Budget::unlimited();
        let mut particles = Particles::new(budget.clone());
        let mut expected = Vec::new();
        let numbered = |id: u64| {
            let mut values = AttributeValues::DEFAULT;
            values.set(Attribute::X, [id as f32; 3]);
            (values[Attribute::Size], values.user) = ((id / 700) as f32, (id % 3) as f64);
            values
        };
        let motion = &Motion::REST;
        let ages = &Lanes::splat(0.0);
        let birthplaces = &motion.position;
        let columns = [ColumnValues::Same(0.0); Attribute::COLUMN_COUNT];
        let blank = Newborns {
            ids: &Lanes::splat(0),
            rows: RowSet::only(0),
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
                let (block, lanes) =
                    particles.extend(&Newborns { ids: &Lanes::splat(id), ..blank }, 0..1).unwrap();
                block.write(lanes.start, numbered(id), 0.0);
                expected.push(id);
            }
            let share = stream.random_range(0.0..0.7);
            expected.retain(|id| !(stream.random_bool(share) && particles.remove(*id).is_some()));
            particles.compact();
            assert!(particles.living().map(|(block, lane)| block.ids[lane]).eq(expected.clone()));
            for id in &expected {
                let (block, lane) = particles.find(*id).unwrap();
                assert_eq!(block.read(lane, 0.0), numbered(*id));
            }
            assert!(particles.blocks.len() <= 1 + 3 * expected.len().div_ceil(LANES));
        }
        particles.clear_row(0);
        assert_eq!(budget.used(), 0);
    }
}
