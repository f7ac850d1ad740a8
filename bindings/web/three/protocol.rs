//! What the page asks. `src/three/protocol.ts` has the same. The page numbers all that it makes.

use serde::Deserialize;
use serde_json::Value;

/// A position, and then a rotation as a quaternion.
pub type Pose = [f32; 7];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Play {
    pub effect: u32,
    pub instance: u32,
    pub pose: Pose,
    pub scale: f32,
    pub seed: Option<u64>,
    pub is_local: bool,
    pub keep: bool,
    pub inputs: Vec<(String, Value)>,
}

/// The light of the page's own scene. Its colours are sRGB.
#[derive(Deserialize)]
pub struct Light {
    pub direction: [f32; 3],
    pub sun: [f32; 3],
    pub ambient: [f32; 3],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draw {
    pub view: [f32; 16],
    pub projection: [f32; 16],
    pub size: [u32; 2],
    pub is_linear: bool,
    /// The instances that this camera sees and the last did not, and the other way round.
    pub shown: Vec<u32>,
    pub hidden: Vec<u32>,
    pub light: Option<Light>,
    /// Its colour and its density.
    pub fog: Option<[f32; 4]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Load {
        effect: u32,
        file: String,
        is_bundled: bool,
        params: Vec<(String, Value)>,
    },
    Unload {
        effect: u32,
    },
    Play(Play),
    Teleport {
        instance: u32,
        pose: Pose,
    },
    Style {
        instance: u32,
        speed: f32,
        density: f32,
        tint: [f32; 4],
        mask: u32,
    },
    SetInput {
        instance: u32,
        name: String,
        value: Value,
    },
    SetParam {
        instance: u32,
        name: String,
        value: Value,
    },
    Send {
        instance: u32,
        name: String,
        values: Vec<Value>,
    },
    Stop {
        instance: u32,
    },
    Remove {
        instance: u32,
    },
    /// Of one instance, or of all.
    Count {
        instance: Option<u32>,
    },
    /// Its numbers are triangles.
    AddCollider {
        collider: u32,
        pose: Pose,
        friction: f32,
        bounce: f32,
        kills: bool,
        mask: u32,
    },
    MoveCollider {
        collider: u32,
        pose: Pose,
    },
    RemoveCollider {
        collider: u32,
    },
    Budget {
        particles: Option<usize>,
    },
    /// Its numbers are a pose for each instance that has moved.
    Advance {
        seconds: f64,
        moved: Vec<u32>,
    },
    Draw(Draw),
    /// The page no longer has these programs, pictures and meshes.
    Forget {
        keys: Vec<String>,
    },
    Memory {},
}
