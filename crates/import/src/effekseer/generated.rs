//! The meshes that an effect generates: a profile that is turned about Y, whole or as ribbons.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3, DVec4, Vec3, Vec3Swizzles};

use super::amounts::WHITE;
use super::noise::{Dice, VectorNoise};
use super::setting::Setting;
use crate::glb::{ForeignMesh, ForeignVertex};
use crate::reader::Parsed;

const MOST_VERTICES: f64 = 100_000.0;

/// A natural cubic spline, at a share of the length of the lines between its points.
fn spline(points: [DVec2; 4], share: f64) -> DVec2 {
    let bend = |index: usize| 6.0 * (points[index - 1] - 2.0 * points[index] + points[index + 1]);
    let bends = [
        DVec2::ZERO,
        (4.0 * bend(1) - bend(2)) / 15.0,
        (4.0 * bend(2) - bend(1)) / 15.0,
        DVec2::ZERO,
    ];
    let lengths = [0, 1, 2].map(|index| points[index].distance(points[index + 1]));
    let mut left = share * lengths.iter().sum::<f64>();
    for (index, length) in lengths.into_iter().enumerate() {
        if left <= length && length > 0.0 {
            let t = left / length;
            let sag = |bend: DVec2, weight: f64| bend * (weight * weight * weight - weight) / 6.0;
            return points[index].lerp(points[index + 1], t)
                + sag(bends[index], 1.0 - t)
                + sag(bends[index + 1], t);
        }
        left -= length;
    }
    points[3]
}

/// Gives a radius and a height, for a share of the way up.
fn profile(shape: Setting) -> impl Fn(f64) -> DVec2 {
    let kind = shape.get("PrimitiveType").choice(0);
    let [radius, top, depth] =
        ["Radius", "Radius2", "Depth"].map(|name| shape.get(name).number(1.0));
    let latitude =
        |name, default| libm::asin((shape.get(name).number(default) / radius).clamp(-1.0, 1.0));
    let [south, north] = [latitude("DepthMin", -1.0), latitude("DepthMax", 1.0)];
    let point = |(name, y)| DVec2::from(shape.get(name).vector([1.0, y]));
    let points = [("Point1", 0.0), ("Point2", 0.5), ("Point3", 1.0), ("Point4", 2.0)].map(point);
    move |share| {
        let share = share.clamp(0.0, 1.0);
        match kind {
            0 => {
                let (sin, cos) = libm::sincos(south + (north - south) * share);
                DVec2::new(cos, sin) * radius
            }
            1 => DVec2::new(radius, depth) * share,
            2 => DVec2::new(radius + (top - radius) * share, depth * share),
            _ => spline(points, share),
        }
    }
}

/// Turns a function of a place into noise with a frequency, an offset and a power.
fn noise(holder: Setting, name: &str, source: impl Fn(DVec3) -> DVec3) -> impl Fn(DVec3) -> DVec3 {
    let read =
        |(part, default)| DVec3::from(holder.get(&format!("{name}{part}")).vector([default; 3]));
    let [frequency, offset, power] =
        [("Frequency", 1.0), ("Offset", 0.0), ("Power", 0.0)].map(read);
    move |place| {
        if power == DVec3::ZERO { power } else { source(place * frequency + offset) * power }
    }
}

/// A place on a ribbon or a surface, with its uv.
type Point = (DVec3, DVec2);

/// Rows of points, which triangles join.
type Sheet = Vec<Vec<Point>>;

fn shares(count: f64) -> impl Iterator<Item = f64> {
    (0..count as u32).map(move |index| f64::from(index) / (count - 1.0))
}

fn check_size(vertices: f64) -> Parsed<()> {
    match vertices > MOST_VERTICES {
        true => Err(format!("it has more than the limit of {MOST_VERTICES} vertices")),
        false => Ok(()),
    }
}

