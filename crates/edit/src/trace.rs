//! What a script's top level has asked of the engine.

use serde::{Deserialize, Serialize};

use crate::value::Value;

/// How many of the calls from one place a trace holds. The rest are only counted.
pub const KEPT_REPEATS: usize = 32;

/// A trace ends after so many calls, and its script is then not edited.
pub const MOST_CALLS: usize = 4000;

/// One call of a `dps` function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    /// The line that each running function had reached, from the innermost to the top level. It is
    /// 0 for a function of another file.
    pub lines: Vec<usize>,
    pub arguments: Vec<Value>,
    pub results: Vec<Value>,
    /// How many later calls from the same place are left out.
    pub left_out: usize,
}

impl Call {
    pub(crate) fn argument(&self, index: usize) -> &Value {
        self.arguments.get(index).unwrap_or(&Value::Nil)
    }
}
