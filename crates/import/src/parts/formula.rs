//! Arithmetic for a shader, which is written as Lua with a local for each value that is used twice.

use std::collections::BTreeMap;

use crate::writer::text::number;

/// A longer expression gets a local, so that each line fits.
const LONGEST: usize = 26;

/// One number of a [`Formula`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term(usize);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Operation {
    Atom(String),
    Infix(&'static str, [Term; 2]),
    /// Of `dps.kernel`.
    Call(&'static str, Vec<Term>),
    /// One of the four results of a call.
    Channel(Term, usize),
}

impl Operation {
    fn operands(&self) -> &[Term] {
        match self {
            Self::Atom(_) => &[],
            Self::Infix(_, pair) => pair,
            Self::Call(_, all) => all,
            Self::Channel(call, _) => std::slice::from_ref(call),
        }
    }
}

#[derive(Default)]
pub struct Formula {
    operations: Vec<Operation>,
    known: BTreeMap<Operation, Term>,
}

/// Code, and how tightly it holds together.
type Spelling = (String, u8);

fn tightness(sign: &str) -> u8 {
    match sign {
        "+" | "-" => 1,
        "^" => 4,
        _ => 2,
    }
}

impl Formula {
    fn add(&mut self, operation: Operation) -> Term {
        let next = Term(self.operations.len());
        let term = *self.known.entry(operation.clone()).or_insert(next);
        self.operations.extend((term == next).then_some(operation));
        term
    }

    pub fn size(&self) -> usize {
        self.operations.len()
    }

    pub fn atom(&mut self, code: impl Into<String>) -> Term {
        self.add(Operation::Atom(code.into()))
    }

    pub fn number(&mut self, value: f64) -> Term {
        self.atom(number(value))
    }

    pub fn infix(&mut self, a: Term, sign: &'static str, b: Term) -> Term {
        let [zero, one] = [0.0, 1.0].map(|value| self.number(value));
        match sign {
            "+" | "-" if b == zero => a,
            "*" | "/" | "^" if b == one => a,
            "+" if a == zero => b,
            "*" if a == one => b,
            "*" if a == zero || b == zero => zero,
            _ => self.add(Operation::Infix(sign, [a, b])),
        }
    }

    pub fn call(&mut self, name: &'static str, arguments: &[Term]) -> Term {
        self.add(Operation::Call(name, arguments.into()))
    }

    pub fn channels(&mut self, call: Term) -> [Term; 4] {
        [0, 1, 2, 3].map(|index| self.add(Operation::Channel(call, index)))
    }

    /// The lines of a function that returns some terms.
    pub fn body(&self, results: &[Term]) -> Vec<String> {
        let mut uses = vec![0; self.operations.len()];
        results.iter().for_each(|term| uses[term.0] += 1);
        for (index, operation) in self.operations.iter().enumerate().rev() {
            if uses[index] > 0 {
                operation.operands().iter().for_each(|term| uses[term.0] += 1);
            }
        }
        let mut lines = Vec::new();
        let mut spelt = Vec::<Spelling>::new();
        for (index, operation) in self.operations.iter().enumerate() {
            let name = format!("v{}", lines.len() + 1);
            let held = |term: &Term, least: u8| match &spelt[term.0] {
                (code, own) if *own < least => format!("({code})"),
                (code, _) => code.clone(),
            };
            let (code, hold) = match operation {
                _ if uses[index] == 0 => Spelling::default(),
                Operation::Atom(code) => (code.clone(), if code.starts_with('-') { 3 } else { 5 }),
                Operation::Channel(call, channel) => {
                    (format!("{}[{}]", spelt[call.0].0, channel + 1), 5)
                }
                Operation::Infix(sign, [a, b]) => {
                    let own = tightness(sign);
                    (
                        format!(
                            "{} {sign} {}",
                            held(a, own + u8::from(*sign == "^")),
                            held(b, own + 1)
                        ),
                        own,
                    )
                }
                Operation::Call(function, all) => {
                    let arguments: Vec<_> = all.iter().map(|term| held(term, 0)).collect();
                    let code = format!("k.{function}({})", arguments.join(", "));
                    if *function == "sample" { (format!("{{ {code} }}"), 0) } else { (code, 5) }
                }
            };
            let is_worked_out =
                uses[index] > 0 && matches!(operation, Operation::Infix(..) | Operation::Call(..));
            if is_worked_out && (uses[index] > 1 || code.len() > LONGEST || hold == 0) {
                lines.push(format!("local {name} = {code}"));
                spelt.push((name, 5));
            } else {
                spelt.push((code, hold));
            }
        }
        let results: Vec<_> = results.iter().map(|term| &*spelt[term.0].0).collect();
        lines.push(format!("return {}", results.join(", ")));
        lines
    }
}
