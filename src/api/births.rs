//! The state that most particles do without: scale, turns in 3D, palettes, the script's own
//! attributes, and birth kernels.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::Context;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::{Range, check_color};
use crate::sim::kernel::Kernel;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::sparse::{AttributeNames, Sparse};

impl Context {
    fn set_sparse(&mut self, which: Sparse, name: &str, mean: f32, dev: f32) -> Result<()> {
        let mean = Range::Any.check(name, mean)?;
        let deviation = self.deviation(dev)?;
        self.template().rules_mut().set(which, mean, deviation);
        Ok(())
    }

    /// Sets a number of the caller's own, and its deviation. There may be 32 names.
    pub fn attribute(&mut self, name: &str, value: f32, dev: f32) -> Result<()> {
        Range::Any.check("value", value).and(self.deviation(dev))?;
        let which = self.world.attribute_names.find(name);
        let which = which.map_or_else(|| self.add_attribute(name), Ok)?;
        self.warnings.retain(|warning| *warning != unset_attribute(name));
        self.set_sparse(which, "value", value, dev)
    }

    /// Adds the name of an attribute that a kernel reads of its parent. The kernel is part of the
    /// carrier's state, so it often comes first. A warning stands until the attribute is set.
    #[cfg(feature = "lua")]
    pub(crate) fn foresee_attribute(&mut self, name: &str) -> Result<Sparse> {
        let which = self.add_attribute(name)?;
        self.warn_once(&unset_attribute(name));
        Ok(which)
    }

    fn add_attribute(&mut self, name: &str) -> Result<Sparse> {
        self.allow_change()?;
        self.own_sets();
        self.world.attribute_names.add(name, self.current_mod != 0)
    }

    pub(crate) fn attribute_names(&self) -> &AttributeNames {
        &self.world.attribute_names
    }

    /// Sets the factors on the size, along the particle's own axes.
    pub fn scale(&mut self, scale: Vec3) -> Result<()> {
        let scale = Range::Any.check_vector("scale", scale)?.to_array();
        Sparse::SCALE
            .into_iter()
            .zip(scale)
            .try_for_each(|(which, factor)| self.set_sparse(which, "scale", factor, 0.0))
    }

    fn set_angles(
        &mut self,
        tilt: [Sparse; 2],
        about_z: Attribute,
        mean: Vec3,
        dev: Vec3,
    ) -> Result<()> {
        Range::Any.check_vector("deg", mean).and(Range::NotNegative.check_vector("dev", dev))?;
        (0..2).try_for_each(|axis| self.set_sparse(tilt[axis], "deg", mean[axis], dev[axis]))?;
        self.set_number(about_z, "deg", mean.z, dev.z)
    }

    /// Sets the turns about Z, then X, then Y, in degrees, and their deviations.
    pub fn orientation(&mut self, degrees: Vec3, dev: Vec3) -> Result<()> {
        self.set_angles(Sparse::TILT, Attribute::Rotation, degrees, dev)
    }

    /// Sets how fast those turns change, in degrees a second, and the deviations.
    pub fn tumble(&mut self, rates: Vec3, dev: Vec3) -> Result<()> {
        self.set_angles(Sparse::TUMBLE, Attribute::Spin, rates, dev)
    }

    /// Sets what is added to the flipbook's cell, and its deviation.
    pub fn frame(&mut self, cells: f32, dev: f32) -> Result<()> {
        self.set_sparse(Sparse::FRAME, "n", cells, dev)
    }

    /// Has each particle's colour multiplied by one of these, picked at its birth. None is no
    /// palette.
    pub fn palette(&mut self, colors: &[Vec4]) -> Result<()> {
        let charge = self.budget().reserve(size_of_val(colors))?;
        let colors =
            colors.iter().map(|color| check_color("colors", *color)).collect::<Result<Vec<_>>>()?;
        self.template().rules_mut().palette =
            (!colors.is_empty()).then(|| Arc::new((colors, charge)));
        Ok(())
    }

    /// Sets a kernel that runs once for each newborn. Its handle serves [`Self::set`].
    pub fn birth_kernel(&mut self, kernel: Option<Kernel>) -> Result<Option<Handle>> {
        let added = kernel.map(|kernel| {
            self.allow_change()?;
            self.own_sets();
            self.world.add_birth_kernel(kernel, self.current_mod)
        });
        let kernel = added.transpose()?;
        let handle = kernel.as_ref().and_then(|kernel| kernel.handle);
        self.template().rules_mut().kernel = kernel;
        Ok(handle)
    }

    /// Sets the particle state to a source's copy, whole.
    pub fn load_source(&mut self, source: Handle) -> Result<()> {
        *self.template() = self.source(source)?.template.clone();
        Ok(())
    }
}

fn unset_attribute(name: &str) -> String {
    format!("a kernel reads p.parent.{name}, but Attribute has not been called with that name")
}
