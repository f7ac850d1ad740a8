//! What an instance adds to the materials that it draws with: its tint, and its inputs.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::fingerprint::fingerprint;
use crate::frame::shader::{UniformNumbers, Uniforms, instance_input_name};
use crate::frame::{Material, Shader};

/// Equal for rows whose materials are alike.
pub type StylingKey = ([u32; 4], u64);

/// A shader's address, and the bits of the inputs that it reads.
type UniformsKey = (usize, SmallVec<[[u32; 4]; 2]>);

#[derive(Debug)]
pub struct RowStyling {
    pub tint: Vec4,
    inputs: Vec<Vec4>,
    /// Rows whose inputs are equal get the very same uniforms, and so share a draw call.
    uniforms: RefCell<FxHashMap<UniformsKey, Arc<Uniforms>>>,
}

impl Default for RowStyling {
    fn default() -> Self {
        Self { tint: Vec4::ONE, inputs: Vec::new(), uniforms: RefCell::default() }
    }
}

impl RowStyling {
    /// Returns whether that may be a change.
    #[inline]
    pub fn set(&mut self, tint: Vec4, inputs: impl Iterator<Item = Vec4>) -> bool {
        self.inputs.clear();
        self.inputs.extend(inputs);
        std::mem::replace(&mut self.tint, tint) != tint || !self.inputs.is_empty()
    }

    pub fn forget_uniforms(&mut self) {
        self.uniforms.get_mut().clear();
    }

    /// `None` if it changes nothing.
    pub fn own_tint(&self) -> Option<Vec4> {
        Some(self.tint).filter(|tint| *tint != Vec4::ONE)
    }

    pub fn key(&self, reads_inputs: bool, place: Option<Affine3A>) -> StylingKey {
        let inputs = if reads_inputs { &self.inputs[..] } else { &[] };
        let place = place.map(|matrix| matrix.to_cols_array().map(f32::to_bits));
        (bytemuck::cast(self.tint), fingerprint((bytemuck::cast_slice::<_, u8>(inputs), place)))
    }

    pub fn apply(&self, mut material: Material) -> Material {
        material.tint = self.own_tint().filter(|_| material.is_tinted_last());
        if let Some(shader) = material.shader.as_ref().filter(|_| material.reads_inputs()) {
            material.uniforms = Some(self.uniforms_for(shader));
        }
        material
    }

    fn uniforms_for(&self, shader: &Arc<Shader>) -> Arc<Uniforms> {
        let value = |index: &u8| self.inputs.get(usize::from(*index)).copied().unwrap_or_default();
        let bits = shader.instance_inputs.iter().map(value).map(bytemuck::cast).collect();
        let with_inputs = || {
            let mut uniforms = Arc::unwrap_or_clone(shader.uniforms().unwrap_or_default());
            for index in &shader.instance_inputs {
                let names = [String::new(), instance_input_name(*index)];
                uniforms.numbers.push((names, UniformNumbers::Color(value(index))));
            }
            Arc::new(uniforms)
        };
        let mut known = self.uniforms.borrow_mut();
        known.entry((Arc::as_ptr(shader).addr(), bits)).or_insert_with(with_inputs).clone()
    }
}
