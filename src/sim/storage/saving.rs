//! Blocks and systems in a saved scene. Counts are worked out from the lanes.

use super::block::{Block, Extra, HeadStart, SharedTraits};
use super::origins::Origins;
use super::particles::Particles;
use super::rows::{PerRow, ROWS, handle_of, row_of};
use super::sparse::Sparse;
use super::system::{Share, Subscriptions, System};
use crate::base::error::Result;
use crate::base::handle::{FIRST_PARTICLE, PAGE};
use crate::base::lanes::{LANES, Mask, Vectors};
use crate::base::stored::{Decoder, Encoder, Stored, stored};

stored!(
    enum Extra {
        Previous,
        Heading,
        Unforced,
        Start,
        Incoming,
        Home(force),
        Holder,
        Anchor,
        Trail(part),
        LocalPosition,
        LocalVelocity,
        Base,
        Strain,
    }
);
stored!(HeadStart { round, until, carriers });
stored!(Subscriptions { deaths, impacts } skipping { game });
stored!(Share { key, stream, iterations, clock, unused } skipping { count } where Share::is_sound);

impl Share {
    fn is_sound(&self) -> bool {
        let unused = &self.unused;
        let has_page = unused.start >= FIRST_PARTICLE && unused.end <= 1 << 53;
        has_page
            && unused.end - unused.start <= PAGE
            && self.iterations < 1 << 50
            && self.clock.is_finite()
    }
}

fn put_vectors(vectors: &Vectors, count: usize, encoder: &mut Encoder) {
    vectors.0.iter().for_each(|lanes| encoder.put_raw(&lanes[..count]));
}

fn take_vectors(vectors: &mut Vectors, count: usize, decoder: &mut Decoder) -> Result<()> {
    vectors.0.iter_mut().try_for_each(|lanes| decoder.take_raw(&mut lanes[..count]))
}

fn put_block(block: &Block, encoder: &mut Encoder) {
    let count = block.len;
    encoder.put(&count);
    encoder.put(&block.palette);
    put_vectors(&block.motion.position, count, encoder);
    put_vectors(&block.motion.velocity, count, encoder);
    encoder.put_raw(&block.ids[..count]);
    encoder.put_raw(&block.births[..count]);
    block.columns.iter().for_each(|column| column.put(count, encoder));
    block.user.put(count, encoder);
    block.kinds.put(count, encoder);
    let sparse: Vec<_> = block.sparse.kept().collect();
    encoder.put(&sparse);
    for column in sparse.iter().filter_map(|which| block.sparse.column(*which)) {
        column.put(count, encoder);
    }
    encoder.put(&block.extras.len());
    for (which, vectors) in &block.extras {
        encoder.put(which);
        put_vectors(vectors, count, encoder);
    }
    encoder.put(&block.origins.is_some());
    block.origins.iter().for_each(|origins| origins.put(count, encoder));
    let masks = [block.living, block.dying, block.kill_pending, block.aged_out, block.touched];
    encoder.put(&masks.map(|mask| mask & Mask::first(count)));
    encoder.put(&(block.next_death, block.last_birth));
    encoder.put(&(block.rows, block.head_start));
}

