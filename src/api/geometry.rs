//! The immediate-mode geometry calls, and the matrix stack.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::Context;
use super::scope::{Phase, SavedScope, ScopeKind};
use crate::assets::glyphs::{self, Align};
use crate::assets::mesh_builder::{Figure, FigureMode, MeshBuilder, is_mirror, normal_matrix};
use crate::assets::registry::Asset;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::DEPTH;
use crate::base::property::{Range, Value};
use crate::draw::pen::Pen;
use crate::draw::solids;
use crate::draw::style::Style;
use crate::frame::texture::Playhead;
use crate::frame::{Instance, Material, Mesh, Vertex};
use crate::geometry::unit;
use crate::sim::storage::sparse::Sparse;

impl Context {
    fn recording(&mut self) -> Option<&mut MeshBuilder> {
        self.canvas.recordings.last_mut().filter(|_| self.phase == Phase::Recording)
    }

    /// Geometry plays a flipbook by effect time, or in a mesh callback by its particle's age. A
    /// mesh that is being made takes only `Framef`, and gets the rest when it is drawn.
    fn playhead(&self) -> Playhead {
        let rules = self.state().template.rules.as_deref();
        let frame =
            rules.and_then(|rules| rules.sparse.iter().find(|(which, ..)| *which == Sparse::FRAME));
        let own =
            Playhead { frame: frame.map_or(0.0, |(_, mean, _)| *mean), ..Playhead::default() };
        match self.canvas.pen.playhead {
            Some(of_particle) => of_particle + own,
            None if self.phase == Phase::Recording => own,
            None => Playhead { age: self.time() as f32, ..own },
        }
    }

    /// Starts a figure, which takes vertices until [`Self::end_figure`].
    pub fn begin(&mut self, mode: FigureMode) -> Result<()> {
        self.canvas.next_call();
        let style = self.style();
        let site = self.site.clone();
        let material = if self.phase == Phase::Recording {
            style.own_material()
        } else {
            self.canvas.builder.loose_material(style)
        };
        // Figures that differ in nothing else can be drawn together if they play no flipbook.
        let may_play = self.phase == Phase::Recording || style.flipbook().is_some();
        let figure = Figure {
            is_mirrored: is_mirror(&self.canvas.pen.matrix),
            playhead: if may_play { self.playhead() } else { Playhead::default() },
            texture: style.texture.clone(),
            blend: style.blend,
            material,
            ..Figure::new(mode)
        };
        let charge = self.budget().charge(0);
        self.idle_pen()?.figure = Some((figure, site, charge));
        Ok(())
    }

    /// Adds a vertex to the figure, with the current colour, normal and texture coordinates.
    pub fn vertex(&mut self, position: Vec3) -> Result<()> {
        self.allow_geometry()?;
        let color = self.state().template.mean.color().into();
        let Pen { matrix, normal, uv, figure, .. } = &mut self.canvas.pen;
        let (figure, _, charge) =
            figure.as_mut().ok_or_else(|| Error::misplaced("only between Begin and End"))?;
        charge.try_grow(size_of::<Vertex>())?;
        figure.textured |= uv.is_some();
        figure.vertices.push(Vertex {
            position: matrix.transform_point3(position).into(),
            normal: (normal_matrix(matrix) * *normal).normalize_or_zero().into(),
            uv: uv.unwrap_or_default().into(),
            color,
        });
        Ok(())
    }

    /// Sets the normal of the vertices that follow.
    pub fn normal(&mut self, normal: Vec3) -> Result<()> {
        self.allow_geometry().map(|()| self.canvas.pen.normal = normal)
    }

    /// Sets the texture coordinates of the vertices that follow.
    pub fn tex_coord(&mut self, uv: Vec2) -> Result<()> {
        self.allow_geometry().map(|()| self.canvas.pen.uv = Some(uv))
    }

    /// Draws the figure.
    pub fn end_figure(&mut self) -> Result<()> {
        self.allow_geometry()?;
        let pen = &mut self.canvas.pen;
        let (mut figure, _, _charge) =
            pen.figure.take().ok_or_else(|| Error::misplaced("there was no Begin"))?;
        pen.normal = Vec3::ZERO;
        pen.uv = None;
        match self.recording() {
            Some(recording) => recording.add(&figure),
            None => {
                let builder = &mut self.canvas.builder;
                let tint = builder
                    .color_factor(figure.material.as_deref().unwrap_or(&Material::default()));
                for vertex in &mut figure.vertices {
                    vertex.color = (Vec4::from(vertex.color) * tint).into();
                }
                builder.loose.add(&figure)
            }
        }
    }

