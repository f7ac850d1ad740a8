//! Files, which come from the page.

use std::ffi::{CString, c_char};
use std::io;

use dps::FileSource;

unsafe extern "C" {
    fn dps_read_file(path: *const c_char, length: &mut usize) -> *mut u8;
    fn free(block: *mut u8);
}

pub struct PageFiles;

impl FileSource for PageFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = CString::new(path)?;
        let mut length = 0;
        // SAFETY: `library.js` gives null, or a block of that length from `malloc`.
        unsafe {
            let block = dps_read_file(path.as_ptr(), &mut length);
            let bytes =
                (!block.is_null()).then(|| std::slice::from_raw_parts(block, length).to_vec());
            free(block);
            bytes.ok_or(io::ErrorKind::NotFound.into())
        }
    }
}

/// No script can name this path, as it is absolute.
#[cfg(target_os = "emscripten")]
pub fn font() -> &'static [u8] {
    static FONT: std::sync::OnceLock<Vec<u8>> = std::sync::OnceLock::new();
    let fetch = || PageFiles.read("/font").ok().map(|bytes| FONT.get_or_init(|| bytes));
    FONT.get().or_else(fetch).map_or(&[], |bytes| bytes)
}
