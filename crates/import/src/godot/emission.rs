//! When and where a node's particles are born.

use glam::{DMat3, DVec2, DVec3};
use image::{Rgba, RgbaImage};

use super::particles::ParticleNode;
use super::textures;
use crate::model::{BirthPlace, ForeignTimeline, MOST_PARTICLES};
use crate::reader::Parsed;
use crate::values::ValueTrack;

impl ParticleNode<'_, '_> {
    /// Slot i is reborn at i / amount of the part of each cycle that `explosiveness` leaves.
    pub fn timeline(&mut self, cycle: f64, delay: f64) -> Parsed<ForeignTimeline> {
        let node = &self.node.object;
        let amount = node.number("amount", 8.0)?.floor();
        let is_once = node.flag("one_shot", false);
        if !(1.0..=MOST_PARTICLES).contains(&amount) {
            return Err(format!("its amount is {amount}, and may be from 1 to {MOST_PARTICLES}"));
        }
        let ratio = node.number("amount_ratio", 1.0)?;
        let amount = (amount * ratio.clamp(0.0, 1.0)).round().max(1.0);
        if ratio <= 0.0 {
            self.reader.warn(&self.node.name, "it has one particle, though its amount_ratio is 0");
        }
        let span = cycle * (1.0 - node.number("explosiveness", 0.0)?.clamp(0.0, 1.0));
        if node.number("randomness", 0.0)? != 0.0 && span > 0.0 {
            self.warn("births are evenly spaced, with no randomness");
        }
        let period = (!is_once).then_some(cycle);
        let start = if is_once { delay } else { 0.0 };
        Ok(if span < 1e-4 || amount == 1.0 {
            ForeignTimeline { bursts: vec![(start, amount)], period, ..ForeignTimeline::default() }
        } else if span == cycle && !is_once {
            ForeignTimeline {
                rate: ValueTrack::fixed(amount / span),
                start: delay,
                opening: 1.0,
                ..ForeignTimeline::default()
            }
        } else {
            // A flow's first birth comes after one interval. It stops a shade after its last, so
            // that rounding loses none.
            let stop = Some(start + span * (amount - 1.0) / amount * 1.0001);
            ForeignTimeline {
                rate: ValueTrack::fixed(amount / span),
                start,
                stop,
                period,
                bursts: vec![(start, 1.0)],
                ..ForeignTimeline::default()
            }
        })
    }

    fn shape_basis(&self) -> Parsed<DMat3> {
        Ok(self.basis()
            * DMat3::from_diagonal(self.process.vector("emission_shape_scale", DVec3::ONE)?))
    }

    pub fn place(&mut self) -> Parsed<BirthPlace> {
        let process = self.process.clone();
        let basis = self.shape_basis()?;
        let is_old = self.node.is_old;
        // Godot 4 put the sphere's surface second.
        let shape = match process.number("emission_shape", 0.0)? {
            shape @ 1.0.. if is_old => shape + 1.0,
            shape => shape,
        };
        let scale = Self::scale_of(basis);
        let is_cpu_2d = self.is_flat && self.is_cpu;
        let stretch = process.vector("emission_shape_scale", DVec3::ONE)?.abs();
        let is_even = stretch.x == stretch.y && (self.is_flat || stretch.x == stretch.z);
        if [1.0, 2.0, 6.0].contains(&shape) && !is_even {
            self.warn("its round emission shape is scaled alike along all axes");
        }
        Ok(match shape {
            1.0 | 2.0 => match process.number("emission_sphere_radius", 1.0)?.abs() * scale {
                ..1e-4 => BirthPlace::default(),
                radius => BirthPlace::Ball {
                    radius,
                    is_surface: shape == 2.0,
                    is_circle: is_cpu_2d && shape == 1.0,
                },
            },
            3.0 => {
                let half = process.vector(
                    if is_cpu_2d { "emission_rect_extents" } else { "emission_box_extents" },
                    DVec3::ONE,
                )?;
                BirthPlace::box_of([
                    basis.x_axis * half.x,
                    basis.y_axis * half.y,
                    basis.z_axis * if self.is_planar() { 0.0 } else { half.z },
                ])
            }
            4.0 | 5.0 => {
                if shape == 5.0
                    || ["emission_colors", "emission_color_texture"]
                        .iter()
                        .any(|key| process.value(key).is_some())
                {
                    self.warn("the normals and colours of its emission points are left out");
                }
                self.points()?
            }
            6.0 => {
                let length = |name: &str, default| {
                    process
                        .number(&format!("emission_ring_{name}"), default)
                        .map(|own| own.abs() * scale)
                };
                let axis = self.placement.transform.matrix3
                    * process.vector("emission_ring_axis", DVec3::Z)?;
                let axis = if self.is_flat { axis * DVec3::new(1.0, -1.0, 1.0) } else { axis };
                let outer = length("radius", 1.0)?.max(1e-3);
                if process.number("emission_ring_cone_angle", 90.0)? != 90.0 {
                    self.warn("its ring is a cylinder, and not a cone");
                }
                BirthPlace::Ring {
                    axis: axis.normalize_or(DVec3::Z),
                    height: length("height", 1.0)?,
                    inner: length("inner_radius", 0.0)?.min(outer),
                    outer,
                }
            }
            _ => BirthPlace::default(),
        })
    }