    /// Saves the matrix that geometry is drawn with.
    pub fn push_matrix(&mut self) -> Result<()> {
        let pen = self.idle_pen()?;
        Error::check_limit(pen.stack.len() + 1, DEPTH, "matrices on the stack")?;
        pen.stack.push(pen.matrix);
        Ok(())
    }

    /// Goes back to the matrix that was saved last.
    pub fn pop_matrix(&mut self) -> Result<()> {
        let pen = self.idle_pen()?;
        pen.matrix = pen
            .stack
            .pop()
            .ok_or_else(|| Error::misplaced("no matrix was saved with PushMatrix"))?;
        Ok(())
    }

    /// Multiplies the matrix by another.
    pub fn transform(&mut self, by: Affine3A) -> Result<()> {
        self.idle_pen().map(|pen| pen.matrix *= by)
    }

    /// Turns the matrix about an axis.
    pub fn rotate(&mut self, degrees: f32, axis: Vec3) -> Result<()> {
        if axis == Vec3::ZERO {
            return Err(Error::invalid("axis", "a direction other than zero", Value::from(axis)));
        }
        self.transform(Affine3A::from_axis_angle(unit(axis), (degrees % 360.0).to_radians()))
    }

    /// Draws a ball about the origin.
    pub fn solid_sphere(&mut self, radius: f32) -> Result<()> {
        let scale = Vec3::splat(Range::NotNegative.check("radius", radius)?);
        let camera = (self.phase != Phase::Recording).then(|| self.canvas.viewer());
        let transform = self.canvas.pen.matrix * Affine3A::from_scale(scale);
        let template = &self.own[self.world.row].states[self.current_mod].state.template;
        let shader = &Style::of(&template.traits).material.shader;
        // Its size says nothing of how large a shader will make it.
        let is_moved = shader.as_ref().is_some_and(|shader| shader.vertex_source.is_some());
        let mesh = if is_moved {
            solids::finest_sphere()
        } else {
            solids::sphere(transform, camera.as_ref())
        };
        self.draw_scaled(mesh, scale)
    }

    /// Draws a cube about the origin.
    pub fn solid_cube(&mut self, size: f32) -> Result<()> {
        self.draw_scaled(&solids::CUBE, Vec3::splat(Range::NotNegative.check("size", size)?))
    }

    /// Draws a cone that stands on the XY plane.
    pub fn solid_cone(&mut self, radius: f32, height: f32) -> Result<()> {
        let radius = Range::NotNegative.check("radius", radius)?;
        self.draw_scaled(
            &solids::CONE,
            Vec3::new(radius, radius, Range::NotNegative.check("height", height)?),
        )
    }

    /// Draws a flat ring in the XY plane, or so many degrees of one.
    pub fn solid_ring(&mut self, inner: f32, outer: f32, degrees: f32) -> Result<()> {
        let inner = Range::NotNegative.check("inner", inner)?;
        let outer = Range::NotNegative.check("outer", outer)?;
        if inner > outer {
            return Err(Error::invalid("inner", format!("at most outer, which is {outer}"), inner));
        }
        self.draw_band(
            Vec2::new(inner, 0.0),
            Vec2::new(outer, 0.0),
            Range::Between(-360.0, 360.0).check("degrees", degrees)?,
        )
    }

    /// Draws an open tube that stands on the XY plane, with a radius for each end.
    pub fn solid_cylinder(&mut self, base: f32, top: f32, height: f32) -> Result<()> {
        let base = Range::NotNegative.check("base_radius", base)?;
        let top = Range::NotNegative.check("top_radius", top)?;
        self.draw_band(
            Vec2::new(base, 0.0),
            Vec2::new(top, Range::NotNegative.check("height", height)?),
            360.0,
        )
    }

    fn draw_band(&mut self, from: Vec2, to: Vec2, degrees: f32) -> Result<()> {
        let mut builder = MeshBuilder::new(self.budget());
        builder.add(&Figure {
            vertices: solids::band(from, to, degrees).collect(),
            textured: true,
            ..Figure::new(FigureMode::TriangleStrip)
        })?;
        self.draw_scaled(&builder.finish(), Vec3::ONE)
    }

