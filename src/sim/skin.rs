//! A surface whose vertices a game or a pose moves, as the shape of one row's source.

use std::collections::BTreeMap;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::Vec3;

use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::TRIANGLES;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::{Bounds, Weights, fine_pick};

/// By row and source.
pub type Skins = BTreeMap<(usize, Handle), Skin>;

/// What does not change as it moves.
#[derive(Debug)]
struct Topology {
    triangles: Vec<[u32; 3]>,
    /// Of the first pose. Births keep to them, so that a new pose costs only a copy.
    #[cfg(feature = "lua")]
    areas: Vec<f32>,
    weights: Weights,
    _charge: Charge,
}

impl Topology {
    fn new(triangles: Vec<[u32; 3]>, areas: Vec<f32>, _charge: Charge) -> Result<Self> {
        let weights = Weights::new(areas.iter().map(|area| f64::from(*area)));
        let has_no_area = || Error::invalid("triangles", "a finite area above 0", "another");
        let weights = weights.filter(|_| areas.iter().all(|area| area.is_finite()));
        Ok(Self {
            weights: weights.ok_or_else(has_no_area)?,
            triangles,
            #[cfg(feature = "lua")]
            areas,
            _charge,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Skin {
    topology: Arc<Topology>,
    /// As they were when time last passed, and as they have been set since.
    before: Vec<Vec3>,
    after: Vec<Vec3>,
    /// Whether they have been set since. If not, only `after` counts.
    is_moving: bool,
    /// The shares of the way between the two at which its row's tick starts and ends.
    window: [f32; 2],
    /// A pose moves it, and not a game. It then lies at its source's place, and travels in one tick.
    pub is_posed: bool,
    _charge: Charge,
}

fn check_finite(vertices: &[Vec3]) -> Result<()> {
    // With no early way out, it is a vector loop.
    let numbers: &[f32] = bytemuck::cast_slice(vertices);
    if numbers.iter().fold(true, |all, number| all & number.is_finite()) {
        return Ok(());
    }
    let first = vertices.iter().position(|vertex| !vertex.is_finite()).unwrap_or_default();
    let given = format!("{} at index {first}", vertices[first]);
    Err(Error::invalid("vertices", "finite numbers", given))
}

fn check_indices(triangles: &[[u32; 3]], vertices: usize) -> Result<()> {
    match triangles.as_flattened().iter().find(|index| **index as usize >= vertices) {
        Some(index) => Err(Error::invalid("triangles", format!("indices below {vertices}"), index)),
        None => Ok(()),
    }
}

impl Skin {
    /// Maps the unit cube evenly onto it. Returns a point at the start and the end of the tick, and
    /// the normal there. Unless it `travels`, both are at the end.
    #[inline]
    pub fn sample(&self, random: Vec3, travels: bool) -> ([Vec3; 2], Vec3) {
        let Topology { triangles, weights, .. } = &*self.topology;
        let triangle = triangles[weights.pick(fine_pick(random))];
        let share = if random.x + random.y > 1.0 { 1.0 - random } else { random };
        let point_of = |[a, b, c]: [Vec3; 3]| a + (b - a) * share.x + (c - a) * share.y;
        let corners @ [a, b, c] = triangle.map(|index| self.after[index as usize]);
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        let last = point_of(corners);
        if !self.is_moving {
            return ([last; 2], normal);
        }
        let way = last - point_of(triangle.map(|index| self.before[index as usize]));
        let moments = [self.window[usize::from(!travels)], self.window[1]];
        (moments.map(|moment| last + way * (moment - 1.0)), normal)
    }
}

impl Skin {
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]], budget: &Arc<Budget>) -> Result<Self> {
        Error::check_limit(triangles.len(), TRIANGLES, "triangles in a mesh")?;
        let of_triangles = budget.reserve(triangles.len() * (16 + Weights::BYTES_EACH))?;
        let _charge = budget.reserve(2 * size_of_val(vertices))?;
        check_finite(vertices)?;
        check_indices(triangles, vertices.len())?;
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].as_dvec3());
            (b - a).cross(c - a).length() as f32
        };
        let areas = triangles.iter().map(area).collect();
        Ok(Self {
            topology: Topology::new(triangles.into(), areas, of_triangles)?.into(),
            before: vertices.into(),
            after: vertices.into(),
            is_moving: false,
            window: [1.0; 2],
            is_posed: false,
            _charge,
        })
    }

    /// It travels there as time next passes.
    pub fn move_to(&mut self, vertices: &[Vec3]) -> Result<()> {
        if vertices.len() != self.after.len() {
            let expected = format!("{}, as its mesh has", self.after.len());
            return Err(Error::invalid("vertices", expected, vertices.len()));
        }
        check_finite(vertices)?;
        if !std::mem::replace(&mut self.is_moving, true) {
            std::mem::swap(&mut self.before, &mut self.after);
        }
        self.after.copy_from_slice(vertices);
        Ok(())
    }

    /// Round where it was last told to be.
    pub fn bounds(&self) -> Bounds {
        self.after
            .iter()
            .map(|vertex| Bounds::around(*vertex, Vec3::ZERO))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn set_window(&mut self, window: [f32; 2]) {
        if self.is_moving {
            self.window = window;
        }
    }

    /// Says that it has got to where it was last told to be.
    pub fn arrive(&mut self) {
        self.is_moving = false;
        self.window = [1.0; 2];
    }
}

stored!(Skin { topology, before, after, is_moving, window, is_posed, _charge } where Skin::is_sound);

#[cfg(feature = "lua")]
impl Skin {
    fn is_sound(&self) -> bool {
        self.before.len() == self.after.len()
            && check_indices(&self.topology.triangles, self.after.len()).is_ok()
    }
}

#[cfg(feature = "lua")]
impl Stored for Topology {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.triangles);
        encoder.put(&self.areas);
        encoder.put(&self._charge);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let topology = Self::new(decoder.take()?, decoder.take()?, decoder.take()?).ok();
        topology
            .filter(|own| own.areas.len() == own.triangles.len())
            .ok_or_else(|| decoder.unsound("mesh"))
    }
}
