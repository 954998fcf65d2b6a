//! Evenly spaced numbers.

use serde::{Deserialize, Serialize};

use super::expand_dims;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, align, is_single, promote, source_index};
use crate::ops::lists::{as_int64, check_aligned, check_computed_length, copy_lengths, in_graph};
use crate::ops::math::{Comparison, compare};
use crate::{Dim, Element, Expr, Result, Storage, Tensor, Type, bail};

/// The numbers from `start` up to but without `limit`, `step` apart, along a new last axis. That
/// axis is fixed if all three are single constants, and ragged otherwise.
pub fn range(start: &Expr, limit: &Expr, step: &Expr) -> Result<Expr> {
    let inputs = align(&promote([start, limit, step])?.each_ref())?;
    Expr::apply(Range, &[&inputs[0], &inputs[1], &inputs[2]])
}

/// For each of `lengths`, a list of `size` bools of which that many, the first, are true.
pub fn sequence_mask(lengths: &Expr, size: &Expr) -> Result<Expr> {
    let lengths = expand_dims(&as_int64(lengths, "lengths")?, -1)?;
    compare(&range(&Expr::literal(0)?, size, &Expr::literal(1)?)?, Comparison::Less, &lengths)
}

#[derive(Debug, Serialize, Deserialize)]
struct Range;

#[typetag::serde(name = "range")]
impl Operator for Range {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [start, limit, step] = operands(inputs)?.each_ref().map(Node::dtype);
        if !start.is_numeric() || start != limit || start != step {
            bail!(Graph, "a range takes three numbers, not {start}, {limit} and {step}");
        }
        let mut ty = elementwise::output_type(start, inputs)?;
        let known: Option<Vec<&Tensor>> = inputs.iter().map(Node::value).collect();
        ty.dims.push(match (known, start.storage()) {
            _ if ty.nullable || !inputs.iter().all(is_single) => Dim::Ragged,
            (Some(known), Storage::F32) => Dim::Fixed(known_length::<f32>(&known)?),
            (Some(known), Storage::F64) => Dim::Fixed(known_length::<f64>(&known)?),
            (Some(known), _) => Dim::Fixed(known_length::<i64>(&known)?),
            (None, _) => Dim::Fitted,
        });
        Ok(ty)
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        match output.dtype.storage() {
            Storage::F32 => kernel(fill::<f32>),
            Storage::F64 => kernel(fill::<f64>),
            _ => kernel(fill::<i64>),
        }
    }
}

fn known_length<T: Steps>(inputs: &[&Tensor]) -> Result<usize> {
    T::length(bounds(inputs, 0)).map_err(in_graph)
}

fn fill<T: Steps>(inputs: &[&Tensor], out: &mut Tensor) -> Result<()> {
    let axis = out.shape.rank() - 1;
    let mut shaped = inputs.iter().filter(|input| input.shape.rank() > 0);
    if let Some(first) = shaped.next() {
        shaped.try_for_each(|other| check_aligned(first, other, axis))?;
        copy_lengths(first, axis, out);
    }
    let (lists, mut total) = (out.shape.count(axis), 0);
    for list in 0..lists {
        let length = match out.shape.axes[axis].size() {
            Some(size) => size,
            None if inputs.iter().any(|input| input.nulls.get(source_index(input, list))) => 0,
            None => T::length(bounds(inputs, list))
                .and_then(check_computed_length)
                .map_err(|error| error.at_row(out.shape.row_of(axis, list)))?,
        };
        out.shape.axes[axis].push_length(length);
        total += length;
    }
    out.require_room(total)?;
    for list in 0..lists {
        let ([start, _, step], length) =
            (bounds::<T>(inputs, list), out.shape.axes[axis].range(list).len());
        out.buffer().extend((0..length).map(|steps| start.advance(steps, step)));
    }
    Ok(())
}

fn bounds<T: Element>(inputs: &[&Tensor], index: usize) -> [T; 3] {
    [0, 1, 2].map(|which| inputs[which].slice()[source_index(inputs[which], index)])
}

/// A number that can be counted with.
trait Steps: Element {
    fn length(bounds: [Self; 3]) -> Result<usize>;

    fn advance(self, steps: usize, step: Self) -> Self;
}

impl Steps for i64 {
    fn length([start, limit, step]: [Self; 3]) -> Result<usize> {
        if step == 0 {
            bail!(Data, "the step of a range cannot be 0");
        }
        let distance = if (limit > start) == (step > 0) { limit.abs_diff(start) } else { 0 };
        Ok(distance.div_ceil(step.unsigned_abs()) as usize)
    }

    fn advance(self, steps: usize, step: Self) -> Self {
        // The product may overflow, but the sum lies between the bounds.
        self.wrapping_add(step.wrapping_mul(steps as i64))
    }
}

macro_rules! float_steps {
    ($($float:ty),+) => {$(
        impl Steps for $float {
            fn length([start, limit, step]: [Self; 3]) -> Result<usize> {
                match ((limit - start) / step).ceil() {
                    length if length.is_finite() => Ok(length as usize),
                    _ => bail!(Data, "a range from {start} to {limit} by {step} never ends"),
                }
            }

            fn advance(self, steps: usize, step: Self) -> Self {
                self + steps as Self * step
            }
        }
    )+};
}

float_steps!(f32, f64);

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn counts_to_a_constant_or_to_each_rows_limit() {
        let mut table = Table::default();
        let n = table.column("int64?", json!([3, -1, null]));
        let [zero, one, back] = [json!(0), json!(1), json!(-0.5)].map(literal);
        table.check(range(&zero, &n, &one), json!([[0, 1, 2], [], null]));
        table.check(range(&one, &zero, &back), json!([1.0, 0.5]));
        table.check(sequence_mask(&n, &one), json!([[true], [false], null]));
        table.check_error(range(&zero, &n, &zero), "cannot be 0");
    }

    #[test]
    fn refuses_an_absurd_limit() {
        let mut table = Table::default();
        let n = table.column("int64", json!([1, i64::MAX]));
        table.check_error(range(&literal(json!(0)), &n, &literal(json!(1))), "record 2");
    }
}
