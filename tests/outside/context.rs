//! What Lua can do with particles and shapes, Rust can do too.

use dps::frame::{Flipbook, Mesh, Sampling, SpriteKind, Texture};
use dps::glam::{Vec3, Vec4};
use dps::shapes::Rectangle;
use dps::{Action, Context, Curve, Result, SetKind, Value};

#[test]
fn a_picture_from_memory_rains_on_a_mesh_from_memory() -> Result<()> {
    let mut dps = Context::new(0);
    let ps = dps.gen_set(SetKind::Particles)?;
    let os = dps.gen_set(SetKind::Objects)?;
    let picture = Texture::from_pixels(
        2,
        vec![[0; 4], [255, 0, 0, 255]],
        Flipbook::default(),
        Sampling::default(),
    )?;
    let ground = Mesh::from_triangles(&[[
        Vec3::new(-9.0, 0.0, -9.0),
        Vec3::Z * 9.0,
        Vec3::new(9.0, 0.0, -9.0),
    ]])?;

    dps.attribute("heat", 2.0, 0.0)?;
    let kernel = dps.kernel(&[("gain", 1.0.into())], |p| {
        p.set("heat", p.get("heat") + p.get("index") * p.uniform("gain", 0))
    })?;
    let kernel = dps.birth_kernel(Some(kernel))?.expect("it was given one");
    dps.set(kernel, &[("gain", 10.0.into())])?;
    dps.sprite(SpriteKind::Free, None)?;
    dps.scale(Vec3::new(2.0, 3.0, 1.0))?;
    dps.lifetime(Some(9.0), 0.0)?;
    dps.scale_over_life(Some(Curve::from_keys(&[(0.0, Vec4::splat(0.5))])?));
    dps.open(SetKind::Objects, os)?;
    let place = Rectangle { origin: Vec3::Y, u: Vec3::X * 2.0, v: Vec3::Z };
    let source = dps.new_image_shape(
        &picture,
        place,
        Action::Source { rate: 0.0, speed: 6.0, speed_dev: 0.0 },
    )?;
    let floor = dps.new_mesh_shape(
        &ground,
        Vec3::ZERO,
        Action::Collide { friction: 0.0, resilience: 0.0, cutoff: 0.0 },
    )?;
    dps.end(SetKind::Objects)?;
    dps.set(floor, &[("align", true.into())])?;
    dps.set_bursts(source, &[(0.1, 3)])?;
    dps.play(ps, None, Some(os))?;
    (0..30).try_for_each(|_| dps.tick(|_| Ok(())))?;

    let heat = |p| dps.get(p).unwrap().into_iter().find(|(name, _)| name == "heat").unwrap().1;
    assert!(dps.each(ps)?.map(heat).eq([2.0, 12.0, 22.0].map(Value::Number)));
    let mut frame = dps::frame::Frame::default();
    dps.record(&mut frame, |_| Ok(()))?;
    assert_eq!((frame.sprites().count(), frame.sprite_shapes().count()), (3, 3));
    for (sprite, shape) in frame.sprites().zip(frame.sprite_shapes()) {
        assert!(sprite.position.x >= 1.0 && (0.0..1e-5).contains(&sprite.position.y));
        assert_eq!((sprite.color, shape.scale.to_array()), ([1.0, 0.0, 0.0, 1.0], [1.0, 1.5]));
        assert!((shape.tilt.x.to_degrees() + 90.0).abs() < 1e-3);
    }
    assert_eq!(dps.raycast(os, Vec3::Y, Vec3::NEG_Y, None)?.map(|hit| hit.object), Some(floor));
    Ok(())
}

#[test]
fn a_kernels_first_mistake_is_reported() {
    let mistaken =
        Context::new(0).kernel(&[], |p| p.set("life", p.get("sise") + p.uniform("gain", 0)));
    assert_eq!(
        mistaken.unwrap_err().to_string(),
        "unknown particle field 'sise'; did you mean 'size'?"
    );
}
