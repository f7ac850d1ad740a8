//! The state of an OpenGL context that the renderer sets, or counts on.

use gl::types::{GLenum, GLint};

const SWITCHES: [GLenum; 29] = [
    gl::DITHER,
    gl::MULTISAMPLE,
    gl::BLEND,
    gl::DEPTH_TEST,
    gl::CULL_FACE,
    gl::SCISSOR_TEST,
    gl::STENCIL_TEST,
    gl::FRAMEBUFFER_SRGB,
    gl::PROGRAM_POINT_SIZE,
    gl::RASTERIZER_DISCARD,
    gl::DEPTH_CLAMP,
    gl::POLYGON_OFFSET_FILL,
    gl::POLYGON_OFFSET_LINE,
    gl::POLYGON_OFFSET_POINT,
    gl::PRIMITIVE_RESTART,
    gl::SAMPLE_ALPHA_TO_COVERAGE,
    gl::SAMPLE_COVERAGE,
    gl::LINE_SMOOTH,
    gl::POLYGON_SMOOTH,
    gl::COLOR_LOGIC_OP,
    gl::TEXTURE_CUBE_MAP_SEAMLESS,
    gl::CLIP_DISTANCE0,
    gl::CLIP_DISTANCE1,
    gl::CLIP_DISTANCE2,
    gl::CLIP_DISTANCE3,
    gl::CLIP_DISTANCE4,
    gl::CLIP_DISTANCE5,
    gl::CLIP_DISTANCE6,
    gl::CLIP_DISTANCE7,
];

/// Each with the name that reads it.
const BUFFERS: [(GLenum, GLenum); 5] = [
    (gl::ARRAY_BUFFER, gl::ARRAY_BUFFER_BINDING),
    (gl::PIXEL_PACK_BUFFER, gl::PIXEL_PACK_BUFFER_BINDING),
    (gl::PIXEL_UNPACK_BUFFER, gl::PIXEL_UNPACK_BUFFER_BINDING),
    (gl::COPY_READ_BUFFER, gl::COPY_READ_BUFFER),
    (gl::COPY_WRITE_BUFFER, gl::COPY_WRITE_BUFFER),
];

const PIXEL_STORE: [GLenum; 8] = [
    gl::PACK_ALIGNMENT,
    gl::UNPACK_ALIGNMENT,
    gl::PACK_ROW_LENGTH,
    gl::PACK_SKIP_ROWS,
    gl::PACK_SKIP_PIXELS,
    gl::UNPACK_ROW_LENGTH,
    gl::UNPACK_SKIP_ROWS,
    gl::UNPACK_SKIP_PIXELS,
];

const BLENDING: [GLenum; 6] = [
    gl::BLEND_SRC_RGB,
    gl::BLEND_DST_RGB,
    gl::BLEND_SRC_ALPHA,
    gl::BLEND_DST_ALPHA,
    gl::BLEND_EQUATION_RGB,
    gl::BLEND_EQUATION_ALPHA,
];

const RASTER: [GLenum; 5] =
    [gl::DEPTH_FUNC, gl::DEPTH_WRITEMASK, gl::FRONT_FACE, gl::POLYGON_MODE, gl::PROVOKING_VERTEX];

pub struct GlState {
    switches: [bool; SWITCHES.len()],
    buffers: [u32; BUFFERS.len()],
    pixel_store: [u32; PIXEL_STORE.len()],
    blending: [u32; BLENDING.len()],
    raster: [u32; RASTER.len()],
    /// The program, the vertex array and the renderbuffer.
    objects: [u32; 3],
    /// For drawing, and for reading.
    pub framebuffers: [u32; 2],
    pub viewport: [GLint; 4],
    scissor: [GLint; 4],
    color_mask: [GLint; 4],
    /// The clear colour, the blend colour, the clear depth, the depth range and the line width.
    floats: [[f32; 4]; 5],
    active_texture: GLenum,
    /// Each unit's texture and sampler.
    units: Vec<[u32; 2]>,
}

fn integers(name: GLenum) -> [GLint; 4] {
    let mut values = [0; 4];
    // SAFETY: none of the names in this file has more than four values. The functions are loaded before a state is made.
    unsafe { gl::GetIntegerv(name, values.as_mut_ptr()) };
    values
}

pub fn integer(name: GLenum) -> u32 {
    integers(name)[0] as u32
}