fn surface(own: Setting, at: impl Fn(f64, f64) -> DVec3) -> Parsed<Vec<Sheet>> {
    let [columns, rows] =
        own.get("Divisions").vector([10.0; 2]).map(|count| count.round().max(2.0));
    check_size(columns * rows)?;
    let [begin, end] = own.get("AngleBeginEnd").vector([0.0, 360.0]).map(f64::to_radians);
    let twist = own.get("Rotate").number(0.0) * TAU;
    let row = |v: f64| {
        shares(columns)
            .map(|u| (at(begin + (end - begin) * u + twist * v, v), DVec2::new(u, 1.0 - v)))
            .collect()
    };
    Ok(vec![shares(rows).map(row).collect()])
}

fn ribbons(own: Setting, at: impl Fn(f64, f64) -> DVec3) -> Parsed<Vec<Sheet>> {
    const STEP: f64 = 1e-4;
    let count = own.get("Count").number(2.0).round().max(1.0);
    let rows = own.get("Vertices").number(10.0).round().max(2.0);
    check_size(6.0 * count * rows)?;
    let twist = own.get("Rotate").number(1.0) * TAU;
    let [widths, tilts, strays] =
        [("RibbonScales", 0.2), ("RibbonAngles", 0.0), ("RibbonNoises", 0.0)]
            .map(|(name, default)| own.get(name).vector([default; 2]));
    let blades = match own.get("CrossSection").choice(0) {
        0 => &[0.0][..],
        1 => &[0.0, -90.0],
        _ => &[],
    };
    let mut dice = Dice(0);
    let mut sheets = Vec::new();
    for number in 0..count as u32 {
        let start = strays[1] / 2.0 * dice.roll();
        let end = 1.0 - strays[1] / 2.0 * dice.roll();
        let first = (f64::from(number) / count + strays[0] * (dice.roll() - 0.5)) * TAU;
        let row = |share: f64, blade: f64| {
            let along = (end - start) * share * (rows - 1.0) / rows;
            let [angle, depth] = [first + twist * along, start + along];
            let center = at(angle, depth);
            let normal = (at(angle + STEP, depth) - center)
                .cross(at(angle, depth + STEP) - center)
                .normalize_or_zero();
            let across =
                normal.cross(at(angle + twist * STEP, depth + STEP) - center).normalize_or_zero();
            let mix = |[from, to]: [f64; 2]| from + (to - from) * share;
            let (sin, cos) = libm::sincos((mix(tilts) + blade).to_radians());
            let side = (across * cos + normal * sin) * mix(widths);
            shares(3.0).map(|u| (center + side * (0.5 - u), DVec2::new(u, 1.0 - share))).collect()
        };
        sheets.extend(
            blades.iter().map(|blade| shares(rows).map(|share| row(share, *blade)).collect()),
        );
    }
    Ok(sheets)
}

/// Gives the colour at a uv, from nine.
fn painter(own: Setting) -> impl Fn(DVec2) -> DVec4 {
    let color =
        |row, column| DVec4::from(own.get(&format!("Color{row}{column}")).color(WHITE)) / 255.0;
    let colors = ["Upper", "Middle", "Lower"]
        .map(|row| ["Left", "Center", "Right"].map(|column| color(row, column)));
    let center = DVec2::from(own.get("ColorCenterPosition").vector([0.5; 2]));
    let half = DVec2::from(own.get("ColorCenterArea").vector([0.0; 2])) / 2.0;
    move |uv| {
        let outward = (((uv - center).abs() - half) / (center - half).max(DVec2::splat(1e-9)))
            .clamp(DVec2::ZERO, DVec2::ONE);
        let along = |[first, middle, last]: [DVec4; 3], axis: usize| {
            middle.lerp(if uv[axis] < center[axis] { first } else { last }, outward[axis])
        };
        along(colors.map(|row| along(row, 0)), 1)
    }
}

