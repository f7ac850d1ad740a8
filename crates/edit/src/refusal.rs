//! Why an edit was not made. The text then stays as it was.

/// A sentence for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The script cannot be edited here: {0}")]
    Unreadable(String),
    #[error("The script has not run since its last change. If it fails, undo that change first.")]
    Stale,
    #[error("That is no longer in the script")]
    Gone,
    #[error("That value is computed on line {0}")]
    Computed(usize),
    #[error("That is made in another file, which line {0} calls")]
    Elsewhere(usize),
    #[error("Line {0} does other things too, so it must be changed by hand")]
    Entangled(usize),
    #[error("Line {line} still uses '{name}'")]
    InUse { name: String, line: usize },
    #[error("The name '{0}' is taken")]
    Taken(String),
    #[error("{0}")]
    Unsuited(&'static str),
}

pub type Result<T> = std::result::Result<T, Refusal>;
