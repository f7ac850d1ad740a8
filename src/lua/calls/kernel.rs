//! `dps.kernel`: functions that take symbolic values and plain numbers alike.

use mlua::{MultiValue, Value};
use rand::RngExt;

use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::random::{Stream, normal};
use crate::kernel::graph::Node;
use crate::kernel::op::Op;
use crate::kernel::table::Table;
use crate::lua::binding::argument::{Arguments, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::binding::declare::{Draft, Parameters, Section, entry, text};
use crate::lua::binding::symbols::{Operand, Scalar, VectorOperand};
use crate::lua::binding::textures::TextureName;
use crate::lua::runtime::fault::CallResult;
use crate::sim::kernel::Field;

type TwoOperands = (Operand, Operand);
type ThreeOperands = (Operand, Operand, Operand);

impl Draft<'_> {
    fn computes<P: Parameters>(
        self,
        formula: impl Fn(&Call, P) -> Result<Operand> + Send + Sync + 'static,
    ) {
        self.runs(move |call, operands| call.value(formula(call, operands)?));
    }

    /// On plain numbers it gives a boolean, which Lua's `if` can use.
    fn decides<P: Parameters>(
        self,
        formula: impl Fn(&Call, P) -> Result<Operand> + Send + Sync + 'static,
    ) {
        self.runs(move |call, operands| match formula(call, operands)? {
            Operand::Scalar(Scalar::Plain(truth)) => Ok(Value::Boolean(truth != 0.0)),
            symbol => call.value(symbol),
        });
    }

    /// Outside a kernel it takes the script's own random numbers.
    fn draws(self, node: fn(u64) -> Node<Field>, plain: fn(&mut Stream) -> f64) {
        self.computes(move |k, ()| match k.is_recording() {
            true => k.record(&[], |graph, _| graph.draw(node)).map(Operand::Scalar),
            false => k.host.with_random(k.owner, |stream| Operand::plain(plain(stream))),
        });
    }

    fn applies(self, op: Op) {
        self.computes(move |k, x: Operand| k.apply(op, [x]));
    }

    fn folds(self, op: Op) {
        self.computes(move |k, (first, rest): (Operand, MultiValue)| {
            let count = rest.len();
            let mut rest = Arguments::new(rest);
            (0..count).try_fold(first, |so_far, _| k.apply(op, [so_far, rest.read("...")?]))
        });
    }
}

fn clamp(k: &Call, (x, low, high): ThreeOperands) -> Result<Operand> {
    k.apply(Op::Min, [k.apply(Op::Max, [x, low])?, high])
}

fn truth(k: &Call, x: Operand) -> Result<Operand> {
    k.apply(Op::Less, [Operand::plain(0.0), k.apply(Op::Abs, [x])?])
}

