//! What reading one effect gathers on the way: its textures and its warnings.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;

use dps_common::budget::Budget;
use dps_common::text::{abridged, decode, escaped_name};
use image::{ImageFormat, RgbaImage};

use super::model::{PictureFile, numbered, slug};

/// With why a file cannot be imported.
pub type Parsed<T> = Result<T, String>;

/// Of all an effect's textures.
const MOST_PIXELS: u64 = 1 << 26;
const MOST_WARNINGS: usize = 100;

/// The files round the one that is imported.
pub trait Surroundings {
    /// How many folders may be read: its own, and those above it.
    fn folders(&self) -> usize;

    /// A file in or below the folder that is `up` above its own; `None` if there is none.
    fn read(&self, up: usize, path: &str) -> Result<Option<Arc<[u8]>>, String>;
}

pub struct Reader<'a> {
    pub surroundings: &'a dyn Surroundings,
    pub budget: &'a Budget,
    /// By what each was made from.
    pictures: BTreeMap<String, Parsed<PictureFile>>,
    files: Vec<(String, Vec<u8>)>,
    pixels: u64,
    warnings: Vec<String>,
}

/// A name from a file, as it stands in a message.
pub fn quoted(name: &str) -> String {
    format!("'{}'", escaped_name(abridged(name)))
}

/// What follows the last slash of an author's path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn text(bytes: &[u8]) -> Parsed<String> {
    Ok(decode(bytes)?)
}

/// Refuses what no effect has, so that all that is worked out from it stays finite.
pub fn number(name: &str, value: Option<f64>) -> Parsed<f64> {
    value
        .filter(|value| value.abs() <= 1e7)
        .ok_or_else(|| format!("{} is not a number between -10000000 and 10000000", quoted(name)))
}

impl<'a> Reader<'a> {
    pub fn new(surroundings: &'a dyn Surroundings, budget: &'a Budget) -> Self {
        Self {
            surroundings,
            budget,
            pictures: BTreeMap::new(),
            files: Vec::new(),
            pixels: 0,
            warnings: Vec::new(),
        }
    }

    /// `part` is the emitter or the node that it is about, if the file has several.
    pub fn warn(&mut self, part: &str, what: &str) {
        let what: String = escaped_name(what).chars().take(400).collect();
        let warning = if part.is_empty() { what } else { format!("{}: {what}", quoted(part)) };
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Names the properties of a part that a reader has not used, if there are any.
    pub fn warn_of_unused<'n>(&mut self, part: &str, names: impl IntoIterator<Item = &'n str>) {
        let names = Vec::from_iter(names);
        if !names.is_empty() {
            self.warn(part, &format!("these properties are not used: {}", names.join(", ")));
        }
    }

    pub fn read(&self, up: usize, path: &str) -> Parsed<Option<Arc<[u8]>>> {
        self.surroundings.read(up, path)
    }

    /// One in or below the effect's own folder. Of a path that leads elsewhere, only the last part
    /// counts.
    pub fn read_beside(&self, path: &str) -> Parsed<Arc<[u8]>> {
        let found = self
            .read(0, path)
            .ok()
            .flatten()
            .map_or_else(|| self.read(0, file_name(path)), |bytes| Ok(Some(bytes)));
        found?.ok_or_else(|| "there is no such file".into())
    }

    /// The texture that `make` gives for a `key`, in a file that is named after `name`. If it
    /// fails, that is a warning.
    pub fn picture(
        &mut self,
        key: &str,
        name: &str,
        make: impl FnOnce(&Self) -> Parsed<RgbaImage>,
    ) -> Option<PictureFile> {
        if !self.pictures.contains_key(key) {
            let made = self
                .budget
                .check()
                .map_err(|cause| cause.to_string())
                .and_then(|()| make(self))
                .and_then(|image| self.keep(name, &image));
            self.pictures.insert(key.into(), made);
        }
        let found = self.pictures[key].clone();
        let warn = |cause: &String| {
            self.warn(
                "",
                &format!(
                    "the texture {} is replaced by a plain one: {cause}",
                    quoted(file_name(name))
                ),
            )
        };
        found.inspect_err(warn).ok()
    }

    fn keep(&mut self, name: &str, image: &RgbaImage) -> Parsed<PictureFile> {
        self.pixels += u64::from(image.width()) * u64::from(image.height());
        if self.pixels > MOST_PIXELS {
            return Err(format!(
                "the textures have more than the limit of {MOST_PIXELS} pixels in all"
            ));
        }
        let mut png = Vec::new();
        image
            .write_to(&mut Cursor::new(&mut png), ImageFormat::Png)
            .map_err(|cause| cause.to_string())?;
        Ok(PictureFile {
            file: self.keep_file(name, "png", png),
            size: [image.width(), image.height()],
        })
    }

    /// Adds a file to those that go beside the script, and gives the name that it has there.
    pub fn keep_file(&mut self, name: &str, extension: &str, bytes: Vec<u8>) -> String {
        let name = file_name(name);
        let stem = slug(name.rsplit_once('.').map_or(name, |(stem, _)| stem), "texture");
        // Windows keeps some short names for its devices.
        let stem = if matches!(
            stem.trim_end_matches(|c: char| c.is_ascii_digit()),
            "con" | "prn" | "aux" | "nul" | "com" | "lpt"
        ) {
            stem + "_"
        } else {
            stem
        };
        let mut names = numbered(&stem).map(|own| format!("{own}.{extension}"));
        let same = |(file, own): &&(String, Vec<u8>)| *own == bytes && file.starts_with(&stem);
        if let Some((file, _)) = self.files.iter().find(same) {
            return file.clone();
        }
        let file = names
            .find(|file| self.files.iter().all(|(taken, _)| taken != file))
            .unwrap_or_default();
        self.files.push((file.clone(), bytes));
        file
    }

    pub fn finish(self) -> (Vec<(String, Vec<u8>)>, Vec<String>) {
        (self.files, self.warnings)
    }
}
