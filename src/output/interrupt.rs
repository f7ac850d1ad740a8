//! Ctrl-C, for commands that must delete their temporary files before they end.

use std::sync::atomic::{AtomicBool, Ordering};

use super::failure::Failure;

/// With the status that shells give a program which Ctrl-C has ended.
pub const INTERRUPTED: Failure = Failure::Status(130);

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C only sets a flag.
pub fn catch_interrupt() {
    _ = ctrlc::set_handler(|| HAS_COME.store(true, Ordering::Relaxed));
}

pub fn is_interrupted() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}
