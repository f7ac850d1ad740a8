//! Standard output and standard error, and what becomes of a write that fails.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use dps_common::text::{escaped, escaped_name};

use crate::lua::options::Message;
use crate::output::Failure;
use crate::runner::with_flag;

/// A mod or an instance that fails does not stop the effect, but it does decide the exit status.
static FAILED_PARTS: AtomicU64 = AtomicU64::new(0);
/// Some output was lost, other than to a reader that stopped early, such as `head`.
static WRITE_FAILED: AtomicBool = AtomicBool::new(false);
static STDOUT_ENDED: AtomicBool = AtomicBool::new(false);

pub fn show(message: Message) {
    match message {
        Message::Print(_) => to_stdout(|| message.print()),
        Message::ModFailed(name, error) => {
            FAILED_PARTS.fetch_add(1, Relaxed);
            _ = is_lost(&Message::ModFailed(name, with_flag(error)).print());
        }
        Message::InstanceFailed(name, error) => {
            FAILED_PARTS.fetch_add(1, Relaxed);
            _ = is_lost(&Message::InstanceFailed(name, with_flag(error)).print());
        }
        Message::Warning(_) => _ = is_lost(&message.print()),
    }
}

/// After one failure nothing more is written, so that the output has no gap in it.
pub fn to_stdout(write: impl FnOnce() -> io::Result<()>) {
    if has_stdout_ended() {
        return;
    }
    let result = write().and_then(|()| io::stdout().flush());
    STDOUT_ENDED.fetch_or(result.is_err(), Relaxed);
    if let (true, Err(cause)) = (is_lost(&result), result) {
        report(Failure::Other(format!("standard output cannot be written: {cause}")));
    }
}

/// Writes a line to standard error.
pub fn note(line: &str) {
    _ = is_lost(&writeln!(io::stderr(), "{}", escaped(line)));
}

fn is_lost(result: &io::Result<()>) -> bool {
    let is_lost = result.as_ref().is_err_and(|cause| cause.kind() != ErrorKind::BrokenPipe);
    WRITE_FAILED.fetch_or(is_lost, Relaxed);
    is_lost
}

/// Says what went wrong, and gives the exit status for it.
pub fn report(failure: Failure) -> u8 {
    match failure {
        Failure::Script(error) => Failure::Script(with_flag(error)).report(),
        other => other.report(),
    }
}

pub fn name_of(path: &Path) -> String {
    escaped_name(path.as_os_str().as_encoded_bytes())
}

pub fn has_stdout_ended() -> bool {
    STDOUT_ENDED.load(Relaxed)
}

/// How many mods and instances have failed so far.
pub fn failed_parts() -> u64 {
    FAILED_PARTS.load(Relaxed)
}

pub fn forget_failed_mods() {
    FAILED_PARTS.store(0, Relaxed);
}

/// Whether something has failed that did not stop the command.
pub fn has_seen_failure() -> bool {
    failed_parts() > 0 || WRITE_FAILED.load(Relaxed)
}
