//! `dps.kernel`: functions that take symbolic values and plain numbers alike.

use mlua::{MultiValue, Value};
use rand::RngExt;

use crate::base::error::{Error, Result};
use crate::base::random::{Stream, normal};
use crate::kernel::graph::Node;
use crate::kernel::op::Op;
use crate::kernel::table::Table;
use crate::lua::binding::argument::{Arguments, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::binding::declare::{Draft, Parameters, Section};
use crate::lua::binding::symbols::{Operand, Scalar, Vector};
use crate::lua::binding::textures::TextureName;
use crate::sim::kernel::Field;

type Pair = (Operand, Operand);
type Triple = (Operand, Operand, Operand);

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
            let (count, mut rest) = (rest.len(), Arguments::new(rest));
            (0..count).try_fold(first, |so_far, _| k.apply(op, [so_far, rest.read("...")?]))
        });
    }
}

fn clamp(k: &Call, (x, low, high): Triple) -> Result<Operand> {
    k.apply(Op::Min, [k.apply(Op::Max, [x, low])?, high])
}

fn truth(k: &Call, x: Operand) -> Result<Operand> {
    k.apply(Op::Less, [Operand::plain(0.0), k.apply(Op::Abs, [x])?])
}

pub fn section() -> Section {
    let mut s = Section::new(
        "Kernels",
        "`NewKernel` calls its function once, records the arithmetic, and runs that record over all particles.\n\n\
         - `p` reads and writes `x y z vx vy vz r g b a size rotation spin mass age lifetime user`, `sx sy sz` (the scale), \
         `rx ry tumble_x tumble_y frame`, the script's attributes by name, and the vectors `position` and `velocity`.\n\
         - It reads `time`, `life` (age over lifetime; 0 with no lifetime) and `contact` (whether it touched a collider in its \
         last step). In a birth kernel, `index` counts from 0 the births of that source in that system, of that carrier, or \
         of that `NewParticles` call.\n\
         - It takes `dead`, and `jump`: the position is a jump, which no trail or frame between ticks spans.\n\
         - A vector has `.x .y .z`. Operators and functions work on each of its axes, and take `{x, y, z}` as one too.\n\
         - The operators are `+ - * / % // ^` and unary minus. Lua's loops and helper functions unroll.\n\
         - Lua values that it reads are fixed when it is recorded; uniforms are for what changes.\n\
         - `<` and `math.sin` on a symbolic value are errors that name the call to use. **Lua hides the rest**: `if`, `and`, \
         `or` and `not` take any symbolic value as true, and `p.x == 0` is always false. Use `select`, `both`, `either`, \
         `negate` and `eq`.\n\
         - It works in 32 bits. `sin`, `cos` and `atan` are within 3e-7, for angles up to 10,000; `exp` and `log` within \
         3e-7 of their value, and `^` within 3e-6.\n\
         - A particle that is given NaN is removed, with one warning.\n\n\
         These functions take plain numbers too.",
    );
    s.table = "dps.kernel";
    s.setting = [
        "local k = dps.kernel\ndps.NewForceSet(fs)\ndps.NewKernel(function(p, dt)",
        "end)\ndps.EndForceSet()",
    ];
    maths(&mut s);
    logic(&mut s);
    vectors(&mut s);
    tables(&mut s);
    s.add("random() -> number x", "Uniform in [0, 1), anew for each particle and step.")
        .example("p.a = k.random()")
        .draws(Node::Random, |stream| stream.random());
    s.add("normal() -> number x", "A standard normal deviate, anew for each particle and step.")
        .example("p.vx = p.vx + k.normal() * k.sqrt(dt)")
        .draws(Node::Normal, |stream| normal(stream.random()).into());
    s.add("seeded(n) -> number x", "Uniform in [0, 1), another for each particle and each plain number `n`, and the same all its life in every kernel.")
 .example("p.vx = k.sin(p.time + 6.28 * k.seeded(1))")
 .computes(|k, n: f64| match k.is_recording() {
  true => k.leaf(Node::Seeded((n + 0.0).to_bits())).map(Operand::Scalar),
  false => Err(Error::misplaced("only in a kernel, where there is a particle")),
 });
    s.add(
        "noise(x, y, z) -> number n",
        "Smooth noise from -1 to 1, with features about a unit wide.",
    )
    .example("p.vy = k.noise(p.x, p.z, p.time)")
    .computes(|k, (x, y, z): Triple| k.apply(Op::Noise, [x, y, z]));
    s
}