/// Vertices in one place share a normal.
fn smooth(mesh: &mut ForeignMesh) {
    let key = |vertex: &ForeignVertex| (vertex.position * 1024.0).round().as_ivec3().to_array();
    let mut sums = BTreeMap::<_, Vec3>::new();
    for triangle in &mesh.triangles {
        let corners = triangle.map(|index| mesh.vertices[index as usize]);
        let [a, b, c] = corners.map(|vertex| vertex.position);
        if a.distance(b).min(b.distance(c)).min(c.distance(a)) >= 1e-4 {
            let normal = (b - a).cross(c - a).normalize_or_zero();
            corners.iter().for_each(|vertex| *sums.entry(key(vertex)).or_default() += normal);
        }
    }
    mesh.vertices
        .iter_mut()
        .for_each(|vertex| vertex.normal = sums.get(&key(vertex)).copied().unwrap_or_default());
}

pub fn generate(model: Setting) -> Parsed<ForeignMesh> {
    // Early versions of 1.60 have no groups.
    let group = |name| model.get(name).or(model);
    let profile = profile(group("Shape"));
    let at = |angle: f64, share: f64| {
        let (sin, cos) = libm::sincos(angle);
        let DVec2 { x, y } = profile(share);
        DVec3::new(x * sin, y, x * cos)
    };
    let sheets = if model.get("Type").choice(0) == 0 {
        surface(group("Mesh"), at)
    } else {
        ribbons(group("Ribbon"), at)
    }?;
    let curl = VectorNoise::new(0, 2);
    let [tilt, wave] = ["TiltNoise", "WaveNoise"]
        .map(|name| noise(group("ShapeNoise"), name, |place: DVec3| place.map(libm::sin)));
    let swirl = noise(group("ShapeNoise"), "CurlNoise", |place| curl.curl(place));
    let mottle = noise(model.get("VertexColorNoise"), "Noise", |place| curl.curl(place));
    let paint = painter(group("VertexColor"));
    let corner = DVec2::from(model.get("UV/UVPosition").vector([0.0; 2]));
    let size = DVec2::from(model.get("UV/UVSize").vector([1.0; 2]));
    let axis = group("Shape").get("AxisType").choice(1);
    let vertex = |&(place, uv): &Point| {
        let angles = tilt(DVec3::splat(place.y));
        let right = DVec3::new(libm::cos(angles.x), libm::sin(angles.x), 0.0);
        let front = DVec3::new(0.0, libm::sin(angles.y), libm::cos(angles.y))
            .reject_from(right)
            .normalize_or_zero();
        let place = DVec3::Y * place.y + right * place.x + front * place.z;
        let place = place + wave(DVec3::splat(place.y));
        let place = place + swirl(place);
        let color = (paint(uv) + mottle(place).extend(0.0)).clamp(DVec4::ZERO, DVec4::ONE);
        let position = match axis {
            0 => place.yxz(),
            2 => place.xzy(),
            _ => place,
        }
        .as_vec3();
        ForeignVertex {
            position,
            normal: Vec3::ZERO,
            uv: (corner + uv * size).as_vec2(),
            color: color.as_vec4(),
        }
    };
    let mut mesh = ForeignMesh::default();
    for sheet in sheets {
        let first = mesh.vertices.len() as u32;
        let columns = sheet[0].len() as u32;
        mesh.vertices.extend(sheet.iter().flatten().map(vertex));
        for a in (first..mesh.vertices.len() as u32 - columns)
            .filter(|a| !(a - first + 1).is_multiple_of(columns))
        {
            let pair = [[a, a + 1, a + columns + 1], [a, a + columns + 1, a + columns]];
            // A swap of axes is a mirror.
            mesh.triangles
                .extend(pair.map(|[a, b, c]| if axis == 1 { [a, b, c] } else { [a, c, b] }));
        }
    }
    if !mesh.vertices.iter().all(|vertex| vertex.position.is_finite()) {
        return Err("its shape has no size".into());
    }
    smooth(&mut mesh);
    Ok(mesh)
}
