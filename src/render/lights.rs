//! A frame's lights on the GPU.

use std::rc::Rc;

use glium::backend::Context;

use super::Result;
use super::table::GpuTable;
use crate::frame::{Frame, View};
use crate::plan::lights::LightList;

#[derive(Default)]
pub struct Lights {
    pub list: LightList,
    pub table: GpuTable<4>,
}

impl Lights {
    pub fn upload(
        &mut self,
        context: &Rc<Context>,
        frame: &Frame,
        view: &View,
        is_linear: bool,
    ) -> Result<()> {
        self.list.arrange(frame, view, is_linear);
        if !self.list.have_points() {
            return Ok(());
        }
        self.table.write(context, [self.list.texels.as_flattened()].into_iter())
    }
}
