//! The text of a `.tscn` or `.tres` file: sections of `key = value` lines.

use std::collections::BTreeMap;

use crate::reader::{Parsed, quoted};

const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum GodotValue {
    Number(f64),
    /// A string, or a bare word such as `true`.
    Text(String),
    /// Such as `Vector2(1, 2)` or `PackedFloat32Array(...)`, of which nothing else is needed.
    Numbers(Vec<f64>),
    /// Such as `SubResource("a")`, by its name.
    Call(String, Vec<GodotValue>),
    List(Vec<GodotValue>),
    Dictionary(GodotFields),
}

pub type GodotFields = BTreeMap<String, GodotValue>;

#[derive(Debug, Default)]
pub struct GodotSection {
    pub tag: String,
    pub header: GodotFields,
    pub fields: GodotFields,
}

impl GodotValue {
    /// A resource's id is a number in Godot 3.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }
}

impl GodotSection {
    pub fn attribute(&self, name: &str) -> String {
        self.header.get(name).map(GodotValue::text).unwrap_or_default()
    }
}

struct Parser<'a> {
    rest: &'a str,
}

pub fn parse(text: &str) -> Parsed<Vec<GodotSection>> {
    let mut parser = Parser { rest: text };
    parser.sections().map_err(|expected| {
        let line = 1 + text[..text.len() - parser.rest.len()].matches('\n').count();
        match parser.rest.lines().next() {
            Some(found) => format!("line {line}: expected {expected}, got {}", quoted(found)),
            None => format!("it is cut short: line {line} ends before {expected}"),
        }
    })
}

/// With what was expected.
type Step<T> = Result<T, &'static str>;

impl<'a> Parser<'a> {
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with([';', '#']) {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
    }

    fn take(&mut self, mark: char) -> bool {
        self.skip_space();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.skip_space();
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        word
    }

    fn word(&mut self) -> &'a str {
        self.take_until(|c| !c.is_alphanumeric() && !"_.+-".contains(c))
    }

    fn sections(&mut self) -> Step<Vec<GodotSection>> {
        let mut sections = Vec::<GodotSection>::new();
        while {
            self.skip_space();
            !self.rest.is_empty()
        } {
            if self.take('[') {
                let mut section =
                    GodotSection { tag: self.word().into(), ..GodotSection::default() };
                while !self.take(']') {
                    self.field(&mut section.header)?;
                }
                sections.push(section);
            } else {
                self.field(
                    &mut sections.last_mut().ok_or("[gd_scene], as a Godot scene starts")?.fields,
                )?;
            }
        }
        Ok(sections)
    }

    fn field(&mut self, fields: &mut GodotFields) -> Step<()> {
        let key = if self.take('"') {
            self.string()?
        } else {
            self.take_until(|c| c == '=' || c == '\n').trim().into()
        };
        self.take('=').then_some(()).ok_or("'='")?;
        fields.insert(key, self.value(0)?);
        Ok(())
    }

    /// After its opening quote.
    fn string(&mut self) -> Step<String> {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next() {
            self.rest = characters.as_str();
            match character {
                '"' => return Ok(text),
                '\\' => text.extend(characters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    other => other,
                })),
                other => text.push(other),
            }
        }
        self.rest = "";
        Err("the end of a string")
    }

    /// Up to `end`, with commas or colons between them.
    fn items(&mut self, end: char, depth: usize, mut add: impl FnMut(GodotValue)) -> Step<()> {
        while !self.take(end) {
            add(self.value(depth + 1)?);
            _ = self.take(',') || self.take(':');
        }
        Ok(())
    }

    fn list(&mut self, end: char, depth: usize) -> Step<Vec<GodotValue>> {
        let mut items = Vec::new();
        self.items(end, depth, |item| items.push(item)).map(|()| items)
    }

    fn value(&mut self, depth: usize) -> Step<GodotValue> {
        if depth > DEEPEST {
            return Err("values that nest no deeper than 32");
        }
        _ = self.take('&') || self.take('^');
        if self.take('"') {
            return self.string().map(GodotValue::Text);
        } else if self.take('[') {
            return self.list(']', depth).map(GodotValue::List);
        } else if self.take('{') {
            return Ok(GodotValue::Dictionary(
                self.list('}', depth)?
                    .as_chunks::<2>()
                    .0
                    .iter()
                    .map(|[key, value]| (key.text(), value.clone()))
                    .collect(),
            ));
        }
        let word = Some(self.word()).filter(|word| !word.is_empty()).ok_or("a value")?;
        // The types of a typed array or dictionary.
        if let ("Array" | "Dictionary", Some(rest)) = (word, self.rest.strip_prefix('[')) {
            self.rest = rest;
            self.list(']', depth)?;
        }
        let Some(rest) = self.rest.strip_prefix('(') else {
            return Ok(word
                .parse()
                .map_or_else(|_| GodotValue::Text(word.into()), GodotValue::Number));
        };
        let mut numbers = Vec::new();
        let mut others = Vec::new();
        self.rest = rest;
        self.items(')', depth, |item| match item {
            GodotValue::Number(number) if !word.ends_with("Resource") => numbers.push(number),
            other => others.push(other),
        })?;
        Ok(if others.is_empty() {
            GodotValue::Numbers(numbers)
        } else {
            GodotValue::Call(word.into(), others)
        })
    }
}