pub fn section() -> Section {
    let mut section = Section::within(
        "Kernels",
        [
            "local k = dps.kernel\nlocal fire = dps.NewGas(-1, 0, -1, 1, 4, 1, 16)\ndps.NewForceSet(fs)\ndps.NewKernel(function(p, dt)",
            "end)\ndps.EndForceSet()",
        ],
        text! {
            /// A kernel is arithmetic that you write in Lua, and that runs for all particles at
            /// native speed. `NewKernel` calls your function just once, with symbolic values that
            /// stand for every particle, and records what it does with them.
            ///
            /// - Your function reads and writes these fields of `p`: `x y z vx vy vz r g b a size
            ///   rotation spin mass age lifetime user`, the scale `sx sy sz`, `rx ry tumble_x
            ///   tumble_y frame`, the script's attributes by name, and the vectors `position` and
            ///   `velocity`.
            /// - It reads `time`, `life` (age over lifetime, or 0 with no lifetime) and `contact`
            ///   (whether the particle touched a collider in its last step). In a liquid, `density` is
            ///   about 1 within it, less at its surface, and 0 in a lone drop.
            /// - In a birth kernel, `index` counts the births from 0: those of that source in that
            ///   system, of that carrier, or of that `NewParticles` call.
            /// - In the birth kernel of an emitter's source, `parent` is the carrier, with all its
            ///   attributes to read. Where there is no carrier, they have their defaults. Its
            ///   vectors `right`, `up` and `front` are its own axes, and `extent` is its scale. Those
            ///   four include what it has from the carriers above it.
            /// - It can set `dead` to kill the particle. It can set `jump` to say that the new
            ///   position is a jump, which no trail and no frame between ticks spans.
            /// - A vector has `.x`, `.y` and `.z`. Operators and functions work on each of its
            ///   axes, and take `{x, y, z}` as a vector too.
            /// - The operators are `+ - * / % // ^` and unary minus. Lua's loops and helper
            ///   functions work, and are unrolled.
            /// - The Lua values that it reads are fixed when it is recorded. Use uniforms for what
            ///   changes.
            /// - `<` or `math.sin` on a symbolic value is an error that names the call to use.
            /// - **Some mistakes cannot be seen.** `if`, `and`, `or` and `not` take any symbolic
            ///   value as true, and `p.x == 0` is always false. Use `select`, `both`, `either`,
            ///   `negate` and `eq`.
            /// - It works in 32 bits. `sin`, `cos` and `atan` are within 3e-7, for angles up to
            ///   10,000. `exp` and `log` are within 3e-7 of their value, and `^` is within 3e-6.
            /// - A particle that is given NaN is removed, with one warning.
            ///
            /// The functions below take plain numbers too, so you can use them anywhere in a
            /// script.
        },
    );
    section.table = "dps.kernel";
    maths(&mut section);
    logic(&mut section);
    vectors(&mut section);
    tables(&mut section);
    section
        .add(entry! {
            /// Returns an even random number from 0 up to 1, which is new for each particle and
            /// each step.
            ///
            /// ```lua
            /// p.a = k.random()
            /// ```
            "random() -> number x"
        })
        .draws(Node::Random, |stream| stream.random());
    section
        .add(entry! {
            /// Returns a random number with mean 0 and standard deviation 1, which is new for
            /// each particle and each step.
            ///
            /// ```lua
            /// p.vx = p.vx + k.normal() * k.sqrt(dt)
            /// ```
            "normal() -> number x"
        })
        .draws(Node::Normal, |stream| normal(stream.random()).into());
    section
        .add(entry! {
            /// Returns an even random number from 0 up to 1, which a particle keeps all its
            /// life and in every kernel.
            ///
            /// - `n`: A plain number. Each one gives a particle a different random number.
            ///
            /// ```lua
            /// p.vx = k.sin(p.time + 6.28 * k.seeded(1))
            /// ```
            "seeded(n) -> number x"
        })
        .computes(|k, n: f64| match k.is_recording() {
            true => k.leaf(Node::Seeded((n + 0.0).to_bits())).map(Operand::Scalar),
            false => Err(Error::misplaced("only in a kernel, where there is a particle")),
        });
    section
        .add(entry! {
            /// Returns smooth noise from -1 to 1, with features about a unit wide.
            ///
            /// - `x`, `y`, `z`: The place.
            ///
            /// ```lua
            /// p.vy = k.noise(p.x, p.z, p.time)
            /// ```
            "noise(x, y, z) -> number n"
        })
        .computes(|k, (x, y, z): ThreeOperands| k.apply(Op::Noise, [x, y, z]));
    section
}

