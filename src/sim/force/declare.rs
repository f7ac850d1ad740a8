//! The one declaration of a built-in force. Its struct, its defaults, its properties, its Lua
//! function and its entry in the reference all come from that.

use glam::{Vec3, Vec4};

#[cfg(feature = "lua")]
use super::Dynamics;
use super::Falloff;
use crate::base::handle::Handle;
use crate::base::property::{Presence, Property, Range, Slot};

/// What a field accepts, and how it is given to the Lua function.
#[derive(Clone, Copy)]
pub struct Rule {
    range: Range,
    is_direction: bool,
    presence: Presence,
}

pub const ANY: Rule = Rule { range: Range::Any, is_direction: false, presence: Presence::Required };
pub const NOT_NEGATIVE: Rule = Rule { range: Range::NotNegative, ..ANY };
pub const POSITIVE: Rule = Rule { range: Range::Positive, ..ANY };
/// A vector other than zero.
pub const DIRECTION: Rule = Rule { is_direction: true, ..ANY };

impl Rule {
    /// The argument may be left out.
    pub const fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    /// It is in the table that follows the arguments.
    pub const fn option(self) -> Self {
        Self { presence: Presence::InOptions, ..self }
    }

    /// It is no argument, and only `Set` takes it.
    pub const fn later(self) -> Self {
        Self { presence: Presence::Later, ..self }
    }

    fn property<'a>(self, name: &'a str, slot: Slot<'a>) -> Property<'a> {
        Property { name, slot, presence: self.presence }
    }
}

/// A type that a force's field may have.
pub trait ForceField {
    fn list<'a>(&'a mut self, name: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>);
}

impl ForceField for f32 {
    fn list<'a>(&'a mut self, name: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>) {
        properties.push(rule.property(name, Slot::Number(self, rule.range)));
    }
}

impl ForceField for bool {
    fn list<'a>(&'a mut self, name: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>) {
        properties.push(rule.property(name, Slot::Flag(self)));
    }
}

impl ForceField for Option<Handle> {
    fn list<'a>(&'a mut self, name: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>) {
        properties.push(rule.property(name, Slot::System(self)));
    }
}

impl ForceField for Vec3 {
    fn list<'a>(&'a mut self, name: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>) {
        let slot =
            if rule.is_direction { Slot::Direction(self) } else { Slot::Vector(self, rule.range) };
        properties.push(rule.property(name, slot));
    }
}

/// A colour.
impl ForceField for Vec4 {
    fn list<'a>(&'a mut self, name: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>) {
        properties.push(rule.property(name, Slot::Color(self.as_mut())));
    }
}

/// It is two properties.
impl ForceField for Falloff {
    fn list<'a>(&'a mut self, _: &'a str, rule: Rule, properties: &mut Vec<Property<'a>>) {
        self.epsilon.list("epsilon", NOT_NEGATIVE.optional(), properties);
        let reach = Slot::Bound(&mut self.max_radius, Range::NotNegative);
        properties.push(rule.optional().property("max_radius", reach));
    }
}

/// A built-in force, as Lua and the reference need it.
#[cfg(feature = "lua")]
pub struct BuiltInForce {
    pub signature: &'static str,
    /// Gives one with the default for each field.
    pub make: fn() -> Box<dyn Dynamics>,
    /// Its doc comment, and each field's name and doc comment.
    pub text: (&'static str, &'static [(&'static str, &'static str)]),
}

/// Declares the forces of a file. Each is a struct whose fields are the arguments of
/// `dps.New<Name>`, in order:
///
/// ```text
/// /// What it does, and then an example in a block of Lua.
/// pub struct Name {
///     /// What the field means, with its unit.
///     pub field: Type = default => RULE,
/// }
/// ```
///
/// The default and the rule may be left out. A check on several fields follows the struct as `where
/// check`.
macro_rules! forces {
    ($(
        $(#[doc = $doc:literal])+
        pub struct $name:ident {$(
            $(#[doc = $field_doc:literal])+
            pub $field:ident: $type:ty $(= $default:expr)? $(=> $rule:expr)?,
        )+} $(where $check:path;)?
    )+) => {
        $(
            $(#[doc = $doc])+
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $name {$(
                $(#[doc = $field_doc])+
                pub $field: $type,
            )+}

            impl Default for $name {
                fn default() -> Self {
                    Self { $($field: forces!(@first $($default,)? <$type>::default(),)),+ }
                }
            }

            impl $crate::base::property::Properties for $name {
                fn properties(&mut self) -> Vec<$crate::base::property::Property<'_>> {
                    use $crate::sim::force::declare::ForceField;
                    let mut properties = Vec::new();
                    $(
                        let rule = forces!(@first $($rule,)? $crate::sim::force::declare::ANY,);
                        self.$field.list(stringify!($field), rule, &mut properties);
                    )+
                    properties
                }

                $(fn check(&self) -> $crate::base::error::Result<()> {
                    $check(self)
                })?
            }
        )+

        #[cfg(feature = "lua")]
        pub(super) const FAMILY: &[$crate::sim::force::declare::BuiltInForce] = &[$(
            $crate::sim::force::declare::BuiltInForce {
                signature: concat!("New", stringify!($name), " -> integer force"),
                make: || Box::new($name::default()),
                text: (
                    concat!($($doc, "\n"),+),
                    &[$((stringify!($field), concat!($($field_doc),+))),+],
                ),
            },
        )+];
    };
    (@first $first:expr, $($rest:expr,)?) => {
        $first
    };
}

pub(super) use forces;