fn maths(s: &mut Section) {
    s.add("sin(x) -> number y", "The sine of an angle in radians.")
        .example("p.vx = k.sin(p.y)")
        .applies(Op::Sin);
    s.add("cos(x) -> number y", "The cosine.").example("p.vz = k.cos(p.y)").applies(Op::Cos);
    s.add("tan(x) -> number y", "The tangent.").example("p.vy = k.tan(0.1 * p.age)").computes(
        |k, x: Operand| k.apply(Op::Divide, [k.apply(Op::Sin, [x])?, k.apply(Op::Cos, [x])?]),
    );
    s.add("atan(y, x) -> number angle", "The angle of (x, y), in radians; x is 1 unless given.")
        .example("p.rotation = k.atan(p.vy, p.vx) * 180 / math.pi")
        .computes(|k, (y, x): (Operand, Option<Operand>)| {
            k.apply(Op::Atan2, [y, x.unwrap_or(Operand::plain(1.0))])
        });
    s.add("exp(x) -> number y", "e to the power x.")
        .example("p.vx = p.vx * k.exp(-2 * dt)")
        .applies(Op::Exp);
    s.add("log(x, base) -> number y", "The logarithm, natural unless a base is given.")
        .example("p.size = k.log(1 + p.age)")
        .computes(|k, (x, base): (Operand, Option<Operand>)| {
            let natural = k.apply(Op::Log, [x])?;
            base.map_or(Ok(natural), |base| {
                k.apply(Op::Divide, [natural, k.apply(Op::Log, [base])?])
            })
        });
    s.add("sqrt(x) -> number y", "The square root.")
        .example("p.user = k.sqrt(p.x ^ 2 + p.z ^ 2)")
        .applies(Op::Sqrt);
    s.add("abs(x) -> number y", "The size without the sign.")
        .example("p.y = k.abs(p.y)")
        .applies(Op::Abs);
    s.add("floor(x) -> number y", "The whole number at or below x.")
        .example("p.g = k.floor(p.y) % 2")
        .applies(Op::Floor);
    s.add("min(x, ...) -> number least", "The least.")
        .example("p.size = k.min(p.age, 1)")
        .folds(Op::Min);
    s.add("max(x, ...) -> number greatest", "The greatest.")
        .example("p.y = k.max(p.y, 0)")
        .folds(Op::Max);
    s.add("clamp(x, low, high) -> number y", "x, kept from `low` to `high`.")
        .example("p.x = k.clamp(p.x, -5, 5)")
        .computes(clamp);
    s.add("mix(a, b, t) -> number y", "`a + (b - a) * t`.")
        .example("p.r = k.mix(p.r, 1, dt)")
        .computes(|k, (a, b, t): Triple| {
            k.apply(Op::Add, [a, k.apply(Op::Multiply, [k.apply(Op::Subtract, [b, a])?, t])?])
        });
    s.add(
        "smoothstep(from, to, x) -> number y",
        "Eases from 0 to 1 as x goes from `from` to `to`.",
    )
    .example("p.a = k.smoothstep(0, 0.3, p.age)")
    .computes(|k, (from, to, x): Triple| {
        let share = k.apply(
            Op::Divide,
            [k.apply(Op::Subtract, [x, from])?, k.apply(Op::Subtract, [to, from])?],
        )?;
        let t = clamp(k, (share, Operand::plain(0.0), Operand::plain(1.0)))?;
        let ease = k.apply(Op::Subtract, [Operand::plain(3.0), k.apply(Op::Add, [t, t])?])?;
        k.apply(Op::Multiply, [k.apply(Op::Multiply, [t, t])?, ease])
    });
}