fn take_block(decoder: &mut Decoder) -> Result<Box<Block>> {
    decoder.budget.afford(size_of::<Block>())?;
    let mut boxed = Block::new(&decoder.budget);
    let block = &mut *boxed;
    let count: usize = decoder.take()?;
    let palette: Vec<SharedTraits> = decoder.take()?;
    decoder.check(count <= LANES && palette.len() <= u16::MAX.into(), "block")?;
    block.len = count;
    palette.iter().for_each(|kind| _ = block.add_kind(kind));
    take_vectors(&mut block.motion.position, count, decoder)?;
    take_vectors(&mut block.motion.velocity, count, decoder)?;
    decoder.take_raw(&mut block.ids[..count])?;
    decoder.take_raw(&mut block.births[..count])?;
    for column in &mut block.columns {
        column.fill_from(count, &mut block.charge, decoder)?;
    }
    block.user.fill_from(count, &mut block.charge, decoder)?;
    block.kinds.fill_from(count, &mut block.charge, decoder)?;
    for which in decoder.take::<Vec<Sparse>>()? {
        let column = block.sparse.column_mut(which, &mut block.charge);
        column.fill_from(count, &mut block.charge, decoder)?;
    }
    for _ in 0..decoder.take_count::<Vectors>()? {
        take_vectors(block.extra_mut(decoder.take()?).0, count, decoder)?;
    }
    if decoder.take()? {
        block.origins.insert(Origins::new(&block.charge)).fill_from(count, decoder)?;
    }
    let masks: [Mask; 5] = decoder.take()?;
    [block.living, block.dying, block.kill_pending, block.aged_out, block.touched] = masks;
    (block.next_death, block.last_birth) = decoder.take()?;
    (block.rows, block.head_start) = decoder.take()?;
    block.held = block.held_lanes().count();
    let has_kind = |lane| usize::from(block.kinds.get(lane)) < palette.len().min(LANES);
    let is_sound = masks.iter().all(|mask| *mask & Mask::first(count) == *mask)
        && !(block.living & block.dying).any()
        && (0..count).all(has_kind)
        && block.births[..count].iter().all(|birth| birth.is_finite());
    decoder.check(is_sound, "block").map(|()| boxed)
}

/// Counts each row's particles. False unless they are in order, and each is of a row that there is.
fn count_particles(particles: &mut Particles, shares: &mut [Share]) -> bool {
    let mut last_ids = [0; ROWS];
    for block in &particles.blocks {
        if block.ids[..block.len].iter().any(|id| row_of(*id) >= shares.len())
            || block.rows.iter().any(|row| row >= shares.len())
        {
            return false;
        }
        for lane in block.held_lanes().iter() {
            let id = block.ids[lane];
            let row = row_of(id);
            let is_in_order = std::mem::replace(&mut last_ids[row], id) < id;
            if !is_in_order || !block.rows.has(row) || handle_of(id) >= shares[row].next_handle() {
                return false;
            }
            shares[row].count += usize::from(block.living.has(lane));
        }
        particles.count += block.living.count();
    }
    true
}

impl Stored for System {
    fn put(&self, encoder: &mut Encoder) {
        let Particles { blocks, clock, has_gaps, has_head_starts, .. } = &self.particles;
        encoder.put(&(*clock, *has_gaps, *has_head_starts));
        encoder.put(&blocks.len());
        blocks.iter().for_each(|block| put_block(block, encoder));
        encoder.put(&self.shares);
        encoder.put(&(self.handle, self.capacity, self.has_own_capacity));
        encoder.put(&(self.dropped, self.lost, self.subscribed));
        encoder.put(&(self.has_trails, self.last_round, self.last_sets));
        encoder.put(&self.has_children);
        encoder.put(&self.late);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut particles = Particles::new(decoder.budget.clone());
        (particles.clock, particles.has_gaps, particles.has_head_starts) = decoder.take()?;
        for _ in 0..decoder.take_count::<Box<Block>>()? {
            particles.blocks.push(take_block(decoder)?);
        }
        let mut shares: PerRow<Share> = decoder.take()?;
        particles.is_shared = shares.len() > 1;
        let is_sound = particles.clock.is_finite() && count_particles(&mut particles, &mut shares);
        decoder.check(is_sound, "system")?;
        let (handle, capacity, has_own_capacity) = decoder.take()?;
        let (dropped, lost, subscribed) = decoder.take()?;
        let (has_trails, last_round, last_sets) = decoder.take()?;
        Ok(Self {
            handle,
            particles,
            shares,
            capacity,
            has_own_capacity,
            dropped,
            lost,
            subscribed,
            has_trails,
            has_children: decoder.take()?,
            placed_at: u64::MAX,
            is_muted: false,
            time: Default::default(),
            last_round,
            last_sets,
            late: decoder.take()?,
        })
    }
}
