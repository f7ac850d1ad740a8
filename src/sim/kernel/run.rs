//! Runs a program over one block, an instruction at a time.

use std::cell::RefCell;

use glam::{Vec2, Vec3, Vec4};

use super::compile::{Computation, Instruction, Place, Program};
use super::field::{Field, ParentField};
use super::{Uniform, sparse};
use crate::base::curl;
use crate::base::lanes::{Lanes, Mask, for_lanes, lanes_where, padded};
use crate::base::maths::max;
use crate::base::random::Id;
use crate::kernel::graph::Node;
use crate::kernel::op::Op;
use crate::kernel::table::Table;
use crate::sim::air::{Air, Airs};
use crate::sim::storage::attribute::{Attribute, Storage};
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::column::Column;
use crate::sim::storage::inputs::Inputs;
use crate::sim::storage::motion::Motion;
use crate::sim::storage::rows::{RowStep, for_lanes_by_row};
use crate::sim::storage::sparse::Sparse;

thread_local! {
    /// One more than the program needs: a result goes to the last and is then swapped into place.
    #[expect(clippy::vec_box, reason = "boxes are swapped, where arrays would be copied")]
    static REGISTERS: RefCell<Vec<Box<Lanes>>> = RefCell::default();
}

#[derive(Clone, Copy)]
enum OperandValue<'a> {
    Scalar(f32),
    Lanes(&'a Lanes),
}

/// What is the same for all particles in a step.
#[derive(Clone, Copy, Debug)]
pub struct KernelTime {
    /// Effect time.
    pub time: f64,
    pub dt: f64,
    /// Where the instance is.
    pub origin: Vec3,
}

/// What a kernel knows of the step that it runs in.
pub struct KernelStep<'a> {
    pub clock: f64,
    pub rows: &'a [RowStep],
    pub inputs: &'a Inputs,
    pub airs: &'a Airs,
    /// Of newborns.
    pub indexes: Option<&'a Lanes>,
    pub parents: &'a [(ParentField, Lanes)],
}

pub fn evaluate_scalars(
    program: &Program,
    uniforms: &[(String, Uniform)],
    KernelTime { time, dt, origin }: KernelTime,
    scalars: &mut Vec<f32>,
) {
    scalars.clear();
    for node in &program.scalars {
        scalars.push(match *node {
            Node::Constant(bits) => f32::from_bits(bits),
            Node::Time => time as f32,
            Node::Origin(axis) => origin[axis.into()],
            Node::Uniform(index, component) => uniforms[index].1.component(component),
            Node::Apply(op, [a, b, c]) => {
                Table::evaluate(&program.tables, op, [scalars[a.0], scalars[b.0], scalars[c.0]])
            }
            _ => dt as f32,
        });
    }
}

pub fn run(program: &Program, scalars: &[f32], block: &mut Block, step: &KernelStep) {
    REGISTERS.with_borrow_mut(|registers| {
        if registers.len() <= program.registers {
            registers.resize_with(program.registers + 1, || Box::new(Lanes::splat(0.0)));
        }
        let Some((result, registers)) = registers.split_last_mut() else { return };
        for instruction in &program.instructions {
            let held = |operand| match operand {
                Place::Scalar(index) => OperandValue::Scalar(scalars[index]),
                Place::Register(index) => OperandValue::Lanes(&registers[index]),
                Place::Motion(_) => unreachable!("the motion is read in its block"),
            };
            let (work, target) = match instruction {
                Instruction::Compute(work, target) => (work, target),
                &Instruction::Update(op, array, other) => {
                    let Motion { position, velocity } = &mut block.motion;
                    let own = &mut if array < 3 { position } else { velocity }.0[array % 3];
                    update(op, own, held(other), block.len);
                    continue;
                }
            };
            let input = |operand| match operand {
                Place::Motion(array @ 0..3) => OperandValue::Lanes(&block.motion.position.0[array]),
                Place::Motion(array) => OperandValue::Lanes(&block.motion.velocity.0[array % 3]),
                _ => held(operand),
            };
            let out = &mut **result;
            let ids = &block.ids;
            let count = block.len;
            match *work {
                Computation::Apply(Op::Gas(gas, channel), point) => sample_air(
                    step.airs.get(&gas).map(|air| &**air),
                    channel.into(),
                    point.map(input),
                    count,
                    out,
                ),
                Computation::Apply(op, [a, b, c]) => {
                    apply(op, [input(a), input(b), input(c)], &program.tables, count, out)
                }
                Computation::Copy(operand) => copy(input(operand), count, out),
                Computation::Read(field) => read(field, block, step, out),
                Computation::Time => {
                    for_lanes_by_row!(count, ids, step.rows, |row| row.time, |lane, time| out
                        [lane] =
                        time)
                }
                Computation::Origin(axis) => {
                    let axis = usize::from(axis) % 3;
                    for_lanes_by_row!(
                        count,
                        ids,
                        step.rows,
                        |row| row.origin.as_ref()[axis],
                        |lane, place| out[lane] = place
                    )
                }
                Computation::Random(draw) => for_lanes_by_row!(
                    count,
                    ids,
                    step.rows,
                    |row| row.key.with(draw),
                    |lane, key| out[lane] = key.uniform(Id::at(ids, lane))
                ),
                Computation::Seeded(number) => for_lanes_by_row!(
                    count,
                    ids,
                    step.rows,
                    |row| row.seeded.with(number),
                    |lane, key| out[lane] = key.uniform(Id::at(ids, lane))
                ),
                Computation::Normal(draw) => for_lanes_by_row!(
                    count,
                    ids,
                    step.rows,
                    |row| row.key.with(draw),
                    |lane, key| out[lane] = key.normal(Id::at(ids, lane))
                ),
            }
            std::mem::swap(result, &mut registers[*target]);
        }
        for (field, register) in &program.writes {
            write(*field, &registers[*register], block, step.clock);
        }
    });
}

