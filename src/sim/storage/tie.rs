//! How a child is tied to the particle whose emitter gave birth to it, and the frame that it then
//! lives in.

use glam::{Mat3, Mat3A, Vec3, Vec3A};

#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// What of its carrier a child goes on following.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attach {
    /// Its place.
    pub position: bool,
    /// How it is turned.
    pub orientation: bool,
    /// Its scale on each axis.
    pub scale: bool,
}

impl Attach {
    /// The place alone.
    pub const POSITION: Self = Self { position: true, orientation: false, scale: false };
    /// The place, the orientation and the scale.
    pub const ALL: Self = Self { position: true, orientation: true, scale: true };

    pub(crate) fn any(self) -> bool {
        self.position || self.orientation || self.scale
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tie {
    pub attach: Attach,
    /// It dies with its carrier.
    pub dies: bool,
}

impl Tie {
    pub fn any(self) -> bool {
        self.attach.any() || self.dies
    }
}

/// Where a carrier is, how it is turned and scaled, and how fast the first two change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CarrierFrame {
    pub place: Vec3A,
    pub velocity: Vec3A,
    pub turn: Mat3A,
    /// Its axis, times radians a second.
    pub spin: Vec3A,
    pub scale: Vec3A,
}

/// The parts of a frame that a child follows, in a form for vector loops.
#[derive(Clone, Copy)]
pub struct Carrying {
    place: Vec3,
    is_moving: bool,
    velocity: Vec3,
    turn: Mat3,
    spin: Vec3,
    scale: Vec3,
}

impl Carrying {
    #[inline(always)]
    pub fn carry(&self, base: Vec3, [position, velocity]: [Vec3; 2]) -> [Vec3; 2] {
        let arm = self.turn * (position * self.scale);
        let velocity = self.turn * (velocity * self.scale) + self.spin.cross(arm);
        [if self.is_moving { self.place } else { base } + arm, self.velocity + velocity]
    }
}

impl CarrierFrame {
    pub const STILL: Self = Self {
        place: Vec3A::ZERO,
        velocity: Vec3A::ZERO,
        turn: Mat3A::IDENTITY,
        spin: Vec3A::ZERO,
        scale: Vec3A::ONE,
    };

    /// Takes a child's position and velocity out of it. `base` is the frame's origin for a child that
    /// does not follow its place.
    pub fn carry(&self, attach: Attach, base: Vec3A, motion: [Vec3A; 2]) -> [Vec3A; 2] {
        self.carrying(attach).carry(base.into(), motion.map(Vec3::from)).map(Vec3A::from)
    }

    #[inline(always)]
    pub fn carrying(&self, attach: Attach) -> Carrying {
        let frame = |is_followed| if is_followed { self } else { &Self::STILL };
        Carrying {
            place: self.place.into(),
            is_moving: attach.position,
            velocity: frame(attach.position).velocity.into(),
            turn: frame(attach.orientation).turn.into(),
            spin: frame(attach.orientation).spin.into(),
            scale: frame(attach.scale).scale.into(),
        }
    }

    /// The way back. Along an axis whose scale is 0 the result is not finite.
    pub fn take_in(
        &self,
        attach: Attach,
        base: Vec3A,
        [position, mut velocity]: [Vec3A; 2],
    ) -> [Vec3A; 2] {
        let mut arm = position - if attach.position { self.place } else { base };
        if attach.position {
            velocity -= self.velocity;
        }
        if attach.orientation {
            velocity = self.turn.transpose() * (velocity - self.spin.cross(arm));
            arm = self.turn.transpose() * arm;
        }
        if attach.scale { [arm / self.scale, velocity / self.scale] } else { [arm, velocity] }
    }

    /// The frame of a child that has this frame of its `own` within it.
    pub fn then(&self, attach: Attach, base: Vec3A, own: &Self) -> Self {
        let [place, velocity] = self.carry(attach, base, [own.place, own.velocity]);
        let mut frame = Self { place, velocity, ..*own };
        if attach.orientation {
            frame.turn = self.turn * own.turn;
            frame.spin = self.spin + self.turn * own.spin;
        }
        if attach.scale {
            frame.scale *= self.scale;
        }
        frame
    }

    fn vectors(&self) -> [Vec3A; 7] {
        let Mat3A { x_axis, y_axis, z_axis } = self.turn;
        [self.place, self.velocity, x_axis, y_axis, z_axis, self.spin, self.scale]
    }

    pub fn is_finite(&self) -> bool {
        Vec3::from(self.vectors().map(|vector| vector * 0.0).into_iter().sum::<Vec3A>())
            == Vec3::ZERO
    }
}

stored!(Attach { position, orientation, scale });
stored!(Tie { attach, dies });

#[cfg(feature = "lua")]
impl Stored for CarrierFrame {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.vectors().map(Vec3::from));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let [place, velocity, x, y, z, spin, scale] = decoder.take::<[Vec3; 7]>()?.map(Vec3A::from);
        let frame = Self { place, velocity, turn: Mat3A::from_cols(x, y, z), spin, scale };
        decoder.check(frame.is_finite(), "frame").map(|()| frame)
    }
}
