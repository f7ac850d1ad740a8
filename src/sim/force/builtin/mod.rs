//! The built-in forces. Whatever is public here is in [`forces`](crate::forces).

mod field;
mod mutual;
mod random;
mod relax;
mod rule;
mod uniform;

pub use self::field::*;
pub use self::mutual::*;
pub use self::random::*;
pub use self::relax::*;
pub use self::rule::*;
pub use self::uniform::*;
use crate::base::property::{Property, Range};

fn magnitude(place: &mut f32) -> Property<'_> {
    Property::number("magnitude", place, Range::Any)
}

fn rate(place: &mut f32) -> Property<'_> {
    Property::number("rate", place, Range::NotNegative)
}
