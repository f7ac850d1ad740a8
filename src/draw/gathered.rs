//! Brings the rows of a block, which a frame sees in different places and at different moments, to
//! one of each.

use std::cell::RefCell;

use glam::Vec3;

use super::moment::{Showing, between};
use super::views::Views;
use crate::base::lanes::{LANES, Lanes, Vectors, for_lanes};
use crate::frame::packed::{Channel, Chunk};
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::Motion;
use crate::sim::storage::rows::{entry_at, row_at, runs_by_row};

/// The arrays that a block's sprites are written from, in one set of coordinates and at one moment.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub latest: &'a Vectors,
    pub previous: Option<&'a Vectors>,
    pub velocity: &'a Vectors,
    pub births: &'a Lanes<f64>,
    /// A factor on each size.
    pub scales: Option<&'a Lanes>,
}

/// Those arrays, for a block whose rows are seen in different places.
pub struct Gathered {
    /// Of each lane's row.
    origins: Vectors,
    motion: Motion,
    births: Lanes<f64>,
    scales: Lanes,
}

thread_local! {
    pub static GATHERED: RefCell<Box<Gathered>> = RefCell::new(Box::new(Gathered {
        origins: Motion::REST.position,
        motion: Motion::REST,
        births: Lanes::splat(0.0),
        scales: Lanes::splat(0.0),
    }));
}

/// Gives each lane the origin and the scale of its row.
fn spread_places(block: &Block, views: &Views, origins: &mut Vectors, scales: &mut Lanes) {
    let count = block.len.min(LANES);
    let ids = &block.ids;
    // Bursts leave long runs of one row, and streams leave none.
    if count >= 4 && row_at(ids, 0) == row_at(ids, 3) {
        for (_, run) in runs_by_row(ids, 0..count) {
            let place = entry_at(&views.rows, ids, run.start).place;
            let columns = origins.0.iter_mut().chain([&mut *scales]);
            columns.zip(place).for_each(|(column, own)| column.0[run.clone()].fill(own));
        }
        return;
    }
    for lane in 0..count {
        let [x, y, z, scale] = entry_at(&views.rows, ids, lane).place;
        origins.set(lane, Vec3::new(x, y, z));
        scales[lane] = scale;
    }
}

impl Gathered {
    /// Takes each lane that a chunk needs to its spawner's coordinates, and to the earliest of the
    /// rows' moments.
    pub fn fill<'a>(
        &'a mut self,
        block: &'a Block,
        chunk: &Chunk,
        showing: &Showing,
        views: &Views,
    ) -> Arrays<'a> {
        let count = block.len.min(LANES);
        let ids = &block.ids;
        let earliest = showing.earliest();
        let Self { origins, motion, births, scales } = self;
        spread_places(block, views, origins, scales);
        let latest = &block.motion.position;
        let previous = earliest.previous(block);
        let lags_differ = views.lags_differ && earliest.lag > 0.0;
        let origins = &*origins;
        let scales = &*scales;
        let position = &mut motion.position;
        let lag = earliest.lag;
        if views.has_turns || lags_differ {
            for lane in 0..count {
                let moment = showing.at(block, lane);
                let own = entry_at(&views.rows, ids, lane).turn * moment.position(block, lane);
                position.set(lane, own * scales[lane] + origins.get(lane));
                births[lane] = block.births[lane] + (earliest.now - moment.now);
            }
        } else {
            let (previous, lag) = previous.map_or((latest, 0.0), |previous| (previous, lag));
            // With all three axes in one loop, too many arrays might overlap for it to be widened.
            for (axis, position) in position.0.iter_mut().enumerate() {
                let [latest, previous, origins] =
                    [latest, previous, origins].map(|own| &own.0[axis]);
                for_lanes!(count, |lane| {
                    let own = between(latest[lane], previous[lane], lag);
                    position[lane] = own * scales[lane] + origins[lane];
                });
            }
        }
        for lane in (0..count).take_while(|_| chunk.varies(Channel::AxisX)) {
            let own = block.motion.velocity.get(lane) * scales[lane];
            motion.velocity.set(
                lane,
                if views.has_turns { entry_at(&views.rows, ids, lane).turn * own } else { own },
            );
        }
        Arrays {
            latest: &motion.position,
            previous: None,
            velocity: &motion.velocity,
            births: if lags_differ { births } else { &block.births },
            scales: views.scales_differ.then_some(scales),
        }
    }
}
