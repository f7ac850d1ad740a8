//! Edits a dps script for an inspector. The script is the only document: an edit replaces a
//! literal, or puts in or takes out a statement, and changes no other byte. There is no window
//! here, and no engine.
//!
//! The `editor` holds a `document` and its `history`. With the `trace` of a run and the `catalog`
//! of the engine's functions, it makes a `study` of the `syntax`. From that, `inspect` gives what
//! is shown, with a `control` for each `value`, and `rewrite` turns an `edit` into patches or a
//! `refusal`. `keys` reads and writes curves, and `presets` has the defaults and starting points.

mod catalog;
mod control;
mod document;
mod edit;
mod editor;
mod history;
mod inspect;
mod keys;
mod presets;
mod refusal;
mod rewrite;
mod study;
mod syntax;
mod trace;
mod value;

pub use self::catalog::{Catalog, Function, Parameter};
pub use self::control::Control;
pub use self::edit::{Edit, Outcome};
pub use self::editor::Editor;
pub use self::inspect::Inspector;
pub use self::inspect::grips::{Grip, Marker, Motion, Overlay};
pub use self::inspect::marks::{Mark, Moment};
pub use self::inspect::rows::Row;
pub use self::inspect::sheet::{Entry, Group, Offers, Sheet};
pub use self::inspect::view::View;
pub use self::keys::Key;
pub use self::presets::BLANK;
pub use self::refusal::Refusal;
pub use self::study::fields::Address;
pub use self::study::things::Role;
pub use self::trace::{Call, KEPT_REPEATS, MOST_CALLS};
pub use self::value::Value;
