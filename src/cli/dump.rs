//! Every particle as text. Each number is written with the digits that give back all its bits.

use std::io::{self, Write};
use std::path::Path;

use crate::api::Context;
use crate::host::staged::Staged;
use crate::host::{Failure, Result};

const SINGLES: [&str; 18] = [
    "x", "y", "z", "vx", "vy", "vz", "r", "g", "b", "a", "ax", "ay", "az", "size", "rotation",
    "spin", "mass", "lifetime",
];
const DOUBLES: [&str; 4] = ["age", "user", "system", "handle"];

pub struct Dump {
    staged: Staged,
    is_ply: bool,
}

impl Dump {
    pub fn new(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "csv" && extension != "ply" {
            return Err(Failure::Usage(format!(
                "--dump {}: the extension must be .csv or .ply",
                path.display()
            )));
        }
        Ok(Self { staged: Staged::new(path)?, is_ply: extension == "ply" })
    }

    pub fn write(self, context: &Context) -> Result<()> {
        self.staged
            .write(|file| self.rows(context, file).map_err(|cause| self.staged.failed(cause)))?;
        self.staged.commit()
    }

    fn rows(&self, context: &Context, file: &mut impl Write) -> io::Result<()> {
        if self.is_ply {
            writeln!(file, "ply\nformat ascii 1.0\nelement vertex {}", context.stats().particles)?;
            for name in SINGLES {
                // The names that viewers take colours from.
                let long =
                    ["red", "green", "blue", "alpha"].into_iter().find(|long| long[..1] == *name);
                writeln!(file, "property float {}", long.unwrap_or(name))?;
            }
            DOUBLES.iter().try_for_each(|name| writeln!(file, "property double {name}"))?;
            writeln!(file, "end_header")?;
        } else {
            writeln!(file, "{},{}", SINGLES.join(","), DOUBLES.join(","))?;
        }
        let gap = if self.is_ply { ' ' } else { ',' };
        for (system, handle, p) in context.all_particles() {
            let scalars = [p.size, p.rotation, p.spin, p.mass, p.lifetime];
            let singles = [
                &p.position.to_array()[..],
                &p.velocity.to_array(),
                &p.color.to_array(),
                &p.acceleration.to_array(),
                &scalars,
            ];
            singles.into_iter().flatten().try_for_each(|number| write!(file, "{number:?}{gap}"))?;
            writeln!(file, "{:?}{gap}{:?}{gap}{system}{gap}{handle}", p.age, p.user)?;
        }
        Ok(())
    }
}
