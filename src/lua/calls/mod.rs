//! The functions of the `dps` module, by chapter of the reference.

mod assets;
mod fluids;
mod forces;
mod game;
mod geometry;
mod instances;
mod kernel;
mod look;
mod modding;
mod objects;
mod properties;
mod script;
mod sets;
mod stage;
mod state;

use std::sync::LazyLock;

use super::binding::argument::Choice;
use super::binding::declare::Section;
use super::binding::textures::BuiltIn;
use super::runtime::spawner::Space;
use crate::assets::mesh_builder::FigureMode;
use crate::frame::{Blend, Faces, SpriteKind, ToneMap};
use crate::sim::object::Action;
use crate::sim::template::Distribution;

pub static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    vec![
        script::section(),
        sets::section(),
        state::section(),
        forces::section(),
        objects::shapes(),
        objects::section(),
        fluids::section(),
        stage::section(),
        look::section(),
        assets::section(),
        geometry::section(),
        kernel::section(),
        instances::section(),
        game::section(),
        modding::section(),
    ]
});

/// Each family of constants, with its members.
pub static CONSTANTS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
    fn family<T: Choice>() -> (&'static str, Vec<&'static str>) {
        (T::FAMILY, T::OPTIONS.iter().map(|(name, _)| *name).collect())
    }
    vec![
        family::<Action>(),
        family::<Distribution>(),
        family::<BuiltIn>(),
        family::<Blend>(),
        family::<SpriteKind>(),
        family::<Faces>(),
        family::<FigureMode>(),
        family::<crate::frame::DrawOrder>(),
        family::<ToneMap>(),
        family::<Space>(),
    ]
});

#[cfg(feature = "cli")]
pub use self::modding::{find_published, is_published};
