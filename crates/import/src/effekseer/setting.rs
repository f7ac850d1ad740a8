//! A place in the editor's tree. What a file leaves out has its default.

use std::cell::OnceCell;

use super::document::Element;
use crate::reader::number;
use crate::values::Interval;

/// The editor's version, in an order that can be compared: 1.50β3 is `(1500, 13)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32, u32);

impl Version {
    pub const fn alpha(number: u32, step: u32) -> Self {
        Self(number, step)
    }

    pub const fn beta(number: u32, step: u32) -> Self {
        Self(number, 10 + step)
    }

    fn parse(text: &str) -> Self {
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let (digits, rest) = text.split_at(end);
        let number =
            digits.splitn(3, '.').take(2).collect::<Vec<_>>().join(".").parse().unwrap_or(0.0_f64);
        let stage = |(mark, base): (&str, u32)| {
            Some(base + rest.strip_prefix(mark)?.parse::<u8>().map_or(0, u32::from))
        };
        let stage = [("α", 0), ("β", 10), ("RC", 20)].into_iter().find_map(stage);
        Self((number * 1000.0).round() as u32, stage.unwrap_or(30))
    }
}

/// What all the places in one file share.
#[derive(Default)]
pub struct Project {
    pub version: Version,
    /// The first value that was read and made no sense.
    pub fault: OnceCell<String>,
}

impl Project {
    pub fn of(root: &Element) -> Self {
        let version = Version::parse(Self::default().at(root).get("ToolVersion").text());
        Self { version, ..Self::default() }
    }

    pub fn at<'a>(&'a self, element: &'a Element) -> Setting<'a> {
        Setting { element: Some(element), project: self }
    }
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    element: Option<&'a Element>,
    project: &'a Project,
}

impl<'a> Setting<'a> {
    /// By names with slashes between them.
    pub fn get(self, path: &str) -> Self {
        let step =
            |at: &'a Element, name: &str| at.children.iter().find(|child| &*child.name == name);
        Self {
            element: self.element.and_then(|start| path.split('/').try_fold(start, step)),
            ..self
        }
    }

    /// For what one version has here, and another there.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn exists(self) -> bool {
        self.element.is_some()
    }

    pub fn is_before(self, version: Version) -> bool {
        self.project.version < version
    }

    pub fn name(self) -> &'a str {
        self.element.map_or("", |element| &element.name)
    }

    pub fn text(self) -> &'a str {
        self.element.map_or("", |element| &element.text)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let all = self.element.map_or(&[][..], |element| &element.children);
        all.iter().map(move |child| Self { element: Some(child), ..self })
    }

    /// Whether it or anything below it, but for other nodes, passes a test.
    pub fn has(self, test: &impl Fn(Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.name() != "Children" && child.has(test))
    }

    pub fn number(self, default: f64) -> f64 {
        if self.text().is_empty() {
            return default;
        }
        number(self.name(), self.text().replace(',', ".").parse().ok()).unwrap_or_else(|cause| {
            self.project.fault.get_or_init(|| cause);
            default
        })
    }

    /// One of an enumeration.
    pub fn choice(self, default: i32) -> i32 {
        self.number(default.into()) as i32
    }

    pub fn flag(self, default: bool) -> bool {
        if self.text().is_empty() { default } else { self.text().eq_ignore_ascii_case("true") }
    }

    /// An even draw, or a plain number.
    pub fn draw(self, default: f64) -> Interval {
        let plain = self.number(default);
        Interval::between(self.get("Min").number(plain), self.get("Max").number(plain))
    }

    /// A whole number that may be infinite.
    pub fn count(self) -> Option<f64> {
        (!self.get("Infinite").flag(false))
            .then(|| self.get("Value").or(self).number(1.0).round().max(1.0))
    }

    pub fn vector<const N: usize>(self, defaults: [f64; N]) -> [f64; N] {
        std::array::from_fn(|axis| self.get(["X", "Y", "Z", "W"][axis]).number(defaults[axis]))
    }

    /// From 0 to 255.
    pub fn color(self, defaults: [f64; 4]) -> [f64; 4] {
        std::array::from_fn(|index| {
            self.get(["R", "G", "B", "A"][index]).number(defaults[index]).clamp(0.0, 255.0)
        })
    }
}