    fn point_list(&mut self) -> Parsed<Vec<DVec3>> {
        let process = self.process.clone();
        let mut numbers = process.numbers("emission_points", &[])?;
        let mut each = if self.is_flat { 2 } else { 3 };
        let texture = self.resource(&process, "emission_point_texture")?;
        if let Some(image) =
            texture.map(|texture| self.resource(&texture, "image")).transpose()?.flatten()
        {
            let (format, _, bytes) = textures::raw_image(&image)
                .map_err(|cause| format!("emission_point_texture: {cause}"))?;
            each = if format == "RGFloat" { 2 } else { 3 };
            let count = each * process.number("emission_point_count", 0.0)? as usize;
            numbers = bytes
                .as_chunks()
                .0
                .iter()
                .take(count)
                .map(|float| f32::from_le_bytes(*float).into())
                .collect();
        }
        let points = numbers
            .chunks_exact(each)
            .map(|own| DVec3::new(own[0], own[1], own.get(2).copied().unwrap_or(0.0)));
        Ok(points.filter(|point| point.length() < 1e7).collect())
    }

    /// In 2D they become a picture, which is a file beside the script, and not a thousand lines
    /// within it.
    fn points(&mut self) -> Parsed<BirthPlace> {
        let points = self.point_list()?;
        let basis = self.shape_basis()?;
        let Some((least, most)) =
            points.iter().map(|point| (*point, *point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return Ok(BirthPlace::default());
        };
        if !self.is_flat || basis.x_axis.cross(basis.y_axis).length() < 1e-8 {
            self.warn("its emission points are replaced by a box round them");
            let half = least.abs().max(most.abs());
            return Ok(BirthPlace::box_of([
                basis.x_axis * half.x,
                basis.y_axis * half.y,
                basis.z_axis * half.z,
            ]));
        }
        let cell = ((most - least).max_element() / 1000.0).max(1.0);
        let pixel = |point: DVec3| ((point - least).truncate() / cell).round();
        let size = pixel(most) + DVec2::ONE;
        let name = format!("{} points", self.node.name);
        let picture = self.reader.picture(&format!("points of {}", self.node.path), &name, |_| {
            let mut image = RgbaImage::new(size.x as u32, size.y as u32);
            points
                .iter()
                .map(|point| pixel(*point))
                .for_each(|at| image.put_pixel(at.x as u32, at.y as u32, Rgba([255; 4])));
            Ok(image)
        });
        let corner = basis * (least + DVec3::new(-0.5, size.y - 0.5, 0.0) * cell);
        Ok(picture.map_or_else(BirthPlace::default, |picture| BirthPlace::Pixels {
            picture,
            corner,
            sides: [basis.x_axis * size.x * cell, basis.y_axis * -size.y * cell],
        }))
    }
}
