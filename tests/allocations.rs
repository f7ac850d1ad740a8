//! A steady frame allocates nothing that grows with the particles. This is a program of its own, as
//! it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use dps::frame::{Camera, Frame};
use dps::{Effect, Options, Script};

static BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// For each frame of a fountain of about `count`, with its tick and its sort.
fn bytes_a_frame(count: usize) -> usize {
    let source = format!(
        "local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
        dps.NewForceSet(fs) dps.NewGravity(0, -9, 0) dps.EndForceSet()
        dps.NewObjectSet(os)
          dps.Lifetimef(0.5) dps.Sizef(0.1, 0.02) dps.ColorOverLife({{ {{ 1, 1, 1 }}, {{ 1, 0, 0 }} }})
          dps.NewSphere(0, 1, 0, 0, 1, dps.SOURCE, 2 * {count}, 2, 1) dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 0.5, 0)
        dps.EndObjectSet()
        dps.On('update', function() dps.IterateParticles(ps, fs, os) end)
        dps.On('draw', function() dps.DrawParticleSystem(ps) end)"
    );
    let mut effect =
        Effect::spawn(&Script::from_source("fountain.lua", &source), Options::default()).unwrap();
    let mut frame = Frame::default();
    let view = Camera::default().view(1.0);
    effect.advance(0.01).unwrap();
    let mut play = |frames: usize| {
        let before = BYTES.load(Relaxed);
        for _ in 0..frames {
            effect.advance(1.0 / 60.0).unwrap();
            frame.clear();
            effect.record(&mut frame).unwrap();
            frame.sort(&view);
        }
        assert!(frame.sprite_count().abs_diff(count) < count / 100);
        (BYTES.load(Relaxed) - before) / frames
    };
    play(90);
    play(30)
}

#[test]
fn a_steady_frame_allocates_no_more_for_more_particles() {
    // A block of 512 is allocated now and then, when one more is filled than was emptied.
    for count in [20_000, 200_000] {
        let bytes = bytes_a_frame(count);
        assert!(bytes < 32_000, "{bytes} bytes a frame for {count} particles");
    }
}
