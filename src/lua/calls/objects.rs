//! The shapes, and what is done with objects once they exist.

use glam::Vec3;
use mlua::Value;

use super::{instances, properties};
use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Properties;
use crate::geometry::turn::turn_by;
use crate::geometry::{
    Cone, Cube, Cylinder, Disc, Line, Plane, Point, Rectangle, Shape, Sphere, Triangle,
};
use crate::lua::binding::argument::{Answer, Argument, Arguments, Choice, Constant, Form, Several};
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::binding::textures::TextureName;
use crate::sim::event::Contact;
use crate::sim::object::Action;

impl Choice for Action {
    const FAMILY: &str = "dps.Action";
    const OPTIONS: &[(&str, Self)] = &Self::ALL;
}

const VARIABLES: [&str; 3] = ["var1", "var2", "var3"];

impl Draft<'_> {
    fn shapes<S: Properties + Default + Into<Shape>>(self) {
        self.shapes_of([], |_| Ok(()), |dps, (), shape: S, action| dps.new_object(shape, action));
    }

    /// The `first` parameters, which `read` takes, come before the shape's own.
    fn shapes_of<const N: usize, A, S: Properties + Default>(
        self,
        first: [(&str, Form); N],
        read: impl Fn(&mut Arguments) -> Result<A> + Send + Sync + 'static,
        add: impl Fn(&mut Context, A, S, Action) -> Result<Handle> + Send + Sync + 'static,
    ) {
        let (own, later) = properties::parameters(S::default());
        let mut parameters: Vec<_> =
            first.into_iter().map(|(name, form)| (name.into(), form)).chain(own).collect();
        parameters.push(("action".into(), Constant::<Action>::form()));
        parameters.extend(VARIABLES.map(|name| (name.into(), Option::<f32>::form())));
        self.reads(parameters, later, move |call, mut arguments| {
            let (first, mut shape) = (read(&mut arguments)?, S::default());
            properties::read_into(&mut shape, &mut arguments)?;
            let Constant::<Action>(mut action) = arguments.read("action")?;
            properties::read_into(&mut action, &mut arguments)?;
            for ignored in VARIABLES.iter().filter(|_| action == Action::Kill) {
                arguments.read::<Option<f32>>(ignored)?;
            }
            let mut results = arguments.finish()?;
            add(&mut call.context(), first, shape, action)?.push(&mut results);
            Ok(results)
        });
    }
}

