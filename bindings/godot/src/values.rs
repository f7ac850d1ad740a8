//! Plain data, between Godot and Lua.

use dps::glam::Vec4;
use dps::{Datum, ParamInfo};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};

/// How the name of a parameter's property starts.
pub const PREFIX: &str = "parameters/";

/// What lies deeper is nil, and so is what lies beyond so many items. An array may hold itself.
const DEEPEST: usize = 32;
const MOST_ITEMS: usize = 1 << 16;

fn numbers(all: &[f32]) -> Datum {
    Datum::Numbers(all.iter().copied().map(f64::from).collect())
}

pub fn datum(variant: &Variant) -> Datum {
    datum_within(variant, DEEPEST, &mut { MOST_ITEMS })
}

fn datum_within(variant: &Variant, depth: usize, items: &mut usize) -> Datum {
    if depth == 0 || *items == 0 {
        return Datum::Nil;
    }
    *items -= 1;
    let mut inner = |own: &Variant| datum_within(own, depth - 1, items);
    match variant.get_type() {
        VariantType::BOOL => Datum::Bool(variant.to()),
        VariantType::INT => Datum::Number(variant.to::<i64>() as f64),
        VariantType::FLOAT => Datum::Number(variant.to()),
        VariantType::STRING | VariantType::STRING_NAME => Datum::Text(variant.to_string()),
        VariantType::VECTOR2 => numbers(&variant.to::<Vector2>().to_array()),
        VariantType::VECTOR3 => numbers(&variant.to::<Vector3>().to_array()),
        VariantType::VECTOR4 => numbers(&variant.to::<Vector4>().to_array()),
        VariantType::COLOR => numbers(&rgba(variant.to()).to_array()),
        VariantType::PACKED_FLOAT32_ARRAY => numbers(variant.to::<PackedFloat32Array>().as_slice()),
        VariantType::PACKED_FLOAT64_ARRAY => {
            Datum::Numbers(variant.to::<PackedFloat64Array>().to_vec())
        }
        VariantType::ARRAY => {
            let array: AnyArray = variant.to();
            let keys = (1_u32..).map(|index| Datum::Number(index.into()));
            Datum::Table(keys.zip(array.iter_shared().map(|item| inner(&item))).collect())
        }
        VariantType::DICTIONARY => {
            let dictionary: AnyDictionary = variant.to();
            Datum::Table(
                dictionary.iter_shared().map(|(key, item)| (inner(&key), inner(&item))).collect(),
            )
        }
        _ => Datum::Nil,
    }
}

pub fn variant(datum: &Datum) -> Variant {
    match datum {
        Datum::Bool(flag) => flag.to_variant(),
        Datum::Number(number) => number.to_variant(),
        Datum::Text(text) => text.to_variant(),
        Datum::Numbers(all) => all.iter().map(f64::to_variant).collect::<VarArray>().to_variant(),
        Datum::Table(entries)
            if (1_u32..)
                .zip(entries)
                .all(|(index, (key, _))| *key == Datum::Number(index.into())) =>
        {
            entries.iter().map(|(_, item)| variant(item)).collect::<VarArray>().to_variant()
        }
        Datum::Table(entries) => {
            let mut dictionary = VarDictionary::new();
            entries.iter().for_each(|(key, item)| dictionary.set(&variant(key), &variant(item)));
            dictionary.to_variant()
        }
        _ => Variant::nil(),
    }
}

pub fn rgba(Color { r, g, b, a }: Color) -> Vec4 {
    Vec4::new(r, g, b, a)
}

/// A curve or a gradient is the text that `--set` takes.
pub fn default_of(param: &ParamInfo) -> Variant {
    let part = |all: &[f64], index: usize| all.get(index).map_or(1.0, |own| *own as f32);
    match (param.kind, &param.default) {
        ("color", Datum::Numbers(all)) => {
            Color::from_rgba(part(all, 0), part(all, 1), part(all, 2), part(all, 3)).to_variant()
        }
        ("vector", Datum::Numbers(all)) => {
            Vector3::new(part(all, 0), part(all, 1), part(all, 2)).to_variant()
        }
        ("curve" | "gradient", _) => param.default_text.to_variant(),
        (_, own) => variant(own),
    }
}

pub fn property(name: &str, example: &Variant) -> PropertyInfo {
    let mut property = PropertyInfo::new_export::<f64>(&format!("{PREFIX}{name}"));
    property.variant_type = example.get_type();
    property
}

/// With its range or its choices.
pub fn property_of(param: &ParamInfo) -> PropertyInfo {
    let choices: Vec<_> = param.choices.iter().map(|own| variant(own).to_string()).collect();
    let (hint, text) = match (param.kind, param.min, param.max) {
        ("string", ..) if !choices.is_empty() => (PropertyHint::ENUM, choices.join(",")),
        ("number", Some(least), Some(most)) => {
            (PropertyHint::RANGE, format!("{least},{most},0.001"))
        }
        ("number", Some(least), None) => {
            (PropertyHint::RANGE, format!("{least},{},0.001,or_greater,hide_slider", least + 1.0))
        }
        ("number", None, Some(most)) => {
            (PropertyHint::RANGE, format!("{},{most},0.001,or_less,hide_slider", most - 1.0))
        }
        _ => (PropertyHint::NONE, String::new()),
    };
    property(&param.name, &default_of(param))
        .with_hint_info(PropertyHintInfo { hint, hint_string: GString::from(&text) })
}
