//! Wavefront OBJ: positions, colours, texture coordinates, normals, faces and lines. Materials and
//! groups are passed over. It is read here, not by a crate, so that an error can name its line.

use std::sync::Arc;

use glam::Vec3;

use crate::api::draw::{Figure, MeshBuilder, Mode};
use crate::base::error::{Error, Result, abridged};
use crate::base::limits::Budget;
use crate::frame::{Mesh, Vertex};

#[derive(Default)]
struct Lists {
    positions: Vec<([f32; 3], [f32; 4])>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
}

pub fn parse(file: &str, text: &str, budget: &Arc<Budget>) -> Result<Arc<Mesh>> {
    let _lists = budget.reserve(4 * text.len())?;
    let (mut lists, mut builder, mut statement) =
        (Lists::default(), MeshBuilder::new(budget), String::new());
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement += line.strip_suffix('\\').unwrap_or(line);
        statement.push(' ');
        if line.ends_with('\\') {
            continue;
        }
        let figure = lists
            .read(&statement)
            .map_err(|cause| Error::file(format!("{file}:{number}"), cause))?;
        figure.map_or(Ok(()), |figure| builder.add(&figure))?;
        statement.clear();
        budget.check()?;
    }
    if builder.is_empty() {
        return Err(Error::file(file, "it has no faces; is it a Wavefront OBJ file?"));
    }
    Ok(builder.finish())
}

impl Lists {
    fn read(&mut self, statement: &str) -> Result<Option<Figure>, String> {
        let mut words = statement.split_whitespace();
        let (mode, least) = match words.next() {
            Some("f") => (Mode::Triangles, 3),
            Some("l") => (Mode::LineStrip, 2),
            Some("p") => (Mode::Points, 1),
            Some(list @ ("v" | "vt" | "vn")) => return self.append(list, words).map(|()| None),
            _ => return Ok(None),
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
        if mode == Mode::Triangles {
            figure.vertices = clip_ears(figure.vertices);
        }
        Ok(Some(figure))
    }

    fn append<'a>(
        &mut self,
        list: &str,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<(), String> {
        let numbers = words.map(|word| match word.parse::<f32>() {
            Ok(number) if number.is_finite() => Ok(number),
            _ if word.contains(',') => {
                Err(format!("'{}' has a comma; numbers need a decimal point", abridged(word)))
            }
            _ => Err(format!("expected a finite number, got '{}'", abridged(word))),
        });
        match (list, &numbers.collect::<Result<Vec<_>, _>>()?[..]) {
            ("v", &[x, y, z, r, g, b, ..]) => {
                self.positions.push(([x, y, z], [r, g, b, 1.0].map(|c| c.max(0.0))))
            }
            ("v", &[x, y, z, ..]) => self.positions.push(([x, y, z], [1.0; 4])),
            ("vn", &[x, y, z]) => self.normals.push([x, y, z]),
            ("vt", &[u, v, ..]) => self.uvs.push([u, v]),
            ("vt", &[u]) => self.uvs.push([u, 0.0]),
            (_, numbers) => return Err(format!("'{list}' cannot have {} numbers", numbers.len())),
        }
        Ok(())
    }
}

/// Cuts a face, which may be concave, into triangles. One with very many corners is taken to be
/// convex, as the search grows with their cube.
fn clip_ears(mut corners: Vec<Vertex>) -> Vec<Vertex> {
    let at = |corners: &[Vertex], index: usize| Vec3::from(corners[index % corners.len()].position);
    let normal: Vec3 = (0..corners.len()).map(|i| at(&corners, i).cross(at(&corners, i + 1))).sum();
    let turn = |a: Vec3, b: Vec3, c: Vec3| (b - a).cross(c - a).dot(normal);
    let mut triangles = Vec::new();
    while (4..=200).contains(&corners.len()) {
        let is_ear = |i: &usize| {
            let [a, b, c] = [0, 1, 2].map(|step| at(&corners, i + step));
            let covers = |p| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
            turn(a, b, c) > 0.0 && !(3..corners.len()).any(|step| covers(at(&corners, i + step)))
        };
        let Some(ear) = (0..corners.len()).find(is_ear) else { break };
        triangles.extend([0, 1, 2].map(|step| corners[(ear + step) % corners.len()]));
        corners.remove((ear + 1) % corners.len());
    }
    triangles.extend(corners[1..].windows(2).flat_map(|pair| [corners[0], pair[0], pair[1]]));
    triangles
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

    #[test]
    fn an_error_names_its_line() {
        let message = |text| area(text).unwrap_err().to_string();
        assert_eq!(message("v 0 0 0\nf 1 2 9"), "m.obj:2: there is no vertex 2 among the 1 so far");
        assert!(message("\nv 0,5 0 0").starts_with("m.obj:2: '0,5' has a comma"));
        assert!(message("hello").contains("no faces"));
    }
}