pub fn shapes() -> Section {
    let mut s = Section::new(
        "Shapes",
        "Each adds an object to the open object set and returns its handle. Normals and axes need not be of unit \
         length. `inner == outer` is a surface with no thickness, and only a source may have radius 0. Flat shapes act \
         from both sides.\n\n\
         | Action | var1, var2, var3 | What it does |\n| --- | --- | --- |\n\
         | `dps.COLLIDE` | `friction`, `resilience`, `cutoff` | Particles bounce, with friction where their speed is above `cutoff`. |\n\
         | `dps.AVOID` | `magnitude`, `epsilon`, `lookahead` | Particles that would hit within `lookahead` seconds turn to get past. |\n\
         | `dps.SOURCE` | `rate`, `speed`, `speed_dev` | `rate` births a second, evenly over the material, heading in the shape's direction. |\n\
         | `dps.KILL` | ignored | Particles that touch it, or are inside it, die. |\n\n\
         `Set` takes the geometry and these by name, and `action`, `enabled`, `color` and `inverted`, which swaps a solid's \
         inside and outside. For a source it also takes `spread` (degrees round the direction), `inherit` (a share of the \
         source's own velocity), `system` (the only one to feed), `size` and `lifetime`.\n\n\
         A collider takes `stick` and `align`. With `stick`, a particle stays where it hits, is carried by the collider and \
         stops turning, until `Set` moves or pushes it, or the collider goes or stops sticking. With `align`, a particle that \
         sticks or comes to rest turns its +Z to the normal, and stops turning.\n\n\
         A source has a clock for each system: the time for which it has been iterated with it while enabled. An emitter's \
         is its carrier's age. `false` undoes `stop`, `period`, `bursts` and `rate_curve`.\n\n\
         | Property | Meaning |\n| --- | --- |\n\
         | `start`, `stop` | It flows from `start`, or 0, until `stop`, or for ever. |\n\
         | `bursts` | A list of `{time, count}`: births at those moments, whatever `start` and `stop` say. |\n\
         | `period` | Its clock starts again every so many seconds. A burst at the very end fires, and a later one gets a warning. |\n\
         | `rate_curve` | Multiplies the rate by a curve from `start` to `stop`, or else to the end of the period. |\n\
         | `per_distance` | While it flows, so many more births for each unit that it travels, evenly along the way. |",
    );
    s.setting = ["dps.NewObjectSet(os)", "dps.EndObjectSet()"];
    s.add(
        "NewSphere -> integer object",
        "A ball, hollow where `inner` is above 0. Births head away from the centre.",
    )
    .example("dps.NewSphere(0, 0, 0, 0, 1, dps.COLLIDE, 0.1, 0.6, 0)")
    .shapes::<Sphere>();
    s.add(
        "NewPlane -> integer object",
        "A plane with no end. Births are at `point`, and head along the normal.",
    )
    .example("dps.NewPlane(0, -5, 0, 0, 1, 0, dps.KILL)")
    .shapes::<Plane>();
    s.add(
        "NewRectangle -> integer object",
        "Has the corners o, o+u, o+u+v and o+v. Births head along u × v.",
    )
    .example("dps.NewRectangle(-5, 8, -5, 10, 0, 0, 0, 0, 10, dps.SOURCE, 500, 1, 0)")
    .shapes::<Rectangle>();
    s.add("NewTriangle -> integer object", "Births head along (b−a) × (c−a).")
        .example("dps.NewTriangle(0, 0, 0, 4, 0, 0, 0, 1, 4, dps.COLLIDE, 0, 0.5, 0)")
        .shapes::<Triangle>();
    s.add(
        "NewDisc -> integer object",
        "A disc, or a ring where `inner` is above 0. Births head along the normal.",
    )
    .example("dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, 2000, 8, 1)")
    .shapes::<Disc>();
    s.add(
        "NewCone -> integer object",
        "The radii are those at the base; it is hollow and open there where `inner` is above 0. Births head away from the \
         apex, so an upward spray has its base above.",
    )
    .example("dps.NewCone(0, 1, 0, 0, 0, 0, 0, 0.3, dps.SOURCE, 100, 12, 2)")
    .shapes::<Cone>();
    s.add(
        "NewCylinder -> integer object",
        "A tube, open at both ends, where `inner` is above 0. Births head from base to top.",
    )
    .example("dps.NewCylinder(3, 0, 0, 3, 6, 0, 0, 1, dps.AVOID, 20, 0.5, 2)")
    .shapes::<Cylinder>();
    s.add("NewCube -> integer object", "An axis-aligned box between any two opposite corners. Births head along +Y.")
        .example("local room = dps.NewCube(-9, -9, -9, 9, 9, 9, dps.COLLIDE, 0, 1, 0)\ndps.Set(room, { inverted = true })")
        .shapes::<Cube>();
    further_shapes(&mut s);
    s
}

fn further_shapes(s: &mut Section) {
    s.add(
        "NewLine -> integer object",
        "Only a source. Births are even along it, and head away from it.",
    )
    .example("dps.NewLine(-2, 0, 0,  2, 0, 0,  dps.SOURCE, 300, 0.5, 0)")
    .shapes::<Line>();
    s.add("NewMeshShape -> integer object", "A mesh's triangles, as one two-sided surface with no gap at a shared edge. Births are even by area, and head along \
 the normal. Triangles with no area are skipped. The mesh is indexed once, for all the shapes that have it.")
  .example("local ball = dps.NewMesh(function() dps.SolidSphere(2) end)\ndps.NewMeshShape(ball, 0, 0, 0, dps.COLLIDE, 0.2, 0.5, 0)")
  .shapes_of([("mesh", Handle::form())], |arguments| arguments.read("mesh"), |dps, mesh, Point { position }, action| dps.new_mesh_shape(&dps.find_mesh(mesh)?, position, action));
    s.add("NewImageShape -> integer object", "Only a source: a rectangle with the texture's bottom left at `origin`. Births are in proportion to its alpha, and \
 their colour is multiplied by its red, green and blue.")
  .example("dps.NewImageShape(dps.NewText(\"Hi\"), -2, -1, 0,  4, 0, 0,  0, 2, 0,  dps.SOURCE, 5000, 0, 0)")
  .shapes_of([("texture", TextureName::form())], |arguments| arguments.read("texture"), |dps, name: TextureName, place, action| dps.new_image_shape(&name.find(dps)?, place, action));
}