/// A loop for each operation, so that the choice is made outside it.
#[inline(always)]
fn apply(op: Op, inputs: [OperandValue; 3], tables: &[Table], count: usize, out: &mut Lanes) {
    macro_rules! loops {
        ($($op:ident)+ => |$lane:ident| $a:expr, $b:expr, $c:expr) => {
            match op {
                $(Op::$op => for_lanes!(count, |$lane| out[$lane] = Op::$op.eval($a, $b, $c)),)+

                _ => unreachable!("{op:?} was compiled with other operands"),
            }
        };
    }
    match inputs {
        [OperandValue::Lanes(x), OperandValue::Lanes(y), OperandValue::Lanes(z)]
            if let Op::Curl(axis) = op =>
        {
            curl_along(axis.into(), [x, y, z], count, out)
        }
        [OperandValue::Lanes(u), OperandValue::Lanes(v), _]
            if let Op::Lookup(table, channel) = op =>
        {
            look_up(&tables[usize::from(table)], channel.into(), [u, v], count, out)
        }
        [OperandValue::Scalar(a), OperandValue::Lanes(b), _] => {
            loops!(Add Subtract Multiply Divide => |lane| a, b[lane], a);
        }
        [OperandValue::Lanes(a), OperandValue::Scalar(b), _] => {
            loops!(Add Subtract Multiply Divide => |lane| a[lane], b, b);
        }
        [OperandValue::Lanes(a), OperandValue::Lanes(b), OperandValue::Lanes(c)] => loops!(
            Add Subtract Multiply Divide Modulo Power Negate Sin Cos Atan2 Exp Log Sqrt Abs Floor
            Min Max Less LessOrEqual Equal Select Noise => |lane| a[lane], b[lane], c[lane]
        ),
        _ => unreachable!("{op:?} of scalars alone is not an instruction"),
    }
}

#[inline(never)]
fn curl_along(axis: usize, [x, y, z]: [&Lanes; 3], count: usize, out: &mut Lanes) {
    copy(OperandValue::Scalar(0.0), count, out);
    for wave in curl::FIELD.iter() {
        let wave = curl::Wave { push: Vec3::splat(wave.push[axis]), ..*wave };
        let out = &mut *out;
        for_lanes!(count, |lane| out[lane] += wave.at(Vec3::new(x[lane], y[lane], z[lane])).x);
    }
}

#[inline(never)]
/// A gas that is gone gives zeros.
fn sample_air(
    air: Option<&Air>,
    channel: usize,
    point: [OperandValue; 3],
    count: usize,
    out: &mut Lanes,
) {
    copy(OperandValue::Scalar(0.0), count, out);
    if let (Some(air), [OperandValue::Lanes(x), OperandValue::Lanes(y), OperandValue::Lanes(z)]) =
        (air, point)
    {
        (0..count).for_each(|lane| {
            out[lane] = air.channel(channel, Vec3::new(x[lane], y[lane], z[lane]))
        });
    }
}

fn look_up(table: &Table, channel: usize, [u, v]: [&Lanes; 2], count: usize, out: &mut Lanes) {
    if let Table::Picture(picture) = table {
        let view = picture.view();
        for_lanes!(count, |lane| out[lane] = view.sample(Vec2::new(u[lane], v[lane]), channel));
    } else {
        (0..count).for_each(|lane| out[lane] = table.at(u[lane], v[lane])[channel]);
    }
}

#[inline(always)]
fn update(op: Op, own: &mut Lanes, other: OperandValue, count: usize) {
    macro_rules! loops {
        ($($op:ident)+) => {
            match (op, other) {
                $((Op::$op, OperandValue::Scalar(b)) => for_lanes!(count, |lane| own[lane] = Op::$op.eval(own[lane], b, b)),
                (Op::$op, OperandValue::Lanes(b)) => for_lanes!(count, |lane| own[lane] = Op::$op.eval(own[lane], b[lane], 0.0)),)+
                _ => unreachable!("{op:?} is not done in place"),
            }
        };
    }
    loops!(Add Subtract Multiply Divide);
}

