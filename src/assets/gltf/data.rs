//! A glTF file's buffers, accessors and images. Every index and length is checked.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use dps_common::budget::{Budget, Charge};
use dps_common::text::abridged;
use glam::{Mat4, Vec4};
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, sparse};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root, Value};
use rustc_hash::FxHashMap;

use crate::assets::{decode, picture};
use crate::base::error::{Error, Result};
use crate::frame::{Flipbook, Sampling, Texture};

/// Reads a file in the glTF file's folder, by a name that has no `..` in it.
pub type ReadBeside<'a> = &'a dyn Fn(&str) -> Result<Arc<[u8]>>;

/// What an item of JSON may take once it is parsed.
const ITEM_BYTES: usize = 256;

pub struct GltfResult {
    root: Root,
    /// As they are written, as the crate keeps none of their extensions.
    materials: Value,
    animations: Value,
    /// A `.glb`'s own buffer.
    blob: Option<Vec<u8>>,
    _charge: Charge,
}

pub fn parse(file: &str, bytes: &[u8], budget: &Arc<Budget>) -> Result<GltfResult> {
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
    let failed = |cause: json::Error| broken(&abridged(&cause.to_string()));
    let mut whole: Value =
        json::deserialize::from_str(text.trim_end_matches('\0')).map_err(failed)?;
    // The crate would refuse some of these that are valid. Animations are read as they are written.
    let [animations, _] = ["animations", "cameras"].map(|key| whole.as_object_mut()?.remove(key));
    Ok(GltfResult {
        materials: whole["materials"].clone(),
        root: json::deserialize::from_value(whole).map_err(failed)?,
        animations: animations.unwrap_or_default(),
        blob: blob.map(Cow::into_owned),
        _charge: charge,
    })
}

/// A list of numbers or vectors.
pub struct Accessor {
    pub count: usize,
    /// With none, all are 0.
    items: Option<Items>,
    /// The rising indexes of the items that are replaced, and what replaces them.
    sparse: Option<(Items, Items)>,
    components: usize,
    is_normalized: bool,
}

/// Evenly spaced in a buffer.
struct Items {
    count: usize,
    buffer: Arc<[u8]>,
    start: usize,
    stride: usize,
    kind: ComponentType,
}

impl Items {
    fn component(&self, index: usize, component: usize, is_normalized: bool) -> Option<f64> {
        let bytes =
            self.buffer.get(self.start + index * self.stride + component * self.kind.size()..)?;
        let (number, largest) = match self.kind {
            ComponentType::I8 => (f64::from(*bytes.first()? as i8), 127.0),
            ComponentType::U8 => (f64::from(*bytes.first()?), 255.0),
            ComponentType::I16 => (f64::from(i16::from_le_bytes(*bytes.first_chunk()?)), 32767.0),
            ComponentType::U16 => (f64::from(u16::from_le_bytes(*bytes.first_chunk()?)), 65535.0),
            ComponentType::U32 => (f64::from(u32::from_le_bytes(*bytes.first_chunk()?)), 1.0),
            ComponentType::F32 => (f64::from(f32::from_le_bytes(*bytes.first_chunk()?)), 1.0),
        };
        Some(if is_normalized { number / largest } else { number })
    }

