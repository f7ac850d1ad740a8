//! What the first run of a top level has made, as a later run knows it. `recall` has the rules.

use std::sync::{Arc, Mutex};

use dps_sandbox::reach::Reach;
use rustc_hash::FxHashSet;

use super::instance::RandomStream;
use crate::assets::registry::Asset;
use crate::sim::kernel::Kernel;

/// How many values one top level's functions may reach in all, before it is not worth looking.
const MOST_VALUES: usize = 200_000;

/// What a function of the script's has been run to make.
#[derive(Clone)]
pub enum Made {
    Asset(Asset),
    Kernel(Kernel),
}

impl Made {
    /// A copy whose uniforms are its own.
    pub fn renewed(&self) -> Self {
        match self {
            Self::Asset(Asset::Shader(shader)) => Self::Asset(Asset::Shader(shader.duplicate())),
            other => other.clone(),
        }
    }
}

/// Something that was made, and the random numbers as that left them if they count.
pub type Remembered = (Made, Option<Vec<RandomStream>>);

/// What the first run made, in order; `None` where its function must run each time.
pub type MadeAssets = Arc<Mutex<Vec<Option<Remembered>>>>;

pub struct Recall {
    pub made: MadeAssets,
    /// How many this run has asked for.
    pub asked: usize,
    pub reach: Reach,
    /// The calls of the function that is running, if that is being watched.
    pub calls: Option<FxHashSet<&'static str>>,
    /// All the runs have one seed and one place, as an editor's have.
    pub is_one_instance: bool,
}

impl Recall {
    pub fn new(made: MadeAssets) -> Self {
        Self { made, asked: 0, reach: Reach::new(MOST_VALUES), calls: None, is_one_instance: false }
    }

    /// The top level has done something after which its instances need not be alike.
    pub fn meet_chance(recall: &mut Option<Self>) {
        recall.take_if(|recall| !recall.is_one_instance);
    }
}
