//! The user's camera, which takes over from the script's at the first gesture.

use glam::{Quat, Vec2, Vec3};

use super::{Camera, Projection};

/// Something that the user does to the camera. Drags are in heights of the window.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Gesture {
    /// Goes round the target.
    Turn(Vec2),
    /// Moves the target.
    Pan(Vec2),
    /// Goes nearer, by so many notches of a wheel.
    Zoom(f32),
}

#[derive(Clone, Copy, Debug)]
struct OrbitPose {
    eye: Vec3,
    target: Vec3,
    up: Vec3,
    /// On the height of a lens with no perspective, to which distance means nothing.
    zoom: f32,
}

/// The user's camera, which takes over from the script's at the first gesture.
#[derive(Debug, Default)]
pub struct Orbit(Option<OrbitPose>);

impl Orbit {
    /// Whether the user has taken over.
    pub fn is_held(&self) -> bool {
        self.0.is_some()
    }

    /// The user's place with the script's lens, if the user has taken over.
    pub fn over(&self, script: Camera) -> Option<Camera> {
        let OrbitPose { eye, target, up, zoom } = self.0?;
        let projection = match script.projection {
            Projection::Orthographic(height) => Projection::Orthographic(height * zoom),
            Projection::Fit { width, height } => {
                Projection::Fit { width: width * zoom, height: height * zoom }
            }
            perspective => perspective,
        };
        Some(Camera {
            eye,
            target,
            up,
            projection,
            far: script.far.max(4.0 * eye.distance(target)),
            ..script
        })
    }

    /// Moves the user's camera, which starts as the script's.
    pub fn apply(&mut self, gesture: Gesture, script: Camera) {
        let camera = self.over(script).unwrap_or(script);
        let [_, right, up] = camera.axes();
        let arm = camera.eye - camera.target;
        let pose = self.0.get_or_insert(OrbitPose {
            eye: script.eye,
            target: script.target,
            up: script.up.normalize(),
            zoom: 1.0,
        });
        match gesture {
            Gesture::Turn(drag) => {
                // It stops short of the poles, where the picture would flip.
                let tilt = arm.angle_between(pose.up);
                let pitch = (tilt - 3.0 * drag.y).clamp(0.02, 3.12) - tilt;
                pose.eye = pose.target
                    + Quat::from_axis_angle(pose.up, -3.0 * drag.x)
                        * Quat::from_axis_angle(right, pitch)
                        * arm;
            }
            Gesture::Pan(drag) => {
                let shift = (up * drag.y - right * drag.x) * camera.height_at(arm.length());
                pose.eye += shift;
                pose.target += shift;
            }
            Gesture::Zoom(notches) => {
                let zoom = (pose.zoom * libm::powf(0.88, notches)).clamp(1e-3, 1e3);
                if matches!(camera.projection, Projection::Perspective(_)) {
                    pose.eye = pose.target + arm * (zoom / pose.zoom);
                }
                pose.zoom = zoom;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turning_keeps_the_distance_and_never_passes_over_the_top() {
        let mut orbit = Orbit::default();
        let script = Camera::default();
        (0..50).for_each(|_| orbit.apply(Gesture::Turn(Vec2::new(0.0, 0.1)), script));
        let eye = orbit.over(script).unwrap().eye;
        assert!((eye.length() - 10.0).abs() < 1e-3 && eye.y > 9.9 && eye.z > 0.0, "{eye}");
    }
}
