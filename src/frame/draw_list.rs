//! A frame as commands that draw triangles or instanced sprites, for any renderer.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::draw_command::DrawCommand;
use super::draw_sprite::{DrawSprite, SpriteSlopes};
use super::pieces::{Piece, Pieces};
use super::quads::Quad;
use super::sequence::{Item, Sequence};
use super::sprite_atlas::{SpriteAtlas, WHOLE};
use super::vertex::{Corner, DrawVertex, Eye, MaterialVertex};
use super::volume_picture::VolumePicture;
use super::{DrawOrder, Filter, Frame, Look, Sprite, SpriteShape, View, Wrap, triangles};

/// What a view shows of a frame, in the order in which to draw it. Keep it, so that its memory and
/// its atlas are used again.
///
/// Shape, order, flipbooks, scrolling, light and fog are done, the last two at each vertex. A decal is a
/// flat sprite, and a liquid's surface is its sprites. A gas is one picture that faces the viewer, as
/// triangles with premultiplied colours. What distorts is left out, and so are shadows and the moves that a shader gives vertices.
///
/// ```
/// use dps::frame::{Camera, DrawList, Frame};
///
/// let frame = Frame::default();
/// let mut list = DrawList::default();
/// list.is_instanced = true;
/// list.build(&frame, &Camera::default().view(16.0 / 9.0), 720);
/// for command in &list.commands {
///     println!("{} sprites and {} triangles", command.sprites.len(), command.indices.len() / 3);
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DrawList {
    /// Set this if the back end can draw [`Self::sprites`]. Then sprites and ribbons are those, unless
    /// they have a shader or erosion, and their textures are put in an atlas. So there are few commands,
    /// however textures and blends are mixed.
    pub is_instanced: bool,
    /// Of all the commands.
    pub vertices: Vec<DrawVertex>,
    /// One for each of those, or none if no command has a shader or erosion.
    pub material_vertices: Vec<MaterialVertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Of all the commands.
    pub sprites: Vec<DrawSprite>,
    /// One for each of those, or none if there is no ribbon and no lit sprite among them.
    pub slopes: Vec<SpriteSlopes>,
    /// Solids come first, and farthest first, so a host with no depth buffer gets much the same
    /// picture.
    pub commands: Vec<DrawCommand>,
    /// One for each of [`FILTERS`].
    atlases: [SpriteAtlas; 2],
    sequence: Sequence,
    unpacked: (Vec<Sprite>, Vec<SpriteShape>),
}

const FILTERS: [Filter; 2] = [Filter::Linear, Filter::Nearest];

/// How the sprites of one look are drawn.
struct LookPlan {
    /// An index among the different commands that the looks need.
    command: usize,
    /// What they share, if they are instanced.
    shared: Option<DrawSprite>,
}

/// Whether nothing is read of a look's texture beyond its edges.
fn suits_atlas(look: &Look) -> bool {
    !look.material.is_tinted_last()
        && !look.repeats()
        && look.texture.sampling.wraps(Wrap::Clamp) == [Wrap::Clamp; 2]
}

impl DrawList {
    /// Fills it anew. `height` is the picture's, in pixels.
    pub fn build(&mut self, frame: &Frame, view: &View, height: u32) {
        self.vertices.clear();
        self.material_vertices.clear();
        self.indices.clear();
        self.sprites.clear();
        self.slopes.clear();
        self.commands.clear();
        let eye = Eye::new(frame, view, height);
        let pieces = Pieces::of(frame, view);
        let by_depth = view.depths(DrawOrder::ByDepth);
        let mut solids: Vec<_> = pieces
            .opaque
            .iter()
            .filter(|piece| !piece.is_partly_solid || piece.is_holdout())
            .collect();
        solids.sort_by_cached_key(|piece| {
            (
                !piece.is_holdout(),
                by_depth.rank(piece.transform.transform_point3(piece.part.center)),
            )
        });
        let mut corners = Vec::new();
        for piece in solids {
            triangles::of(piece, &eye, &mut corners);
            corners.sort_by_cached_key(|triangle| {
                by_depth.rank(triangle.iter().map(|(own, _)| Vec3::from(own.position) / 3.0).sum())
            });
            self.add_piece(piece, &mut corners);
        }
        self.add_translucent(frame, view, &eye, &[pieces.sorted, pieces.others].concat());
        self.end();
        if !self.material_vertices.is_empty() {
            self.material_vertices.resize(self.vertices.len(), MaterialVertex::default());
        }
        if !self.slopes.is_empty() {
            self.slopes.resize(self.sprites.len(), SpriteSlopes::default());
        }
    }

    /// Gives the different commands that some looks need, and a plan for each look.
    fn plan(&mut self, looks: &[Look]) -> (Vec<DrawCommand>, Vec<LookPlan>) {
        for (atlas, filter) in self.atlases.iter_mut().zip(FILTERS) {
            let textures = looks
                .iter()
                .filter(|look| self.is_instanced && suits_atlas(look))
                .map(|look| &look.texture);
            atlas.admit(textures.filter(|texture| texture.sampling.filter == filter), filter);
        }
        let mut commands = Vec::new();
        let mut numbers = FxHashMap::default();
        let plan = |look: &Look| {
            let (command, shared) = if self.is_instanced && !look.material.is_tinted_last() {
                let atlas = &self.atlases[look.texture.sampling.filter as usize];
                let found = atlas.find(&look.texture).filter(|_| suits_atlas(look));
                let (texture, place) = found.unwrap_or((&look.texture, WHOLE));
                (
                    DrawCommand::of_sprites(look, texture.clone()),
                    Some(DrawSprite::of_look(look, place)),
                )
            } else {
                (DrawCommand::of_look(look), None)
            };
            let command = *numbers.entry(command.kind()).or_insert_with(|| {
                commands.push(command);
                commands.len() - 1
            });
            LookPlan { command, shared }
        };
        let plans = looks.iter().map(plan).collect();
        (commands, plans)
    }

