//! The renderer within a game's own pipeline. It is tested here, where there is a context with no
//! window.

use glam::{Mat4, Vec3, Vec4};
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::DepthTexture2d;
use glium::{CapabilitiesSource, Rect, Surface, Texture2d};

use super::{context, strict};
use crate::frame::{Frame, View};
use crate::lua::options::Options;
use crate::package::script::Script;
use crate::render::{RenderOptions, Renderer};
use crate::scene::Effect;

const SIDE: u32 = 32;

/// A square that fills the view, halfway between the near and the far plane.
fn square(look: &str) -> (Frame, View) {
    let source = format!(
        "local ps = dps.GenParticleSystem() dps.Play(ps) dps.Texture(dps.SQUARE) dps.Sizef(2) dps.Color3f(0.5, 0.5, 0.5) {look}
        dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem()"
    );
    let mut effect =
        Effect::spawn(&Script::from_source("a.lua", &source), Options::default()).unwrap();
    let mut frame = Frame::default();
    effect.record(&mut frame).unwrap();
    (frame, View { view: Mat4::IDENTITY, projection: Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)) })
}

#[test]
#[ignore = "needs OpenGL"]
fn a_frame_is_drawn_as_the_options_say() {
    let offscreen = context::offscreen().unwrap();
    let gl = &offscreen.context;
    let depth_of = |depth| {
        let texture = DepthTexture2d::empty(gl, SIDE, SIDE).unwrap();
        SimpleFrameBuffer::depth_only(gl, &texture).unwrap().clear_depth(depth);
        texture
    };
    let mut renderer = Renderer::new(gl).unwrap();
    // The red of the middle row, at a quarter and at three quarters of the width.
    let mut draw = |(frame, view): (Frame, View), depth: f32, options: RenderOptions| {
        let color = Texture2d::empty(gl, SIDE, SIDE).unwrap();
        let depth = depth_of(depth);
        let mut target = SimpleFrameBuffer::with_depth_buffer(gl, &color, &depth).unwrap();
        target.clear_color(0.0, 0.0, 0.0, 1.0);
        renderer.draw_with(&mut target, &frame, &view, &options).unwrap();
        let rows: Vec<Vec<(u8, u8, u8, u8)>> = color.read();
        [8, 24].map(|x| rows[16][x].0 / 4 * 4)
    };
    let usual = RenderOptions::default();
    assert_eq!(draw(square("dps.Color3f(1, 1, 1)"), 1.0, usual), [252; 2]);
    let right = Some(Rect { left: 16, bottom: 0, width: 16, height: SIDE });
    assert_eq!(
        draw(square("dps.Color3f(1, 1, 1)"), 1.0, RenderOptions { viewport: right, ..usual }),
        [0, 252]
    );
    assert_eq!(draw(square(""), 1.0, RenderOptions { linear: true, ..usual }), [52; 2]);

    let reversed = RenderOptions { reversed_depth: true, ..usual };
    let flipped = || {
        let (frame, view) = square("dps.Color3f(1, 1, 1)");
        (frame, View { projection: Mat4::from_diagonal(Vec4::ONE), ..view })
    };
    assert_eq!([0.0, 0.9].map(|depth| draw(flipped(), depth, reversed)[0]), [252, 0]);

    // The game's wall is half a unit behind it.
    let wall = depth_of(0.75);
    let soft = square("dps.Color3f(1, 1, 1) dps.Softness(2.5)");
    assert_eq!(draw(soft, 1.0, RenderOptions { depth: Some(&wall), ..usual }), [48; 2]);

    // The same with an endless far plane, and reversed where the context has `glClipControl`.
    let endless = |z_axis: Vec4, w_axis: Vec4| {
        let (frame, _) = square("dps.Color3f(1, 1, 1) dps.Softness(2)");
        let projection = Mat4::from_cols(Vec4::X, Vec4::Y, z_axis, w_axis);
        (frame, View { view: Mat4::from_translation(Vec3::NEG_Z), projection })
    };
    let sky = depth_of(1.0);
    let view = endless(Vec4::new(0.0, 0.0, -1.0, -1.0), Vec4::NEG_Z * 0.2);
    assert_eq!(draw(view, 1.0, RenderOptions { depth: Some(&sky), ..usual }), [252; 2]);
    if gl.get_extensions().gl_arb_clip_control {
        for (depth, red) in [(0.0, 252), (0.1 / 1.8, 100)] {
            let wall = depth_of(depth);
            let options = RenderOptions { zero_to_one_depth: true, depth: Some(&wall), ..reversed };
            assert_eq!(draw(endless(Vec4::NEG_W, Vec4::Z * 0.1), depth, options), [red; 2]);
        }
    }

    let scene = Texture2d::empty(gl, SIDE, SIDE).unwrap();
    scene.as_surface().clear_color(1.0, 0.0, 0.0, 1.0);
    let haze = square("dps.Texture(dps.GLOW) dps.Distort(0.1)");
    assert_eq!(draw(haze, 1.0, RenderOptions { color: Some(&scene), ..usual }), [252; 2]);
    assert!(strict::check().is_ok());
}
