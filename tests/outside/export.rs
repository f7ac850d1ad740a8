//! Files for other programs, read back with ffmpeg.

use std::process::Command;

use image::RgbaImage;

use crate::stage::{Run, SET, Stage, assert_near, distance};

const SPRAY: &str =
    "dps.Texture(dps.GLOW) dps.Blend(dps.ADDITIVE) dps.Color3f(1, 0.5, 0.2) dps.Lifetimef(1)
    dps.NewObjectSet(os) dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 60, 3, 1) dps.EndObjectSet()";

fn spray(more: &str) -> Stage {
    Stage::with(format!("{SET}{SPRAY} {more}"))
}

fn export(stage: &Stage, options: &str) -> Run {
    stage.run(&format!("export effect.lua --size 48x48 {options}"))
}

fn sequence(stage: &Stage, folder: &str, options: &str) -> Vec<RgbaImage> {
    export(stage, &format!("-o {folder}/%03d.png {options}")).succeeds();
    stage.list(folder).iter().map(|name| stage.picture(&format!("{folder}/{name}"))).collect()
}

#[test]
fn what_cannot_be_done_is_refused_before_anything_is_rendered() {
    let stage = Stage::with("dps.On('draw', error)");
    for (options, message) in [
        ("-o a.jpg", "the extension must be"),
        ("-o a.png", "--at"),
        ("-o a.gif --from 2 --to 2", "is empty"),
        ("-o a.gif --from 9", "is empty"),
        ("-o a.gif --transparent", "--transparent"),
        ("-o a.gif --sheet", "--sheet"),
        ("-o a.mp4 --size 9x9", "even"),
        ("-o a.png --sheet --size 4000x4000", "16384"),
    ] {
        stage.run(&format!("export effect.lua {options}")).ends(2, message);
    }
    Run::of(stage.command("export effect.lua -o a.mp4").env("PATH", "")).ends(1, "need ffmpeg");
    stage.run("export effect.lua -o effect.lua/a.gif").ends(1, "cannot be written");
    assert_eq!(stage.list(""), ["effect.lua"]);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_part_equals_the_same_frames_of_the_whole() {
    let stage = spray(
        "dps.MeshFunc(function(count) dps.SolidCube(count / 9 + math.random()) end) dps.Lifetimef(9) put(3, 3, 0)",
    );
    let whole = sequence(&stage, "whole", "--to 0.5 --fps 24");
    assert!(
        whole.len() == 12
            && sequence(&stage, "part", "--from 0.25 --to 0.5 --fps 24") == whole[6..]
    );
    assert_eq!(stage.list("part")[0], "006.png");
}

#[test]
#[ignore = "needs OpenGL"]
fn frames_between_ticks_are_interpolated() {
    let stage = Stage::with(format!("{SET} dps.Velocity3f(300, 0, 0) put(-2.5, 0, 0)"));
    let frames = sequence(&stage, "fine", "--to 0.02 --fps 120");
    assert_eq!([12, 24, 36].map(|x| frames[1].get_pixel(x, 24)[0]), [0, 255, 0]);
}

#[test]
#[ignore = "needs OpenGL and ffmpeg"]
fn animations_decode_to_the_right_frames_and_length() {
    let stage = spray("dps.Duration(1)");
    let want = sequence(&stage, "frames", "--fps 15");
    for (name, options) in
        [("a.gif", ""), ("a.apng", ""), ("-a:b.MP4", ""), ("a.webm", "--transparent")]
    {
        export(&stage, &format!("--output={name} --fps 15 {options}")).succeeds();
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args(if options.is_empty() { &[][..] } else { &["-c:v", "libvpx-vp9"] })
            .arg("-i")
            .arg(stage.path(name));
        let output = ffmpeg
            .args("-fps_mode passthrough -f rawvideo -pix_fmt rgba -".split(' '))
            .output()
            .unwrap();
        let frames: Vec<_> = output
            .stdout
            .chunks(48 * 48 * 4)
            .map(|pixels| RgbaImage::from_raw(48, 48, pixels.into()).unwrap())
            .collect();
        assert_eq!(frames.len(), 15, "{name}");
        if options.is_empty() {
            assert!(distance(&frames[14], &want[14]) < 3.0, "{name}");
        } else {
            assert!(frames[1].get_pixel(0, 0)[3] < 9 && frames[14].get_pixel(24, 24)[3] > 200);
        }
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(name == "a.apng" || log.contains("Duration: 00:00:01.00"), "{log}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn transparent_light_and_smoke_have_no_dark_fringe() {
    let stage = spray("");
    for (clear, opaque) in
        stage.render("--at 1 --transparent").pixels().zip(stage.render("--at 1").pixels())
    {
        let over_black = [0, 1, 2].map(|c| f64::from(clear[c]) * f64::from(clear[3]) / 255.0);
        assert_near(over_black, [0, 1, 2].map(|c| opaque[c].into()), 2);
    }
    let smoke = Stage::with(format!("{SET} dps.Texture(dps.SMOKE) dps.Sizef(9) put(0, 0, 0)"))
        .render("--at 0 --transparent");
    assert!(
        smoke.pixels().any(|pixel| pixel[3] > 99)
            && smoke.pixels().all(|pixel| pixel[3] == 0 || pixel[0] > 250)
    );
}

#[test]
#[ignore = "needs OpenGL"]
fn a_sheet_holds_what_its_index_says_and_a_loop_has_no_seam() {
    let stage = spray("");
    let frames = sequence(&stage, "frames", "--loop --to 1.4 --fps 10");
    let largest = frames.windows(2).map(|pair| distance(&pair[0], &pair[1])).fold(0.0, f64::max);
    assert!(distance(&frames[13], &frames[0]) < 1.3 * largest);
    export(&stage, "-o sheet.png --sheet --loop --to 1.4 --fps 10").succeeds();
    let sheet = stage.picture("sheet.png");
    let index = serde_json::from_str::<serde_json::Value>(&stage.read("sheet.json")).unwrap();
    assert_eq!(sheet.dimensions(), (4 * 48, 4 * 48));
    for (number, frame) in frames.iter().enumerate() {
        let at = |key: &str| {
            index["frames"][format!("sheet_{number:04}.png")]["frame"][key].as_u64().unwrap() as u32
        };
        assert!(
            image::imageops::crop_imm(&sheet, at("x"), at("y"), at("w"), at("h")).to_image()
                == *frame
        );
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs OpenGL and ffmpeg"]
fn an_error_ctrl_c_or_a_full_disk_leaves_the_old_file_and_no_other() {
    use std::io::Read;
    for (output, old) in [("a.gif", "a.gif"), ("a.mp4", "a.mp4"), ("a%d.png", "a0.png")] {
        let stage = spray("dps.After(0.5, function() print() assert(dps.Param('go', false)) end)");
        stage.write(old, "old");
        export(&stage, &format!("-o {output}")).ends(1, "assertion failed");

        stage.write("effect.lua", stage.read("effect.lua") + " dps.Param('go', false)");
        let line = format!("export effect.lua --size 48x48 -o {output} --to 9999 --set go=true");
        let mut child = stage.command(&line).stdout(std::process::Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));

        // A limit on the size of files fails a write just as a full disk does.
        let limited = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &limited, env!("CARGO_BIN_EXE_dps-run")])
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        Run::of(shell.current_dir(stage.path(""))).ends(1, "error: ");
        assert_eq!(
            (stage.list(""), stage.read(old)),
            (vec![old.into(), "effect.lua".into()], "old".into())
        );
    }
}

#[test]
#[ignore = "needs OpenGL and ffmpeg"]
fn a_video_is_tagged_with_the_colours_that_it_was_converted_to() {
    let stage = Stage::with("dps.ClearColor(0.8, 0.2, 0.4)");
    for name in ["a.mp4", "a.webm"] {
        export(&stage, &format!("-o {name} --to 0.1")).succeeds();
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.arg("-i").arg(stage.path(name));
        let output = ffmpeg.args("-f rawvideo -pix_fmt rgb24 -".split(' ')).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        let input = log.split("Output #").next().unwrap();
        assert!(input.contains("yuv420p(tv, bt709/bt709/iec61966-2-1"), "{log}");
        assert_near(*output.stdout.first_chunk::<3>().unwrap(), [204, 51, 102], 4);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_apng_too_fast_for_browsers_is_written_with_a_warning() {
    let stage = spray("");
    assert_eq!(export(&stage, "-o a.apng --to 0.1 --fps 90").succeeds().err, "");
    export(&stage, "-o b.apng --to 0.1 --fps 91").ends(0, "warning: browsers");
    assert!(stage.path("b.apng").exists());
}

#[cfg(unix)]
#[test]
#[ignore = "needs OpenGL"]
fn an_ffmpeg_that_dies_or_complains_is_named_and_leaves_no_file() {
    use std::os::unix::fs::PermissionsExt;
    let stage = spray("");
    let path = format!("{}:{}", stage.path("bin").display(), std::env::var("PATH").unwrap());
    for (body, message) in [
        ("head -c 9999 >/dev/null; kill -KILL $$", "SIGKILL"),
        ("cat >/dev/null; kill -KILL $$", "SIGKILL"),
        (
            r"printf '\377 Error: no space' >&2; yes | head -c 999999 >&2; cat >/dev/null",
            "no space",
        ),
    ] {
        stage.write("bin/ffmpeg", format!("#!/bin/sh\n[ $1 = -version ] && exit\n{body}"));
        std::fs::set_permissions(stage.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755))
            .unwrap();
        let mut command = stage.command("export effect.lua --size 48x48 --to 1 -o a.mp4");
        Run::of(command.env("PATH", &path)).ends(1, message);
        assert_eq!(stage.list(""), ["bin", "effect.lua"]);
    }
}