impl GlState {
    /// # Safety
    /// OpenGL's functions are loaded, and a context of version 3.3 is current.
    pub unsafe fn capture() -> Self {
        let active_texture = integer(gl::ACTIVE_TEXTURE);
        // SAFETY: the caller's promise. No name has more than four values.
        unsafe {
            let unit = |unit| {
                gl::ActiveTexture(gl::TEXTURE0 + unit);
                [gl::TEXTURE_BINDING_2D, gl::SAMPLER_BINDING].map(integer)
            };
            let units = (0..integer(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS)).map(unit).collect();
            gl::ActiveTexture(active_texture);
            let floats = |name| {
                let mut values = [0.0; 4];
                gl::GetFloatv(name, values.as_mut_ptr());
                values
            };
            Self {
                switches: SWITCHES.map(|name| gl::IsEnabled(name) != 0),
                buffers: BUFFERS.map(|(_, name)| integer(name)),
                pixel_store: PIXEL_STORE.map(integer),
                blending: BLENDING.map(integer),
                raster: RASTER.map(integer),
                objects: [gl::CURRENT_PROGRAM, gl::VERTEX_ARRAY_BINDING, gl::RENDERBUFFER_BINDING]
                    .map(integer),
                framebuffers: [gl::DRAW_FRAMEBUFFER_BINDING, gl::READ_FRAMEBUFFER_BINDING]
                    .map(integer),
                viewport: integers(gl::VIEWPORT),
                scissor: integers(gl::SCISSOR_BOX),
                color_mask: integers(gl::COLOR_WRITEMASK),
                floats: [
                    gl::COLOR_CLEAR_VALUE,
                    gl::BLEND_COLOR,
                    gl::DEPTH_CLEAR_VALUE,
                    gl::DEPTH_RANGE,
                    gl::LINE_WIDTH,
                ]
                .map(floats),
                active_texture,
                units,
            }
        }
    }

    /// As a new context has it, which is what glium expects to find, but with this one's framebuffer.
    pub fn initial(&self) -> Self {
        Self {
            switches: std::array::from_fn(|index| index < 2),
            buffers: Default::default(),
            pixel_store: [4, 4, 0, 0, 0, 0, 0, 0],
            blending: [gl::ONE, gl::ZERO, gl::ONE, gl::ZERO, gl::FUNC_ADD, gl::FUNC_ADD],
            raster: [gl::LESS, 1, gl::CCW, gl::FILL, gl::LAST_VERTEX_CONVENTION],
            objects: [0; 3],
            framebuffers: [self.framebuffers[0]; 2],
            color_mask: [1; 4],
            floats: [[0.0; 4], [0.0; 4], [1.0; 4], [0.0, 1.0, 0.0, 0.0], [1.0; 4]],
            active_texture: gl::TEXTURE0,
            units: vec![[0; 2]; self.units.len()],
            ..*self
        }
    }

    /// Takes out some textures that are not the renderer's, as they may be deleted.
    pub fn unbind(&mut self, textures: [u32; 2]) {
        for [bound, _] in self.units.iter_mut().filter(|[bound, _]| textures.contains(bound)) {
            *bound = 0;
        }
    }

    /// Changes the context from the state that it has `now` to this one.
    ///
    /// # Safety
    /// As for [`Self::capture`].
    pub unsafe fn apply(&self, now: &Self) {
        let Self {
            objects: [program, array, renderbuffer],
            blending,
            viewport,
            scissor,
            floats: [clear, blend, depth, range, line],
            ..
        } = *self;
        let [depth_test, writes_depth, front, polygons, provoking] = self.raster;
        let mask = self.color_mask.map(|flag| flag as u8);
        // SAFETY: the caller's promise. No call takes a pointer.
        unsafe {
            for (name, is_on) in SWITCHES.into_iter().zip(self.switches) {
                if is_on { gl::Enable(name) } else { gl::Disable(name) }
            }
            gl::UseProgram(program);
            gl::BindVertexArray(array);
            gl::BindRenderbuffer(gl::RENDERBUFFER, renderbuffer);
            gl::BindFramebuffer(gl::DRAW_FRAMEBUFFER, self.framebuffers[0]);
            gl::BindFramebuffer(gl::READ_FRAMEBUFFER, self.framebuffers[1]);
            BUFFERS
                .into_iter()
                .zip(self.buffers)
                .for_each(|((target, _), buffer)| gl::BindBuffer(target, buffer));
            PIXEL_STORE
                .into_iter()
                .zip(self.pixel_store)
                .for_each(|(name, value)| gl::PixelStorei(name, value as GLint));
            gl::BlendFuncSeparate(blending[0], blending[1], blending[2], blending[3]);
            gl::BlendEquationSeparate(blending[4], blending[5]);
            gl::BlendColor(blend[0], blend[1], blend[2], blend[3]);
            gl::DepthFunc(depth_test);
            gl::DepthMask(writes_depth as u8);
            gl::DepthRange(range[0].into(), range[1].into());
            gl::FrontFace(front);
            gl::PolygonMode(gl::FRONT_AND_BACK, polygons);
            gl::ProvokingVertex(provoking);
            gl::Viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
            gl::Scissor(scissor[0], scissor[1], scissor[2], scissor[3]);
            gl::ColorMask(mask[0], mask[1], mask[2], mask[3]);
            gl::ClearColor(clear[0], clear[1], clear[2], clear[3]);
            gl::ClearDepth(depth[0].into());
            gl::LineWidth(line[0]);
            for (unit, (&[texture, sampler], _)) in (0..)
                .zip(self.units.iter().zip(&now.units))
                .filter(|(_, (own, other))| own != other)
            {
                gl::ActiveTexture(gl::TEXTURE0 + unit);
                gl::BindTexture(gl::TEXTURE_2D, texture);
                gl::BindSampler(unit, sampler);
            }
            gl::ActiveTexture(self.active_texture);
        }
    }
}
