//! The fixed limits.

pub const MAX_PARTICLES: usize = 100_000_000;
pub const SETS_PER_CALL: usize = 10_000;
/// Forces or objects in a set, and live timers.
pub const MEMBERS: usize = 1_000_000;
pub const MEMBERS_WARNING: usize = 10_000;
/// State and matrix stacks, nested events and nested emitters.
pub const DEPTH: usize = 64;
#[cfg(feature = "lua")]
pub const INSTANCES: usize = 100_000;
/// On one particle.
pub const EMITTERS: usize = 16;
pub const PATH_POINTS: usize = 4096;
/// In one uniform.
#[cfg(feature = "lua")]
pub const LISTED_VECTORS: usize = 64;
/// Effects within effects.
pub const NESTING: usize = 8;
pub const KERNEL_OPERATIONS: usize = 65_536;
pub const SHADER_OPERATIONS: usize = 1024;
pub const TEXTURE_SIDE: u32 = 16_384;
pub const TRIANGLES: usize = 10_000_000;

/// Along the longest side of a gas.
pub const GAS_CELLS: usize = 512;