fn logic(s: &mut Section) {
    s.add("lt(a, b) -> boolean truth", "`a < b`.")
        .example("p.dead = k.lt(p.y, -10)")
        .decides(|k, (a, b): Pair| k.apply(Op::Less, [a, b]));
    s.add("le(a, b) -> boolean truth", "`a <= b`.")
        .example("p.dead = k.le(p.a, 0)")
        .decides(|k, (a, b): Pair| k.apply(Op::LessOrEqual, [a, b]));
    s.add("gt(a, b) -> boolean truth", "`a > b`.")
        .example("p.dead = k.gt(p.y, 50)")
        .decides(|k, (a, b): Pair| k.apply(Op::Less, [b, a]));
    s.add("ge(a, b) -> boolean truth", "`a >= b`.")
        .example("p.dead = k.ge(p.age, 4)")
        .decides(|k, (a, b): Pair| k.apply(Op::LessOrEqual, [b, a]));
    s.add("eq(a, b) -> boolean truth", "`a == b`.")
        .example("p.dead = k.eq(p.user, 3)")
        .decides(|k, (a, b): Pair| k.apply(Op::Equal, [a, b]));
    s.add("both(a, b) -> boolean truth", "`a and b`.")
        .example("p.dead = k.both(k.lt(p.y, 0), k.lt(p.vy, 0))")
        .decides(|k, (a, b): Pair| k.apply(Op::Min, [truth(k, a)?, truth(k, b)?]));
    s.add("either(a, b) -> boolean truth", "`a or b`.")
        .example("p.dead = k.either(k.lt(p.x, -9), k.gt(p.x, 9))")
        .decides(|k, (a, b): Pair| k.apply(Op::Max, [truth(k, a)?, truth(k, b)?]));
    s.add("negate(a) -> boolean truth", "`not a`.")
        .example("p.dead = k.negate(k.lt(p.age, 9))")
        .decides(|k, a: Operand| k.apply(Op::Equal, [a, Operand::plain(0.0)]));
    s.add(
        "select(condition, a, b) -> number chosen",
        "`a` where the condition holds, and `b` where it is false or 0.",
    )
    .example("p.a = k.select(k.gt(p.y, 5), 0.2, p.a)")
    .computes(|k, (condition, a, b): Triple| k.apply(Op::Select, [condition, a, b]));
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

fn vectors(s: &mut Section) {
    s.add("vec(x, y, z) -> table vector", "A vector.")
        .example("p.velocity = p.velocity + k.vec(0, -9.8, 0) * dt")
        .computes(|_, parts: (Scalar, Scalar, Scalar)| Ok(Operand::Vector(parts.into())));
    s.add("length(v) -> number length", "A vector's length.")
        .example("p.size = 0.02 * k.length(p.velocity)")
        .computes(|k, Vector(v)| length(k, v));
    s.add("normalize(v) -> table direction", "That direction, with length 1. Zero stays zero.")
        .example("p.position = 3 * k.normalize(p.position)")
        .computes(|k, Vector(v)| {
            let length = length(k, v)?;
            k.apply(
                Op::Divide,
                [Operand::Vector(v), k.apply(Op::Select, [length, length, Operand::plain(1.0)])?],
            )
        });
    s.add("dot(a, b) -> number product", "The dot product.")
        .example("p.dead = k.gt(k.dot(p.position, p.velocity), 0)")
        .computes(|k, (Vector(a), Vector(b))| dot(k, a, b).map(Operand::Scalar));
    s.add("cross(a, b) -> table product", "The cross product.")
        .example("p.velocity = k.cross({ 0, 1, 0 }, p.position)")
        .computes(|k, (Vector(a), Vector(b))| {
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
    s.add(
        "curl(x, y, z) -> table vector",
        "The vector that `NewTurbulence(1, 1, 0)` accelerates by.",
    )
    .example("p.velocity = k.curl(p.x, p.y + p.time, p.z)")
    .computes(|k, point: (Scalar, Scalar, Scalar)| {
        let [x, y, z] = [0, 1, 2].map(|axis| k.compute::<3>(Op::Curl(axis), point.into()));
        Ok(Operand::Vector([x?, y?, z?]))
    });
}

fn tables(s: &mut Section) {
    s.add("curve(c, t) -> number ...", "A curve at t, which is level beyond 0 and 1: one number, or r, g, b and a for a curve of colours.")
  .example("p.size = k.curve({ 0, 1, 0.2 }, p.life)\np.r, p.g, p.b = k.curve({ \"#ffffff\", \"#ff4000\" }, p.life)")
  .runs(|k, (source, t): (CurveSource, Scalar)| {
   let quantity = Quantity::guess(k, &source)?;
   k.look_up(&Table::Curve(quantity.curve(k, "c", source)?), [t; 2], if quantity == Quantity::Size { 1 } else { 4 }).map(Several)
  });
    s.add(
        "sample(texture, u, v) -> number r, number g, number b, number a",
        "A texture at a point, by its own `filter` and `wrap`.",
    )
    .example("p.r, p.g, p.b, p.a = k.sample(dps.STAR, p.x, p.y)")
    .runs(|k, (name, u, v): (TextureName, Scalar, Scalar)| {
        let texture = name.find(&*k.try_context()?)?;
        k.look_up(&Table::Picture(texture), [u, v], 4).map(Several)
    });
}
