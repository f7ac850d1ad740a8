//! Parts that are much alike become one function, which takes what differs between them.

use std::collections::BTreeMap;

use super::{Literal, MOST_FUNCTIONS, Names, Part, Table};

/// Parts must share this many fields, and at least half of theirs, to be worth a function.
const SHARED_FIELDS: usize = 3;

pub struct Function {
    pub name: String,
    pub has_argument: bool,
    pub body: Part,
}

fn height(part: &Part) -> usize {
    part.children.iter().map(|child| height(child) + 1).max().unwrap_or(0)
}

fn of_height<'a>(part: &'a mut Part, wanted: usize, found: &mut Vec<&'a mut Part>) {
    if part.call.is_none() && height(part) == wanted {
        found.push(part);
    } else {
        part.children.iter_mut().for_each(|child| of_height(child, wanted, found));
    }
}

/// Whether two have a value in common. An outer function's argument cannot move to an inner one.
fn is_common(key: &str, value: &Literal, other: &Part) -> bool {
    other.fields.get(key) == Some(value)
        && !matches!(value, Literal::Code(code) if code.starts_with("own."))
}

/// The fields that two trees share and the most that either has, if they have one shape.
fn likeness(a: &Part, b: &Part) -> Option<[usize; 2]> {
    let shared = a.fields.fields.iter().filter(|(key, value)| is_common(key, value, b)).count();
    let own = [shared, a.fields.fields.len().max(b.fields.fields.len())];
    let add =
        |sum: [usize; 2], (a, b)| likeness(a, b).map(|more| [sum[0] + more[0], sum[1] + more[1]]);
    (a.children.len() == b.children.len())
        .then(|| a.children.iter().zip(&b.children).try_fold(own, add))?
}

/// One tree for several. What differs goes to each one's `arguments`.
fn merge(parts: &[&Part], prefix: &str, names: &mut Names, arguments: &mut [Table]) -> Part {
    let mut body = Part::default();
    for (key, value) in parts.iter().flat_map(|part| &part.fields.fields) {
        if body.fields.get(key).is_some() {
            continue;
        }
        if parts.iter().all(|part| is_common(key, value, part)) {
            body.fields.set(key, value.clone());
            continue;
        }
        let name = names.fresh(&format!("{prefix} {key}"), "part");
        body.fields.set(key, Literal::code(format!("own.{name}")));
        for (own, part) in arguments.iter_mut().zip(parts) {
            own.maybe(&name, part.fields.get(key).cloned());
        }
    }
    for (index, first) in parts[0].children.iter().enumerate() {
        let children: Vec<_> = parts.iter().map(|part| &part.children[index]).collect();
        let prefix = if first.name.contains(|c: char| c.is_ascii_alphabetic()) {
            &first.name
        } else {
            "child"
        };
        let prefix: String = prefix.chars().take(20).collect();
        body.children.push(merge(&children, &prefix, names, arguments));
    }
    Part { name: parts[0].name.clone(), ..body }
}

fn share(group: &mut [&mut Part], names: &mut Names) -> Function {
    let mut arguments = vec![Table::default(); group.len()];
    let parts: Vec<_> = group.iter().map(|part| &**part).collect();
    let body = merge(&parts, "", &mut Names::default(), &mut arguments);
    let name = names.fresh(&body.name, "part");
    let has_argument = arguments.iter().any(|own| !own.fields.is_empty());
    for (part, own) in group.iter_mut().zip(arguments) {
        let call = if has_argument {
            Literal::Call(name.clone(), own)
        } else {
            Literal::code(format!("{name}()"))
        };
        **part = Part { call: Some(call), ..Part::default() };
    }
    Function { name, has_argument, body }
}

/// Puts calls in the place of parts, and gives the functions, each before those that call it.
pub fn extract(parts: &mut [Part], names: &mut Names) -> Vec<Function> {
    let mut functions = Vec::<Function>::new();
    for wanted in (0..=parts.iter().map(height).max().unwrap_or(0)).rev() {
        let room = MOST_FUNCTIONS - functions.len();
        let mut found = Vec::new();
        let within = functions.iter_mut().flat_map(|function| &mut function.body.children);
        parts.iter_mut().chain(within).for_each(|part| of_height(part, wanted, &mut found));
        let mut groups = BTreeMap::<usize, Vec<&mut Part>>::new();
        for (index, part) in found.into_iter().filter(|part| !part.has_call()).enumerate() {
            let is_alike = |other: &Part| {
                likeness(other, part)
                    .is_some_and(|[shared, all]| shared >= SHARED_FIELDS && 2 * shared >= all)
            };
            let first = groups
                .iter()
                .find(|(_, group)| is_alike(group[0]))
                .map_or(index, |(first, _)| *first);
            groups.entry(first).or_default().push(part);
        }
        let repeated = groups.into_values().filter(|group| group.len() > 1).take(room);
        let made: Vec<_> = repeated.map(|mut group| share(&mut group, names)).collect();
        functions.splice(..0, made);
    }
    functions
}
