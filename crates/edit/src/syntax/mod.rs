//! The little that an editor needs of Lua's syntax: statements, calls and locals, each with its
//! place in the text. `lower` makes that from the parser's tree, if `depth` lets it be parsed.

mod depth;
mod lower;

use std::collections::BTreeMap;

use crate::document::Span;
use crate::refusal::{Refusal, Result};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Expression {
    pub span: Span,
    pub kind: Kind,
}

/// The numbers are indices into [`Syntax`].
#[derive(Clone, Debug)]
pub enum Kind {
    /// This takes in `-1` and `dps.ADDITIVE`.
    Literal(Value),
    Table(Vec<Entry>),
    Local(usize),
    Global(String),
    /// A table and a key.
    Index(Box<[Expression; 2]>),
    Call(usize),
    Function(usize),
    /// `and` or `or`, which gives one of its sides as it is.
    Either(Vec<Expression>),
    /// Anything else, with its operands.
    Operation(Vec<Expression>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// `None` for an item of a list.
    pub key: Option<Value>,
    pub span: Span,
    pub value: Expression,
}

/// A call in the text.
#[derive(Debug)]
pub struct Site {
    pub span: Span,
    pub callee: Expression,
    pub arguments: Vec<Expression>,
    /// From its opening parenthesis to its closing one, if it has them.
    pub parentheses: Option<Span>,
    pub statement: usize,
    /// The function that it lies in.
    pub function: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A call and nothing else.
    Call(usize),
    /// `local names = call`
    Naming(usize),
    Do,
    /// Nothing may follow it in its block.
    Return,
    Other,
}

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    pub form: Form,
    pub parent: Option<usize>,
    /// Its siblings have the same number.
    pub block: usize,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Expression(Expression),
    /// A call, and which of its results. The first is an expression.
    Result(usize, usize),
    /// Which parameter of its function.
    Parameter(usize),
    /// That of a loop, or one that is assigned to.
    Varying,
}

#[derive(Debug)]
pub struct Local {
    pub name: String,
    pub span: Span,
    /// Where it can be seen.
    pub scope: Span,
    pub definition: Definition,
    pub function: Option<usize>,
    pub uses: Vec<Span>,
}

#[derive(Debug, Default)]
pub struct Syntax {
    /// A call comes after those in its arguments, as it does when they run.
    pub sites: Vec<Site>,
    /// In the order in which they start.
    pub statements: Vec<Statement>,
    pub locals: Vec<Local>,
    pub functions: Vec<Span>,
    pub globals: Vec<String>,
}

pub fn holds(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Syntax {
    pub fn parse(text: &str) -> Result<Self> {
        depth::check(text)?;
        let parsed = full_moon::parse_fallible(text, full_moon::LuaVersion::lua54()).into_result();
        let tree = parsed.map_err(|errors| {
            let line = errors[0].range().0.line();
            Refusal::Unreadable(format!("line {line}: {}", errors[0].error_message()))
        })?;
        Ok(lower::chunk(tree.nodes(), text.len()))
    }

    /// What a local stands for, through any number of others.
    pub fn unaliased<'a>(&'a self, mut expression: &'a Expression) -> &'a Expression {
        while let Kind::Local(local) = expression.kind
            && let Definition::Expression(defined) = &self.locals[local].definition
        {
            expression = defined;
        }
        expression
    }

    /// The `name` of a call of `table.name`.
    pub fn member_called(&self, site: usize, table: &str) -> Option<&str> {
        let Kind::Index(parts) = &self.unaliased(&self.sites[site].callee).kind else {
            return None;
        };
        match (&self.unaliased(&parts[0]).kind, &parts[1].kind) {
            (Kind::Global(own), Kind::Literal(key)) if own == table => key.text(),
            _ => None,
        }
    }

    /// The function of `dps` that a statement calls, if it is that call and nothing more.
    pub fn called_by(&self, statement: usize) -> Option<&str> {
        let Form::Call(site) = self.statements[statement].form else { return None };
        self.member_called(site, "dps")
    }

    /// The calls of one function of `dps`.
    pub fn calls_of(&self, name: &str) -> impl Iterator<Item = &Site> {
        let is_wanted = move |site: &usize| self.member_called(*site, "dps") == Some(name);
        (0..self.sites.len()).filter(is_wanted).map(|site| &self.sites[site])
    }

    /// A statement, and then each that it lies in.
    pub fn ancestry(&self, statement: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(statement), |own| self.statements[*own].parent)
    }

    pub fn siblings(&self, statement: usize) -> Vec<usize> {
        let block = self.statements[statement].block;
        (0..self.statements.len()).filter(|own| self.statements[*own].block == block).collect()
    }

    /// The local that holds a call's first result.
    pub fn local_of(&self, site: usize) -> Option<&Local> {
        self.locals.iter().find(|local| match &local.definition {
            Definition::Expression(Expression { kind: Kind::Call(own), .. }) => *own == site,
            _ => false,
        })
    }
}

