//! The editor's tree of elements, from its XML or from the packed form in an .efkefc.

use std::collections::BTreeMap;
use std::io::Read;
use std::rc::Rc;

use dps_common::budget::MIB;
use quick_xml::events::Event;

use super::bytes::Bytes;
use crate::reader::{Parsed, text};

const DEEPEST: usize = 100;
const MOST_ELEMENTS: usize = 2_000_000;
const LARGEST_UNPACKED: usize = 32 * MIB;

#[derive(Debug, Default)]
pub struct Element {
    pub name: Rc<str>,
    pub text: Rc<str>,
    pub children: Vec<Element>,
}

fn check_size(depth: usize, count: &mut usize) -> Parsed<()> {
    *count += 1;
    if depth > DEEPEST {
        return Err(format!("its elements nest deeper than the limit of {DEEPEST}"));
    }
    if *count > MOST_ELEMENTS {
        return Err(format!("it has more than the limit of {MOST_ELEMENTS} elements"));
    }
    Ok(())
}

/// The editor opens either form under either extension.
pub fn read(bytes: &[u8]) -> Parsed<Element> {
    let root = bytes.strip_prefix(b"EFKE").map_or_else(|| from_xml(bytes), from_chunks)?;
    root.filter(|root| &*root.name == "EffekseerProject")
        .ok_or_else(|| "it has no EffekseerProject, so it is no effect of Effekseer's".into())
}

fn from_xml(bytes: &[u8]) -> Parsed<Option<Element>> {
    let source = text(bytes)?;
    let mut xml = quick_xml::Reader::from_str(&source);
    xml.config_mut().expand_empty_elements = true;
    let damaged =
        |cause: &dyn std::fmt::Display| format!("it is cut short, or is not XML: {cause}");
    // Each with the place where its text starts.
    let mut open = Vec::<(Element, usize)>::new();
    let mut count = 0;
    loop {
        let before = xml.buffer_position() as usize;
        match xml.read_event().map_err(|cause| damaged(&cause))? {
            Event::Start(tag) => {
                check_size(open.len(), &mut count)?;
                let element = Element { name: tag.name().as_ref().into(), ..Element::default() };
                open.push((element, xml.buffer_position() as usize));
            }
            Event::End(_) => {
                let Some((mut element, start)) = open.pop() else { return Ok(None) };
                if element.children.is_empty() {
                    let written = source.get(start..before).unwrap_or_default().trim();
                    element.text = quick_xml::escape::unescape(written)
                        .map_err(|cause| damaged(&cause))?
                        .into();
                }
                match open.last_mut() {
                    Some((parent, _)) => parent.children.push(element),
                    None => return Ok(Some(element)),
                }
            }
            Event::Eof if open.is_empty() => return Ok(None),
            Event::Eof => return Err("it is cut short".into()),
            _ => {}
        }
    }
}

fn from_chunks(bytes: &[u8]) -> Parsed<Option<Element>> {
    let mut file = Bytes(bytes);
    let _version = file.word()?;
    let mut unpacked = Vec::new();
    let mut unpacker =
        flate2::read::ZlibDecoder::new(file.chunk("EDIT")?).take(LARGEST_UNPACKED as u64 + 1);
    unpacker.read_to_end(&mut unpacked).map_err(|cause| format!("it is damaged: {cause}"))?;
    if unpacked.len() > LARGEST_UNPACKED {
        return Err(format!("it unpacks to more than the limit of {} MiB", LARGEST_UNPACKED / MIB));
    }
    let mut bytes = Bytes(&unpacked);
    let names = table(&mut bytes)?;
    let values = table(&mut bytes)?;
    Ok(Packed { bytes, names, values, count: 0 }.list(0)?.into_iter().next())
}

fn table(bytes: &mut Bytes) -> Parsed<BTreeMap<u16, Rc<str>>> {
    let count = bytes.short()?;
    let entry = |_| {
        let length = bytes.short()?;
        let text = String::from_utf8_lossy(bytes.take(length.into())?);
        Ok((bytes.short()?, text.into()))
    };
    (0..count).map(entry).collect()
}

struct Packed<'a> {
    bytes: Bytes<'a>,
    names: BTreeMap<u16, Rc<str>>,
    values: BTreeMap<u16, Rc<str>>,
    count: usize,
}

impl Packed<'_> {
    fn list(&mut self, depth: usize) -> Parsed<Vec<Element>> {
        (0..self.bytes.short()?).map(|_| self.element(depth)).collect()
    }

    fn element(&mut self, depth: usize) -> Parsed<Element> {
        const UNKNOWN: &str = "it is damaged: a key is not in its table";
        check_size(depth, &mut self.count)?;
        let name = self.names.get(&self.bytes.short()?).ok_or(UNKNOWN)?.clone();
        let mut element = Element { name, ..Element::default() };
        if self.bytes.word()? != 0 {
            element.text = self.values.get(&self.bytes.short()?).ok_or(UNKNOWN)?.clone();
        }
        if self.bytes.word()? != 0 {
            element.children = self.list(depth + 1)?;
        }
        Ok(element)
    }
}
