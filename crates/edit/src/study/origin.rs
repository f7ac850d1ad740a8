//! The way back from an argument to the literal that it comes from: through locals, the parameters
//! of the script's own functions, tables, and `dps.Param`.

use super::Study;
use crate::syntax::{Definition, Expression, Kind};
use crate::value::Value;

/// So that no script makes the search take long.
const MOST_STEPS: usize = 64;

/// An expression, as one run of it has seen it.
#[derive(Clone)]
pub struct Origin<'a> {
    pub expression: &'a Expression,
    /// The frames from its own function outward.
    pub frames: &'a [Option<usize>],
    /// Those on the way to it.
    pub locals: Vec<usize>,
    /// It is the default of this parameter, or a part of that.
    pub param: Option<&'a Expression>,
}

impl<'a> Origin<'a> {
    pub fn at(&self, expression: &'a Expression) -> Self {
        Self { expression, ..self.clone() }
    }

    pub fn entry(&self, key: &Value) -> Option<Self> {
        self.expression.entry(key).map(|entry| self.at(&entry.value))
    }

    /// Counted from 0.
    pub fn item(&self, index: usize) -> Option<Self> {
        self.entry(&Value::Number(index as f64 + 1.0))
    }

    /// Whether it is a literal that has given `value`. A variable that was changed on the way would
    /// show here. A parameter may have been given another value than its default.
    pub fn gives(&self, value: &Value) -> bool {
        match (&self.expression.kind, value) {
            (Kind::Literal(_), _) if self.param.is_some() => true,
            (Kind::Literal(Value::Text(own)), Value::Text(_)) if !own.is_ascii() => true,
            (Kind::Literal(Value::Text(own)), Value::Text(_)) if own.contains(['\\', '\n']) => true,
            (Kind::Literal(own), _) => own == value,
            (Kind::Table(_), Value::List(_) | Value::Table(_)) => true,
            _ => false,
        }
    }
}

impl Study {
    /// An argument of a step, as it is written.
    pub fn argument(&self, step: usize, index: usize) -> Option<Origin<'_>> {
        let frames = &self.steps[step].frames[..];
        let callee = &self.syntax.sites[(*frames.first()?)?].callee;
        let origin = Origin { expression: callee, frames, locals: Vec::new(), param: None };
        self.given(origin, index, &mut { MOST_STEPS })
    }

    /// The table of a `table.unpack(t)`.
    pub fn unpacked<'a>(&'a self, origin: &Origin<'a>) -> Option<Origin<'a>> {
        let Kind::Call(site) = origin.expression.kind else { return None };
        let [table] = &self.syntax.sites[site].arguments[..] else { return None };
        (self.syntax.member_called(site, "table") == Some("unpack")).then(|| origin.at(table))
    }

    /// An argument of the call in an origin's first frame.
    fn given<'a>(
        &'a self,
        origin: Origin<'a>,
        index: usize,
        fuel: &mut usize,
    ) -> Option<Origin<'a>> {
        let (last, others) = self.syntax.sites[origin.frames[0]?].arguments.split_last()?;
        let Some(past) = index.checked_sub(others.len()) else {
            return Some(origin.at(&others[index]));
        };
        let last = origin.at(last);
        let table = self.unpacked(&last).map(|table| self.search(table, &Value::Nil, fuel));
        let has_more = matches!(last.expression.kind, Kind::Call(_));
        table.and_then(|table| table.item(past)).or((past == 0 || has_more).then_some(last))
    }

    /// As far back as it can be followed. `value` is what it has given.
    pub fn follow<'a>(&'a self, origin: Origin<'a>, value: &Value) -> Origin<'a> {
        self.search(origin, value, &mut { MOST_STEPS })
    }

    fn search<'a>(&'a self, mut origin: Origin<'a>, value: &Value, fuel: &mut usize) -> Origin<'a> {
        while *fuel > 0 {
            *fuel -= 1;
            match self.step_back(&origin, value, fuel) {
                Some(earlier) => origin = earlier,
                None => break,
            }
        }
        origin
    }

    fn step_back<'a>(
        &'a self,
        origin: &Origin<'a>,
        value: &Value,
        fuel: &mut usize,
    ) -> Option<Origin<'a>> {
        match &origin.expression.kind {
            Kind::Local(local) => self.definition(origin, *local, fuel),
            Kind::Call(site) => {
                let called = self.syntax.member_called(*site, "dps");
                let [name, default, ..] = &self.syntax.sites[*site].arguments[..] else {
                    return None;
                };
                let param = Origin { param: Some(name), ..origin.at(default) };
                matches!(called, Some("Param" | "Input")).then_some(param)
            }
            Kind::Index(parts) => {
                let key =
                    self.search(origin.at(&parts[1]), &Value::Nil, fuel).expression.literal()?;
                self.search(origin.at(&parts[0]), &Value::Nil, fuel).entry(&key)
            }
            Kind::Either(sides) => {
                let mut ends =
                    sides.iter().rev().map(|side| self.search(origin.at(side), value, fuel));
                ends.find(|end| {
                    sides.len() == 1 || end.expression.literal().as_ref() == Some(value)
                })
            }
            _ => None,
        }
    }

    fn definition<'a>(
        &'a self,
        origin: &Origin<'a>,
        index: usize,
        fuel: &mut usize,
    ) -> Option<Origin<'a>> {
        let local = &self.syntax.locals[index];
        let is_its_frame = |frame: &Option<usize>| {
            frame.is_some_and(|site| self.syntax.sites[site].function == local.function)
        };
        let depth = origin.frames.iter().position(is_its_frame);
        let frames = &origin.frames[depth.unwrap_or(origin.frames.len())..];
        let locals = [&origin.locals[..], &[index]].concat();
        let origin = Origin { frames, locals, ..origin.clone() };
        match &local.definition {
            Definition::Expression(expression) => Some(origin.at(expression)),
            Definition::Parameter(number) => {
                let caller = &self.syntax.sites[(*frames.get(1)?)?];
                let callee = &self.syntax.unaliased(&caller.callee).kind;
                let is_called =
                    matches!(callee, Kind::Function(own) if Some(*own) == local.function);
                let outer = Origin { frames: &frames[1..], ..origin };
                self.given(outer, *number, fuel).filter(|_| is_called)
            }
            _ => None,
        }
    }

    /// Adds the numbers that are written out, of which a computed value is made.
    pub fn terms<'a>(&'a self, origin: Origin<'a>, found: &mut Vec<Origin<'a>>, fuel: &mut usize) {
        let origin = self.search(origin, &Value::Nil, fuel);
        let operands: Vec<&Expression> = match &origin.expression.kind {
            _ if *fuel == 0 => return,
            Kind::Literal(Value::Number(_)) => {
                let is_new = found.iter().all(|own| own.expression.span != origin.expression.span);
                return found.extend(is_new.then_some(origin));
            }
            Kind::Operation(operands) | Kind::Either(operands) => operands.iter().collect(),
            Kind::Table(entries) => entries.iter().map(|entry| &entry.value).collect(),
            Kind::Call(site) if self.syntax.member_called(*site, "dps").is_none() => {
                self.syntax.sites[*site].arguments.iter().collect()
            }
            _ => return,
        };
        operands.into_iter().for_each(|operand| self.terms(origin.at(operand), found, fuel));
    }
}
