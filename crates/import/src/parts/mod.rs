//! A script that plays a tree of parts with the module `dps.parts`.

mod formula;
mod literal;
mod repeats;

use std::collections::BTreeSet;

pub use self::formula::{Formula, Term};
pub use self::literal::{Literal, Table};
use super::model::{numbered, slug};
use super::writer::text::{Lines, number};

pub const MOST_PARTS: usize = 2000;
pub const DEEPEST: usize = 24;
/// Lua allows a file 200 locals.
pub const MOST_FUNCTIONS: usize = 90;
const TAKEN_NAMES: &str = "and break do else elseif end false for function goto if in local nil not or repeat \
                           return then true until while dps k math own parts require s u";

#[derive(Clone, Debug, Default)]
pub struct Part {
    name: String,
    pub fields: Table,
    pub children: Vec<Part>,
    /// Stands for all of it.
    call: Option<Literal>,
}

/// The names of a script's locals, or of a table's fields.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    /// One that Lua takes, as like `wanted` as may be, and that has not been given before.
    pub fn fresh(&mut self, wanted: &str, fallback: &str) -> String {
        let stem = slug(wanted, fallback);
        let is_allowed = !stem.starts_with(|c: char| c.is_ascii_digit())
            && TAKEN_NAMES.split(' ').all(|taken| taken != stem);
        let stem = if is_allowed { stem } else { format!("{fallback}_{stem}") };
        numbered(&stem).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct PartsEffect {
    pub parts: Vec<Part>,
    /// Lua that the parts refer to, which may use `k`.
    pub functions: Vec<String>,
    pub names: Names,
    /// The seconds that are simulated before its first frame.
    pub prewarm: Option<f64>,
}

impl Part {
    pub fn new(name: &str, mut fields: Table, children: Vec<Self>) -> Self {
        fields.fields.splice(..0, (!name.is_empty()).then(|| ("name".into(), name.into())));
        Self { name: name.into(), fields, children, call: None }
    }

    fn has_call(&self) -> bool {
        self.call.is_some() || self.children.iter().any(Self::has_call)
    }

    fn literal(mut self) -> Literal {
        self.fields.unless(
            "children",
            Literal::list(self.children.into_iter().map(Self::literal)),
            Table::default(),
        );
        self.call.unwrap_or(self.fields.into())
    }
}

impl PartsEffect {
    /// `opening` says where it came from.
    pub fn script(mut self, opening: &str, warnings: &[String]) -> String {
        let mut lines = Lines::default();
        lines.comment(opening);
        warnings.iter().for_each(|warning| lines.comment(&format!("Differs: {warning}.")));
        lines.line("local parts = require(\"dps.parts\")");
        if self.functions.iter().any(|function| super::writer::mentions(function, "k")) {
            lines.line("local k = dps.kernel");
        }
        lines.line("dps.Pooled()");
        if let Some(seconds) = self.prewarm {
            lines.line(format!("dps.Prewarm({})", number(seconds)));
        }
        let mut text = lines.text + "\n";
        text.extend(self.functions.iter().map(|function| format!("{function}\n")));
        for function in repeats::extract(&mut self.parts, &mut self.names) {
            let argument = if function.has_argument { "own" } else { "" };
            text += &format!("local function {}({argument})\n", function.name);
            function.body.literal().write(&mut text, 1, "return ", "");
            text += "end\n\n";
        }
        let items = self.parts.into_iter().map(Part::literal).collect();
        Literal::Call("parts.play".into(), Table { items, fields: Vec::new() })
            .write(&mut text, 0, "", "");
        text
    }
}
