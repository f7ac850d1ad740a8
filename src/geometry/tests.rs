//! Properties that every shape must have, and random shapes for the layers above.

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Stream;

use super::*;

pub fn any_vector(stream: &mut Stream, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| stream.random_range(-1.0..1.0))) * reach
}

/// Shape `kind % 8`, about a unit in size and near the origin: solid, hollow or thin.
pub fn any_shape(stream: &mut Stream, kind: usize) -> Shape {
    let outer = stream.random_range(0.4..1.2);
    let inner = outer * [0.0, 0.6, 1.0][stream.random_range(0..3)];
    let a = any_vector(stream, 0.5);
    let u = any_vector(stream, 1.0).normalize() * stream.random_range(0.8..2.0);
    let v = u.cross(any_vector(stream, 1.0)).normalize() + u * 0.3;
    match kind % 8 {
        0 => Sphere { center: a, inner, outer }.into(),
        1 => Plane { point: a, normal: u }.into(),
        2 => Rectangle { origin: a, u, v }.into(),
        3 => Triangle { a, b: a + u, c: a + v }.into(),
        4 => Disc { center: a, normal: u, inner: inner * 0.8, outer }.into(),
        5 => Cone { base: a, apex: a + u, inner, outer }.into(),
        6 => Cylinder { base: a, top: a + u, inner, outer }.into(),
        _ => Cube { a, b: a + u.signum() * (u.abs() + 0.3) }.into(),
    }
}

fn for_many_shapes(mut test: impl FnMut(Shape, &mut Stream)) {
    let mut stream = Stream::seed_from_u64(7);
    for kind in 0..160 {
        let shape = any_shape(&mut stream, kind);
        (0..100).for_each(|_| test(shape, &mut stream));
    }
}

#[test]
fn spans_end_on_the_surface_and_distance_never_overstates() {
    for_many_shapes(|shape, stream| {
        let origin = any_vector(stream, 2.0);
        let delta = any_vector(stream, 1.0);
        let ray = Ray { origin: origin.as_dvec3(), delta: delta.as_dvec3() };
        let distance = shape.distance(origin);
        assert!(
            distance.abs() < 1e-5 || (distance < 0.0) == shape.contains(ray.origin),
            "{shape:?}"
        );
        for span in shape.spans(&ray).into_iter().flatten() {
            assert!(
                span.enter.normal.dot(ray.delta) <= 0.0 && span.exit.normal.dot(ray.delta) >= 0.0
            );
            for end in [span.enter, span.exit].into_iter().filter(|end| end.t.abs() < 20.0) {
                assert!((end.normal.length() - 1.0).abs() < 1e-9);
                assert!(shape.distance(ray.at(end.t).as_vec3()).abs() < 1e-4, "{shape:?}");
                assert!(
                    distance.abs() <= shape.reach_squared(delta * end.t as f32).sqrt() + 1e-4,
                    "{shape:?}"
                );
            }
        }
    });
}

#[test]
fn samples_lie_in_the_material_and_within_the_bounds() {
    for_many_shapes(|shape, stream| {
        let (point, heading) = shape.sample(any_vector(stream, 0.5) + 0.5);
        assert!(shape.distance(point) < 1e-5 && (heading.length() - 1.0).abs() < 1e-5, "{shape:?}");
        if let Some(Bounds { min, max }) = shape.bounds() {
            assert!(point.clamp(min, max).distance(point) < 1e-5, "{shape:?}");
        }
    });
}

#[test]
fn samples_of_a_solid_are_spread_as_points_that_fall_inside_it_are() {
    let mut stream = Stream::seed_from_u64(9);
    let solids: Vec<_> = (0..64).map(|kind| any_shape(&mut stream, kind)).collect();
    for shape in solids.into_iter().filter(|shape| shape.body() == Body::Solid) {
        let bounds = shape.bounds().unwrap();
        let mut unit = || any_vector(&mut stream, 0.5) + 0.5;
        let sampled: Vec<_> = (0..8000).map(|_| shape.sample(unit()).0).collect();
        let thrown = std::iter::repeat_with(|| bounds.min + bounds.size() * unit());
        let inside: Vec<_> =
            thrown.filter(|point| shape.distance(*point) < 0.0).take(8000).collect();
        let moments = |points: &[Vec3]| {
            let mean = points.iter().sum::<Vec3>() / 8000.0;
            (mean, points.iter().map(|p| p.distance_squared(mean)).sum::<f32>() / 8000.0)
        };
        let got = moments(&sampled);
        let want = moments(&inside);
        assert!(got.0.distance(want.0) < 0.04 && (got.1 / want.1 - 1.0).abs() < 0.04, "{shape:?}");
    }
}
