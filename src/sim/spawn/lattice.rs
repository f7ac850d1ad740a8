//! The places of `BurstGrid`.

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::limits::MAX_PARTICLES;
use crate::geometry::{Body, Collide, Extent, Ray, Shape, TriangleMesh};
use crate::sim::air::lattice::cells_in;
use crate::sim::object::{Detail, Object};

/// Whether a point has an odd number of a mesh's triangles beyond it.
fn encloses(mesh: &TriangleMesh, point: Vec3) -> bool {
    // A slant that no edge of a model is likely to share.
    let delta = DVec3::new(0.48, 0.6, 0.64) * 2.0 * f64::from(mesh.bounds.size().length());
    let mut is_inside = false;
    mesh.crossings(&Ray { origin: point.as_dvec3(), delta }, 1.0, |span| {
        is_inside ^= span.enter.t > 0.0;
        1.0
    });
    is_inside
}

/// Whether a point is in a shape, or within `near` of one that has no inside.
fn lies_in(shape: &Shape, point: Vec3, near: f32) -> bool {
    match shape {
        Shape::Line(line) => {
            let way = line.b - line.a;
            let along = ((point - line.a).dot(way) / way.length_squared().max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0);
            point.distance(line.a + way * along) <= near
        }
        _ if shape.body() == Body::Solid => shape.distance(point) <= 0.0,
        _ => shape.distance(point) <= near,
    }
}

impl Object {
    /// For each cell of a lattice over its bounds, the centre if that lies in it. These are in the
    /// shape's own coordinates. Along an axis in which it has no extent, there is one layer.
    pub fn lattice(&self, spacing: f32) -> Result<impl Iterator<Item = Option<Vec3>>> {
        let shape = &self.placement.shape;
        let anchor = shape.anchor();
        let bounds = self.mesh().map_or(shape.bounds(), |mesh| Some(mesh.bounds.shifted(anchor)));
        let Some(bounds) = bounds.filter(|_| !matches!(self.detail, Some(Detail::Image(..))))
        else {
            return Err(Error::invalid("source", "a shape with an end, and no picture", "another"));
        };
        let is_thin = bounds.size().cmplt(Vec3::splat(1e-3 * spacing));
        let counts = Vec3::select(is_thin, Vec3::ONE, (bounds.size() / spacing + 0.499).floor());
        let cells = counts.max(Vec3::ONE).as_dvec3().element_product();
        Error::check_limit(cells as usize, MAX_PARTICLES, "cells in a lattice")?;
        let first = Vec3::select(is_thin, bounds.center(), bounds.min + spacing / 2.0);
        let near =
            if is_thin.any() && !matches!(shape, Shape::Line(_)) { 1e-3 } else { 0.5 } * spacing;
        Ok(cells_in(counts.to_array().map(|count| 0..count as usize)).map(move |cell| {
            let point = first + Vec3::from(cell.map(|at| at as f32)) * spacing;
            let is_in = self
                .mesh()
                .map_or_else(|| lies_in(shape, point, near), |mesh| encloses(mesh, point - anchor));
            is_in.then_some(point)
        }))
    }
}
