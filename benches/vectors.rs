//! Fails if a hot loop has stopped vectorising. Such a loop still gives the right bits, so no test
//! sees it. Each is timed here and in a child process with `DPS_SIMD=scalar`.

mod timing;

use std::process::{Command, ExitCode};

use dps::frame::Frame;

use self::timing::{best, on, scene, seconds, tick};

/// A loop that runs narrow gains less than 1.5 over the scalar build, which hides its counter.
const LEAST_GAIN: f64 = 2.0;

/// Each loop with a scene that spends most of its time there. They are small, so that no loop waits
/// for memory.
const LOOPS: [(&str, &str); 15] = [
    ("The move", "scene=ballistic"),
    (
        "The broad phase",
        "scene=force;force=for x = 20, 24 do dps.NewSphere(x * 1e4,0,0, 0,1, dps.KILL) end",
    ),
    (
        "Contacts",
        "scene=force;force=dps.NewGravity(0,-1e4,0) dps.NewPlane(0,-6,0, 0,1,0, dps.COLLIDE, 0,0,0)",
    ),
    ("A kernel", "scene=kernel"),
    ("Gravitate", "scene=nbody;count=512"),
    ("MatchVelocity", "scene=force;count=512;force=dps.NewMatchVelocity(1,1e6)"),
    ("Turbulence", "scene=force;force=dps.NewTurbulence(1,1)"),
    ("Tornado", "scene=force;force=dps.NewTornado(0,0,0,0,5,0,2,1,1,1)"),
    ("Follow", "scene=force;force=dps.NewFollow(1)"),
    ("Vortex", "scene=force;force=dps.NewVortex(0,0,0,0,1,0,1)"),
    ("OrbitPoint", "scene=force;force=dps.NewOrbitPoint(0,0,0,1)"),
    ("RandomAccel", "scene=force;force=dps.NewRandomAccel(1,1,1)"),
    ("RandomDisplace", "scene=force;force=dps.NewRandomDisplace(1,1,1)"),
    ("RandomVelocity", "scene=force;force=dps.NewRandomVelocity(0,0,0,1,1,1)"),
    ("Recording", "scene=sprites"),
];

fn time((name, settings): (&str, &str)) -> f64 {
    let settings = format!("count=8192;{settings}");
    let record = || {
        let mut effect = scene(&settings, 1);
        let mut frame = Frame::default();
        effect.advance(0.01).unwrap();
        seconds(|| {
            frame.clear();
            effect.record(&mut frame).unwrap();
        })
    };
    best(|| [if name == "Recording" { on(1, record) } else { tick(&settings, 0, 1) }])[0]
}

fn main() -> ExitCode {
    if let Ok(index) = std::env::var("DPS_LOOP") {
        println!("{}", time(LOOPS[index.parse::<usize>().unwrap()]));
        return ExitCode::SUCCESS;
    }
    println!("\n| Loop | Times as fast as with no vectors |\n| --- | --- |");
    let mut status = ExitCode::SUCCESS;
    for (index, (name, settings)) in LOOPS.into_iter().enumerate() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output =
            child.env("DPS_SIMD", "scalar").env("DPS_LOOP", index.to_string()).output().unwrap();
        let scalar: f64 = String::from_utf8_lossy(&output.stdout).trim().parse().unwrap();
        let gain = scalar / time((name, settings));
        println!("| {name} | {gain:.1} |");
        if gain < LEAST_GAIN {
            eprintln!("error: {name} has stopped vectorising; see docs/architecture.md");
            status = ExitCode::FAILURE;
        }
    }
    status
}
