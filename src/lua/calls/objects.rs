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
use crate::lua::binding::declare::{Draft, Section, entry, text};
use crate::lua::binding::textures::TextureName;
use crate::lua::runtime::spawner::Steer;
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
        let own = properties::parameters(&mut S::default());
        let mut parameters: Vec<_> =
            first.into_iter().map(|(name, form)| (name.into(), form)).chain(own).collect();
        parameters.push(("action".into(), Constant::<Action>::form()));
        parameters.extend(VARIABLES.map(|name| (name.into(), Option::<f32>::form())));
        self.reads(parameters, move |call, mut arguments| {
            let first = read(&mut arguments)?;
            let mut shape = S::default();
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
    let mut section = Section::within(
        "Shapes",
        ["dps.NewObjectSet(os)", "dps.EndObjectSet()"],
        text! {
            /// Each of these adds an object to the open object set, and returns its handle. An
            /// object is a shape and an action. The action comes after the shape's own arguments,
            /// with up to three numbers:
            ///
            /// - `dps.SOURCE, rate, speed, speed_dev` gives `rate` births a second, evenly over the
            ///   shape. They head in the shape's direction, at `speed` units a second.
            /// - `dps.COLLIDE, friction, resilience, cutoff` makes particles bounce. They keep the
            ///   share `resilience` of their speed toward the surface. Above the speed `cutoff`,
            ///   they lose the share `friction` of their speed along it.
            /// - `dps.AVOID, magnitude, epsilon, lookahead` makes particles steer past, if they
            ///   would hit it within `lookahead` seconds.
            /// - `dps.KILL` kills the particles that touch it or are inside it.
            ///
            /// Normals and axes may have any length. Where `inner` equals `outer`, the shape is a
            /// surface with no thickness. Only a source may have a radius of 0. Flat shapes act
            /// from both sides.
            ///
            /// `Set` takes all those arguments by name, and also `action`, `enabled`, `color` and
            /// `inverted`, which swaps a solid's inside and outside. For a collider it also takes:
            ///
            /// - `stick`: A particle stays where it hits, stops turning, and is carried by the
            ///   collider. It is freed when `Set` moves or pushes it, or when the collider goes or
            ///   stops sticking.
            /// - `align`: A particle that sticks or comes to rest turns its +Z to the normal, and
            ///   stops turning.
            ///
            /// For a source it also takes:
            ///
            /// - `spread`: The degrees by which births may stray from the direction.
            /// - `inherit`: The share of the source's own velocity that they get.
            /// - `system`: The only system that it feeds.
            /// - `size`, `lifetime`: Those of its particles.
            /// - `start`, `stop`: The seconds between which it flows. By default it flows from 0,
            ///   for ever.
            /// - `bursts`: A list of `{time, count}`. Those births come whatever `start` and `stop`
            ///   say.
            /// - `period`: Its clock starts again every so many seconds. A burst at the very end of
            ///   a period fires, and a later one gets a warning.
            /// - `rate_curve`: A curve that multiplies its rate, from `start` to `stop`, or else to
            ///   the end of the period.
            /// - `per_distance`: While it flows, it gives so many more births for each unit that it
            ///   travels, evenly along the way.
            /// - `series`: A table with a `count`, a `delay` and a `gap`, in place of all the above
            ///   that give births. The first birth is due after `delay` seconds, and each other a
            ///   `gap` later. Both are 0 by default, and may be `{least, greatest}`. With no `count`
            ///   they never end. Each comes at the end of the step in which it is due, at age 0.
            ///
            /// A source has a clock for each system, which counts the time for which it has been
            /// enabled and iterated with that system. An emitter's clock is its carrier's age.
            /// `false` takes away `stop`, `period`, `bursts`, `rate_curve` or `series`.
        },
    );
    section
        .add(entry! {
            /// Adds a ball. Births head away from its centre.
            ///
            /// - `center`: Its centre.
            /// - `inner`, `outer`: Its radii. It is hollow if `inner` is above 0.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewSphere(0, 0, 0, 0, 1, dps.COLLIDE, 0.1, 0.6, 0)
            /// ```
            "NewSphere -> integer object"
        })
        .shapes::<Sphere>();
    section
        .add(entry! {
            /// Adds a plane that has no end. Births are at one point, and head along the
            /// normal.
            ///
            /// - `point`: Any point on it.
            /// - `normal`: The direction that it faces.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewPlane(0, -5, 0, 0, 1, 0, dps.KILL)
            /// ```
            "NewPlane -> integer object"
        })
        .shapes::<Plane>();
    section
        .add(entry! {
            /// Adds a rectangle, or any parallelogram. Births head along u × v.
            ///
            /// - `origin`: One corner.
            /// - `u`, `v`: The two sides that leave that corner.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewRectangle(-5, 8, -5, 10, 0, 0, 0, 0, 10, dps.SOURCE, 500, 1, 0)
            /// ```
            "NewRectangle -> integer object"
        })
        .shapes::<Rectangle>();
    section
        .add(entry! {
            /// Adds a triangle. Births head along (b − a) × (c − a).
            ///
            /// - `a`, `b`, `c`: Its corners.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewTriangle(0, 0, 0, 4, 0, 0, 0, 1, 4, dps.COLLIDE, 0, 0.5, 0)
            /// ```
            "NewTriangle -> integer object"
        })
        .shapes::<Triangle>();
    section
        .add(entry! {
            /// Adds a disc or a ring. Births head along the normal.
            ///
            /// - `center`: Its centre.
            /// - `normal`: The direction that it faces.
            /// - `inner`, `outer`: Its radii. It is a ring if `inner` is above 0.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, 2000, 8, 1)
            /// ```
            "NewDisc -> integer object"
        })
        .shapes::<Disc>();
    section
        .add(entry! {
            /// Adds a cone. Births head away from the apex, so a spray that goes up has its
            /// base above its apex.
            ///
            /// - `base`, `apex`: The centre of its wide end, and its tip.
            /// - `inner`, `outer`: Its radii at the base. It is hollow, and open there, if
            ///   `inner` is above 0.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewCone(0, 1, 0, 0, 0, 0, 0, 0.3, dps.SOURCE, 100, 12, 2)
            /// ```
            "NewCone -> integer object"
        })
        .shapes::<Cone>();
    section
        .add(entry! {
            /// Adds a cylinder or a tube. Births head from its base toward its top.
            ///
            /// - `base`, `top`: The centres of its ends.
            /// - `inner`, `outer`: Its radii. It is a tube, open at both ends, if `inner` is
            ///   above 0.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewCylinder(3, 0, 0, 3, 6, 0, 0, 1, dps.AVOID, 20, 0.5, 2)
            /// ```
            "NewCylinder -> integer object"
        })
        .shapes::<Cylinder>();
    section
        .add(entry! {
            /// Adds a box whose sides lie along the axes. Births head along +Y.
            ///
            /// - `a`, `b`: Any two opposite corners.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// local room = dps.NewCube(-9, -9, -9, 9, 9, 9, dps.COLLIDE, 0, 1, 0)
            /// dps.Set(room, { inverted = true })
            /// ```
            "NewCube -> integer object"
        })
        .shapes::<Cube>();
    further_shapes(&mut section);
    section
}

fn further_shapes(section: &mut Section) {
    section
        .add(entry! {
            /// Adds a line, which can only be a source. Births are even along it, and head away
            /// from it.
            ///
            /// - `a`, `b`: Its ends.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewLine(-2, 0, 0, 2, 0, 0, dps.SOURCE, 300, 0.5, 0)
            /// ```
            "NewLine -> integer object"
        })
        .shapes::<Line>();
    section
        .add(entry! {
            /// Adds a mesh's triangles, as one surface with two sides and no gap at a shared
            /// edge. Births are even by area, and head along the normal. Triangles with no area
            /// are skipped.
            ///
            /// - `mesh`: From `NewMesh` or `LoadMesh`. It is indexed once, however many shapes
            ///   have it.
            /// - `position`: Where the mesh's origin is put.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// local ball = dps.NewMesh(function()
            ///   dps.SolidSphere(2)
            /// end)
            /// dps.NewMeshShape(ball, 0, 0, 0, dps.COLLIDE, 0.2, 0.5, 0)
            /// ```
            "NewMeshShape -> integer object"
        })
        .shapes_of(
            [("mesh", Handle::form())],
            |arguments| arguments.read("mesh"),
            |dps, mesh, Point { position }, action| {
                dps.new_mesh_shape(&dps.find_mesh(mesh)?, position, action)
            },
        );
    section
        .add(entry! {
            /// Adds a picture, which can only be a source. Births fall in proportion to its
            /// alpha, and their colour is multiplied by its red, green and blue.
            ///
            /// - `texture`: The picture.
            /// - `origin`: Where its bottom left corner is.
            /// - `u`, `v`: Its bottom side and its left side.
            /// - `action`, `var1`, `var2`, `var3`: What it does. See [Shapes](#shapes).
            ///
            /// ```lua
            /// dps.NewImageShape(
            ///   dps.NewText("Hi"),
            ///   -2,
            ///   -1,
            ///   0,
            ///   4,
            ///   0,
            ///   0,
            ///   0,
            ///   2,
            ///   0,
            ///   dps.SOURCE,
            ///   5000,
            ///   0,
            ///   0
            /// )
            /// ```
            "NewImageShape -> integer object"
        })
        .shapes_of(
            [("texture", TextureName::form())],
            |arguments| arguments.read("texture"),
            |dps, name: TextureName, place, action| {
                dps.new_image_shape(&name.find(dps)?, place, action)
            },
        );
}

pub fn section() -> Section {
    let mut section = Section::new(
        "Objects",
        text! {
            /// These calls work on objects that you have made. A source in a set that is never
            /// iterated gives no births by itself, so it can serve as a template for `Burst` and
            /// `Emitter`.
        },
    );
    section
        .add(entry! {
            /// Moves an object. It travels during the next iteration, so a source leaves an
            /// even trail and a collider pushes particles. A source also travels when you
            /// change its geometry with `Set`.
            ///
            /// - `object`: An object, a gas, a light or an instance.
            /// - `x`, `y`, `z`: The new place of its first point, such as a ball's centre.
            /// - `jump`: If this is true, it gets there at once, with no travel.
            ///
            /// ```lua
            /// dps.MoveTo(source, 4, 0, 0)
            /// ```
            "MoveTo(object, x, y, z, jump)"
        })
        .runs(|call, (object, x, y, z, jump): (Handle, f32, f32, f32, Option<bool>)| {
            let place = Vec3::new(x, y, z);
            let jump = jump == Some(true);
            instances::steer(call, object, Steer::MoveTo(place.into(), jump))
                .unwrap_or_else(|| Ok(call.context().move_to(object, place, jump)?))
        });
    section
        .add(entry! {
            /// Turns an object about its first point. It travels the shorter way there, so a
            /// source sweeps an even arc and a collider bats particles. `Get` gives the shape
            /// unturned.
            ///
            /// - `object`: An object or an instance.
            /// - `x`, `y`, `z`: The degrees from how it was made, in the order of `Rotation3f`.
            /// - `jump`: If this is true, it gets there at once, with no travel.
            ///
            /// ```lua
            /// dps.TurnTo(source, 0, 45, 0)
            /// ```
            "TurnTo(object, x, y, z, jump)"
        })
        .runs(|call, (object, x, y, z, jump): (Handle, f32, f32, f32, Option<bool>)| {
            let degrees = Vec3::new(x, y, z);
            let jump = jump == Some(true);
            instances::steer(call, object, Steer::TurnTo(turn_by(degrees.into()), jump))
                .unwrap_or_else(|| Ok(call.context().turn_to(object, degrees, jump)?))
        });
    section
        .add(entry! {
            /// Finds the first collider along a ray. It returns the point, the normal that
            /// faces the ray, and the object; or nil if the ray hits nothing.
            ///
            /// - `os`: The object set to search.
            /// - `origin`, `direction`: Where the ray starts, and which way it goes.
            /// - `distance`: How far it reaches, in units. By default it has no end.
            ///
            /// ```lua
            /// local _, ground = dps.Raycast(os, 0, 50, 0, 0, -1, 0)
            /// dps.Position3f(0, ground or 0, 0)
            /// ```
            "Raycast(os, origin, direction, distance) -> number x, number y, number z, \
            number nx, number ny, number nz, integer object"
        })
        .does(|dps, (os, origin, direction, distance): (Handle, Vec3, Vec3, Option<f32>)| {
            Ok(dps.raycast(os, origin, direction, distance)?.map(|hit| results_of(hit, None)))
        });
    section
        .add(entry! {
            /// Makes a source give births now, and returns how many fitted.
            ///
            /// - `source`: The source.
            /// - `ps`: The system that gets them.
            /// - `n`: How many.
            /// - `position`: Where the shape's first point is put for this burst. By default
            ///   the shape stays where it is.
            /// - `direction`: The shape, the state's velocity and its orientation are turned by the
            ///   shortest way from +Y to this.
            ///
            /// ```lua
            /// dps.Burst(source, ps, 200, 0, 5, 0)
            /// ```
            "Burst(source, ps, n, position, direction) -> integer added"
        })
        .does(
            |dps,
             (source, ps, count, place, direction): (
                Handle,
                Handle,
                u64,
                Option<Vec3>,
                Option<Vec3>,
            )| { dps.aimed_burst(source, ps, count, place, direction) },
        );
    section
        .add(entry! {
            /// Makes a source give one birth at the centre of each cell of a lattice that lies in its
            /// shape, and returns how many fitted. This is how to fill a vessel with a liquid. A mesh
            /// must be closed.
            ///
            /// - `source`: The source. The lattice starts at the least corner of its bounds.
            /// - `ps`: The system that gets them.
            /// - `spacing`: The width of a cell, in units.
            ///
            /// ```lua
            /// dps.BurstGrid(source, ps, 0.25)
            /// ```
            "BurstGrid(source, ps, spacing) -> integer added"
        })
        .does(|dps, (source, ps, spacing): (Handle, Handle, f32)| {
            dps.burst_grid(source, ps, spacing)
        });
    section
        .add(entry! {
            /// Sets the whole state to the copy that a source keeps. With `Recapture`, this
            /// lets you change one thing about a source and keep the rest.
            ///
            /// - `source`: The source.
            ///
            /// ```lua
            /// dps.LoadSource(source)
            /// dps.Sizef(0.5)
            /// dps.Recapture(source)
            /// ```
            "LoadSource(source)"
        })
        .does(|dps, source: Handle| dps.load_source(source));
    section
        .add(entry! {
            /// Gives a source a new copy of the present state.
            ///
            /// - `source`: The source.
            ///
            /// ```lua
            /// dps.Color3f(0, 1, 0)
            /// dps.Recapture(source)
            /// ```
            "Recapture(source)"
        })
        .does(|dps, source: Handle| dps.recapture(source));
    section
        .add(entry! {
            /// Tells a callback about the contact that caused it. It returns the point, the
            /// normal that faces the particle, the speed of approach along that, and the
            /// object. It returns nil if no object caused the callback.
            ///
            /// ```lua
            /// dps.CollideFunc(function()
            ///   local x, y, z = dps.GetContact()
            ///   dps.Burst(source, ps, 5, x, y, z)
            /// end)
            /// ```
            "GetContact() -> number x, number y, number z, number nx, number ny, number nz, \
            number speed, integer object"
        })
        .does(|dps, ()| Ok(dps.contact().map(|contact| results_of(contact, Some(contact.speed)))));
    section
}

fn results_of(contact: Contact, speed: Option<f32>) -> impl Answer {
    let numbers =
        [contact.position, contact.normal].into_iter().flat_map(|v| v.to_array()).chain(speed);
    Several(
        numbers.map(|n| Value::Number(n.into())).chain([Value::Integer(contact.object.0 as i64)]),
    )
}
