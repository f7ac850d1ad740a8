//! The shapes, and what is done with objects once they exist.

use glam::Vec3;
use mlua::Value;

use super::properties;
use crate::base::handle::Handle;
use crate::base::property::Properties;
use crate::geometry::{Cone, Cube, Cylinder, Disc, Plane, Rectangle, Shape, Sphere, Triangle};
use crate::lua::binding::argument::{Answer, Argument, Choice, Constant, Several};
use crate::lua::binding::declare::{Draft, Section};
use crate::sim::object::Action;

impl Choice for Action {
    const FAMILY: &str = "dps.Action";
    const OPTIONS: &[(&str, Self)] = &Self::ALL;
}

const VARIABLES: [&str; 3] = ["var1", "var2", "var3"];

impl Draft<'_> {
    fn shapes<S: Properties + Default + Into<Shape>>(self) {
        let (mut parameters, later) = properties::parameters(S::default());
        parameters.push(("action".into(), Constant::<Action>::form()));
        parameters.extend(VARIABLES.map(|name| (name.into(), Option::<f32>::form())));
        self.reads(parameters, later, |call, mut arguments| {
            let mut shape = S::default();
            properties::read_into(&mut shape, &mut arguments)?;
            let Constant::<Action>(mut action) = arguments.read("action")?;
            properties::read_into(&mut action, &mut arguments)?;
            for ignored in VARIABLES.iter().filter(|_| action == Action::Kill) {
                arguments.read::<Option<f32>>(ignored)?;
            }
            let mut results = arguments.finish()?;
            call.context().new_object(shape, action)?.push(&mut results);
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
         source's own velocity), `system` (the only one to feed), `size` and `lifetime`.",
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
    s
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
    .does(|dps, (object, x, y, z, jump): (Handle, f32, f32, f32, Option<bool>)| dps.move_to(object, Vec3::new(x, y, z), jump == Some(true)));
    s.add("Burst(source, ps, n, position) -> integer added", "Gives `n` births now, with the shape's first point at `position` if given. Returns how many fitted.")
        .example("dps.Burst(source, ps, 200, 0, 5, 0)")
        .does(|dps, (source, ps, count, place): (Handle, Handle, u64, Option<Vec3>)| dps.burst(source, ps, count, place));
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
        Ok(dps.contact().map(|contact| {
            let numbers = [contact.position, contact.normal].into_iter().flat_map(|v| v.to_array()).chain([contact.speed]);
            Several(numbers.map(|n| Value::Number(n.into())).chain([Value::Integer(contact.object.0 as i64)]))
        }))
    });
    s
}