fn maths(section: &mut Section) {
    section
        .add(entry! {
            /// Returns the sine of an angle.
            ///
            /// - `x`: In radians.
            ///
            /// ```lua
            /// p.vx = k.sin(p.y)
            /// ```
            "sin(x) -> number y"
        })
        .applies(Op::Sin);
    section
        .add(entry! {
            /// Returns the cosine of an angle.
            ///
            /// - `x`: In radians.
            ///
            /// ```lua
            /// p.vz = k.cos(p.y)
            /// ```
            "cos(x) -> number y"
        })
        .applies(Op::Cos);
    section
        .add(entry! {
            /// Returns the tangent of an angle.
            ///
            /// - `x`: In radians.
            ///
            /// ```lua
            /// p.vy = k.tan(0.1 * p.age)
            /// ```
            "tan(x) -> number y"
        })
        .computes(|k, x: Operand| {
            k.apply(Op::Divide, [k.apply(Op::Sin, [x])?, k.apply(Op::Cos, [x])?])
        });
    section
        .add(entry! {
            /// Returns the angle of a point from the X axis, in radians.
            ///
            /// - `y`, `x`: The point. `x` is 1 by default.
            ///
            /// ```lua
            /// p.rotation = k.atan(p.vy, p.vx) * 180 / math.pi
            /// ```
            "atan(y, x) -> number angle"
        })
        .computes(|k, (y, x): (Operand, Option<Operand>)| {
            k.apply(Op::Atan2, [y, x.unwrap_or(Operand::plain(1.0))])
        });
    section
        .add(entry! {
            /// Returns e to a power.
            ///
            /// - `x`: The power.
            ///
            /// ```lua
            /// p.vx = p.vx * k.exp(-2 * dt)
            /// ```
            "exp(x) -> number y"
        })
        .applies(Op::Exp);
    section
        .add(entry! {
            /// Returns the logarithm of a number.
            ///
            /// - `x`: The number.
            /// - `base`: It is e by default.
            ///
            /// ```lua
            /// p.size = k.log(1 + p.age)
            /// ```
            "log(x, base) -> number y"
        })
        .computes(|k, (x, base): (Operand, Option<Operand>)| {
            let natural = k.apply(Op::Log, [x])?;
            base.map_or(Ok(natural), |base| {
                k.apply(Op::Divide, [natural, k.apply(Op::Log, [base])?])
            })
        });
    section
        .add(entry! {
            /// Returns the square root of a number.
            ///
            /// - `x`: 0 or more.
            ///
            /// ```lua
            /// p.user = k.sqrt(p.x ^ 2 + p.z ^ 2)
            /// ```
            "sqrt(x) -> number y"
        })
        .applies(Op::Sqrt);
    section
        .add(entry! {
            /// Returns a number without its sign.
            ///
            /// - `x`: The number.
            ///
            /// ```lua
            /// p.y = k.abs(p.y)
            /// ```
            "abs(x) -> number y"
        })
        .applies(Op::Abs);
    section
        .add(entry! {
            /// Rounds a number down to a whole one.
            ///
            /// - `x`: The number.
            ///
            /// ```lua
            /// p.g = k.floor(p.y) % 2
            /// ```
            "floor(x) -> number y"
        })
        .applies(Op::Floor);
    section
        .add(entry! {
            /// Returns the least of some numbers.
            ///
            /// - `x`, `...`: The numbers.
            ///
            /// ```lua
            /// p.size = k.min(p.age, 1)
            /// ```
            "min(x, ...) -> number least"
        })
        .folds(Op::Min);
    section
        .add(entry! {
            /// Returns the greatest of some numbers.
            ///
            /// - `x`, `...`: The numbers.
            ///
            /// ```lua
            /// p.y = k.max(p.y, 0)
            /// ```
            "max(x, ...) -> number greatest"
        })
        .folds(Op::Max);
    section
        .add(entry! {
            /// Keeps a number within a range.
            ///
            /// - `x`: The number.
            /// - `low`, `high`: The ends of the range.
            ///
            /// ```lua
            /// p.x = k.clamp(p.x, -5, 5)
            /// ```
            "clamp(x, low, high) -> number y"
        })
        .computes(clamp);
    section
        .add(entry! {
            /// Returns a value between two others: `a + (b - a) * t`.
            ///
            /// - `a`, `b`: The two values.
            /// - `t`: The share of the way from `a` to `b`.
            ///
            /// ```lua
            /// p.r = k.mix(p.r, 1, dt)
            /// ```
            "mix(a, b, t) -> number y"
        })
        .computes(|k, (a, b, t): ThreeOperands| {
            k.apply(Op::Add, [a, k.apply(Op::Multiply, [k.apply(Op::Subtract, [b, a])?, t])?])
        });
    section
        .add(entry! {
            /// Eases from 0 to 1 as a number goes through a range.
            ///
            /// - `from`, `to`: Where the result is 0, and where it is 1.
            /// - `x`: The number.
            ///
            /// ```lua
            /// p.a = k.smoothstep(0, 0.3, p.age)
            /// ```
            "smoothstep(from, to, x) -> number y"
        })
        .computes(|k, (from, to, x): ThreeOperands| {
            let share = k.apply(
                Op::Divide,
                [k.apply(Op::Subtract, [x, from])?, k.apply(Op::Subtract, [to, from])?],
            )?;
            let t = clamp(k, (share, Operand::plain(0.0), Operand::plain(1.0)))?;
            let ease = k.apply(Op::Subtract, [Operand::plain(3.0), k.apply(Op::Add, [t, t])?])?;
            k.apply(Op::Multiply, [k.apply(Op::Multiply, [t, t])?, ease])
        });
}

