//! The textures that are built in. Each is computed when it is first used.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};
use libm::{expf, powf};

use super::texture::{Flipbook, Sampling, Texture, Wrap};
use crate::base::noise;

/// Layers of noise, each twice as fine as the last.
fn billows(point: Vec3, layers: u8) -> f32 {
    let weights = std::iter::successors(Some(1.0_f32), |weight| Some(weight * 0.52));
    (0..layers)
        .zip(weights)
        .map(|(layer, weight)| {
            weight * noise::value(point * f32::from(1_u8 << layer) + 17.0 * f32::from(layer))
        })
        .sum()
}

fn ease(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn byte(share: f32) -> u8 {
    (share.clamp(0.0, 1.0) * 255.0).round() as u8
}

impl Texture {
    /// Sixteen cells that fade into each other. `shade` gives grey and alpha for a place, from -1
    /// to 1 with Y up, and a share of the animation.
    fn animated(shade: impl Fn(Vec2, f32) -> [f32; 2]) -> Arc<Self> {
        const CELL: u32 = 96;
        let pixel = |n: u32| {
            let x = n % (4 * CELL);
            let y = n / (4 * CELL);
            let place = (Vec2::new((x % CELL) as f32, (CELL - 1 - y % CELL) as f32) + 0.5) * 2.0
                / CELL as f32
                - 1.0;
            let [grey, alpha] = shade(place, (x / CELL + y / CELL * 4) as f32 / 15.0).map(byte);
            [grey, grey, grey, alpha]
        };
        let flipbook = Flipbook { columns: 4, rows: 4, fps: None };
        let sampling = Sampling { blend_frames: true, ..Sampling::default() };
        Self::new(4 * CELL, (0..16 * CELL * CELL).map(pixel).collect(), flipbook, sampling, None)
    }

    /// Billows that repeat with no seam, in all four channels. Its values are spread evenly.
    pub fn noise() -> Arc<Self> {
        static NOISE: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            const SIDE: usize = 256;
            let value = |n: usize| {
                // Four shifted copies are faded together, so that opposite edges agree.
                let at = (Vec2::new((n % SIDE) as f32, (n / SIDE) as f32) + 0.5) / SIDE as f32;
                let copy = |corner: Vec2| {
                    let weights = (1.0 - (at - corner).abs())
                        .map(|near| libm::sinf(ease(0.0, 1.0, near) * TAU / 4.0));
                    billows(((at - corner) * 4.0).extend(0.5), 5) * weights.element_product()
                };
                [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(copy).iter().sum::<f32>()
            };
            let mut ranked: Vec<_> = (0..SIDE * SIDE).map(|n| (value(n), n)).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut pixels = vec![[0; 4]; SIDE * SIDE];
            (0..)
                .zip(ranked)
                .for_each(|(rank, (_, n))| pixels[n] = [(rank * 256 / (SIDE * SIDE)) as u8; 4]);
            Texture::new(
                SIDE as u32,
                pixels,
                Flipbook::default(),
                Sampling { wrap: Some(Wrap::Repeat), ..Sampling::default() },
                None,
            )
        });
        NOISE.clone()
    }

    /// A ring with a sharp outside and a soft inside.
    pub fn ring() -> Arc<Self> {
        static RING: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::drawn(256, |p| {
                powf(ease(0.5, 0.9, p.length()), 3.0) * ease(0.98, 0.89, p.length())
            })
        });
        RING.clone()
    }

    /// A thin upright beam that tapers to both ends.
    pub fn ray() -> Arc<Self> {
        static RAY: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::drawn(128, |p| {
                let reach = 1.0 - p.y * p.y;
                reach * (1.0 - p.x * p.x) * expf(-p.x * p.x / (0.01 + 0.09 * reach * reach))
            })
        });
        RAY.clone()
    }

    /// A flipbook of a tongue of flame that rises, tears and goes out.
    pub fn flame() -> Arc<Self> {
        static FLAME: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::animated(|p, t| {
                let height = p.y / 2.0 + 0.5;
                let flow = Vec3::new(1.7 * p.x, 1.1 * p.y - 1.6 * t, 0.7 * t);
                let across =
                    (p.x + 0.42 * height * billows(flow * 0.8 + 9.0, 2)) / (0.75 - 0.5 * height);
                let body = 1.0
                    - Vec2::new(across, (p.y + 0.3) / if p.y > -0.3 { 1.25 } else { 0.65 })
                        .length();
                let heat = body + (0.15 + 0.5 * height) * billows(flow, 3) - 0.6 * t * t;
                [1.0, ease(0.0, 0.75, heat) * ease(1.0, 0.8, p.abs().max_element())]
            })
        });
        FLAME.clone()
    }

    /// A flipbook of a puff that billows and thins out.
    pub fn cloud() -> Arc<Self> {
        static CLOUD: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::animated(|p, t| {
                let lumps = |p: Vec2| billows((p * (2.1 - 0.6 * t)).extend(3.0 + 0.8 * t), 4);
                let here = lumps(p);
                let above = lumps(p + Vec2::new(-0.04, 0.08));
                let density = 1.0 - p.length() * (1.25 - 0.2 * t) + (0.3 + 0.25 * t) * here;
                [
                    0.8 + 0.45 * (here - above) + 0.08 * here,
                    ease(0.0, 0.45 + 0.6 * t, density) * ease(1.0, 0.8, p.length()),
                ]
            })
        });
        CLOUD.clone()
    }

    /// White, with alpha from a function of the position, which runs from -1 to 1.
    fn drawn(side: u32, alpha: impl Fn(Vec2) -> f32) -> Arc<Self> {
        let place = |n: u32| {
            (Vec2::new((n % side) as f32, (n / side) as f32) + 0.5) * 2.0 / side as f32 - 1.0
        };
        let pixel = |n| [255, 255, 255, (alpha(place(n)).clamp(0.0, 1.0) * 255.0).round() as u8];
        Self::new(
            side,
            (0..side * side).map(pixel).collect(),
            Flipbook::default(),
            Sampling::default(),
            None,
        )
    }

    /// A soft light with a bright core; the default.
    pub fn glow() -> Arc<Self> {
        static GLOW: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::drawn(128, |p| {
                powf((1.0 - p.length_squared()).max(0.0), 2.0) / (1.0 + 5.0 * p.length_squared())
            })
        });
        GLOW.clone()
    }

    pub(crate) fn glow_id() -> u64 {
        static ID: LazyLock<u64> = LazyLock::new(|| Texture::glow().id);
        *ID
    }

    /// A circle with a sharp edge.
    pub fn disc() -> Arc<Self> {
        static DISC: LazyLock<Arc<Texture>> =
            LazyLock::new(|| Texture::drawn(128, |p| (1.0 - p.length()) * 48.0));
        DISC.clone()
    }

    /// Opaque white.
    pub fn square() -> Arc<Self> {
        static SQUARE: LazyLock<Arc<Texture>> = LazyLock::new(|| Texture::drawn(1, |_| 1.0));
        SQUARE.clone()
    }

    /// A sparkle with four long rays and four short ones.
    pub fn star() -> Arc<Self> {
        static STAR: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            let cross = |p: Vec2, length: f32| {
                let reach = (1.0 - p.abs().max_element() / length).max(0.0);
                powf(reach, 1.5) * expf(-p.abs().min_element() / (0.012 + 0.06 * reach * reach))
            };
            let diagonal = Vec2::from_angle(std::f32::consts::FRAC_PI_4);
            Texture::drawn(128, |p| {
                let core =
                    expf(-30.0 * p.length_squared()) + 0.3 * powf((1.0 - p.length()).max(0.0), 3.0);
                core + 1.2 * cross(p, 1.0) + 0.5 * cross(diagonal.rotate(p), 0.55)
            })
        });
        STAR.clone()
    }

    /// A ragged puff.
    pub fn smoke() -> Arc<Self> {
        static SMOKE: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::drawn(128, |p| {
                let octave =
                    |n: f32| noise::value(Vec3::from((p * 1.7 * powf(2.0, n), n))) * powf(0.55, n);
                let billow: f32 = [0.0, 1.0, 2.0, 3.0].map(octave).iter().sum();
                let body = (1.0 - p.length_squared()).max(0.0);
                powf(body, 1.5) * (0.25 + 0.6 * body + 0.6 * billow)
            })
        });
        SMOKE.clone()
    }
}