pub fn section() -> Section {
    let mut s = Section::new(
        "Objects",
        "A source in a set that is never iterated serves as a template for `Burst` and `Emitter`.",
    );
    s.add(
        "MoveTo(object, x, y, z, jump)",
        "Moves a shape so that its first point is there. It travels during the next iteration, so a source leaves an \
         even trail and a collider pushes particles; `jump` skips the travel. A source whose geometry is changed with \
         `Set` travels too.",
    )
    .example("dps.MoveTo(source, 4, 0, 0)")
    .runs(|call, (object, x, y, z, jump): (Handle, f32, f32, f32, Option<bool>)| {
        let (place, jump) = (Vec3::new(x, y, z), jump == Some(true));
        instances::change(call, object, |instance| Ok(instance.move_by(jump, |pose| pose.position = place.into())?))
            .unwrap_or_else(|| Ok(call.context().move_to(object, place, jump)?))
    });
    s.add("TurnTo(object, x, y, z, jump)", "Turns a shape, from how it was made, by those degrees about its first point, in the order of `Rotation3f`. It \
 travels the shorter way there as with `MoveTo`: a source sweeps an even arc, and a collider bats particles. `Get` gives the shape unturned.")
 .example("dps.TurnTo(source, 0, 45, 0)")
 .runs(|call, (object, x, y, z, jump): (Handle, f32, f32, f32, Option<bool>)| {
            let (degrees, jump) = (Vec3::new(x, y, z), jump == Some(true));
            instances::change(call, object, |instance| Ok(instance.move_by(jump, |pose| pose.turn = turn_by(degrees.into()))?))
                .unwrap_or_else(|| Ok(call.context().turn_to(object, degrees, jump)?))
        });
    s.add("Raycast(os, origin, direction, distance) -> number x, number y, number z, number nx, number ny, number nz, integer object",
 "The first collider on the way, with the point and the normal that faces the ray, or nil.")
 .example("local _, ground = dps.Raycast(os, 0, 50, 0,  0, -1, 0)\ndps.Position3f(0, ground or 0, 0)")
 .does(|dps, (os, origin, direction, distance): (Handle, Vec3, Vec3, Option<f32>)| Ok(dps.raycast(os, origin, direction, distance)?.map(|hit| results_of(hit, None))));
    s.add("Burst(source, ps, n, position) -> integer added", "Gives `n` births now, with the shape's first point at `position` if given. Returns how many fitted.")
        .example("dps.Burst(source, ps, 200, 0, 5, 0)")
        .does(|dps, (source, ps, count, place): (Handle, Handle, u64, Option<Vec3>)| dps.burst(source, ps, count, place));
    s.add("LoadSource(source)", "Sets the state to a source's copy, whole. With `Recapture`, that changes one thing and keeps the rest.")
 .example("dps.LoadSource(source)\ndps.Sizef(0.5)\ndps.Recapture(source)").does(|dps, source: Handle| dps.load_source(source));
    s.add("Recapture(source)", "Gives a source a copy of the present state.")
        .example("dps.Color3f(0, 1, 0)\ndps.Recapture(source)")
        .does(|dps, source: Handle| dps.recapture(source));
    s.add(
        "GetContact() -> number x, number y, number z, number nx, number ny, number nz, number speed, integer object",
        "In a callback that an object caused: the point, the normal that faces the particle, the approach along it, and \
         the object. Otherwise nil.",
    )
    .example("dps.CollideFunc(function()\n  local x, y, z = dps.GetContact()\n  dps.Burst(source, ps, 5, x, y, z)\nend)")
    .does(|dps, ()| {
        Ok(dps.contact().map(|contact| results_of(contact, Some(contact.speed))))
    });
    s
}

fn results_of(contact: Contact, speed: Option<f32>) -> impl Answer {
    let numbers =
        [contact.position, contact.normal].into_iter().flat_map(|v| v.to_array()).chain(speed);
    Several(
        numbers.map(|n| Value::Number(n.into())).chain([Value::Integer(contact.object.0 as i64)]),
    )
}
