//! The built-in forces. Whatever is public here is in [`forces`](crate::forces).

mod field;
mod fluid;
mod mutual;
mod random;
mod relax;
mod rule;
mod steer;
mod uniform;

pub use self::field::*;
pub use self::fluid::*;
pub use self::mutual::*;
pub use self::random::*;
pub use self::relax::*;
pub use self::rule::*;
pub use self::steer::*;
pub use self::uniform::*;

/// All of them, in the order of the reference.
#[cfg(feature = "lua")]
pub(crate) const FAMILIES: [&[super::declare::BuiltInForce]; 8] = [
    uniform::FAMILY,
    relax::FAMILY,
    field::FAMILY,
    mutual::FAMILY,
    random::FAMILY,
    rule::FAMILY,
    steer::FAMILY,
    fluid::FAMILY,
];