impl Expression {
    /// Its value, if it is written out in full.
    pub fn literal(&self) -> Option<Value> {
        match &self.kind {
            Kind::Literal(value) => Some(value.clone()),
            Kind::Table(entries) if entries.iter().all(|entry| entry.key.is_none()) => {
                let items = entries.iter().map(|entry| entry.value.literal());
                items.collect::<Option<_>>().map(Value::List)
            }
            Kind::Table(entries) => {
                let pair = |entry: &Entry| {
                    Some((entry.key.as_ref()?.text()?.into(), entry.value.literal()?))
                };
                entries.iter().map(pair).collect::<Option<BTreeMap<_, _>>>().map(Value::Table)
            }
            _ => None,
        }
    }

    /// The entry of a table that has a key, or that is the item with that number.
    pub fn entry(&self, key: &Value) -> Option<&Entry> {
        let Kind::Table(entries) = &self.kind else { return None };
        let keyed = entries.iter().rfind(|entry| entry.key.as_ref() == Some(key));
        let mut items = entries.iter().filter(|entry| entry.key.is_none());
        keyed.or_else(|| items.nth((key.number()? as usize).checked_sub(1)?))
    }
}

/// The values of a list of arguments that we have written ourselves.
pub fn literals(arguments: &str) -> Vec<Value> {
    let mut syntax = Syntax::parse(&format!("f({arguments})")).unwrap_or_default();
    let arguments = syntax.sites.pop().map_or(Vec::new(), |site| site.arguments);
    arguments.iter().map(|argument| argument.literal().unwrap_or_default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_knows_its_bytes() {
        let text = "#!/bin/dps\n-- é火\nlocal a = t[1]\nlocal b <const> = { -0x10, k = [[x]] }\n\
                    dps.Set(a, b.k)(a) do return (a) end";
        let syntax = Syntax::parse(text).unwrap();
        let statements: Vec<_> =
            syntax.statements.iter().map(|own| &text[own.span.clone()]).collect();
        assert_eq!(statements[0], "local a = t[1]");
        assert_eq!(statements[2..], ["dps.Set(a, b.k)(a)", "do return (a) end", "return (a)"]);
        let set = syntax.calls_of("Set").next().unwrap();
        assert_eq!(&text[set.arguments[1].span.clone()], "b.k");
        assert_eq!(syntax.locals[0].uses.len(), 3);
        let Definition::Expression(table) = &syntax.locals[1].definition else { panic!() };
        let first = table.entry(&Value::Number(1.0)).unwrap();
        assert_eq!(first.value.literal(), Some(Value::Number(-16.0)));
    }

    #[test]
    fn a_local_hides_another_only_in_its_own_scope() {
        let text = "local a = 1 do local a = a f(a) end local function g(a) a = 2 end f(a)";
        let syntax = Syntax::parse(text).unwrap();
        let uses: Vec<_> = syntax.locals.iter().map(|local| local.uses.len()).collect();
        assert_eq!(uses, [2, 1, 0, 1]);
        assert!(matches!(syntax.locals[3].definition, Definition::Varying));
    }

    #[test]
    fn what_would_overflow_the_stack_is_refused() {
        let nested = |depth| format!("x = {}1{}", "f({".repeat(depth), "})".repeat(depth));
        assert!(Syntax::parse(&nested(12)).is_ok());
        let long = |link: &str| format!("x = a{}", link.repeat(50_000));
        for text in [nested(50_000), long(" + f(1, 2)"), long(".b"), long("()"), "do ".repeat(9999)]
        {
            assert!(matches!(Syntax::parse(&text), Err(Refusal::Unreadable(_))));
        }
    }
}
