//! Lua's tables, laid out as the usual formatter lays them out.

use dps_common::text::escaped_name;

use crate::values::Interval;
use crate::writer::text::number;

/// A line that is any longer has its table opened out.
const WIDTH: usize = 118;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Literal {
    Code(String),
    Table(Table),
    /// Of a function, with a table.
    Call(String, Table),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Table {
    pub items: Vec<Literal>,
    pub fields: Vec<(String, Literal)>,
}

impl Literal {
    pub fn code(code: impl Into<String>) -> Self {
        Self::Code(code.into())
    }

    /// Any text. What could end the string or drive a terminal is spelt by its number.
    pub fn text(text: &str) -> Self {
        let spelt = |c: char| {
            let own = c.to_string();
            let is_plain = !matches!(c, '"' | '\\') && !c.is_control() && escaped_name(&own) == own;
            if is_plain { own } else { format!("\\u{{{:X}}}", u32::from(c)) }
        };
        Self::Code(format!("\"{}\"", text.chars().map(spelt).collect::<String>()))
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Table(Table {
            items: items.into_iter().map(Into::into).collect(),
            fields: Vec::new(),
        })
    }

    /// From channels of 0 to 255.
    pub fn hex(color: [f64; 4]) -> Self {
        let bytes = color.map(|channel| channel.round() as u8);
        let shown = if bytes[3] == u8::MAX { &bytes[..3] } else { &bytes[..] };
        Self::text(&shown.iter().fold("#".to_owned(), |text, byte| format!("{text}{byte:02x}")))
    }

    /// `{least, greatest}`, or one of them if they are the same.
    pub fn span(low: Self, high: Self) -> Self {
        if low == high { low } else { Self::list([low, high]) }
    }

    fn flat(&self) -> String {
        let (start, table, end) = match self {
            Self::Code(code) => return code.clone(),
            Self::Table(table) => (String::new(), table, ""),
            Self::Call(name, table) => (format!("{name}("), table, ")"),
        };
        let entries: Vec<_> = table.entries().map(|(key, value)| key + &value.flat()).collect();
        let gap = if entries.is_empty() { "" } else { " " };
        format!("{start}{{{gap}{}{gap}}}{end}", entries.join(", "))
    }

    /// Adds it to a text as whole lines, between a `start` and an `end`.
    pub fn write(&self, text: &mut String, depth: usize, start: &str, end: &str) {
        let indent = "  ".repeat(depth);
        let line = format!("{indent}{start}{}{end}\n", self.flat());
        let (open, table, close) = match self {
            Self::Table(table) if line.len() > WIDTH => (String::new(), table, ""),
            Self::Call(name, table) if line.len() > WIDTH => (format!("{name}("), table, ")"),
            _ => return text.push_str(&line),
        };
        text.push_str(&format!("{indent}{start}{open}{{\n"));
        for (key, value) in table.entries() {
            value.write(text, depth + 1, &key, ",");
        }
        text.push_str(&format!("{indent}}}{close}{end}\n"));
    }
}

impl From<f64> for Literal {
    fn from(value: f64) -> Self {
        Self::Code(number(value))
    }
}

impl From<bool> for Literal {
    fn from(value: bool) -> Self {
        Self::Code(value.to_string())
    }
}

impl From<&str> for Literal {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<Interval> for Literal {
    fn from(span: Interval) -> Self {
        Self::span(span.low.into(), span.high.into())
    }
}

impl From<Table> for Literal {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Literal {
    fn from(items: [T; N]) -> Self {
        Self::list(items)
    }
}

impl Table {
    /// One that starts with an item, such as its kind or its file.
    pub fn of(first: impl Into<Literal>) -> Self {
        Self { items: vec![first.into()], fields: Vec::new() }
    }

    /// With one more field.
    pub fn with(mut self, key: &str, value: impl Into<Literal>) -> Self {
        self.set(key, value);
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<Literal>) {
        self.fields.push((key.into(), value.into()));
    }

    /// Leaves out a value that reads the same as the default.
    pub fn unless(&mut self, key: &str, value: impl Into<Literal>, default: impl Into<Literal>) {
        let value = value.into();
        if value != default.into() {
            self.set(key, value);
        }
    }

    pub fn maybe(&mut self, key: &str, value: Option<impl Into<Literal>>) {
        self.fields.extend(value.map(|value| (key.into(), value.into())));
    }

    pub fn get(&self, key: &str) -> Option<&Literal> {
        self.fields.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// Its one item, if it has nothing else.
    pub fn simplest(mut self) -> Literal {
        if self.fields.is_empty() && self.items.len() == 1 {
            self.items.remove(0)
        } else {
            self.into()
        }
    }

    /// Each value, with what stands before it.
    fn entries(&self) -> impl Iterator<Item = (String, &Literal)> {
        let items = self.items.iter().map(|item| (String::new(), item));
        items.chain(self.fields.iter().map(|(key, value)| (format!("{key} = "), value)))
    }
}
