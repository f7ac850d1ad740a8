//! A glTF file's buffers, accessors and images. Every index and length is checked.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec4;
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};
use rustc_hash::FxHashMap;

use crate::assets::{decode, picture};
use crate::base::error::{Error, Result, abridged};
use crate::base::limits::{Budget, Charge};
use crate::frame::{Flipbook, Sampling, Texture};

/// Reads a file in the glTF file's folder, by a name that has no `..` in it.
pub type ReadBeside<'a> = &'a dyn Fn(&str) -> Result<Arc<[u8]>>;

/// What an item of JSON may take once it is parsed.
const ITEM_BYTES: usize = 256;

/// The document, a `.glb`'s own buffer, and their memory.
pub fn parse(
    file: &str,
    bytes: &[u8],
    budget: &Arc<Budget>,
) -> Result<(Root, Option<Vec<u8>>, Charge)> {
    let broken = |cause: &dyn Display| {
        Error::file(file, format!("it is not glTF 2.0, or it is damaged: {cause}"))
    };
    let (text, blob) = match bytes.strip_prefix(b"glTF") {
        // The crate takes the header's length from the whole without a check.
        Some(rest)
            if rest.get(4..8).is_none_or(|length| length[0] < 12 && length[1..] == [0; 3]) =>
        {
            return Err(broken(&"it is cut short"));
        }
        Some(_) => gltf::Glb::from_slice(bytes)
            .map(|glb| (glb.json, glb.bin))
            .map_err(|cause| broken(&cause))?,
        None => (Cow::Borrowed(bytes), None),
    };
    let (text, mut charge) = decode(file, &text, budget)?;
    // Embedded buffers are long strings, which do not grow.
    let items = text.bytes().filter(|byte| matches!(byte, b',' | b'{')).count();
    charge.try_grow(ITEM_BYTES * items + bytes.len())?;
    let root = json::deserialize::from_str(text.trim_end_matches('\0'))
        .map_err(|cause| broken(&abridged(&cause.to_string())))?;
    Ok((root, blob.map(Cow::into_owned), charge))
}

/// A list of numbers or vectors in a buffer.
pub struct Accessor {
    pub count: usize,
    buffer: Arc<[u8]>,
    start: usize,
    stride: usize,
    kind: ComponentType,
    components: usize,
    is_normalized: bool,
}

impl Accessor {
    pub fn component(&self, index: usize, component: usize) -> Option<f64> {
        let at = (index < self.count)
            .then(|| self.start + index * self.stride + component * self.kind.size())?;
        let bytes = &self.buffer[at..];
        let (number, largest) = match self.kind {
            ComponentType::I8 => (f64::from(*bytes.first()? as i8), 127.0),
            ComponentType::U8 => (f64::from(*bytes.first()?), 255.0),
            ComponentType::I16 => (f64::from(i16::from_le_bytes(*bytes.first_chunk()?)), 32767.0),
            ComponentType::U16 => (f64::from(u16::from_le_bytes(*bytes.first_chunk()?)), 65535.0),
            ComponentType::U32 => (f64::from(u32::from_le_bytes(*bytes.first_chunk()?)), 1.0),
            ComponentType::F32 => (f64::from(f32::from_le_bytes(*bytes.first_chunk()?)), 1.0),
        };
        Some(if self.is_normalized { number / largest } else { number })
    }

    /// Components that it lacks are those of (0, 0, 0, 1).
    pub fn get(&self, index: usize) -> Option<Vec4> {
        let mut vector = Vec4::W;
        for component in 0..self.components.min(4) {
            vector[component] = self.component(index, component)? as f32;
        }
        Some(vector)
    }
}

pub struct Document<'a> {
    pub budget: &'a Arc<Budget>,
    file: &'a str,
    root: &'a Root,
    blob: Option<&'a [u8]>,
    read: ReadBeside<'a>,
    buffers: FxHashMap<usize, (Arc<[u8]>, Charge)>,
    textures: FxHashMap<usize, Arc<Texture>>,
}

impl<'a> Document<'a> {
    pub fn new(
        file: &'a str,
        root: &'a Root,
        blob: Option<&'a [u8]>,
        read: ReadBeside<'a>,
        budget: &'a Arc<Budget>,
    ) -> Self {
        Self {
            budget,
            file,
            root,
            blob,
            read,
            buffers: FxHashMap::default(),
            textures: FxHashMap::default(),
        }
    }

