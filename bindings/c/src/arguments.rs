//! What C passes in, checked.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use engine::frame::View;
use engine::glam::{Mat4, Quat, Vec3};

use crate::status::{DpsStatus, Failure, Result};

/// Text that ends in a zero.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct DpsText(*const c_char);

impl DpsText {
    pub const NONE: Self = Self(std::ptr::null());

    /// For C to read, while `text` lives.
    pub fn lend(text: &CString) -> Self {
        Self(text.as_ptr())
    }

    pub fn read_optional(&self, name: &str) -> Result<Option<&str>> {
        (!self.0.is_null()).then(|| self.read(name)).transpose()
    }

    pub fn read(&self, name: &str) -> Result<&str> {
        // SAFETY: only what C has passed is read, and the header asks for a string there.
        let text = required(name, (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }))?;
        text.to_str()
            .map_err(|cause| Failure(DpsStatus::DpsInvalidUtf8, format!("{name}: {cause}")))
    }
}

pub fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Failure(DpsStatus::DpsNullPointer, format!("{name} is a null pointer")))
}

/// Checks where a result goes before anything is done.
pub fn output<T>(
    name: &str,
    place: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T>,
) -> Result {
    required(name, place)?.write(work()?);
    Ok(())
}

/// The same, for an array and its count.
pub fn output_array<T>(
    name: &str,
    items: Option<&mut MaybeUninit<*const T>>,
    count: Option<&mut MaybeUninit<usize>>,
    work: impl FnOnce() -> Result<(*const T, usize)>,
) -> Result {
    let places = (required(name, items)?, required("count", count)?);
    let (items, count) = work()?;
    places.0.write(items);
    places.1.write(count);
    Ok(())
}

/// With no items, the pointer may be null.
///
/// # Safety
/// Otherwise it is null, or points to `count` items that last for `'a`.
pub unsafe fn array<'a, T>(name: &str, items: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required(name, (!items.is_null()).then_some(()))?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::invalid(format!("{name}: no array has {count} items")));
    }
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}

/// Y is up.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DpsVector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<DpsVector> for Vec3 {
    fn from(DpsVector { x, y, z }: DpsVector) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Vec3> for DpsVector {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

/// A quaternion. All zeros is no turn.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DpsRotation {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl From<DpsRotation> for Quat {
    fn from(DpsRotation { x, y, z, w }: DpsRotation) -> Self {
        if [x, y, z, w] == [0.0; 4] { Self::IDENTITY } else { Self::from_xyzw(x, y, z, w) }
    }
}

/// A camera, in OpenGL's conventions: the matrices go column by column, and it looks along -Z.
#[repr(C)]
pub struct DpsView {
    pub view: [f32; 16],
    pub projection: [f32; 16],
    /// The picture's, in pixels.
    pub width: u32,
    pub height: u32,
}

impl DpsView {
    pub fn read(&self) -> Result<View> {
        let [view, projection] = [&self.view, &self.projection].map(Mat4::from_cols_array);
        let is_sound =
            view.inverse().is_finite() && projection.is_finite() && projection.y_axis.y != 0.0;
        is_sound
            .then_some(View { view, projection })
            .ok_or_else(|| Failure::invalid("view: its matrices are not those of a camera"))
    }
}