fn copy(input: OperandValue, count: usize, out: &mut Lanes) {
    match input {
        OperandValue::Scalar(value) => for_lanes!(count, |lane| out[lane] = value),
        OperandValue::Lanes(lanes) => out[..padded(count)].copy_from_slice(&lanes[..padded(count)]),
    }
}

fn read(field: Field, block: &Block, step: &KernelStep, out: &mut Lanes) {
    let count = block.len;
    let births = &block.births;
    let clock = step.clock;
    let mut spare = None;
    let attribute = match field {
        Field::Attribute(attribute) => attribute,
        Field::Sparse(which) => return sparse::read(which, block, clock, out),
        Field::Input(index, component) => {
            let column = step.inputs.columns.get(usize::from(index));
            let values = column.map_or(&[Vec4::ZERO][..], |column| &column.values);
            let component = usize::from(component) % 4;
            let ids = &block.ids;
            return for_lanes_by_row!(count, ids, values, |own| own[component], |lane, value| {
                out[lane] = value
            });
        }
        Field::Parent(field) => {
            let found = step.parents.iter().find(|(known, _)| *known == field);
            let values = found
                .map_or(OperandValue::Scalar(field.default()), |(_, own)| OperandValue::Lanes(own));
            return copy(values, count, out);
        }
        Field::Index if let Some(indexes) = step.indexes => {
            return copy(OperandValue::Lanes(indexes), count, out);
        }
        _ => {
            copy(OperandValue::Scalar(0.0), count, out);
            return block
                .touched
                .iter()
                .filter(|_| field == Field::Contact)
                .for_each(|lane| out[lane] = 1.0);
        }
    };
    match attribute.storage() {
        Storage::Column => match block.column(attribute) {
            Column::Same(value) => copy(OperandValue::Scalar(*value), count, out),
            column => copy(OperandValue::Lanes(column.lanes(&mut None)), count, out),
        },
        Storage::Birth => for_lanes!(count, |lane| out[lane] = (clock - births[lane]) as f32),
        Storage::User => {
            let users = block.user.lanes(&mut spare);
            for_lanes!(count, |lane| out[lane] = users[lane] as f32);
        }
        Storage::Position | Storage::Velocity => unreachable!("{field:?} is read in place"),
    }
}

fn write(field: Field, values: &Lanes, block: &mut Block, clock: f64) {
    let count = block.len;
    let whole = OperandValue::Lanes(values);
    let chosen = || lanes_where!(count, |lane| values[lane] != 0.0);
    let attribute = match field {
        Field::Attribute(attribute) => attribute,
        Field::Sparse(which) => {
            sparse::write(which, values, block, clock);
            return lose_beyond(f32::MAX, values, block);
        }
        Field::Jump => return mark_jumps(chosen() & block.living, block),
        _ => return block.kill_pending |= chosen() & block.living,
    };
    if attribute == Attribute::Age {
        sparse::keep_tilts(values, block, clock);
    }
    let Motion { position, velocity } = &mut block.motion;
    match attribute.storage() {
        Storage::Position => return copy(whole, count, &mut position.0[attribute.slot()]),
        Storage::Velocity => return copy(whole, count, &mut velocity.0[attribute.slot()]),
        // Forces divide by it.
        Storage::Column if attribute == Attribute::Mass => {
            let masses = block.lanes_mut(attribute);
            for_lanes!(count, |lane| masses[lane] = max(values[lane], 1e-30));
        }
        Storage::Column => copy(whole, count, block.lanes_mut(attribute)),
        // These two are kept in 64 bits, which a value that was only passed through must not lose.
        Storage::Birth => {
            let births = &mut block.births;
            for_lanes!(count, |lane| if values[lane] != (clock - births[lane]) as f32 {
                births[lane] = clock - f64::from(max(values[lane], 0.0));
            });
        }
        Storage::User => {
            let users = block.user.lanes_mut(&mut block.charge);
            for_lanes!(count, |lane| if values[lane] != users[lane] as f32 {
                users[lane] = values[lane].into();
            });
        }
    }
    if matches!(attribute, Attribute::Lifetime | Attribute::Age) {
        block.next_death = f64::NEG_INFINITY;
        block.last_birth = block.last_birth.max(clock);
    }
    lose_beyond(if attribute.may_be_infinite() { f32::INFINITY } else { f32::MAX }, values, block);
}

/// A value that is not finite marks its particle as lost.
fn lose_beyond(largest: f32, values: &Lanes, block: &mut Block) {
    let count = block.len;
    let x = &mut block.motion.position.0[0];
    for_lanes!(count, |lane| x[lane] =
        if values[lane].abs() <= largest { x[lane] } else { f32::NAN });
}

fn mark_jumps(lanes: Mask, block: &mut Block) {
    for lane in lanes.iter() {
        if block.extra(Extra::Previous).is_some() {
            block.extra_mut(Extra::Previous).0.set(lane, Vec3::NAN);
        }
        if block.features.trails {
            block.set_sparse(Sparse::JUMPED, lane, 1.0);
        }
    }
}
