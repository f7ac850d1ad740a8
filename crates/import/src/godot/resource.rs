//! The files of a Godot project, and the properties of the nodes and resources in them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;

use super::syntax::{self, GodotSection, GodotValue};
use crate::LARGEST_FILE;
use crate::reader::{Parsed, Reader, number, quoted, text};

pub struct GodotDocument {
    pub sections: Vec<GodotSection>,
    /// Or else Godot 4.
    pub is_old: bool,
    /// Its folder, as `res://` and a path, or else from the folder of the file that is imported.
    folder: String,
    /// The sections of resources, by whether they are external and by id.
    ids: HashMap<(bool, String), usize>,
    /// By section, the properties that have been asked for.
    read: RefCell<BTreeMap<usize, BTreeSet<String>>>,
}

impl GodotDocument {
    pub fn parse(bytes: &[u8], path: &str) -> Parsed<Rc<Self>> {
        if bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC") {
            return Err("it is in Godot's binary format; save it as text".into());
        }
        let sections = syntax::parse(&text(bytes)?)?;
        let first = sections
            .first()
            .filter(|first| first.tag.starts_with("gd_"))
            .ok_or("it does not start with [gd_scene], so it is no Godot scene")?;
        let is_old = match &*first.attribute("format") {
            "2" => true,
            "3" | "4" => false,
            other => {
                return Err(format!(
                    "its format is {}, which is not of Godot 3 or 4",
                    quoted(other)
                ));
            }
        };
        let resources =
            (0..).zip(&sections).filter(|(_, section)| section.tag.ends_with("_resource"));
        let ids = resources
            .map(|(index, section)| {
                ((section.tag == "ext_resource", section.attribute("id")), index)
            })
            .collect();
        Ok(Rc::new(Self {
            is_old,
            folder: path[..path.rfind('/').map_or(0, |slash| slash + 1)].into(),
            ids,
            sections,
            read: RefCell::default(),
        }))
    }

    /// The resources of which anything has been asked.
    pub fn resources_read(self: &Rc<Self>) -> Vec<GodotObject> {
        let read = self.read.borrow();
        let resources = read.keys().filter(|index| self.sections[**index].tag != "node");
        resources.map(|index| GodotObject::of(self, *index)).collect()
    }
}

/// Finds a project's files, and parses each once.
#[derive(Default)]
pub struct Project {
    /// How far above the scene `project.godot` is.
    root: Option<usize>,
    documents: RefCell<BTreeMap<String, Parsed<Rc<GodotDocument>>>>,
    bytes: RefCell<usize>,
}

impl Project {
    pub fn find(reader: &Reader) -> Self {
        let root = (0..reader.surroundings.folders())
            .find(|up| reader.read(*up, "project.godot").is_ok_and(|file| file.is_some()));
        Self { root, ..Self::default() }
    }

    pub fn read(&self, path: &str, reader: &Reader) -> Parsed<Arc<[u8]>> {
        let found = match (path.strip_prefix("res://"), self.root) {
            (None, _) => reader.read(0, path)?,
            (Some(path), Some(root)) => reader.read(root, path)?,
            (Some(path), None) => (0..reader.surroundings.folders())
                .find_map(|up| reader.read(up, path).transpose())
                .transpose()?,
        };
        found.ok_or_else(|| "there is no such file".into())
    }

    /// Those that have been parsed so far.
    pub fn documents(&self) -> Vec<Rc<GodotDocument>> {
        self.documents.borrow().values().flatten().cloned().collect()
    }

    pub fn document(&self, path: &str, reader: &Reader) -> Parsed<Rc<GodotDocument>> {
        let load = || {
            let bytes = self.read(path, reader)?;
            if self.bytes.replace_with(|before| *before + bytes.len()) + bytes.len() > LARGEST_FILE
            {
                return Err("the scene's resources are larger than the limit".into());
            }
            GodotDocument::parse(&bytes, path)
        };
        self.documents.borrow_mut().entry(path.into()).or_insert_with(load).clone()
    }
}

/// What a property refers to.
pub enum Reference {
    Inner(GodotObject),
    /// By its path.
    File(String),
}

/// A node or a resource. A node of an instanced scene has a section in each scene that changes it,
/// and the last counts first.
#[derive(Clone)]
pub struct GodotObject {
    pub class: String,
    pub layers: Vec<(Rc<GodotDocument>, usize)>,
}

