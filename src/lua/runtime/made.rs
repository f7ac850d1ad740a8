//! What the first run of a top level has made, as a later run knows it. `recall` has the rules.

use std::sync::{Arc, Mutex};

use dps_sandbox::reach::Reach;
use rustc_hash::FxHashSet;

use crate::assets::registry::Asset;

/// How many values one top level's functions may reach in all, before it is not worth looking.
const MOST_VALUES: usize = 200_000;

/// What the first run made, in order; `None` where its function must run each time.
pub type MadeAssets = Arc<Mutex<Vec<Option<Asset>>>>;

pub struct Recall {
    pub made: MadeAssets,
    /// How many this run has asked for.
    pub asked: usize,
    pub reach: Reach,
    /// The calls of the function that is running, if that is being watched.
    pub calls: Option<FxHashSet<&'static str>>,
}

impl Recall {
    pub fn new(made: MadeAssets) -> Self {
        Self { made, asked: 0, reach: Reach::new(MOST_VALUES), calls: None }
    }
}
