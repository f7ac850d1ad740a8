//! Wavefront OBJ: positions, colours, texture coordinates, normals, faces and lines. Materials and
//! groups are passed over. It is read here, not by a crate, so that an error can name its line.

use std::sync::Arc;

use dps_common::budget::Budget;
use dps_common::text::abridged;
use glam::Vec3;

use super::mesh_builder::{Figure, FigureMode, MeshBuilder};
use super::triangulate::triangulate;
use crate::base::error::{Error, Result};
use crate::frame::{Mesh, Vertex};

/// A corner of the face that is being read: its vertex, and the work of cutting the face up.
const CORNER_BYTES: usize = size_of::<Vertex>() + 160;

#[derive(Default)]
struct ObjLists {
    positions: Vec<([f32; 3], [f32; 4])>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
}

pub fn load(file: &str, bytes: &[u8], budget: &Arc<Budget>) -> Result<Arc<Mesh>> {
    let (text, _charge) = super::decode(file, bytes, budget)?;
    parse(file, &text, budget)
}

fn parse(file: &str, text: &str, budget: &Arc<Budget>) -> Result<Arc<Mesh>> {
    let mut lists = ObjLists::default();
    let mut builder = MeshBuilder::new(budget);
    let mut statement = String::new();
    let mut charge = budget.charge(0);
    // The empty line ends a last statement that is continued.
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        let line = without_comment(line).trim_end();
        charge.resize(lists.bytes() + statement.capacity().max(statement.len() + line.len()));
        budget.check()?;
        statement += line.strip_suffix('\\').unwrap_or(line);
        statement.push(' ');
        if line.ends_with('\\') {
            continue;
        }
        let at_line = |cause: String| Error::file(format!("{file}:{number}"), cause);
        let mut words = statement.split_whitespace();
        match words.next() {
            Some(list @ ("v" | "vt" | "vn")) => lists.append(list, words).map_err(at_line)?,
            Some(element @ ("f" | "l" | "p")) => {
                charge.try_grow(words.clone().count().saturating_mul(CORNER_BYTES))?;
                let mut figure = lists.figure(element, words).map_err(at_line)?;
                if figure.mode == FigureMode::Triangles {
                    let corners = figure.vertices;
                    let indexes = triangulate(&corners, budget, at_line)?;
                    charge.try_grow(indexes.len() * size_of::<Vertex>())?;
                    figure.vertices = indexes.iter().map(|i| corners[*i as usize]).collect();
                    figure.vertices.as_chunks_mut().0.iter_mut().for_each(complete_normals);
                }
                builder.add(&figure)?;
            }
            _ => {}
        }
        statement.clear();
    }
    if builder.is_empty() {
        return Err(Error::file(file, "it has no faces; is it a Wavefront OBJ file?"));
    }
    Ok(builder.finish())
}

impl ObjLists {
    fn bytes(&self) -> usize {
        size_of_val(&*self.positions) + size_of_val(&*self.uvs) + size_of_val(&*self.normals)
    }

    fn figure<'a>(
        &self,
        element: &str,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<Figure, String> {
        let (mode, least) = match element {
            "f" => (FigureMode::Triangles, 3),
            "l" => (FigureMode::LineStrip, 2),
            _ => (FigureMode::Points, 1),
        };
        let mut figure = Figure::new(mode);
        for word in words {
            let mut indexes = word.split('/');
            let (position, color) =
                pick(&self.positions, indexes.next(), "vertex")?.ok_or("a vertex has no index")?;
            let uv = pick(&self.uvs, indexes.next(), "texture coordinate")?;
            let normal = pick(&self.normals, indexes.next(), "normal")?.unwrap_or_default();
            figure.textured |= uv.is_some();
            figure.vertices.push(Vertex { position, normal, uv: uv.unwrap_or_default(), color });
        }
        if figure.vertices.len() < least {
            return Err(format!(
                "expected at least {least} vertices, got {}",
                figure.vertices.len()
            ));
        }
        Ok(figure)
    }

