//! The properties that a file sets and the importer has not read. Each is a warning.

use std::collections::BTreeSet;

use super::resource::GodotObject;
use crate::reader::Reader;

/// How the names begin of those that change nothing which is seen once the node plays.
const UNSEEN: [&str; 17] = [
    "__meta__",
    "_limits",
    "bake_resolution",
    "editor_description",
    "emitting",
    "extra_cull_margin",
    "fract_delta",
    "interpolate",
    "max_value",
    "metadata/",
    "min_value",
    "point_count",
    "resource_",
    "unique_name_in_owner",
    "use_hdr",
    "visibility_aabb",
    "visibility_rect",
];

/// `part` says what the object is.
pub fn warn(object: &GodotObject, part: &str, reader: &mut Reader) {
    // A curve's or a gradient's texture only samples it.
    let is_ramp =
        matches!(&*object.class, "CurveTexture" | "GradientTexture" | "GradientTexture1D");
    let is_seen = |key: &&str| !UNSEEN.iter().any(|start| key.starts_with(start));
    let unused: BTreeSet<_> = object.unread_keys().filter(is_seen).collect();
    if !is_ramp {
        reader.warn_of_unused(part, unused);
    }
}
