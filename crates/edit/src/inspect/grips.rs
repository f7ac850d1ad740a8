//! The handles in the picture, which move, turn and size a shape or a force.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Inspector;
use super::rows::Row;
use super::view::View;
use crate::control::Control;
use crate::study::fields::Address;
use crate::study::things::Role;

/// How far from its thing an arrow ends, a turning grip stands, and a radius of 0 is held.
const ARROW: f64 = 56.0;
const LEVER: f64 = 88.0;
const MARGIN: f64 = 20.0;
const MOST_MARKERS: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "of")]
pub enum Motion {
    /// All of it, across the picture.
    Move,
    /// All of it, along X, Y or Z.
    Slide(usize),
    /// The direction of that name.
    Turn(String),
    /// The radius, side or further point of that name.
    Size(String),
}

#[derive(Clone, Debug, Serialize)]
pub struct Grip {
    pub motion: Motion,
    pub place: [f64; 2],
    /// Where its stem starts.
    pub root: [f64; 2],
}

/// Where a thing can be clicked.
#[derive(Clone, Debug, Serialize)]
pub struct Marker {
    pub thing: usize,
    pub name: String,
    pub role: Role,
    pub place: [f64; 2],
}

/// What is drawn over the picture.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Overlay {
    pub markers: Vec<Marker>,
    /// The selection's outline.
    pub strokes: Vec<Vec<[f64; 2]>>,
    pub grips: Vec<Grip>,
}

/// A thing's geometry, as its rows have it now.
struct Figure {
    rows: Vec<Row>,
    /// The first is where it is.
    points: Vec<usize>,
}

fn vector(row: &Row) -> Option<DVec3> {
    let Control::Vector(numbers) = &row.control else { return None };
    <[f64; 3]>::try_from(&numbers[..]).ok().map(DVec3::from)
}

fn is_free(row: &Row) -> bool {
    row.locks.contains(&false)
}

fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}

/// Gives a row's vector a new value, but for those of its numbers that are locked or stay.
fn moved(row: &Row, to: DVec3) -> Option<(Address, Control)> {
    let from = vector(row)?;
    let number = |axis: usize| {
        let is_locked = row.locks.get(axis).or(row.locks.first()) == Some(&true);
        if is_locked || to[axis] == from[axis] { from[axis] } else { hundredths(to[axis]) }
    };
    to.is_finite().then(|| (row.address.clone(), Control::Vector([0, 1, 2].map(number).into())))
}

