//! Reads a `Frame` with no OpenGL: the galaxy, as text.

use dps::frame::Frame;
use dps::{Effect, Options, Script};

const WIDTH: usize = 100;
const HEIGHT: usize = 32;
const SHADES: &[u8] = b" .:-=+*#%@";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let script = Script::bundled("galaxy").ok_or("there is no galaxy")?;
    let mut frame = Frame::default();
    Effect::spawn(&script, Options::default())?.record(&mut frame)?;

    // A character is about twice as tall as it is wide.
    let view = frame.stage.camera.view(WIDTH as f32 / (2.0 * HEIGHT as f32));
    let mut light = [[0.0_f32; WIDTH]; HEIGHT];
    for sprite in frame.sprites() {
        let seen = (view.projection * view.view).project_point3(sprite.position);
        if seen.abs().max_element() < 1.0 {
            let column = (1.0 + seen.x) / 2.0 * WIDTH as f32;
            let row = (1.0 - seen.y) / 2.0 * HEIGHT as f32;
            light[(row as usize).min(HEIGHT - 1)][(column as usize).min(WIDTH - 1)] +=
                sprite.color[3];
        }
    }
    for row in light {
        let shade = |light: f32| char::from(SHADES[(light.sqrt() as usize).min(SHADES.len() - 1)]);
        println!("{}", String::from_iter(row.map(shade)));
    }
    Ok(())
}
