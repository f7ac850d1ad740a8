//! The properties of a gas.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

use crate::base::curve::Curve;
use crate::base::error::{Error, Result};
use crate::base::property::{self, Properties, Property, Range, Slot, Value};
use crate::base::stored::stored;

/// Which sides of a gas's box are shut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walls {
    Open,
    Floor,
    Closed,
}

impl Walls {
    pub const ALL: [(&'static str, Self); 3] =
        [("open", Self::Open), ("floor", Self::Floor), ("closed", Self::Closed)];
    pub const EXPECTED: &str = r#""open", "floor" or "closed""#;

    /// Whether air passes through the low or the high end of an axis.
    pub fn are_open(self, axis: usize, is_high: bool) -> bool {
        match self {
            Self::Open => true,
            Self::Floor => axis != 1 || is_high,
            Self::Closed => false,
        }
    }
}

/// A real flame is brightest in a thin sheet at its edge, which shows its folds. Within that it is clearer,
/// and grows yellow.
static FIRE: LazyLock<Curve> = LazyLock::new(|| {
    let keys = [
        (0.2, [0.0, 0.0, 0.0]),
        (0.27, [1.9, 0.55, 0.05]),
        (0.36, [2.9, 1.45, 0.2]),
        (0.46, [1.3, 0.66, 0.1]),
        (0.7, [1.8, 1.2, 0.3]),
        (1.0, [2.6, 2.1, 1.0]),
    ];
    let keys = keys.map(|(heat, color)| (heat, Vec3::from(color).extend(1.0)));
    Curve::from_keys(&keys).expect("the keys rise from 0 to 1")
});

#[derive(Clone, Debug)]
pub struct GasSettings {
    /// The corners that it was given, in its instance's frame.
    pub a: Vec3,
    pub b: Vec3,
    pub walls: Walls,
    pub buoyancy: f32,
    pub weight: f32,
    pub cooling: f32,
    pub fading: f32,
    pub burn: f32,
    pub soot: f32,
    pub expansion: f32,
    pub viscosity: f32,
    pub swirl: f32,
    pub color: Vec3,
    pub opacity: f32,
    pub light: f32,
    pub detail: f32,
    pub flame: Curve,
}

impl GasSettings {
    pub const ONLY_READ: [&str; 4] = ["a", "b", "cells", "total_smoke"];

    pub fn new(a: Vec3, b: Vec3) -> Self {
        Self {
            a,
            b,
            walls: Walls::Open,
            buoyancy: 9.0,
            weight: 0.1,
            cooling: 1.4,
            fading: 0.3,
            burn: 3.0,
            soot: 0.6,
            expansion: 0.1,
            viscosity: 0.0,
            swirl: 1.0,
            color: Vec3::splat(0.45),
            opacity: 3.0,
            light: 1.0,
            detail: 1.0,
            flame: FIRE.clone(),
        }
    }

    pub fn read(&self) -> Vec<(String, Value)> {
        let mut values = property::read(&self.clone().properties());
        values.push(("walls".into(), Value::Constant(Walls::ALL[self.walls as usize].0)));
        values
    }

    pub fn changed(&self, changes: &[(&str, Value)]) -> Result<Self> {
        let mut settings = self.clone();
        for &(name, value) in changes {
            match name {
                "walls" => {
                    let named = Walls::ALL.into_iter().find(|own| Value::Constant(own.0) == value);
                    let unknown = || Error::invalid(name, Walls::EXPECTED, value);
                    settings.walls = named.ok_or_else(unknown)?.1;
                }
                _ if Self::ONLY_READ.contains(&name) => {
                    return Err(Error::misplaced(format!("a gas's {name} can only be read")));
                }
                _ => property::write(settings.properties(), &[(name, value)])?,
            }
        }
        Ok(settings)
    }

    /// The sRGB colour of the flame at some heat. Its alpha multiplies the light.
    pub fn flame_at(&self, heat: f32) -> Vec4 {
        self.flame.at(heat.clamp(0.0, 1.0)).max(Vec4::ZERO)
    }
}

impl Properties for GasSettings {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let at_least_0 = |name, place| Property::number(name, place, Range::NotNegative);
        vec![
            Property::number("buoyancy", &mut self.buoyancy, Range::Any),
            Property::number("weight", &mut self.weight, Range::Any),
            at_least_0("cooling", &mut self.cooling),
            at_least_0("fading", &mut self.fading),
            at_least_0("burn", &mut self.burn),
            at_least_0("soot", &mut self.soot),
            Property::number("expansion", &mut self.expansion, Range::Any),
            at_least_0("viscosity", &mut self.viscosity),
            at_least_0("swirl", &mut self.swirl),
            Property::new("color", Slot::Rgb(&mut self.color)),
            at_least_0("opacity", &mut self.opacity),
            at_least_0("light", &mut self.light),
            at_least_0("detail", &mut self.detail),
        ]
    }
}

stored!(
    enum Walls {
        Open,
        Floor,
        Closed,
    }
);
stored!(GasSettings {
    a, b, walls, buoyancy, weight, cooling, fading, burn, soot, expansion, viscosity, swirl, color,
    opacity, light, detail, flame
} where |settings| settings.clone().validate().is_ok() && (settings.a + settings.b).is_finite());