    fn append<'a>(
        &mut self,
        list: &str,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<(), String> {
        let mut numbers = [0.0; 6];
        let mut count = 0;
        for word in words {
            let number = match word.parse::<f32>() {
                Ok(number) if number.is_finite() => number,
                _ if list == "vn" && spells_no_number(word) => f32::NAN,
                _ if word.contains(',') => {
                    let word = abridged(word);
                    return Err(format!("'{word}' has a comma; numbers need a decimal point"));
                }
                _ => return Err(format!("expected a finite number, got '{}'", abridged(word))),
            };
            if let Some(place) = numbers.get_mut(count) {
                *place = number;
            }
            count += 1;
        }
        let [x, y, z, r, g, b] = numbers;
        let direction = || Vec3::new(x, y, z).as_dvec3().normalize_or_zero().as_vec3();
        match (list, count) {
            ("v", 6..) => self.positions.push(([x, y, z], [r, g, b, 1.0].map(|c| c.max(0.0)))),
            ("v", 3..) => self.positions.push(([x, y, z], [1.0; 4])),
            ("vn", 3) => self.normals.push(direction().into()),
            ("vt", 1..) => self.uvs.push([x, y]),
            _ => return Err(format!("'{list}' cannot have {count} numbers")),
        }
        Ok(())
    }
}

/// Exporters write these for the normal of a face that has no area: `nan`, `inf`, `-nan(ind)`,
/// `1.#QNAN` and the like.
fn spells_no_number(word: &str) -> bool {
    word.parse::<f32>().is_ok() || word.to_lowercase().contains("nan") || word.contains(".#")
}

/// The `#` of a number such as `-1.#IND` starts no comment.
fn without_comment(line: &str) -> &str {
    let is_comment = |at: &usize| {
        let is_spelt = ["#IN", "#QNAN", "#SNAN"].iter().any(|rest| line[*at..].starts_with(rest));
        !(is_spelt && line[..*at].ends_with("1."))
    };
    &line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())]
}

/// A corner with no usable normal takes its triangle's, if another corner is lit.
fn complete_normals(triangle: &mut [Vertex; 3]) {
    let is_missing = |vertex: &Vertex| vertex.normal == [0.0; 3];
    if triangle.iter().all(is_missing) || !triangle.iter().any(is_missing) {
        return;
    }
    let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
    let given: Vec3 = triangle.iter().map(|vertex| Vec3::from(vertex.normal)).sum();
    let face = (b - a).cross(c - a).normalize_or_zero();
    for vertex in triangle.iter_mut().filter(|vertex| is_missing(vertex)) {
        vertex.normal = (face * face.dot(given).signum()).into();
    }
}