impl Figure {
    fn row(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.address.parameter == name)
    }

    fn vector(&self, name: &str) -> Option<DVec3> {
        vector(self.row(name)?)
    }

    fn point(&self, index: usize) -> Option<DVec3> {
        vector(&self.rows[*self.points.get(index)?])
    }

    fn axis(&self) -> Option<DVec3> {
        let between = || Some(self.point(1)? - self.point(0)?);
        self.vector("normal").or(self.vector("axis")).or_else(between)?.try_normalize()
    }

    /// Its row, its length and its circle's centre.
    fn radius(&self) -> Option<(&Row, f64, DVec3)> {
        let row = ["outer", "radius", "max_radius"].into_iter().find_map(|name| self.row(name))?;
        let Control::Number(radius) = row.control else { return None };
        let is_at_top = row.address.function == "NewTornado";
        Some((row, radius, self.point(usize::from(is_at_top))?))
    }

    /// The way from the centre to the grip of its radius, which is to the left if it can be.
    fn spoke(&self, right: DVec3) -> DVec3 {
        let Some(axis) = self.axis() else { return -right.normalize() };
        (-right.normalize())
            .reject_from(axis)
            .try_normalize()
            .unwrap_or(axis.any_orthonormal_vector())
    }

    fn strokes(&self, function: &str, right: DVec3, size: f64) -> Vec<Vec<DVec3>> {
        let Some(origin) = self.point(0) else { return Vec::new() };
        let spoke = self.spoke(right);
        let circle = |center: DVec3, axis: DVec3, radius: f64| {
            let turned = |step: u8| {
                glam::DQuat::from_axis_angle(axis, f64::from(step) * std::f64::consts::TAU / 48.0)
                    * spoke
            };
            (0..=48).map(|step| center + radius * turned(step)).collect::<Vec<_>>()
        };
        let sides = |corner: DVec3, u: DVec3, v: DVec3| {
            vec![corner, corner + u, corner + u + v, corner + v, corner]
        };
        let mut strokes =
            vec![(0..self.points.len()).chain([0]).filter_map(|own| self.point(own)).collect()];
        let up = spoke.any_orthonormal_vector();
        match (function, self.radius(), self.axis()) {
            ("NewCube", ..) => {
                let [x, y, z] =
                    DVec3::AXES.map(|axis| axis * (self.point(1).unwrap_or(origin) - origin));
                strokes = vec![
                    sides(origin, x, y),
                    sides(origin + z, x, y),
                    sides(origin, x, z),
                    sides(origin + y, x, z),
                ];
            }
            ("NewPlane", _, Some(normal)) => {
                let (u, v) = (spoke * size, normal.cross(spoke) * size);
                strokes.push(sides(origin - u - v, 2.0 * u, 2.0 * v));
            }
            (_, Some((_, radius, center)), Some(axis)) => {
                strokes.push(circle(center, axis, radius));
                let end = self.point(1).filter(|_| function == "NewCylinder");
                strokes.extend(end.map(|top| circle(top, axis, radius)));
                let tip = self.vector("apex").or(self.vector("base").filter(|_| center != origin));
                strokes.extend(
                    tip.map(|tip| vec![center + spoke * radius, tip, center - spoke * radius]),
                );
            }
            (_, Some((_, radius, center)), None) => {
                strokes.extend([up, up.cross(spoke)].map(|axis| circle(center, axis, radius)))
            }
            _ => strokes
                .extend(self.vector("u").zip(self.vector("v")).map(|(u, v)| sides(origin, u, v))),
        }
        strokes
    }

    /// Each with its root and its end.
    fn grips(&self, right: DVec3) -> Vec<(Motion, DVec3, DVec3)> {
        let Some(origin) = self.point(0) else { return Vec::new() };
        let pixel = right.length();
        let first = &self.rows[self.points[0]];
        let mut grips = Vec::new();
        for (index, axis) in DVec3::AXES.into_iter().enumerate() {
            let is_locked = first.locks.get(index).or(first.locks.first()) == Some(&true);
            grips.extend((!is_locked).then_some((
                Motion::Slide(index),
                origin,
                origin + axis * ARROW * pixel,
            )));
        }
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| is_free(row)) {
            let (name, Some(own)) = (row.address.parameter.clone(), vector(row)) else { continue };
            match &*name {
                _ if index == self.points[0] => {}
                _ if self.points.contains(&index) => grips.push((Motion::Size(name), own, own)),
                "u" | "v" => grips.push((Motion::Size(name), origin + own, origin + own)),
                "normal" | "axis" | "acceleration" => grips.push((
                    Motion::Turn(name),
                    origin,
                    origin + own.normalize_or(DVec3::Y) * LEVER * pixel,
                )),
                _ => {}
            }
        }
        if let Some((row, radius, center)) = self.radius().filter(|(row, ..)| is_free(row)) {
            let [rim, end] =
                [radius, radius + MARGIN * pixel].map(|own| center + self.spoke(right) * own);
            grips.push((Motion::Size(row.address.parameter.clone()), rim, end));
        }
        grips.extend(is_free(first).then_some((Motion::Move, origin, origin)));
        grips
    }

    fn dragged(
        &self,
        motion: &Motion,
        place: [f64; 2],
        view: &View,
    ) -> Option<Vec<(Address, Control)>> {
        let origin = self.point(0)?;
        let right = view.right_at(origin)?;
        let (.., end) = self.grips(right).into_iter().find(|(own, ..)| own == motion)?;
        let to = view.beside(end, place);
        let shifted = |shift: DVec3| {
            let rows = self.points.iter().map(|index| &self.rows[*index]);
            rows.map(|row| moved(row, vector(row)? + shift.map(hundredths))).collect()
        };
        match motion {
            Motion::Move => shifted(to - origin),
            Motion::Slide(axis) => {
                shifted(DVec3::AXES[*axis] * view.along(end, DVec3::AXES[*axis], place)?)
            }
            Motion::Turn(name) => {
                let length = self.vector(name)?.length().max(1.0);
                Some(vec![moved(self.row(name)?, (to - origin).try_normalize()? * length)?])
            }
            Motion::Size(name) => match (self.row(name)?, self.radius()) {
                (row, _) if matches!(&**name, "u" | "v") => Some(vec![moved(row, to - origin)?]),
                (row, Some((own, radius, _))) if own.address == row.address => {
                    let inner = self
                        .row("inner")
                        .and_then(|row| row.control.value(&Default::default()).number());
                    let grown =
                        hundredths(radius + view.along(end, self.spoke(right), place)?).max(0.0);
                    let is_shell = inner == Some(radius) && radius > 0.0;
                    let radius = Control::Number(if is_shell {
                        grown
                    } else {
                        grown.max(inner.unwrap_or(0.0))
                    });
                    let rows = [row].into_iter().chain(self.row("inner").filter(|_| is_shell));
                    Some(rows.map(|row| (row.address.clone(), radius.clone())).collect())
                }
                (row, _) => Some(vec![moved(row, to)?]),
            },
        }
    }
}

