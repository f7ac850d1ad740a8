//! A frame as commands, for another renderer.

use dps::frame::{Blend, DrawList, Frame, View};
use dps::glam::{Vec2, Vec3, Vec4};
use dps::{Effect, Options, Script};

use crate::stage::{SET, is_fluid};

fn frame_after(script: &Script, ticks: u32) -> (Frame, View) {
    let mut effect = Effect::spawn(script, Options::default()).unwrap();
    (0..ticks).for_each(|_| effect.tick().unwrap());
    let mut frame = Frame::default();
    effect.record(&mut frame).unwrap();
    let view = frame.stage.camera.view(1.0);
    (frame, view)
}

fn frame_of(source: &str) -> (Frame, View) {
    frame_after(&Script::from_source("a.lua", &format!("{SET} {source}")), 0)
}

fn list_of((frame, view): &(Frame, View), is_instanced: bool) -> DrawList {
    let mut list = DrawList::default();
    list.is_instanced = is_instanced;
    list.build(frame, view, 400);
    list
}

#[test]
fn a_list_is_sorted_for_its_view() {
    let shot = frame_of(
        "dps.Blend(dps.ADDITIVE) put(0, 0, -9) dps.Blend(dps.ALPHA) put(3, 0, 2) put(0, 0, 1) dps.Distort(1) put(0, 0, 0)
        dps.On('draw', function() dps.Distort(0) dps.SolidCube(1) end)",
    );
    let list = list_of(&shot, false);
    let commands: Vec<_> =
        list.commands.iter().map(|own| (own.is_opaque, own.blend, own.indices.len())).collect();
    assert_eq!(
        commands,
        [(true, Blend::Alpha, 36), (false, Blend::Alpha, 12), (false, Blend::Additive, 6)]
    );
    let corners: Vec<_> =
        list.vertices[36..].iter().step_by(4).map(|corner| corner.position).collect();
    assert_eq!(corners, [[-1.0, -1.0, 1.0], [2.0, -1.0, 2.0], [-1.0, -1.0, -9.0]]);
}

#[test]
fn sorted_sprites_of_mixed_textures_and_blends_share_one_command() {
    let shot = frame_of(
        "dps.DrawOrder(dps.BY_DEPTH)
        local red = dps.NewTexture(3, 5, function() return 1, 0, 0, 1 end)
        for n = 1, 60 do
          dps.Texture(n % 2 == 0 and red or dps.SQUARE) dps.Blend(({ dps.ALPHA, dps.ADDITIVE, dps.PREMULTIPLIED })[n % 3 + 1])
          dps.Softness(n % 5) put(0, 0, -n)
        end",
    );
    assert_eq!(list_of(&shot, false).commands.len(), 60);
    let list = list_of(&shot, true);
    let [command] = &list.commands[..] else { panic!("{} commands", list.commands.len()) };
    assert!(
        command.sprites == (0..60)
            && command.blend == Blend::Premultiplied
            && list.vertices.is_empty()
    );
    for (n, sprite) in (1..=60_u8).rev().zip(&list.sprites) {
        let atlas = &command.texture;
        let x = (sprite.uv[0] * atlas.width as f32) as u32;
        let y = ((1.0 - sprite.uv[1]) * atlas.height as f32) as u32;
        assert_eq!(atlas.pixels[(y * atlas.width + x) as usize][1], 255 * (n % 2));
        let want = [-f32::from(n), f32::from(n % 3 != 1), f32::from(n % 3 == 2), f32::from(n % 5)];
        assert_eq!(
            [sprite.center[2], sprite.covers, sprite.is_premultiplied, sprite.softness],
            want
        );
    }
}

/// The place and the colour of each corner of each triangle or quad, in an order of their own.
fn corners(list: &DrawList) -> Vec<(Vec3, Vec4)> {
    let mut all: Vec<_> =
        list.vertices.iter().map(|own| (own.position.into(), own.color.into())).collect();
    for (index, sprite) in list.sprites.iter().enumerate() {
        let slopes = list.slopes.get(index).copied().unwrap_or_default();
        all.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
            let Vec2 { x, y } = corner - 0.5;
            let [center, right, up] = [sprite.center, sprite.right, sprite.up].map(Vec3::from);
            let [color, color_right, color_up] =
                [sprite.color, slopes.color_right, slopes.color_up].map(Vec4::from);
            (
                center + x * right + y * up + x * y * Vec3::from_slice(&slopes.twist),
                color + x * color_right + y * color_up,
            )
        }));
    }
    all
}

#[test]
fn instanced_sprites_have_the_corners_that_triangles_have_in_every_bundled_effect() {
    for name in Script::bundled_names().filter(|name| !is_fluid(name)) {
        let shot = frame_after(&Script::bundled(name).unwrap(), 20);
        let [plain, instanced] = [false, true].map(|is_instanced| list_of(&shot, is_instanced));
        assert!(instanced.commands.len() <= plain.commands.len(), "{name}");
        // Light may come in another order, so it is sums that are compared.
        let [want, got] = [plain, instanced].map(|list| {
            let mut sums = [0.0_f64; 8];
            for (place, color) in corners(&list) {
                let terms = [
                    1.0,
                    place.x.abs(),
                    place.y.abs(),
                    place.z.abs(),
                    color.x,
                    color.y,
                    color.z,
                    color.w * place.length(),
                ];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(term));
            }
            sums
        });
        assert!(
            want.iter().zip(got).all(|(want, got)| (got - want).abs() <= 1e-4 * want),
            "{name}: {got:?} {want:?}"
        );
    }
}

#[test]
fn a_marker_is_sorted_as_a_sprite_of_its_place_and_layer() {
    let mut shot = frame_of("put(0, 0, -2) put(0, 0, 2) dps.Layer(1) put(0, 0, 0)");
    for (z, layer) in [(-5.0, 1), (0.0, 0), (9.0, -1)] {
        shot.0.add_marker(Vec3::Z * z, layer);
    }
    for is_instanced in [false, true] {
        let order: Vec<_> =
            list_of(&shot, is_instanced).commands.iter().map(|command| command.marker).collect();
        assert_eq!(order, [Some(2), None, Some(1), None, Some(0), None]);
    }
}