/// Indexes count from 1, or back from the latest.
fn pick<T: Copy>(list: &[T], word: Option<&str>, what: &str) -> Result<Option<T>, String> {
    let Some(word) = word.filter(|word| !word.is_empty()) else { return Ok(None) };
    let index = word.parse::<i32>().ok().and_then(|index| match index {
        0 => None,
        1.. => Some(index as usize - 1),
        _ => list.len().checked_add_signed(index as isize),
    });
    let item = index.and_then(|index| list.get(index));
    item.map(|item| Some(*item)).ok_or_else(|| {
        format!("there is no {what} {} among the {} so far", abridged(word), list.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(text: &str) -> Result<f32> {
        let mesh = parse("m.obj", text, &Budget::unlimited())?;
        let corners: Vec<_> =
            mesh.vertices.iter().map(|vertex| Vec3::from(vertex.position)).collect();
        Ok(corners.chunks(3).map(|t| (t[1] - t[0]).cross(t[2] - t[0]).length() / 2.0).sum())
    }

    #[test]
    fn faces_of_any_size_and_spelling_keep_their_area() {
        let square =
            "mtllib gone.mtl\nv 0 0 0\nv 2 0 0 1\nv 2 2 0\nv 0 2 0 # last\nvt 0 0\nvn 0 0 1\n";
        for face in ["f 1 2 3 4", "f -4 -3 -2 -1  ", "f 1/1/1 2//1 \\\n 3/1 4", "f 1 2 3\nf 1 3 4"]
        {
            assert_eq!(area(&format!("{square}{face}")), Ok(4.0), "{face}");
        }
        let comb = "v 0 0 0\nv 5 0 0\nv 5 2 0\nv 4 2 0\nv 4 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf 1 2 3 4 5 6 7 8";
        assert_eq!(area(comb), Ok(7.0));
    }

    /// One face through these points, laid in a tilted plane in a way that keeps its area.
    fn face(points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let vertex = |(x, y): (f64, f64)| format!("v {} {} {}\n", 5.0 + 0.75 * x, 0.8 * y, x - 2.0);
        let vertices: Vec<_> = points.into_iter().map(vertex).collect();
        let corners: String = (1..=vertices.len()).map(|index| format!(" {index}")).collect();
        format!("{}f{corners}", vertices.concat())
    }

    /// A band of height 1 with teeth of height 1, so that its area is 1.5 times its length.
    fn saw(length: u32) -> String {
        let teeth = (0..=length).map(|x| (f64::from(x), f64::from(1 + x % 2)));
        face(teeth.chain([(f64::from(length), 0.0), (0.0, 0.0)]))
    }

    #[test]
    fn a_face_keeps_its_holes_and_notches_whichever_way_it_winds() {
        let outline = [(0, 0), (9, 0), (9, 4), (0, 4), (0, 0)];
        let first = [(1, 1), (1, 3), (3, 3), (3, 1)];
        let second = [(5, 1), (5, 2), (8, 2), (8, 1), (5, 1), (3, 1), (1, 1)];
        let path = [&outline[..], &first, &second].concat().into_iter();
        let path = path.map(|(x, y)| (f64::from(x), f64::from(y)));
        for (text, want) in [
            (face(path.clone()), 29.0),
            (face(path.rev()), 29.0),
            (saw(400), 600.0),
            (saw(5000), 7500.0),
        ] {
            let got = area(&text).unwrap();
            assert!((got / want - 1.0).abs() < 1e-3, "{got}, not {want}");
        }
    }

    #[test]
    fn only_a_concave_face_has_a_limit_on_its_corners() {
        let angles = (0..120_000).map(|step| f64::from(step) / 120_000.0 * std::f64::consts::TAU);
        let disc =
            area(&face(angles.map(|angle| (10.0 * libm::cos(angle), 10.0 * libm::sin(angle)))));
        assert!((disc.unwrap() - 314.16).abs() < 0.5);
        let message = area(&saw(120_000)).unwrap_err().to_string();
        assert!(message.starts_with("m.obj:120004:") && message.contains("100000"), "{message}");
    }

    #[test]
    fn faces_count_against_the_memory_limit_and_comments_do_not() {
        let budget = Budget::new(4 << 20, None);
        for element in ["f", "l", "p"] {
            let text = format!("v 1 2 3\n{element}{}", " -1".repeat(100_000));
            assert_eq!(parse("m.obj", &text, &budget).unwrap_err(), Error::MemoryLimit(4));
        }
        let text = format!("{}v 1 2 3\np 1", "# a remark\n".repeat(200_000));
        assert!(parse("m.obj", &text, &budget).is_ok());
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn a_bad_normal_gives_way_to_that_of_its_face() {
        for bad in ["0 0 0", "nan nan nan", "-nan(ind) 0 inf", "-1.#IND00 1.#QNAN 1.#INF # flat"] {
            let text = format!(
                "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 -1e30\nvn {bad}\nf 1//1 2//2 3//1\nf 1//2 2//2 3//2"
            );
            let mesh = parse("m.obj", &text, &Budget::unlimited()).unwrap();
            let normals: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.normal).collect();
            assert_eq!(normals, [[[0.0, 0.0, -1.0]; 3], [[0.0; 3]; 3]].concat(), "{bad}");
        }
        assert!(area("vn up 0 0").is_err() && area("v nan 0 0").is_err());
    }

    #[test]
    fn an_error_names_its_line() {
        let message = |text| area(text).unwrap_err().to_string();
        assert_eq!(message("v 0 0 0\nf 1 2 9"), "m.obj:2: there is no vertex 2 among the 1 so far");
        assert!(message("\nv 0,5 0 0").starts_with("m.obj:2: '0,5' has a comma"));
        assert!(message("hello").contains("no faces"));
    }
}
