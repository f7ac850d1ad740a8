//! Every particle as text. Each number is written with the digits that give back all its bits.

use std::fmt;
use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::effect::Effect;
use crate::api::Context;
use crate::base::handle::Handle;
use crate::geometry::pose::Pose;
use crate::sim::storage::attribute::Attribute;

const HANDLES: [&str; 2] = ["system", "handle"];

/// The colour again, with the names and type that PLY viewers take it from.
const BYTES: [&str; 4] = ["red", "green", "blue", "alpha"];

/// Rounded down: its usual digits are out of range for a reader that parses in 64 bits.
const LARGEST_SINGLE: &str = "3.4028234e38";

pub struct DumpWriter {
    /// Or else CSV.
    pub is_ply: bool,
    pub is_interrupted: fn() -> bool,
}

impl Effect {
    /// Writes every living particle as a row of CSV, as `dps-run sim --dump` does.
    pub fn write_csv(&self, file: &mut impl Write) -> io::Result<()> {
        DumpWriter { is_ply: false, is_interrupted: || false }.rows(self, file)
    }
}

impl DumpWriter {
    pub fn rows(&self, effect: &Effect, file: &mut impl Write) -> io::Result<()> {
        let mut sparse = Vec::<String>::new();
        let mut seen = FxHashSet::default();
        effect.walk(|_, context, _| {
            if seen.insert(std::ptr::from_ref(context)) {
                let names = context.sparse_in_use().into_iter().map(|(name, _)| name.to_owned());
                let new: Vec<_> = names.filter(|name| !sparse.contains(name)).collect();
                sparse.extend(new);
            }
            io::Result::Ok(())
        })?;
        if self.is_ply {
            writeln!(file, "ply\nformat ascii 1.0\nelement vertex {}", effect.particle_count())?;
            let kind = |attribute: Attribute| if attribute.is_wide() { "double" } else { "float" };
            let columns =
                Attribute::ALL.map(|attribute| (kind(attribute), attribute.name())).into_iter();
            let columns = columns.chain(HANDLES.map(|name| ("double", name)));
            let columns = columns.chain(sparse.iter().map(|name| ("float", &**name)));
            for (kind, name) in columns.chain(BYTES.map(|name| ("uchar", name))) {
                writeln!(file, "property {kind} {name}")?;
            }
            writeln!(file, "end_header")?;
        } else {
            let names = Attribute::ALL
                .map(Attribute::name)
                .into_iter()
                .chain(HANDLES)
                .chain(sparse.iter().map(String::as_str));
            writeln!(file, "{}", names.collect::<Vec<_>>().join(","))?;
        }
        effect.walk(|instance, context, pose| {
            let spawned = Some((instance.handle, pose)).filter(|(handle, _)| handle.0 != 0);
            self.particles(context, instance.row, spawned, &sparse, file)
        })
    }

    /// An instance's particles are given in the effect's coordinates, with its handle in place of
    /// their system's.
    fn particles(
        &self,
        context: &Context,
        row: usize,
        instance: Option<(Handle, &Pose)>,
        sparse: &[String],
        file: &mut impl Write,
    ) -> io::Result<()> {
        let gap = if self.is_ply { ' ' } else { ',' };
        let sparse: Vec<_> = sparse
            .iter()
            .map(|name| {
                context.attribute_names().all().find(|(own, _)| own == name).map(|(_, which)| which)
            })
            .collect();
        for (system, handle, snapshot) in
            context.all_particles(row).take_while(|_| !(self.is_interrupted)())
        {
            let mut p = snapshot.values;
            let system = instance.map_or(system, |(handle, _)| handle);
            if let Some((_, pose)) = instance {
                p.set(
                    Attribute::X,
                    pose.point(p.vector(Attribute::X).as_dvec3()).as_vec3().to_array(),
                );
                p.set(
                    Attribute::VelocityX,
                    pose.vector(p.vector(Attribute::VelocityX).as_dvec3()).as_vec3().to_array(),
                );
                p[Attribute::Size] *= pose.scale as f32;
            }
            for attribute in Attribute::ALL {
                if attribute.is_wide() {
                    self.number(file, p.get(attribute), p.get(attribute).is_finite())?;
                } else {
                    self.number(file, p[attribute], p[attribute].abs() < f32::MAX)?;
                }
                write!(file, "{gap}")?;
            }
            write!(file, "{system}{gap}{handle}")?;
            for value in sparse.iter().map(|which| which.map_or(0.0, |which| snapshot.get(which))) {
                write!(file, "{gap}")?;
                self.number(file, value, value.abs() < f32::MAX)?;
            }
            if self.is_ply {
                let bytes = p.color().to_array().map(|channel| (channel * 255.0).round() as u8);
                bytes.iter().try_for_each(|byte| write!(file, " {byte}"))?;
            }
            writeln!(file)?;
        }
        Ok(())
    }

    /// PLY readers stop at a number that is not `in_range` for its type.
    fn number(
        &self,
        file: &mut impl Write,
        number: impl fmt::Debug + Into<f64>,
        in_range: bool,
    ) -> io::Result<()> {
        if in_range || !self.is_ply {
            return write!(file, "{number:?}");
        }
        match number.into() {
            above if above > 0.0 => write!(file, "{LARGEST_SINGLE}"),
            below if below < 0.0 => write!(file, "-{LARGEST_SINGLE}"),
            _ => write!(file, "0"),
        }
    }
}
