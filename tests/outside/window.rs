//! A real window, on an X server of its own.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::stage::{SET, Stage, assert_clean_lua, assert_near, distance};

struct Window {
    stage: Stage,
    display: String,
    program: Child,
    server: Child,
}

impl Window {
    fn open(stage: Stage, options: &str, scale: &str) -> Self {
        let arguments = "-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24".split(' ');
        let mut server = Command::new("Xvfb")
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let display = format!(
            ":{}",
            BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );
        let log = File::create(stage.path("log")).unwrap();
        let mut command = stage.command(&format!("{options} --size 800x600"));
        command
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", scale)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        Self { program: command.spawn().unwrap(), stage, display, server }
    }

    fn playing(source: &str) -> Self {
        Self::open(Stage::with(source), "effect.lua --time-limit 2", "1")
    }

    fn xdotool(&self, line: &str) {
        let mut xdotool = Command::new("xdotool");
        assert!(
            xdotool.args(line.split(' ')).env("DISPLAY", &self.display).status().unwrap().success(),
            "{line}"
        );
    }

    fn press(&self, key: &str) {
        self.xdotool(&format!("search --name dps$ windowfocus sleep 0.2 key --window 0 {key}"));
    }

    fn drag(&self, (x, y): (u32, u32), (to_x, to_y): (u32, u32)) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.3 mousemove {to_x} {to_y} sleep 0.3 mouseup 1"));
    }

    fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1 sleep 0.3"));
    }

    /// A line for the console.
    fn enter(&self, line: &str) {
        assert!(
            Command::new("xdotool")
                .args(["type", line])
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
        self.xdotool("key Return");
    }

    fn picture(&self) -> RgbaImage {
        let line = format!(
            "-v error -f x11grab -draw_mouse 0 -i {} -frames:v 1 -f rawvideo -pix_fmt rgba -",
            self.display
        );
        RgbaImage::from_raw(
            800,
            600,
            Command::new("ffmpeg").args(line.split(' ')).output().unwrap().stdout,
        )
        .unwrap()
    }

    /// The part that the panel leaves free.
    fn scene(&self) -> RgbaImage {
        image::imageops::crop_imm(&self.picture(), 0, 40, 480, 480).to_image()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn() -> bool) {
        let started = Instant::now();
        while !holds() {
            assert!(
                started.elapsed() < Duration::from_secs(30),
                "waited for {what}; the log:\n{}",
                self.stage.read("log")
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    fn turns(&self, color: [u8; 3]) {
        self.until(&format!("{color:?}"), || self.picture().get_pixel(400, 300).0[..3] == color);
    }

    #[track_caller]
    fn says(&self, text: &str) {
        self.until(text, || self.stage.read("log").contains(text));
    }

    /// Waits for a change, by the copy that is kept against a crash.
    #[track_caller]
    fn holds_unsaved(&self, text: &str) {
        let pattern = self.stage.path(".state/dps/unsaved/window-*/*.lua");
        let copies = || {
            glob::glob(pattern.to_str().unwrap())
                .unwrap()
                .flatten()
                .flat_map(std::fs::read_to_string)
        };
        self.until(text, || copies().any(|copy| copy.contains(text)));
        self.xdotool("sleep 0.5");
    }

    /// Opens a list, and takes the entry with that number.
    fn choose(&self, (x, y): (u32, u32), entry: u32) {
        self.click(x, y);
        self.click(x - 10, y + 28 + 20 * entry);
    }

    /// Exports a GIF from the panel, and gives the colour in its corner.
    fn export(&self) -> [u32; 3] {
        self.click(727, 47);
        self.click(516, 269);
        let gif = || self.stage.list("").into_iter().find(|name| name.ends_with(".gif"));
        self.until("the export", || gif().is_some());
        let file = self.stage.path(&gif().unwrap());
        let mut ffmpeg = Command::new("ffmpeg");
        let pixels = ffmpeg
            .arg("-i")
            .arg(file)
            .args("-frames:v 1 -f rawvideo -pix_fmt rgb24 -".split(' '))
            .output()
            .unwrap()
            .stdout;
        [0, 1, 2].map(|channel| pixels[channel].into())
    }

    /// Kills the program, and starts it again on the same screen.
    fn crash(&mut self) {
        self.program.kill().and_then(|()| self.program.wait()).unwrap();
        let mut command = self.stage.command("effect.lua --size 800x600");
        self.program = command
            .env("DISPLAY", &self.display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .spawn()
            .unwrap();
    }

    /// The scene, once it has stopped changing.
    fn settled(&self) -> RgbaImage {
        std::iter::repeat_with(|| (self.scene(), self.xdotool("sleep 0.4"), self.scene()))
            .take(40)
            .find(|(a, (), b)| a == b)
            .unwrap()
            .0
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.program.kill().and_then(|()| self.program.wait());
        // Ended gently, so that it takes its socket away.
        _ = Command::new("sh")
            .args(["-c", &format!("kill {}", self.server.id())])
            .status()
            .and_then(|_| self.server.wait());
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn every_file_in_use_reloads_and_no_error_closes_the_window() {
    let mut window = Window::playing("dps.ClearColor(");
    window.says("effect.lua:1");
    let save = |name: &str, text: &str| _ = window.stage.write(name, text);
    save("lib/sky.lua", "return 0.6");
    save("effect.lua", "dps.ClearColor(require('lib.sky'), 0, 0)");
    window.turns([153, 0, 0]);
    save("lib/sky.lua", "return 1");
    window.turns([255, 0, 0]);
    save("effect.lua", "dps.ClearColor(0, 1, 0)\nerror({})");
    window.says("effect.lua:2");
    window.until("the error over the old effect", || window.picture().get_pixel(18, 30)[0] < 99);
    window.turns([255, 0, 0]);
    save("effect.lua", "dps.ClearColor(0, 0, 1) dps.After(0.3, function() while true do end end)");
    window.says("time limit");
    window.turns([0, 0, 255]);

    let paint = |color: [u8; 3]| {
        image::RgbImage::from_pixel(1, 1, color.into()).save(window.stage.path("a.png")).unwrap()
    };
    paint([0, 255, 255]);
    save(
        "effect.lua",
        &format!("{SET} dps.Texture(dps.LoadTexture('a.png')) dps.Sizef(9) put(0, 0, 0)"),
    );
    window.turns([0, 255, 255]);
    paint([255, 255, 0]);
    window.turns([255, 255, 0]);
    save("mods/away.lua", "dps.On('loaded', function() dps.LookAt(99, 0, 9, 99, 0, 0) end)");
    window.turns([0, 0, 0]);
    std::fs::remove_file(window.stage.path("mods/away.lua")).unwrap();
    window.turns([255, 255, 0]);
    window.press("Escape");
    assert_eq!(window.program.wait().unwrap().code(), Some(0));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn two_hundred_reloads_leave_memory_threads_and_files_flat() {
    // The mesh and the texture differ each time, so that copies left with OpenGL would show.
    let source = |n: u32| {
        format!("{SET} local kept = dps.Persist() kept.n = (kept.n or 0) + 1 dps.Mesh(dps.NewMesh(function() dps.SolidSphere({n} + 1) end))
            put(0, 0, -300) dps.Mesh(nil) dps.Texture(dps.NewTexture(16384, 1, function() return {n} / 255, 0, 0 end)) put(0, 0, 0)
            dps.After(0.02, function() print('run ' .. kept.n .. '.') end)")
    };
    let window = Window::playing("");
    let entries = |folder: &str| {
        std::fs::read_dir(format!("/proc/{}/{folder}", window.program.id())).unwrap().count()
    };
    let pages = || {
        std::fs::read_to_string(format!("/proc/{}/statm", window.program.id()))
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    let mut early = (0, 0, 0);
    for n in 1..=200 {
        window.stage.write("effect.lua", source(n));
        window.says(&format!("run {n}."));
        if n == 30 {
            early = (entries("task"), entries("fd"), pages());
        }
    }
    window.until("old threads to end", || entries("task") <= early.0 && entries("fd") <= early.1);
    assert!(pages() < early.2 + 3000, "it grew from {} pages to {}", early.2, pages());
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn at_any_scale_the_picture_is_the_exported_one_and_clicks_land_where_they_are() {
    let source = format!("{SET} dps.ClearColor(0.2, 0.4, 0.6) dps.Bloom(1) dps.Texture(dps.STAR) dps.Sizef(6) put(-1, 1, 0)
        dps.On('mouse', print) dps.On('key', print)");
    for scale in ["1", "2"] {
        let window = Window::open(Stage::with(&source), "effect.lua", scale);
        window.stage.run("export effect.lua --at 0 --size 800x600 -o a.png").succeeds();
        let want =
            image::imageops::crop_imm(&window.stage.picture("a.png"), 0, 40, 480, 480).to_image();
        window.until("the exported picture", || distance(&window.scene(), &want) < 0.5);
        window.xdotool("mousemove 600 150 click 1");
        window.says("left\ttrue\t0.75\t0.25");
        window.press("Left");
        window.says("left\tfalse\n");
        window.xdotool("search --name dps$ windowsize 1 1 sleep 0.3 windowunmap sleep 0.3 windowmap windowsize 800 600");
        window.until("the picture to come back", || distance(&window.scene(), &want) < 0.5);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn a_slider_changes_the_picture_and_its_value_survives_a_reload() {
    let source =
        "dps.On('mouse', error) dps.ClearColor(dps.Param('red', 0.0, { min = 0, max = 1 }), 1, ";
    let window = Window::playing(&format!("{source}0)"));
    window.turns([0, 255, 0]);
    window.press("Tab");
    window.drag((600, 84), (790, 84));
    window.turns([255, 255, 0]);
    window.stage.write("effect.lua", format!("{source}1)"));
    window.turns([255, 255, 255]);
    assert_eq!(window.stage.read("log"), "");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn pause_step_scrub_orbit_and_a_paused_reload() {
    let source = format!("{SET} dps.ClearColor(0, 0, 1) dps.Duration(20) dps.Lifetimef(1) dps.Sizef(0.5)
        dps.NewObjectSet(os) dps.NewSphere(-2, 2, 0, 0, 0, dps.SOURCE, 60, 2, 0) dps.EndObjectSet() print('loaded')");
    let window = Window::playing(&source);
    window.turns([0, 0, 255]);
    window.press("Tab");
    let scrub = |x: u32| {
        window.drag((x, 578), (x, 578));
        window.settled()
    };
    let moment = scrub(600);
    assert!(scrub(700) != moment && scrub(600) == moment);
    window.press("F7");
    let stepped = window.settled();
    assert!(stepped != moment && distance(&stepped, &moment) < 3.0);

    window.drag((100, 400), (250, 400));
    let turned = window.settled();
    window.stage.write("effect.lua", source + " print('again')");
    window.says("again");
    window.until("the same moment and camera", || window.scene() == turned);
    window.press("F8");
    window.until("the script's camera", || turned != stepped && window.scene() == stepped);
    window.press("F12");
    window.until("a screenshot", || window.stage.path("effect-001.png").exists());
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn a_stall_is_dropped_and_not_made_up_in_a_flood() {
    let window = Window::playing(
        "local ticks, most = 0, 0
        dps.On('update', function() ticks = ticks + 1 end)
        dps.On('draw', function() most, ticks = math.max(most, ticks), 0 end)
        dps.After(0.1, function() local stop = os.clock() + 0.5 while os.clock() < stop do end end)
        dps.After(1, function() print('most', most) end)",
    );
    window.says("most\t4");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn a_dragged_key_is_saved_into_the_script_and_no_other_byte_changes() {
    let before = "\u{feff}-- größer\r\nlocal  glow = dps.Param('glow', ";
    let after = ", { kind = 'curve', max = 1 })\r\nlocal ps = dps.GenParticleSystem() dps.Ortho(1) dps.Texture(dps.SQUARE) dps.Lifetimef(1e6)\r\n\
        dps.Sizef(9) dps.SizeOverLife(glow) dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem()\r\n\
        dps.ClearColor(0, 0, 1) dps.Play(ps)";
    let window = Window::playing(&format!("{before}{{0,0}}{after}"));
    window.turns([0, 0, 255]);
    assert_eq!(window.stage.render("--at 0").get_pixel(50, 50).0, [0, 0, 255, 255]);
    window.press("Tab");
    window.drag((497, 189), (497, 110));
    window.turns([255; 3]);
    window.press("ctrl+s");
    window.until("the save", || !window.stage.read("effect.lua").contains("{0,0}"));
    let saved = window.stage.read("effect.lua");
    assert!(
        saved.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).is_some(),
        "{saved}"
    );
    assert_eq!(window.stage.render("--at 0").get_pixel(50, 50).0, [255; 4]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn a_system_is_seen_alone_in_the_middle_of_what_the_panel_leaves_and_exported() {
    let window = Window::playing(&format!(
        "{SET} dps.Duration(0.2) dps.Color3f(1, 0, 0) put(0, 0, 0) dps.Color3f(0, 1, 0) dps.Sizef(99) put(0, 0, 1, other)"
    ));
    window.turns([0, 255, 0]);
    window.press("Tab");
    window.click(612, 47);
    window.click(501, 111);
    window.turns([0, 0, 0]);
    let scene = window.scene();
    let red: Vec<_> = scene
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[0] > 200)
        .map(|(x, y, _)| [x, y])
        .collect();
    assert_near([0, 1].map(|axis| (red[0][axis] + red[red.len() - 1][axis]) / 2), [240, 255], 3);
    assert_near(window.export(), [0; 3], 8);
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn the_console_changes_a_force_and_outlives_its_mistakes() {
    let window = Window::playing(&format!(
        "{SET} dps.NewForceSet(fs) dps.Name(dps.NewTargetColor(1, 0, 0, 1, 99), 'dye') dps.EndForceSet() dps.Sizef(99) put(0, 0, 0)"
    ));
    window.turns([255, 0, 0]);
    window.press("Tab");
    window.click(40, 578);
    window.enter("dps.Set(");
    window.enter("while true do end");
    window.enter("dps.Set(dye, { color = { 0, 0, 1, 1 } })");
    window.turns([0, 0, 255]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn escape_closes_what_is_open_and_quitting_asks_about_unsaved_changes() {
    let source = "dps.ClearColor(table.unpack(dps.Param('sky', { 1, 0, 0 }), 1, 3))";
    let mut window = Window::playing(source);
    let color_at = |x, y| window.picture().get_pixel(x, y).0;
    window.turns([255, 0, 0]);
    window.press("Tab");
    window.click(595, 84);
    window.click(450, 200);
    window.until("another colour", || color_at(20, 300)[1] > 0);
    let chosen = color_at(20, 300);
    window.press("Escape");
    window.until("the picker to close", || color_at(345, 400) == chosen);

    // The question dims the picture.
    window.press("Escape");
    window.until("the question", || color_at(20, 300) != chosen);
    window.press("Escape");
    window.until("the question to go", || color_at(20, 300) == chosen);
    assert_eq!(window.stage.read("effect.lua"), source);

    window.press("Escape");
    window.until("the question", || color_at(20, 300) != chosen);
    window.press("s");
    assert!(window.program.wait().unwrap().success());
    assert_ne!(window.stage.read("effect.lua"), source);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ffmpeg, luacheck and StyLua"]
fn a_fire_with_smoke_and_bouncing_sparks_is_made_with_the_mouse() {
    let window = Window::playing("dps.ClearColor(0, 0, 1)");
    window.turns([0, 0, 255]);
    window.press("ctrl+n");
    window.turns([11, 13, 20]);
    window.press("F6");
    for (entry, layer) in (0..).zip(["flame", "smoke", "sparks"]) {
        window.choose((48, 52), entry);
        window.holds_unsaved(&format!("local {layer} ="));
    }
    window.choose((595, 84), 0);
    window.holds_unsaved("dps.COLLIDE");
    window.click(601, 259);
    window.enter("200");
    window.holds_unsaved("dps.SOURCE, 200,");
    // The sparks' source is dragged along X, which is then undone.
    window.drag((378, 401), (420, 401));
    window.holds_unsaved("sparks = dps.NewDisc(0.");
    window.press("ctrl+z");
    window.holds_unsaved("sparks = dps.NewDisc(0, 0.3");
    window.press("ctrl+s");
    window.xdotool("sleep 1");
    window.enter("fire");
    window.until("the file", || window.stage.path("fire.lua").exists());
    window.until("the copy to go", || window.stage.list(".state/dps/unsaved").is_empty());

    assert_clean_lua(&window.stage.path("fire.lua"));
    let sparks = r#"
  dps.NewObjectSet(objects)
  local sparks = dps.NewDisc(0, 0.3, 0, 0, 1, 0, 0, 0.1, dps.SOURCE, 200, 6, 1.2)
  dps.Name(sparks, "sparks")
  dps.Set(sparks, { spread = 35 })
  dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.5, 0)
  dps.EndObjectSet()
"#;
    assert!(window.stage.read("fire.lua").contains(sparks));
    window.stage.run("export fire.lua --at 3 --size 160x160 -o fire.png").succeeds();
    let picture = window.stage.picture("fire.png");
    let [flame, smoke] =
        [110, 40].map(|y| (70..100).map(|x| picture.get_pixel(x, y).0).max().unwrap());
    assert!(
        flame[0] > 200 && smoke[0] > 60 && smoke[0].abs_diff(smoke[2]) < 20,
        "{flame:?} {smoke:?}"
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn unsaved_changes_are_exported_and_outlast_a_kill_a_save_from_elsewhere_and_a_read_only_file() {
    let source = format!(
        "{SET} dps.ClearColor(0, 0, 1) dps.Duration(0.1) dps.Color3f(1, 0, 0) dps.Sizef(99) dps.Lifetimef(9)
        dps.NewObjectSet(os) local wall = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0)
        dps.Set(wall, {{ bursts = {{ {{ 0, 1 }} }} }}) dps.EndObjectSet() dps.Loop(1)"
    );
    let mut window = Window::playing(&source);
    window.turns([255, 0, 0]);
    window.press("Tab");
    window.click(508, 47);
    window.click(17, 103);
    window.turns([0, 0, 255]);
    window.holds_unsaved("enabled = false");
    assert_near(window.export(), [0, 0, 255], 8);

    window.crash();
    let is_asking =
        || (100..250).contains(window.picture().get_pixel(400, 80).0[..3].iter().max().unwrap());
    window.until("the offer to restore", is_asking);
    window.press("r");
    window.turns([0, 0, 255]);

    let theirs = format!("{source} -- theirs");
    window.stage.write("effect.lua", &theirs);
    window.until("the question", is_asking);
    window.press("k");
    window.turns([0, 0, 255]);
    let aside = window
        .stage
        .list(".state/dps/unsaved")
        .into_iter()
        .find(|name| name.starts_with("other"))
        .unwrap();
    assert_eq!(window.stage.read(&format!(".state/dps/unsaved/{aside}/effect.lua")), theirs);

    let file = window.stage.path("effect.lua");
    std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    window.press("ctrl+s");
    window.until("Save As", is_asking);
    window.enter("mine");
    window.until("the copy", || window.stage.path("mine.lua").exists());
    assert_eq!(
        window.stage.read("mine.lua"),
        source.replace("1 } } }", "1 } }, enabled = false }")
    );
    assert_eq!(window.stage.read("effect.lua"), theirs);
}
