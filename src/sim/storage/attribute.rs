//! The table of a particle's attributes. Storage, births, kernels, `Get`, `Set` and dumps all read
//! it, so a new number is one more row.

use crate::base::property::Range;

/// Where a block keeps an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    /// An array of the block's motion.
    Position,
    Velocity,
    /// A `Column` of 32-bit numbers, which takes memory only where particles differ.
    Column,
    /// As the time of birth, in 64 bits.
    Birth,
    /// The column of 64-bit numbers.
    User,
}

struct AttributeRow {
    name: &'static str,
    property: &'static str,
    storage: Storage,
    default: f32,
    range: Range,
}

macro_rules! attributes {
    ($($(#[$doc:meta])* $variant:ident $name:literal $property:literal $storage:ident $default:expr, $range:expr;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Attribute {
            $($(#[$doc])* $variant),+
        }

        const TABLE: &[AttributeRow] = &[$(
            AttributeRow { name: $name, property: $property, storage: Storage::$storage, default: $default, range: $range }
        ),+];

        impl Attribute {
            pub const ALL: [Self; TABLE.len()] = [$(Self::$variant),+];
        }
    };
}

// The variant; its name in kernels and dumps; its property in `Get` and `Set`; its storage, default
// and range. Neighbours that share a property are a vector or a colour, and one with no property is
// closed to kernels too. Births draw their random numbers in this order.
attributes! {
    X             "x"        "position" Position 0.0, Range::Any;
    Y             "y"        "position" Position 0.0, Range::Any;
    Z             "z"        "position" Position 0.0, Range::Any;
    VelocityX     "vx"       "velocity" Velocity 0.0, Range::Any;
    VelocityY     "vy"       "velocity" Velocity 0.0, Range::Any;
    VelocityZ     "vz"       "velocity" Velocity 0.0, Range::Any;
    Red           "r"        "color"    Column   1.0, Range::NotNegative;
    Green         "g"        "color"    Column   1.0, Range::NotNegative;
    Blue          "b"        "color"    Column   1.0, Range::NotNegative;
    Alpha         "a"        "color"    Column   1.0, Range::Between(0.0, 1.0);
    AccelerationX "ax"       ""         Column   0.0, Range::Any;
    AccelerationY "ay"       ""         Column   0.0, Range::Any;
    AccelerationZ "az"       ""         Column   0.0, Range::Any;
    Size          "size"     "size"     Column   0.1, Range::NotNegative;
    /// Its column holds the rotation at age 0, so that spin costs nothing in a step.
    Rotation      "rotation" "rotation" Column   0.0, Range::Any;
    Spin          "spin"     "spin"     Column   0.0, Range::Any;
    Mass          "mass"     "mass"     Column   1.0, Range::Positive;
    Lifetime      "lifetime" "lifetime" Column   f32::INFINITY, Range::Positive;
    Age           "age"      "age"      Birth    0.0, Range::NotNegative;
    User          "user"     "user"     User     0.0, Range::Any;
}

/// How many rows before `end` have this storage.
const fn count(storage: Storage, end: usize) -> usize {
    match end {
        0 => 0,
        _ => count(storage, end - 1) + (TABLE[end - 1].storage as u8 == storage as u8) as usize,
    }
}

impl Attribute {
    pub const COUNT: usize = TABLE.len();
    pub const COLUMN_COUNT: usize = count(Storage::Column, Self::COUNT);
    pub const COLOR: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];
    pub const ACCELERATION: [Self; 3] =
        [Self::AccelerationX, Self::AccelerationY, Self::AccelerationZ];

    /// Each attribute's place among those with the same storage, and those in columns, in order.
    const LAYOUT: ([usize; Self::COUNT], [Self; Self::COLUMN_COUNT]) = {
        let mut slots = [0; Self::COUNT];
        let mut columns = [Self::X; Self::COLUMN_COUNT];
        let mut row = 0;
        while row < Self::COUNT {
            slots[row] = count(TABLE[row].storage, row);
            if matches!(TABLE[row].storage, Storage::Column) {
                columns[slots[row]] = Self::ALL[row];
            }
            row += 1;
        }
        (slots, columns)
    };
    pub const COLUMNS: [Self; Self::COLUMN_COUNT] = Self::LAYOUT.1;

    pub const fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    pub fn property(self) -> Option<&'static str> {
        Some(TABLE[self as usize].property).filter(|name| !name.is_empty())
    }

    #[inline(always)]
    pub const fn storage(self) -> Storage {
        TABLE[self as usize].storage
    }

    /// Its axis, or the index of its column.
    #[inline(always)]
    pub const fn slot(self) -> usize {
        Self::LAYOUT.0[self as usize]
    }

    /// Whether it is kept in 64 bits.
    pub const fn is_wide(self) -> bool {
        matches!(self.storage(), Storage::Birth | Storage::User)
    }

    pub const fn default(self) -> f32 {
        TABLE[self as usize].default
    }

    #[inline(always)]
    pub const fn range(self) -> Range {
        TABLE[self as usize].range
    }

    /// Whether it may be infinite, which scripts see as nil.
    pub fn may_be_infinite(self) -> bool {
        self.default() == f32::INFINITY
    }
}
