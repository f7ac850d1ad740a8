//! The one list of ways in which a call can be refused.

use std::fmt::Display;

use dps_common::budget::Overrun;
use dps_common::text::abridged;

/// The result of a call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Unless the time or memory limit cut it short, it changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value of the wrong type or out of range, a degenerate shape, or a handle that is gone.
    #[error("{parameter}: expected {expected}, got {given}")]
    Invalid {
        /// The parameter or property at fault.
        parameter: String,
        /// What would have been accepted.
        expected: String,
        /// What came.
        given: String,
    },
    /// A property, option or event that does not exist.
    #[error("unknown {kind} '{name}'; {hint}")]
    Unknown {
        /// What kind of name it was meant to be.
        kind: &'static str,
        /// The name that was given.
        name: String,
        /// The nearest name, or else all of them.
        hint: String,
    },
    /// A call in the wrong place, such as adding to a set that is not open.
    #[error("{0}")]
    Misplaced(String),
    /// One of the engine's fixed limits was reached.
    #[error("the limit of {limit} {what} is reached")]
    Limit {
        /// What there would be too many of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
    /// The time limit, in seconds, ran out.
    #[error("the time limit of {0} s is reached")]
    TimeLimit(f64),
    /// The memory limit, in MiB, would be passed.
    #[error("the memory limit of {0} MiB is reached")]
    MemoryLimit(usize),
    /// A file that cannot be read or understood.
    #[error("{file}: {cause}")]
    File {
        /// Its name, with a line number where one is known.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The engine panicked, with this message. It is no fault of the caller's.
    #[error("internal error in dps, not in the script: {0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn invalid(parameter: &str, expected: impl Display, given: impl Display) -> Self {
        Self::Invalid {
            parameter: parameter.into(),
            expected: expected.to_string(),
            given: given.to_string(),
        }
    }

    pub(crate) fn unknown(kind: &'static str, name: &str, known: &[&str]) -> Self {
        let hint = match nearest(name, known) {
            Some(near) => format!("did you mean '{near}'?"),
            None if known.is_empty() => "there are none".into(),
            None => format!("the choices are {}", known.join(", ")),
        };
        Self::Unknown { kind, name: abridged(name), hint }
    }

    pub(crate) fn misplaced(message: impl Into<String>) -> Self {
        Self::Misplaced(message.into())
    }

    pub(crate) fn file(file: impl Display, cause: impl Display) -> Self {
        Self::File { file: file.to_string(), cause: cause.to_string() }
    }

    /// Refuses a count that is above its limit.
    pub(crate) fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<()> {
        if count > limit { Err(Self::Limit { what, limit }) } else { Ok(()) }
    }
}

impl From<Overrun> for Error {
    fn from(overrun: Overrun) -> Self {
        match overrun {
            Overrun::Time(seconds) => Self::TimeLimit(seconds),
            Overrun::Memory(mebibytes) => Self::MemoryLimit(mebibytes),
            Overrun::Panic(message) => Self::Internal(message),
        }
    }
}

/// Other engines' words, and the calls and properties that do the same here.
const OTHER_WORDS: [(&[&str], &[&str]); 10] = [
    (&["box"], &["NewCube", "SolidCube"]),
    (&["ribbon"], &["Trail", "DrawRibbon"]),
    (&["beam"], &["DrawRibbon"]),
    (&["drag", "lineardamping", "airresistance"], &["NewDamping", "damping", "rate"]),
    (&["emitterrate", "emissionrate", "spawnrate", "rateovertime"], &["rate", "SOURCE"]),
    (&["rateoverdistance"], &["per_distance"]),
    (&["bounce", "bounciness", "restitution"], &["resilience", "COLLIDE"]),
    (&["attractor"], &["NewOrbitPoint"]),
    (&["subemitter"], &["Emitter"]),
    (&["circle"], &["NewDisc", "SolidRing"]),
];

/// The known name that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = abridged(name).to_lowercase();
    let word = name.replace(['_', ' '], "");
    let ours = OTHER_WORDS.iter().filter(|(theirs, _)| {
        ["", "new", "set", "draw", "solid"]
            .iter()
            .any(|start| word.strip_prefix(start).is_some_and(|rest| theirs.contains(&rest)))
    });
    // Of several, `NewBox` is the one that starts alike.
    let ours: Vec<_> = ours
        .flat_map(|(_, ours)| *ours)
        .filter_map(|ours| known.iter().find(|known| *known == ours))
        .collect();
    if let Some(found) =
        ours.iter().find(|ours| ours.to_lowercase().get(..3) == word.get(..3)).or(ours.first())
    {
        return Some(found);
    }
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        let shared =
            name.len().min(other.len()) >= 3 && (other.contains(&name) || name.contains(&other));
        strsim::normalized_damerau_levenshtein(&name, &other) + if shared { 0.3 } else { 0.0 }
    };
    let scored = known.iter().map(|other| (likeness(other), *other));
    scored.filter(|(score, _)| *score >= 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_gets_the_nearest_name_and_a_wild_guess_gets_them_all() {
        let known = ["Color3f", "Color4f", "NewGravity", "NewGravitate", "Lifetimef"];
        assert_eq!(nearest("Colour3f", &known), Some("Color3f"));
        assert_eq!(nearest("gravity", &known), Some("NewGravity"));
        let ours =
            ["NewCube", "SolidCube", "Trail", "DrawRibbon", "NewDamping", "Emitter", "SOURCE"];
        let found = ["NewBox", "SolidBox", "Ribbon", "NewBeam", "Drag", "EmitterRate"]
            .map(|theirs| nearest(theirs, &ours).unwrap());
        assert_eq!(found, ["NewCube", "SolidCube", "Trail", "DrawRibbon", "NewDamping", "SOURCE"]);
        assert_eq!(nearest("Lifetime", &known), Some("Lifetimef"));
        let error = Error::unknown("key", "weight", &["mass", "size"]);
        assert_eq!(error.to_string(), "unknown key 'weight'; the choices are mass, size");
    }
}
