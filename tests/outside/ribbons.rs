//! Which particles a `RIBBON` joins.

use crate::pictures::{draw, rgb};

const RIBBON: &str = "dps.Sprite(dps.RIBBON) dps.Sizef(0.4) dps.Lifetimef(9) ";

#[test]
#[ignore = "needs OpenGL"]
fn each_carrier_has_a_ribbon_of_its_own() {
    let source = format!(
        "{RIBBON} dps.NewObjectSet(dps.GenObjectSet())
        local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 30, 0, 0)
        dps.EndObjectSet() dps.LoadDefaults()
        dps.Emitter(source, other) dps.Sizef(0) dps.Velocity3f(8, 0, 0) put(-4, 2, 0) put(-4, -2, 0)
        dps.On('update', function() dps.IterateParticles(other) end)"
    );
    let picture = draw(&source, 1.0);
    for x in 20..80 {
        assert_eq!([30, 50, 70].map(|y| rgb(&picture, x, y)[0]), [255, 0, 255], "at {x}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_ribbon_breaks_where_its_source_jumps() {
    let source = format!(
        "{RIBBON} dps.NewObjectSet(os)
        local source = dps.NewSphere(-4, 0, 0, 0, 0, dps.SOURCE, 60, 0, 0)
        dps.EndObjectSet()
        local tick = 0
        dps.On('update', function()
          tick = tick + 1
          dps.MoveTo(source, -4 + tick / 10 + (tick >= 30 and 2 or 0), 0, 0, tick == 30)
        end)"
    );
    let picture = draw(&source, 1.0);
    assert_eq!([25, 50, 75].map(|x| rgb(&picture, x, 50)[0]), [255, 0, 255]);
}