    /// Draws a strip through the points that faces the camera.
    pub fn draw_ribbon(&mut self, points: &[Vec3], width: f32) -> Result<()> {
        self.idle_pen()?;
        if self.phase == Phase::Recording {
            return Err(Error::misplaced("a ribbon faces the camera, so a mesh cannot hold one"));
        }
        let template = &self.own[self.world.row].states[self.current_mod].state.template;
        let time = self.time() as f32;
        let playhead = self.playhead();
        self.canvas.draw_ribbon(
            points,
            Range::NotNegative.check("width", width)?,
            template.mean.color(),
            Style::of(&template.traits),
            time,
            playhead,
        )
    }

    /// Draws text in the XY plane, with lines that are `size` high. `font` is the name and the bytes of a
    /// TTF or OTF file.
    pub fn draw_text(
        &mut self,
        text: &str,
        size: f32,
        align: Align,
        font: Option<(&str, &Arc<[u8]>)>,
    ) -> Result<()> {
        self.idle_pen()?;
        let scale = Affine3A::from_scale(Vec3::splat(Range::NotNegative.check("size", size)?));
        let layout = glyphs::lay_out(text, font, self.budget())?;
        layout.warning.iter().for_each(|warning| self.warn_once(warning));
        self.canvas.next_call();
        layout.glyphs(align).try_for_each(|(mesh, place)| {
            self.draw_moved(mesh, scale * Affine3A::from_translation(place.extend(0.0)))
        })
    }

    /// Draws a mesh from [`Self::new_mesh`].
    pub fn draw_mesh(&mut self, mesh: Handle) -> Result<()> {
        let mesh = self.find_mesh(mesh)?;
        // A frame gives meshes their poses itself.
        let mesh = if self.phase == Phase::Recording { self.posed(&mesh)? } else { mesh };
        self.draw_scaled(&mesh, Vec3::ONE)
    }

    fn draw_scaled(&mut self, mesh: &Arc<Mesh>, scale: Vec3) -> Result<()> {
        self.idle_pen()?;
        self.canvas.next_call();
        self.draw_moved(mesh, Affine3A::from_scale(scale))
    }

    /// As a part of the present draw call.
    fn draw_moved(&mut self, mesh: &Arc<Mesh>, by: Affine3A) -> Result<()> {
        let transform = self.canvas.pen.matrix * by;
        let template = &self.own[self.world.row].states[self.current_mod].state.template;
        let style = Style::of(&template.traits);
        let instance = Instance {
            playhead: self.playhead(),
            velocity: self.canvas.pen.velocity,
            ..Instance::new(transform, template.mean.color(), self.time() as f32)
        };
        match self.canvas.recordings.last_mut().filter(|_| self.phase == Phase::Recording) {
            Some(recording) => {
                recording.stamp(mesh, instance, &style.texture, style.blend, &style.own_material())
            }
            None => self.canvas.builder.instance(mesh, style, instance),
        }
    }

    /// Makes a mesh of what `draw` draws.
    pub fn new_mesh(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<Handle> {
        let saved = self.begin_recording();
        let outcome = draw(self);
        self.end_recording(saved, outcome)
    }

    /// Geometry calls go into a new mesh until [`Self::end_recording`].
    pub(crate) fn begin_recording(&mut self) -> SavedScope {
        self.canvas.recordings.push(MeshBuilder::new(&self.world.budget));
        self.enter(ScopeKind::Recording)
    }

    /// Keeps the mesh only if its function has given `Ok`.
    pub(crate) fn end_recording<E: From<Error>>(
        &mut self,
        saved: SavedScope,
        outcome: Result<(), E>,
    ) -> Result<Handle, E> {
        let recording = self.canvas.recordings.pop();
        let left = self.leave(saved);
        outcome?;
        left?;
        let recording = recording.ok_or_else(|| Error::misplaced("no mesh is being made"))?;
        Ok(self.add_asset(Asset::Mesh(recording.finish())))
    }

    /// The pen, for a call that may not come between `Begin` and `End`.
    pub(super) fn idle_pen(&mut self) -> Result<&mut Pen> {
        self.allow_geometry()?;
        if let Some((_, site, _)) = &self.canvas.pen.figure {
            let site = site.as_ref().map_or(String::new(), |site| format!(" at {site}"));
            return Err(Error::misplaced(format!("the Begin{site} needs its End first")));
        }
        Ok(&mut self.canvas.pen)
    }
}