    fn add_translucent(&mut self, frame: &Frame, view: &View, eye: &Eye, pieces: &[Piece]) {
        let (commands, plans) = self.plan(&frame.looks);
        let (mut sprites, mut shapes) = std::mem::take(&mut self.unpacked);
        sprites.clear();
        shapes.clear();
        frame.packed.unpack(&mut sprites, &mut shapes);
        let mut sequence = std::mem::take(&mut self.sequence);
        sequence.arrange(frame, view, &sprites, pieces, plans.iter().map(|plan| plan.command));
        let mut corners = Vec::new();
        let mut open = None;
        let mut follow = |list: &mut Self, sprite: Option<&Sprite>| {
            let plan = sprite.map(|sprite| &plans[sprite.look as usize]);
            let command = plan.map(|plan| plan.command);
            if std::mem::replace(&mut open, command) != command {
                command.into_iter().for_each(|number| list.begin(commands[number].clone()));
            }
            plan?.shared.as_ref()
        };
        sequence.items().for_each(|item| match item {
            Item::Sprite(index) => {
                let shared = follow(self, Some(&sprites[index]));
                self.add_sprite(&Quad::of(eye, frame, (&sprites, &shapes), index), shared);
            }
            Item::Segment(index) => {
                let points = (&*frame.ribbon_points, &*frame.ribbon_shapes);
                let shared = follow(self, Some(&frame.ribbon_points[index]));
                self.add_segment(
                    [index, index + 1].map(|end| Quad::of(eye, frame, points, end)),
                    shared,
                );
            }
            Item::Piece(index) => {
                follow(self, None);
                triangles::of(&pieces[index], eye, &mut corners);
                self.add_piece(&pieces[index], &mut corners);
            }
            Item::Volume(index) => {
                follow(self, None);
                if let Some(VolumePicture { corners, indices }) =
                    VolumePicture::of(&frame.volumes[index], eye, view)
                {
                    self.begin(DrawCommand::of_gas());
                    self.add_corners(&corners, &indices);
                }
            }
            Item::Marker(number) => {
                follow(self, None);
                self.begin(DrawCommand::of_marker(number));
            }
        });
        self.sequence = sequence;
        self.unpacked = (sprites, shapes);
    }

    /// It leaves `triangles` empty.
    fn add_piece(&mut self, piece: &Piece, triangles: &mut Vec<[Corner; 3]>) {
        if !triangles.is_empty() {
            self.begin(DrawCommand::of_piece(piece));
        }
        triangles.drain(..).for_each(|triangle| self.add_corners(&triangle, &[0, 1, 2]));
    }

    #[inline]
    fn add_sprite(&mut self, quad: &Quad, shared: Option<&DrawSprite>) {
        match shared.filter(|_| quad.look.material.lit == 0.0) {
            Some(shared) => self.sprites.push(quad.instanced(shared)),
            None => self.add_quad(quad.corners(), shared),
        }
    }

    fn add_segment(&mut self, ends: [Quad; 2], shared: Option<&DrawSprite>) {
        let way = ends[1].sprite.position - ends[0].sprite.position;
        let [[a, b], [c, d]] = ends.each_ref().map(|end| end.ribbon_end(way));
        // A sprite's texture is never turned, so the quad is.
        let is_turned = shared.is_some() && ends[0].look.runs_along;
        self.add_quad(if is_turned { [b, d, a, c] } else { [a, b, c, d] }, shared);
    }

    fn add_quad(&mut self, corners: [Corner; 4], shared: Option<&DrawSprite>) {
        let Some(shared) = shared else { return self.add_corners(&corners, &[0, 1, 2, 2, 1, 3]) };
        self.slopes.resize(self.sprites.len(), SpriteSlopes::default());
        self.slopes.push(self.sprites.push_mut(*shared).fit(corners));
    }

    fn add_corners(&mut self, corners: &[Corner], indices: &[u32]) {
        let first = self.vertices.len();
        if self.commands.last().is_some_and(DrawCommand::needs_material_vertices) {
            self.material_vertices.resize(first, MaterialVertex::default());
            self.material_vertices.extend(corners.iter().map(|corner| corner.1));
        }
        self.vertices.extend(corners.iter().map(|corner| corner.0));
        self.indices.extend(indices.iter().map(|index| first as u32 + index));
    }

    /// What is added from now on is drawn as this command says.
    fn begin(&mut self, mut command: DrawCommand) {
        if self.commands.last().is_none_or(|last| last.kind() != command.kind()) {
            self.end();
            command.indices.start = self.indices.len() as u32;
            command.sprites.start = self.sprites.len() as u32;
            self.commands.push(command);
        }
    }

    fn end(&mut self) {
        if let Some(last) = self.commands.last_mut() {
            last.indices.end = self.indices.len() as u32;
            last.sprites.end = self.sprites.len() as u32;
        }
    }
}
