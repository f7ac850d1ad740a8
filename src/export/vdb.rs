//! Gases as an OpenVDB file, of version 224 and with no compression but that of leaving out zeros.
//!
//! A grid is a tree: a root, nodes of 32³ and of 16³ children, and leaves of 8³ cells. The file has
//! the masks of the whole tree first, and then the values of each leaf.

use std::collections::BTreeMap;
use std::io::Write;

use glam::{Affine3A, Mat4, Vec3};

use crate::frame::Frame;
use crate::frame::volume::Volume;
use crate::output::Result;
use crate::output::staged::Staged;
use crate::sim::air::{HEAT, SMOKE};

const MAGIC: u64 = 0x5644_4220;
/// Of the format, and of the library that first had it.
const VERSIONS: [u32; 3] = [224, 8, 1];
/// A node stores only the values that its mask marks.
const ONLY_ACTIVE_VALUES: u32 = 2;
/// It says that the others are the background.
const REST_ARE_BACKGROUND: u8 = 0;

/// The values that are not zero, by their places in a node of 32³, in one of 16³, and in a leaf. No gas
/// is too large for one node of the first kind.
type Tree<const N: usize> = BTreeMap<usize, BTreeMap<usize, Vec<(usize, [f32; N])>>>;

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn put<T: bytemuck::Pod>(&mut self, value: T) {
        self.0.extend(bytemuck::bytes_of(&value));
    }

    /// After their count.
    fn put_counted(&mut self, bytes: impl AsRef<[u8]>) {
        self.put(bytes.as_ref().len() as u32);
        self.0.extend(bytes.as_ref());
    }

    /// A bit for each child of a node that is `side` of them wide.
    fn put_mask(&mut self, side: usize, places: impl Iterator<Item = usize>) {
        let first = self.0.len();
        self.0.resize(first + side.pow(3) / 8, 0);
        places.for_each(|place| self.0[first + place / 8] |= 1 << (place % 8));
    }

    /// Of a node that has children, and no values of its own.
    fn put_node(&mut self, side: usize, children: impl Iterator<Item = usize>) {
        self.put_mask(side, children);
        self.put_mask(side, std::iter::empty());
        self.put(REST_ARE_BACKGROUND);
    }

    /// Has the number that was put at some place say where the next byte will be.
    fn point_here(&mut self, from: usize) {
        let here = self.0.len() as u64;
        self.0[from..][..8].copy_from_slice(&here.to_le_bytes());
    }

    /// `value` is given a cell's index.
    fn put_grid<const N: usize>(
        &mut self,
        name: &str,
        volume: &Volume,
        value: impl Fn(usize) -> [f32; N],
    ) {
        let lattice = &volume.air.grid.lattice;
        let mut tree = Tree::new();
        let mut count = 0_u64;
        for (cell, value) in lattice.cells().map(|cell| (cell, value(lattice.index(cell)))) {
            let place = |width: usize, side: usize| {
                cell.iter().fold(0, |place, at| place * side + at / width % side)
            };
            if value != [0.0; N] {
                let leaf = tree.entry(place(128, 32)).or_default().entry(place(8, 16)).or_default();
                leaf.push((place(1, 8), value));
                count += 1;
            }
        }

        self.put_counted(name);
        self.put_counted(if N == 1 { "Tree_float_5_4_3" } else { "Tree_vec3s_5_4_3" });
        // It is no copy of another grid.
        self.put_counted("");
        let offsets = self.0.len();
        self.put([0_u64; 3]);
        self.point_here(offsets);
        self.put(ONLY_ACTIVE_VALUES);
        let last = lattice.size.map(|cells| cells as i32 - 1);
        let about: [(&str, &str, &[u8]); 5] = [
            ("class", "string", if N == 1 { b"fog volume" } else { b"unknown" }),
            ("file_bbox_max", "vec3i", bytemuck::bytes_of(&last)),
            ("file_bbox_min", "vec3i", &[0; 12]),
            ("file_voxel_count", "int64", &count.to_le_bytes()),
            ("name", "string", name.as_bytes()),
        ];
        self.put(about.len() as u32);
        for (key, kind, value) in about {
            [key.as_bytes(), kind.as_bytes(), value]
                .into_iter()
                .for_each(|part| self.put_counted(part));
        }
        self.put_counted("AffineMap");
        let centered = volume.cells_to_frame() * Affine3A::from_translation(Vec3::splat(0.5));
        self.put(Mat4::from(centered).as_dmat4().to_cols_array());

        // One buffer, a background of zeros, and no tiles.
        self.put(1_u32);
        self.0.extend([0; 4].repeat(N + 1));
        self.put(u32::from(!tree.is_empty()));
        if !tree.is_empty() {
            self.put([0_i32; 3]);
            self.put_node(32, tree.keys().copied());
        }
        for leaves in tree.values() {
            self.put_node(16, leaves.keys().copied());
            leaves.values().for_each(|leaf| self.put_mask(8, leaf.iter().map(|(place, _)| *place)));
        }
        self.point_here(offsets + 8);
        for leaf in tree.values_mut().flat_map(BTreeMap::values_mut) {
            leaf.sort_unstable_by_key(|(place, _)| *place);
            self.put_mask(8, leaf.iter().map(|(place, _)| *place));
            self.put(REST_ARE_BACKGROUND);
            leaf.iter().flat_map(|(_, value)| *value).for_each(|number| self.put(number));
        }
        self.point_here(offsets + 16);
    }
}

/// Writes the gases that a frame shows. After the first, their grids are `density_2` and so on.
pub fn write(frame: &Frame, staged: &Staged) -> Result<()> {
    let mut bytes = Bytes::default();
    bytes.put(MAGIC);
    bytes.put(VERSIONS);
    // It has the offsets of its grids, no identity of its own, and no facts about itself.
    bytes.put(1_u8);
    bytes.0.extend(b"00000000-0000-0000-0000-000000000000");
    bytes.put(0_u32);
    bytes.put(3 * frame.volumes.len() as u32);
    for (number, volume) in (1..).zip(&frame.volumes) {
        let air = &volume.air;
        let suffix = if number == 1 { String::new() } else { format!("_{number}") };
        let to_frame = volume.cells_to_frame();
        bytes.put_grid(&format!("density{suffix}"), volume, |index| [air.amounts[SMOKE][index]]);
        bytes.put_grid(&format!("temperature{suffix}"), volume, |index| [air.amounts[HEAT][index]]);
        let velocity = |index| to_frame.transform_vector3(air.velocity_in(index)).to_array();
        bytes.put_grid(&format!("velocity{suffix}"), volume, velocity);
    }
    staged.write(|file| file.write_all(&bytes.0).map_err(|cause| staged.failed(cause)))
}