impl Inspector<'_> {
    fn figure(&self, index: usize) -> Figure {
        let mut rows = self.own_rows(index);
        rows.retain(|row| row.address.term.is_none());
        let is_point = |row: &Row| {
            self.study
                .spot(&row.address)
                .is_ok_and(|spot| spot.field.is_point(&row.address.function))
        };
        let points = (0..rows.len())
            .filter(|own| is_point(&rows[*own]) && vector(&rows[*own]).is_some())
            .collect();
        Figure { rows, points }
    }

    pub fn overlay(&self, selected: usize, view: &View) -> Overlay {
        let study = self.study;
        let marker = |(index, thing): (usize, &crate::study::things::Thing)| {
            let call = &study.steps[thing.step].call;
            let field = study
                .fields(&call.name, &call.arguments)
                .into_iter()
                .find(|own| own.is_point(&call.name))?;
            let point = DVec3::from_slice(
                &field.of(&call.arguments).as_numbers().filter(|own| own.len() == 3)?,
            );
            let is_shown =
                thing.role != Role::Other && thing.carrier.is_none() && index != selected;
            Some(Marker {
                thing: index,
                name: thing.name.clone(),
                role: thing.role,
                place: view.place(point)?,
            })
            .filter(|_| is_shown)
        };
        let markers =
            study.things.iter().enumerate().filter_map(marker).take(MOST_MARKERS).collect();
        let figure = self.figure(selected);
        let Some(right) = figure.point(0).and_then(|origin| view.right_at(origin)) else {
            return Overlay { markers, ..Overlay::default() };
        };
        let function = &study.steps[study.things[selected].step].call.name;
        let strokes = figure.strokes(function, right, 2.0 * LEVER * right.length()).into_iter();
        let grip = |(motion, root, end)| {
            Some(Grip { motion, root: view.place(root)?, place: view.place(end)? })
        };
        Overlay {
            markers,
            strokes: strokes
                .filter_map(|stroke| stroke.into_iter().map(|own| view.place(own)).collect())
                .collect(),
            grips: figure.grips(right).into_iter().filter_map(grip).collect(),
        }
    }

    /// The values that bring a grip to a place in the picture.
    pub(crate) fn dragged(
        &self,
        thing: usize,
        motion: &Motion,
        place: [f64; 2],
        view: &View,
    ) -> Vec<(Address, Control)> {
        self.figure(thing).dragged(motion, place, view).unwrap_or_default()
    }
}
