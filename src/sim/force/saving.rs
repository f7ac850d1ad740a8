//! A force in a saved scene: its name, and then its properties.

use std::any::Any;

use super::Dynamics;
use super::builtin::{FAMILIES, Path};
use super::script::ForceFunc;
use super::variants::{ForceVariant, Variants};
use crate::base::error::Result;
use crate::base::property;
use crate::base::stored::{Decoder, Encoder, Stored, stored};
use crate::sim::kernel::Kernel;

stored!(ForceVariant { force, enabled });
stored!(Variants(by_row));

impl Stored for Box<dyn Dynamics> {
    fn put(&self, encoder: &mut Encoder) {
        let force: &dyn Any = &**self;
        encoder.put(&self.name().to_owned());
        if let Some(kernel) = force.downcast_ref::<Kernel>() {
            encoder.put(kernel);
        } else if let Some(path) = force.downcast_ref::<Path>() {
            encoder.put(path);
        } else if let Some(ForceFunc(callback)) = force.downcast_ref() {
            encoder.put(callback);
        } else {
            property::put_all(&mut *self.clone(), encoder);
        }
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let force: Self = match &*decoder.take::<String>()? {
            "Kernel" => Box::new(decoder.take::<Kernel>()?),
            "Path" => Box::new(decoder.take::<Path>()?),
            "ForceFunc" => Box::new(ForceFunc(decoder.take()?)),
            name => {
                let mut all = FAMILIES.into_iter().flatten().map(|force| (force.make)());
                let mut force = all
                    .find(|force| force.name() == name)
                    .ok_or_else(|| decoder.unsound("force"))?;
                property::take_all(&mut *force, decoder)?;
                force
            }
        };
        decoder.check(force.check().is_ok(), "force").map(|()| force)
    }
}
