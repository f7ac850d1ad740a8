//! From a frame to its slots.

use std::rc::Rc;

use dps::Scene;
use dps::frame::Frame;
use dps::glam::Vec3;
use dps::plan::{Call, GodotUse, Planner, Subject, Target};
use rustc_hash::FxHashMap;

use super::assets::{Assets, QUADS_EACH};
use super::lights::Lights;
use super::owned::Owned;
use super::sight::{Destination, Sight};
use super::slot::Slot;
use super::textures::{self, Table};
use crate::console;

/// Slots that have not been needed for so many frames are freed.
const KEPT_FRAMES: u32 = 300;

/// The slots that have one shader.
#[derive(Default)]
struct Pool {
    slots: Vec<Slot>,
    used: usize,
    idle_frames: u32,
}

#[derive(Default)]
struct Tables {
    columns: Table<1>,
    order: Table<1>,
    records: Table<4>,
    copies: Table<4>,
    /// The textures of each gas.
    gases: Vec<Vec<(&'static str, Rc<Owned>)>>,
}

#[derive(Default)]
pub struct Painter {
    pub frame: Frame,
    planner: Planner,
    pools: FxHashMap<u64, Pool>,
    tables: Tables,
    lights: Lights,
}

impl Pool {
    fn take(&mut self, make: impl FnOnce() -> Slot) -> &mut Slot {
        if self.used == self.slots.len() {
            self.slots.push(make());
        }
        self.used += 1;
        &mut self.slots[self.used - 1]
    }

    /// Shows the slots that this frame has used, and tells whether any is left.
    fn finish(&mut self) -> bool {
        let used = std::mem::take(&mut self.used);
        self.idle_frames = if used == self.slots.len() { 0 } else { self.idle_frames + 1 };
        if self.idle_frames > KEPT_FRAMES {
            self.slots.truncate(used);
        }
        self.slots.iter_mut().enumerate().for_each(|(index, slot)| slot.show(index < used));
        !self.slots.is_empty()
    }
}

impl Tables {
    fn load(&self, slot: &mut Slot, call: &Call, assets: &mut Assets) {
        call.uniforms.iter().for_each(|(name, uniform)| slot.set_uniform(name, *uniform, assets));
        let mut set_tables = |tables: &[(&str, &Option<Rc<Owned>>)]| {
            tables
                .iter()
                .filter_map(|(name, own)| Some((name, (*own).clone()?)))
                .for_each(|(name, own)| slot.set_texture(name, own))
        };
        let quads = match &call.subject {
            Subject::Mesh(parts, count) => {
                set_tables(&[("dps_copies", &self.copies.texture)]);
                let solid = assets.solid(parts);
                slot.set_texture("dps_corners", solid.corners);
                slot.set("dps_is_closed", solid.is_closed);
                return slot.fill(solid.mesh, *count);
            }
            Subject::Gas(index) => {
                self.gases[*index]
                    .iter()
                    .for_each(|(name, texture)| slot.set_texture(name, texture.clone()));
                slot.set_texture("dps_grain", assets.grain());
                return slot.fill(assets.quads(), 1);
            }
            Subject::Quads(count) => *count,
            Subject::Decals(count) => 6 * count,
        };
        set_tables(&[
            ("dps_columns", &self.columns.texture),
            ("dps_order", &self.order.texture),
            ("dps_records", &self.records.texture),
        ]);
        slot.set("dps_each", QUADS_EACH as i32);
        slot.set("dps_count", quads as i32);
        slot.fill(assets.quads(), quads.div_ceil(QUADS_EACH));
    }
}

impl Painter {
    /// Adds some groups to its frame.
    pub fn record(&mut self, scene: &mut Scene, sight: &Sight, groups: u32) {
        if let Err(error) = scene.record_groups(&mut self.frame, Some(&sight.view), groups) {
            console::report("dps", &error);
        }
    }

    pub fn paint(&mut self, assets: &mut Assets, sight: &Sight, destination: Destination) {
        let Self { frame, planner, pools, tables, lights } = self;
        let is_spatial = matches!(destination, Destination::Spatial { .. });
        let target = Target { is_linear: sight.is_linear, has_depth: is_spatial, is_godot: true };
        let mut plan = planner.plan(frame, &sight.view, target);
        if !plan.calls.is_empty() {
            tables.columns.write(&plan.columns);
            tables.order.write(&plan.order);
            tables.records.write(&[plan.records.as_flattened()]);
            tables.copies.write(&[bytemuck::cast_slice(&plan.copies)]);
        }
        let gases = plan.gases.iter().map(|gas| {
            gas.textures
                .iter()
                .map(|(name, cells)| (*name, textures::of_cells(cells).into()))
                .collect()
        });
        tables.gases = gases.collect();
        // In space Godot's copy of the screen has only the solids, so what shifts that must not cover the rest.
        let comes_first =
            |call: &Call| is_spatial && (call.material.distortion != 0.0 || call.is_holdout());
        plan.calls.sort_by_key(|call| !comes_first(call));

        let to_origin = sight.distance_to(Vec3::ZERO);
        let mut distance = 1e5_f32;
        for (turn, call) in (0..).zip(&mut plan.calls) {
            if call.blend.is_some() || call.is_holdout() {
                // Each is nearer than the last, by more than rounding can undo, so they keep their order.
                distance -= 1e-3 + 1e-6 * (distance.abs() + to_origin.abs());
                distance = if comes_first(call) {
                    distance
                } else {
                    distance.min(sight.distance_to(call.position))
                };
            }
            let casts = call.blend.is_some()
                && call.material.shadow > 0.0
                && !comes_first(call)
                && !matches!(call.subject, Subject::Decals(_));
            let purposes: &[_] = match is_spatial {
                true if casts => &[GodotUse::Spatial, GodotUse::Shadow],
                true => &[GodotUse::Spatial],
                false => &[GodotUse::Canvas],
            };
            for purpose in purposes {
                let shader = assets.shader(call, *purpose);
                let pool = pools.entry(call.gdshader_key(*purpose)).or_default();
                let slot =
                    pool.take(|| Slot::new(shader, *purpose, call.blend.is_none(), destination));
                tables.load(slot, call, assets);
                if let Some(fog) = sight.fog {
                    slot.set("dps_fog", fog.color_and_density);
                    slot.set("dps_fog_depths", fog.depths);
                    slot.set("dps_fog_layer", fog.layer);
                }
                match destination {
                    Destination::Spatial { layers, .. } => {
                        slot.place_in_space(layers, call.bounds, to_origin - distance)
                    }
                    Destination::Canvas { parent, canvas } => {
                        // Those of a node come before its children, and those of no node after all.
                        let first = if parent == canvas { 1 << 20 } else { -(1 << 20) };
                        slot.place_on_canvas(first + turn, call.material.distortion != 0.0);
                    }
                }
            }
        }
        pools.retain(|_, pool| pool.finish());
        if pools.is_empty() {
            *tables = Tables::default();
        }
        lights.show(&frame.lights, sight, destination);
    }
}