    /// The place of a number among rising ones.
    fn find(&self, number: usize) -> Option<usize> {
        let mut low = 0;
        let mut high = self.count;
        while low < high {
            let middle = low.midpoint(high);
            match (self.component(middle, 0, false)? as usize).cmp(&number) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl Accessor {
    pub fn component(&self, index: usize, component: usize) -> Option<f64> {
        if index >= self.count || component >= self.components {
            return None;
        }
        let replaced =
            self.sparse.as_ref().and_then(|(indexes, values)| Some((values, indexes.find(index)?)));
        match replaced.or(self.items.as_ref().map(|items| (items, index))) {
            Some((items, index)) => items.component(index, component, self.is_normalized),
            None => Some(0.0),
        }
    }

    pub fn matrix(&self, index: usize) -> Option<Mat4> {
        let numbers: Option<Vec<_>> =
            (0..16).map(|component| Some(self.component(index, component)? as f32)).collect();
        Some(Mat4::from_cols_slice(&numbers?))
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

/// How a material takes an image's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AlphaMode {
    Opaque,
    /// With the bits of the least alpha that is kept.
    Mask(u32),
    Blend,
}

pub struct GltfDocument<'a> {
    pub budget: &'a Arc<Budget>,
    pub root: &'a Root,
    pub materials: &'a Value,
    pub animations: &'a Value,
    /// Those that have been made, by their images.
    pub textures: FxHashMap<(usize, Sampling, AlphaMode), Arc<Texture>>,
    file: &'a str,
    blob: Option<&'a [u8]>,
    read: ReadBeside<'a>,
    buffers: FxHashMap<usize, (Arc<[u8]>, Charge)>,
    left_out: BTreeSet<String>,
}

impl<'a> GltfDocument<'a> {
    pub fn new(
        file: &'a str,
        parsed: &'a GltfResult,
        read: ReadBeside<'a>,
        budget: &'a Arc<Budget>,
    ) -> Self {
        Self {
            budget,
            root: &parsed.root,
            materials: &parsed.materials,
            animations: &parsed.animations,
            textures: FxHashMap::default(),
            file,
            blob: parsed.blob.as_deref(),
            read,
            buffers: FxHashMap::default(),
            left_out: BTreeSet::new(),
        }
    }

    /// Notes something that the file has, and that is not drawn.
    pub fn leave_out(&mut self, what: &str) {
        self.left_out.insert(abridged(what));
    }

    pub fn warning(&self) -> Option<String> {
        let names: Vec<_> = self.left_out.iter().take(20).map(String::as_str).collect();
        (!names.is_empty())
            .then(|| format!("{}: it is drawn without: {}", self.file, names.join(", ")))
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
        let buffer = self.buffers[&view.buffer.value()].0.clone();
        let start = view.byte_offset.map_or(0, |offset| offset.0);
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
        let components = shape.multiplicity();
        let count = accessor.count.0;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut items = |view, offset: u64, count: u64, kind: ComponentType, components: usize| {
            let (buffer, within, stride) = self.view(view)?;
            let size = components * kind.size();
            let stride = stride.unwrap_or(0).max(size);
            let last = u128::from(offset) + u128::from(count.saturating_sub(1)) * stride as u128;
            if last + size as u128 > within.len() as u128 {
                let cause = format!("accessor {index} reaches past the end of its buffer view");
                return Err(self.refuse(cause));
            }
            let start = within.start + offset as usize;
            Ok(Items { count: count as usize, buffer, start, stride, kind })
        };
        let dense = accessor.buffer_view.map(|view| items(view, offset, count, kind, components));
        let sparse =
            accessor.sparse.as_ref().map(|sparse::Sparse { count, indices, values, .. }| {
                let index_kind = match indices.component_type {
                    Checked::Valid(IndexComponentType(kind)) => kind,
                    Checked::Invalid => ComponentType::U32,
                };
                Ok::<_, Error>((
                    items(indices.buffer_view, indices.byte_offset.0, count.0, index_kind, 1)?,
                    items(values.buffer_view, values.byte_offset.0, count.0, kind, components)?,
                ))
            });
        Ok(Accessor {
            count: count.min(u32::MAX.into()) as usize,
            items: dense.transpose()?,
            sparse: sparse.transpose()?,
            components,
            is_normalized: accessor.normalized,
        })
    }

    pub fn attribute(
        &mut self,
        primitive: &Primitive,
        which: Semantic,
    ) -> Result<Option<Accessor>> {
        primitive
            .attributes
            .get(&Checked::Valid(which))
            .map(|index| self.accessor(*index))
            .transpose()
    }

    /// Each has the numbers of four joints for each vertex, and their weights.
    pub fn influences(&mut self, primitive: &Primitive) -> Result<Vec<[Accessor; 2]>> {
        let mut influences = Vec::new();
        for set in 0.. {
            let numbers = self.attribute(primitive, Semantic::Joints(set))?;
            let weights = self.attribute(primitive, Semantic::Weights(set))?;
            let Some(both) = numbers.zip(weights) else { break };
            influences.push(both.into());
        }
        Ok(influences)
    }

    pub fn image(&mut self, index: Index<json::Image>, sampling: Sampling) -> Result<Arc<Texture>> {
        let image = self.get(index, "image")?;
        let (bytes, within) = match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.view(view).map(|(buffer, within, _)| (buffer, within))?,
            (None, Some(uri)) => self.fetch(uri).map(|bytes| (bytes.clone(), 0..bytes.len()))?,
            (None, None) => return Err(self.refuse(format!("image {index} has no data"))),
        };
        let name = format!("{}: image {index}", self.file);
        picture::load(&name, &bytes[within], Flipbook::default(), sampling, self.budget)
    }
}

/// A view's buffer, its place there, and its stride.
type BufferView = (Arc<[u8]>, Range<usize>, Option<usize>);
