//! The files that are already where an export goes.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use super::plan::{Container, Plan};
use crate::output::inputs::Inputs;
use crate::output::{Failure, Result};
use crate::package::script::Script;

/// Refuses to replace a file that the effect reads, or one that was not named and is not an
/// export's own.
pub fn check_outputs(plan: &Plan, numbers: Range<u64>, script: &Script) -> Result<()> {
    let inputs = Inputs::of(script);
    let files = if let Container::Sequence(..) = plan.container { usize::MAX } else { 1 };
    numbers.take(files).try_for_each(|number| inputs.spare(&plan.path_of(number)))?;
    let index = plan.index_path();
    if plan.container == Container::Sheet
        && plan.pass.is_none()
        && index.is_file()
        && !is_index(&index)
    {
        let cause = "the list of the sheet's frames would replace it; move it, or give the sheet another name";
        return Err(Failure::file(&index, cause));
    }
    Ok(())
}

fn is_index(path: &Path) -> bool {
    let file = File::open(path).ok().map(BufReader::new);
    let json = file.and_then(|file| serde_json::from_reader::<_, serde_json::Value>(file).ok());
    json.is_some_and(|json| json["meta"]["app"] == "dps")
}

/// A warning of files that a program would take for more frames of this sequence.
pub fn stale_frames(plan: &Plan, written: Range<u64>) -> Option<String> {
    let Container::Sequence(before, after, _) = &plan.container else { return None };
    if plan.is_still() {
        return None;
    }
    let folder = std::path::absolute(&plan.request.output).ok()?.parent()?.read_dir().ok()?;
    let number = |name: &str| name.strip_prefix(before)?.strip_suffix(after)?.parse::<u64>().ok();
    let mut stale: Vec<_> = folder
        .filter_map(|entry| number(entry.ok()?.file_name().to_str()?))
        .filter(|number| !written.contains(number) && plan.path_of(*number).is_file())
        .collect();
    stale.sort_unstable();
    let [first, last] = [stale.first()?, stale.last()?].map(|number| plan.path_of(*number));
    Some(format!(
        "frames from an earlier export are still there, {} in all: {} to {}",
        stale.len(),
        first.display(),
        last.display()
    ))
}
