//! The seeded noise of Effekseer's turbulence and generated meshes. An effect's look rests on its
//! very pattern, so this gives the same numbers.

use glam::DVec3;
use image::RgbaImage;

/// Effekseer's linear congruential generator.
pub struct Dice(pub u32);

impl Dice {
    /// From 0 to 1.
    pub fn roll(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(1_103_515_245).wrapping_add(12_345) & 0x7fff_ffff;
        f64::from(self.0 % 0x7fff) / f64::from(0x7ffe)
    }
}

/// Perlin's improved noise.
struct Perlin([u8; 256]);

impl Perlin {
    fn new(seed: u32) -> Self {
        let mut order = std::array::from_fn(|index| index as u8);
        let mut dice = Dice(seed);
        for index in 0..256 {
            order.swap(index, (dice.roll() as f32 * 255.0) as usize);
        }
        Self(order)
    }

    fn at(&self, place: DVec3) -> f64 {
        let cell = place.floor();
        let within = place - cell;
        let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let corner = |number: u8| {
            let side = DVec3::from([0, 1, 2].map(|axis| f64::from(number >> axis & 1)));
            let step = |hash: u8, coordinate: f64| {
                self.0[usize::from(hash.wrapping_add(coordinate as i64 as u8))]
            };
            let hash = (cell + side).to_array().into_iter().fold(0, step) & 15;
            let DVec3 { x, y, z } = within - side;
            let first = if hash < 8 { x } else { y };
            let second = match hash {
                0..4 => y,
                12 | 14 => x,
                _ => z,
            };
            let signed = |value: f64, bit: u8| if hash & bit == 0 { value } else { -value };
            (signed(first, 1) + signed(second, 2)) * (1.0 - side - fade).abs().element_product()
        };
        (0..8).map(corner).sum()
    }
}

/// Three noises, as the parts of a vector.
pub struct VectorNoise {
    parts: [Perlin; 3],
    octaves: i32,
}

impl VectorNoise {
    pub fn new(seed: u32, octaves: i32) -> Self {
        let seeds = [1, seed % 1949 + 5, seed % 3541 + 10].map(|factor| seed.wrapping_mul(factor));
        Self { parts: seeds.map(Perlin::new), octaves: octaves.clamp(1, 10) }
    }

    fn at(&self, place: DVec3) -> DVec3 {
        let octave = |number| {
            let frequency = libm::ldexp(1.0, number);
            DVec3::from(self.parts.each_ref().map(|part| part.at(place * frequency))) / frequency
        };
        (0..self.octaves).map(octave).sum::<DVec3>() / 2.0
    }

    pub fn curl(&self, place: DVec3) -> DVec3 {
        const STEP: f64 = 1.0 / 1024.0;
        let [x, y, z] = DVec3::AXES.map(|axis| {
            (self.at(place + axis * STEP) - self.at(place - axis * STEP)) / (2.0 * STEP)
        });
        DVec3::new(y.z - z.y, z.x - x.z, x.y - y.x)
    }

    /// The directions of simple turbulence, which repeat with each unit.
    pub fn simple_grid(&self) -> RgbaImage {
        const CELLS: u32 = 8;
        let mut dice = Dice(0);
        let direction = |index: u32| {
            let cell = [index % CELLS, index / CELLS % CELLS, index / CELLS / CELLS].map(f64::from);
            let vector = self.at(DVec3::from(cell) / f64::from(CELLS));
            let is_still = vector.length() < 5e-6;
            if is_still { DVec3::from([(); 3].map(|()| 2.0 * dice.roll() - 1.0)) } else { vector }
                .normalize_or(DVec3::Z)
        };
        let vectors: Vec<_> = (0..CELLS.pow(3)).map(direction).collect();
        grid(CELLS, |[x, y, z]| vectors[(x + CELLS * (y + CELLS * z)) as usize])
    }

    /// The curl within `tile / 2` of the origin, over the greatest `speed` that the grid holds.
    pub fn curl_grid(&self, tile: f64, speed: f64) -> RgbaImage {
        const CELLS: u32 = 32;
        let centered =
            |index: u32| (f64::from((index + CELLS / 2) % CELLS) / f64::from(CELLS) - 0.5) * tile;
        grid(CELLS, |cell| self.curl(cell.map(centered).into()) / speed)
    }
}

/// The picture that a `flow` field reads.
fn grid(cells: u32, vector: impl Fn([u32; 3]) -> DVec3) -> RgbaImage {
    let height = cells * (cells + 1);
    RgbaImage::from_fn(cells, height, |x, from_top| {
        let row = height - 1 - from_top;
        let vector = vector([x, row % (cells + 1) % cells, row / (cells + 1)]);
        let [r, g, b] = vector.to_array().map(|part| (127.5 * (part + 1.0)).round() as u8);
        image::Rgba([r, g, b, 255])
    })
}