fn logic(section: &mut Section) {
    section
        .add(entry! {
            /// Tells whether `a < b`.
            ///
            /// - `a`, `b`: Two numbers.
            ///
            /// ```lua
            /// p.dead = k.lt(p.y, -10)
            /// ```
            "lt(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::Less, [a, b]));
    section
        .add(entry! {
            /// Tells whether `a <= b`.
            ///
            /// - `a`, `b`: Two numbers.
            ///
            /// ```lua
            /// p.dead = k.le(p.a, 0)
            /// ```
            "le(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::LessOrEqual, [a, b]));
    section
        .add(entry! {
            /// Tells whether `a > b`.
            ///
            /// - `a`, `b`: Two numbers.
            ///
            /// ```lua
            /// p.dead = k.gt(p.y, 50)
            /// ```
            "gt(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::Less, [b, a]));
    section
        .add(entry! {
            /// Tells whether `a >= b`.
            ///
            /// - `a`, `b`: Two numbers.
            ///
            /// ```lua
            /// p.dead = k.ge(p.age, 4)
            /// ```
            "ge(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::LessOrEqual, [b, a]));
    section
        .add(entry! {
            /// Tells whether `a == b`.
            ///
            /// - `a`, `b`: Two numbers.
            ///
            /// ```lua
            /// p.dead = k.eq(p.user, 3)
            /// ```
            "eq(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::Equal, [a, b]));
    section
        .add(entry! {
            /// Tells whether two conditions both hold, as `and` would.
            ///
            /// - `a`, `b`: The conditions.
            ///
            /// ```lua
            /// p.dead = k.both(k.lt(p.y, 0), k.lt(p.vy, 0))
            /// ```
            "both(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::Min, [truth(k, a)?, truth(k, b)?]));
    section
        .add(entry! {
            /// Tells whether at least one of two conditions holds, as `or` would.
            ///
            /// - `a`, `b`: The conditions.
            ///
            /// ```lua
            /// p.dead = k.either(k.lt(p.x, -9), k.gt(p.x, 9))
            /// ```
            "either(a, b) -> boolean truth"
        })
        .decides(|k, (a, b): TwoOperands| k.apply(Op::Max, [truth(k, a)?, truth(k, b)?]));
    section
        .add(entry! {
            /// Tells whether a condition fails, as `not` would.
            ///
            /// - `a`: The condition.
            ///
            /// ```lua
            /// p.dead = k.negate(k.lt(p.age, 9))
            /// ```
            "negate(a) -> boolean truth"
        })
        .decides(|k, a: Operand| k.apply(Op::Equal, [a, Operand::plain(0.0)]));
    section
        .add(entry! {
            /// Chooses between two values, as `if` would.
            ///
            /// - `condition`: It fails where it is false or 0.
            /// - `a`, `b`: The result where it holds, and the result where it fails.
            ///
            /// ```lua
            /// p.a = k.select(k.gt(p.y, 5), 0.2, p.a)
            /// ```
            "select(condition, a, b) -> number chosen"
        })
        .computes(|k, (condition, a, b): ThreeOperands| k.apply(Op::Select, [condition, a, b]));
}

fn dot(k: &Call, a: [Scalar; 3], b: [Scalar; 3]) -> Result<Scalar> {
    let products = k.apply(Op::Multiply, [a, b].map(Operand::Vector))?;
    k.compute(
        Op::Add,
        [k.compute(Op::Add, [products.along(0), products.along(1)])?, products.along(2)],
    )
}

fn length(k: &Call, vector: [Scalar; 3]) -> Result<Operand> {
    k.compute(Op::Sqrt, [dot(k, vector, vector)?]).map(Operand::Scalar)
}

fn vectors(section: &mut Section) {
    section
        .add(entry! {
            /// Makes a vector.
            ///
            /// - `x`, `y`, `z`: Its parts.
            ///
            /// ```lua
            /// p.velocity = p.velocity + k.vec(0, -9.8, 0) * dt
            /// ```
            "vec(x, y, z) -> table vector"
        })
        .computes(|_, parts: (Scalar, Scalar, Scalar)| Ok(Operand::Vector(parts.into())));
    section
        .add(entry! {
            /// Returns the length of a vector.
            ///
            /// - `v`: The vector.
            ///
            /// ```lua
            /// p.size = 0.02 * k.length(p.velocity)
            /// ```
            "length(v) -> number length"
        })
        .computes(|k, VectorOperand(v)| length(k, v));
    section
        .add(entry! {
            /// Returns a vector with the same direction, and a length of 1. Zero stays zero.
            ///
            /// - `v`: The vector.
            ///
            /// ```lua
            /// p.position = 3 * k.normalize(p.position)
            /// ```
            "normalize(v) -> table direction"
        })
        .computes(|k, VectorOperand(v)| {
            let length = length(k, v)?;
            k.apply(
                Op::Divide,
                [Operand::Vector(v), k.apply(Op::Select, [length, length, Operand::plain(1.0)])?],
            )
        });
    section
        .add(entry! {
            /// Returns the dot product of two vectors.
            ///
            /// - `a`, `b`: The vectors.
            ///
            /// ```lua
            /// p.dead = k.gt(k.dot(p.position, p.velocity), 0)
            /// ```
            "dot(a, b) -> number product"
        })
        .computes(|k, (VectorOperand(a), VectorOperand(b))| dot(k, a, b).map(Operand::Scalar));
    section
        .add(entry! {
            /// Returns the cross product of two vectors.
            ///
            /// - `a`, `b`: The vectors.
            ///
            /// ```lua
            /// p.velocity = k.cross({ 0, 1, 0 }, p.position)
            /// ```
            "cross(a, b) -> table product"
        })
        .computes(|k, (VectorOperand(a), VectorOperand(b))| {
            let turned = |v: [Scalar; 3], by: usize| {
                Operand::Vector([0, 1, 2].map(|axis| v[(axis + by) % 3]))
            };
            k.apply(
                Op::Subtract,
                [
                    k.apply(Op::Multiply, [turned(a, 1), turned(b, 2)])?,
                    k.apply(Op::Multiply, [turned(a, 2), turned(b, 1)])?,
                ],
            )
        });
    section
        .add(entry! {
            /// Returns a swirling vector: the acceleration of `NewTurbulence(1, 1, 0)`.
            ///
            /// - `x`, `y`, `z`: The place.
            ///
            /// ```lua
            /// p.velocity = k.curl(p.x, p.y + p.time, p.z)
            /// ```
            "curl(x, y, z) -> table vector"
        })
        .computes(|k, point: (Scalar, Scalar, Scalar)| {
            let [x, y, z] = [0, 1, 2].map(|axis| k.compute::<3>(Op::Curl(axis), point.into()));
            Ok(Operand::Vector([x?, y?, z?]))
        });
}

fn tables(section: &mut Section) {
    section.add(entry! {
            /// Returns what a gas has at a point, as `dps.Sample` does.
            ///
            /// - `gas`: The gas.
            /// - `x`, `y`, `z`: The point.
            ///
            /// ```lua
            /// p.r = select(5, k.gas(fire, p.x, p.y, p.z))
            /// ```
            "gas(gas, x, y, z) -> number vx, number vy, number vz, number smoke, number heat, number fuel"
        }).runs(|k, (gas, x, y, z): (Handle, Scalar, Scalar, Scalar)| {
 k.try_context()?.air(gas)?;
 let channel = |channel: u8| match [x, y, z] {
  [Scalar::Plain(x), Scalar::Plain(y), Scalar::Plain(z)] if !k.is_recording() => {
   let point = glam::DVec3::new(x, y, z).as_vec3();
   Ok(Scalar::Plain(k.try_context()?.air(gas)?.channel(channel.into(), point).into()))
  }
  point => k.record(&point, |graph, terms| graph.apply(Op::Gas(gas, channel), terms)),
 };
 let values = (0..6).map(|number| k.value(Operand::Scalar(channel(number)?)));
 values.collect::<CallResult<Vec<_>>>().map(Several)
});
    section
        .add(entry! {
            /// Returns a curve's value: one number, or r, g, b and a for a curve of colours.
            ///
            /// - `c`: A curve, as [the look](#the-look) has them.
            /// - `t`: From 0 to 1. Beyond those the curve is level.
            ///
            /// ```lua
            /// p.size = k.curve({ 0, 1, 0.2 }, p.life)
            /// p.r, p.g, p.b = k.curve({ "#ffffff", "#ff4000" }, p.life)
            /// ```
            "curve(c, t) -> number ..."
        })
        .runs(|k, (source, t): (CurveSource, Scalar)| {
            let quantity = Quantity::guess(k, &source)?;
            k.look_up(
                &Table::Curve(quantity.curve(k, "c", source)?),
                [t; 2],
                if quantity == Quantity::Size { 1 } else { 4 },
            )
            .map(Several)
        });
    section
        .add(entry! {
            /// Returns a texture's colour at a place, by the texture's own `filter` and `wrap`.
            ///
            /// - `texture`: A texture's handle, or a built-in one.
            /// - `u`, `v`: From (0, 0) at its bottom left to (1, 1).
            ///
            /// ```lua
            /// p.r, p.g, p.b, p.a = k.sample(dps.STAR, p.x, p.y)
            /// ```
            "sample(texture, u, v) -> number r, number g, number b, number a"
        })
        .runs(|k, (name, u, v): (TextureName, Scalar, Scalar)| {
            let texture = name.find(&*k.try_context()?)?;
            k.look_up(&Table::Picture(texture), [u, v], 4).map(Several)
        });
}