    pub fn refuse(&self, cause: impl Display) -> Error {
        Error::file(self.file, cause)
    }

    pub fn get<T>(&self, index: Index<T>, what: &str) -> Result<&'a T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| self.refuse(format!("there is no {what} {index}")))
    }

    fn fetch(&self, uri: &str) -> Result<Arc<[u8]>> {
        if let Some((_, data)) =
            uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"))
        {
            return Ok(BASE64_STANDARD
                .decode(data)
                .map_err(|_| self.refuse("its embedded data is not Base64"))?
                .into());
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if name.starts_with('/') || name.contains(':') || name.split('/').any(|part| part == "..") {
            return Err(
                self.refuse(format!("it points outside its own folder, to '{}'", abridged(uri)))
            );
        }
        (self.read)(name.trim_start_matches("./")).map_err(|error| match error {
            Error::File { .. } => self.refuse(error),
            other => other,
        })
    }

    fn view(&mut self, index: Index<json::buffer::View>) -> Result<BufferView> {
        let view = self.get(index, "buffer view")?;
        if !self.buffers.contains_key(&view.buffer.value()) {
            let bytes = match (&self.get(view.buffer, "buffer")?.uri, self.blob) {
                (Some(uri), _) => self.fetch(uri)?,
                (None, Some(blob)) => blob.into(),
                (None, None) => {
                    return Err(self.refuse(format!("buffer {} has no data", view.buffer)));
                }
            };
            self.buffers
                .insert(view.buffer.value(), (bytes.clone(), self.budget.reserve(bytes.len())?));
        }
        let (buffer, start) = (
            self.buffers[&view.buffer.value()].0.clone(),
            view.byte_offset.map_or(0, |offset| offset.0),
        );
        let end = start.checked_add(view.byte_length.0).filter(|end| *end <= buffer.len() as u64);
        let end = end.ok_or_else(|| {
            self.refuse(format!("buffer view {index} reaches past the end of its buffer"))
        })?;
        Ok((buffer, start as usize..end as usize, view.byte_stride.map(|stride| stride.0)))
    }

    pub fn accessor(&mut self, index: Index<json::Accessor>) -> Result<Accessor> {
        let accessor = self.get(index, "accessor")?;
        let (Checked::Valid(GenericComponentType(kind)), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(self.refuse(format!("accessor {index} has an unknown type")));
        };
        let Some(view) = accessor.buffer_view.filter(|_| accessor.sparse.is_none()) else {
            return Err(
                self.refuse(format!("accessor {index} is sparse or compressed; export it plainly"))
            );
        };
        let ((buffer, within, stride), components) = (self.view(view)?, shape.multiplicity());
        let (size, offset, count) = (
            components * kind.size(),
            accessor.byte_offset.map_or(0, |offset| offset.0),
            accessor.count.0,
        );
        let stride = stride.unwrap_or(0).max(size);
        if u128::from(offset) + u128::from(count.saturating_sub(1)) * stride as u128 + size as u128
            > within.len() as u128
        {
            return Err(
                self.refuse(format!("accessor {index} reaches past the end of its buffer view"))
            );
        }
        let start = within.start + offset as usize;
        Ok(Accessor {
            count: count as usize,
            buffer,
            start,
            stride,
            kind,
            components,
            is_normalized: accessor.normalized,
        })
    }

    pub fn texture(&mut self, index: Index<json::Image>) -> Result<Arc<Texture>> {
        if let Some(texture) = self.textures.get(&index.value()) {
            return Ok(texture.clone());
        }
        let image = self.get(index, "image")?;
        let (bytes, within) = match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.view(view).map(|(buffer, within, _)| (buffer, within))?,
            (None, Some(uri)) => self.fetch(uri).map(|bytes| (bytes.clone(), 0..bytes.len()))?,
            (None, None) => return Err(self.refuse(format!("image {index} has no data"))),
        };
        let name = format!("{}: image {index}", self.file);
        let texture = picture::load(
            &name,
            &bytes[within],
            Flipbook::default(),
            Sampling::default(),
            self.budget,
        )?;
        Ok(self.textures.entry(index.value()).or_insert(texture).clone())
    }
}

/// A view's buffer, its place there, and its stride.
type BufferView = (Arc<[u8]>, Range<usize>, Option<usize>);