impl GodotObject {
    pub fn of(document: &Rc<GodotDocument>, index: usize) -> Self {
        let section = &document.sections[index];
        let class = if section.tag == "resource" { &document.sections[0] } else { section }
            .attribute("type");
        Self { class, layers: vec![(document.clone(), index)] }
    }

    pub fn empty() -> Self {
        Self { class: String::new(), layers: Vec::new() }
    }

    /// The names of its properties that nothing has asked for.
    pub fn unread_keys(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().flat_map(|(document, index)| {
            let is_read =
                |key| document.read.borrow().get(index).is_some_and(|read| read.contains(key));
            document.sections[*index]
                .fields
                .keys()
                .map(String::as_str)
                .filter(move |key| !is_read(*key))
        })
    }

    fn find(&self, key: &str) -> Option<(&Rc<GodotDocument>, &GodotValue)> {
        for (document, index) in &self.layers {
            let is_set = document.sections[*index].fields.contains_key(key);
            document
                .read
                .borrow_mut()
                .entry(*index)
                .or_default()
                .extend(is_set.then(|| key.into()));
        }
        self.layers.iter().rev().find_map(|(document, index)| {
            Some((document, document.sections[*index].fields.get(key)?))
        })
    }

    pub fn value(&self, key: &str) -> Option<&GodotValue> {
        self.find(key)
            .map(|(_, value)| value)
            .filter(|value| !matches!(value, GodotValue::Text(word) if word == "null"))
    }

    pub fn number(&self, key: &str, default: f64) -> Parsed<f64> {
        self.value(key).map_or(Ok(default), |value| {
            number(key, if let GodotValue::Number(own) = value { Some(*own) } else { None })
        })
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.value(key).map_or(default, |value| value.text() == "true")
    }

    pub fn numbers(&self, key: &str, default: &[f64]) -> Parsed<Vec<f64>> {
        match self.value(key) {
            None => Ok(default.into()),
            Some(GodotValue::Numbers(all)) => {
                all.iter().map(|own| number(key, Some(*own))).collect()
            }
            Some(_) => Err(format!("{} is not a list of numbers", quoted(key))),
        }
    }

    /// What it has too few of is the default's.
    pub fn array<const N: usize>(&self, key: &str, default: [f64; N]) -> Parsed<[f64; N]> {
        let given = self.numbers(key, &[])?;
        Ok(std::array::from_fn(|index| given.get(index).copied().unwrap_or(default[index])))
    }

    pub fn vector(&self, key: &str, default: DVec3) -> Parsed<DVec3> {
        self.array(key, default.into()).map(DVec3::from)
    }

    pub fn reference(&self, key: &str) -> Parsed<Option<Reference>> {
        self.find(key).map_or(Ok(None), |(document, value)| follow(document, value))
    }

    /// The resource that a property names. One whose file cannot be read is a warning.
    pub fn resource(
        &self,
        key: &str,
        project: &Project,
        reader: &mut Reader,
    ) -> Parsed<Option<Self>> {
        Ok(match self.reference(key)? {
            Some(Reference::Inner(object)) => Some(object),
            Some(Reference::File(path)) => Self::load(&path, project, reader)
                .inspect_err(|cause| reader.warn(&path, &format!("it is left out: {cause}")))
                .ok(),
            None => None,
        })
    }

    pub fn load(path: &str, project: &Project, reader: &Reader) -> Parsed<Self> {
        let document = project.document(path, reader)?;
        let main = document
            .sections
            .iter()
            .position(|section| section.tag == "resource")
            .ok_or("it has no [resource]")?;
        Ok(Self::of(&document, main))
    }
}

pub fn follow(document: &Rc<GodotDocument>, value: &GodotValue) -> Parsed<Option<Reference>> {
    let GodotValue::Call(kind, arguments) = value else { return Ok(None) };
    let is_external = kind == "ExtResource";
    let id = arguments[0].text();
    let index = *document
        .ids
        .get(&(is_external, id.clone()))
        .ok_or_else(|| format!("it names a resource {} that it does not have", quoted(&id)))?;
    Ok(Some(match document.sections[index].attribute("path") {
        _ if !is_external => Reference::Inner(GodotObject::of(document, index)),
        path if path.starts_with("res://") => Reference::File(path),
        path => Reference::File(document.folder.clone() + &path),
    }))
}
