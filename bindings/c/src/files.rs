//! Scripts and assets that do not come from a disk.

use std::ffi::{c_char, c_void};
use std::io;
use std::sync::{Mutex, PoisonError};

use engine::{FileSource, MemoryFiles};

use crate::status::c_string;

/// Gives a file's bytes and sets their length, or gives null if there is no such file. They are copied at once. A path is relative,
/// and has no "..". One that ends in "/" asks for the names in that folder, a line each, with "/" after those of folders.
pub type DpsReader = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        length: *mut usize,
    ) -> *const c_void,
>;

#[derive(Default)]
pub struct Files {
    pub added: MemoryFiles,
    /// With its `user`, as an address.
    pub reader: Mutex<(DpsReader, usize)>,
}

impl Files {
    fn ask(&self, path: &str) -> Option<Vec<u8>> {
        let (reader, user) = *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut length = 0;
        // SAFETY: a reader keeps to what its type's comment says.
        unsafe {
            let bytes = reader?(user as *mut c_void, c_string(path).as_ptr(), &mut length);
            (!bytes.is_null()).then(|| std::slice::from_raw_parts(bytes.cast(), length).into())
        }
    }
}

impl FileSource for Files {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.added.read(path).or_else(|absent| self.ask(path).ok_or(absent))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut names = self.added.list(folder)?;
        let asked = self.ask(&format!("{folder}/")).unwrap_or_default();
        names.extend(String::from_utf8_lossy(&asked).lines().map(String::from));
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn version(&self) -> u64 {
        self.added.version()
    }
}
