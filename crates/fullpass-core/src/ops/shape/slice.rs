//! A stretch of each list.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::lists::{
    as_int64, at_level_of, require_axis, require_level_of, require_plain, require_scalar,
    source_element,
};
use crate::{DType, Dim, Expr, Result, Type, bail};

/// Python's `x[start:stop:step]` along `axis`: a negative bound counts from the end, and one that
/// is out of range is clipped. A bound may be a constant or differ from row to row.
pub fn slice(
    x: &Expr,
    axis: i64,
    start: Option<&Expr>,
    stop: Option<&Expr>,
    step: i64,
) -> Result<Expr> {
    require_plain(x, "slice")?;
    let bound = |given: Option<&Expr>, open: i64| match given {
        Some(bound) => as_int64(bound, "the bounds of a slice"),
        None => Expr::literal(open),
    };
    let (first, last) = if step > 0 { (0, i64::MAX) } else { (i64::MAX, i64::MIN) };
    let (start, stop) = (bound(start, first)?, bound(stop, last)?);
    let x = at_level_of(x, &[&start, &stop])?;
    Expr::apply(Slice { axis: x.ty().axis(axis)?, step }, &[&x, &start, &stop])
}

/// Each list along `axis`, backwards.
pub fn reverse(x: &Expr, axis: i64) -> Result<Expr> {
    slice(x, axis, None, None, -1)
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Slice {
    axis: usize,
    step: i64,
}

#[typetag::serde(name = "slice")]
impl Operator for Slice {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, start, stop] = operands(inputs)?;
        require_axis(x.ty(), self.axis)?;
        require_level_of(x, inputs)?;
        require_scalar(start, DType::Int64, "the start of a slice")?;
        require_scalar(stop, DType::Int64, "the end of a slice")?;
        if self.step == 0 {
            bail!(Graph, "the step of a slice cannot be 0");
        }
        let mut ty = x.ty().with_nullable(any_nullable(inputs));
        let dim = &mut ty.dims[self.axis];
        if !(start.is_constant() && stop.is_constant()) {
            *dim = Dim::Ragged;
            return Ok(ty);
        }
        *dim = match (*dim, start.as_integer("the start")?, stop.as_integer("the end")?) {
            (Dim::Fixed(size), Some(start), Some(stop)) => Dim::Fixed(self.of(size, start, stop).1),
            (Dim::Ragged, ..) => Dim::Ragged,
            _ => Dim::Fitted,
        };
        Ok(ty)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let (this, Self { axis, step }) = (*self, *self);
        kernel(move |inputs, out| {
            let x = inputs[0];
            out.shape.copy_outer_axes(&x.shape, axis);
            for (list, items) in x.shape.lists(axis).enumerate() {
                let [start, stop] = [inputs[1], inputs[2]].map(|bound| {
                    let element = source_element(bound, x, axis, list);
                    (!bound.nulls.get(element)).then(|| bound.slice::<i64>()[element])
                });
                let (first, count) =
                    start.zip(stop).map_or((0, 0), |(a, b)| this.of(items.len(), a, b));
                let first = items.start + first;
                out.shape.axes[axis].push_length(count);
                if step == 1 {
                    out.extend_items(x, axis + 1, first..first + count);
                    continue;
                }
                for item in (0..count as i64).map(|n| (first as i64 + n * step) as usize) {
                    out.extend_items(x, axis + 1, item..item + 1);
                }
            }
            Ok(())
        })
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let is_known = output.dims[self.axis].size().is_some();
        (is_known && self.step == 1 && inputs[0].ty() == output).then(|| inputs[0].clone())
    }
}

impl Slice {
    /// The first position and the number of items that this takes from a list of `length`.
    #[inline]
    fn of(self, length: usize, start: i64, stop: i64) -> (usize, usize) {
        let (length, lowest) = (length as i64, -i64::from(self.step < 0));
        let clip = |at: i64| (if at < 0 { at + length } else { at }).clamp(lowest, length + lowest);
        let (start, stop) = (clip(start), clip(stop));
        let distance = ((stop - start) * self.step.signum()).max(0) as u64;
        (start.max(0) as usize, distance.div_ceil(self.step.unsigned_abs()) as usize)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn slices_as_python_does() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[0, 1, 2, 3, 4], [5], [], null]));
        let cut = |start: Option<i64>, stop: Option<i64>, step| {
            let [start, stop] = [start, stop].map(|bound| bound.map(|at| literal(json!(at))));
            slice(&x, 0, start.as_ref(), stop.as_ref(), step)
        };
        table.check(cut(Some(-2), None, 1), json!([[3, 4], [5], [], null]));
        table.check(cut(Some(1), Some(99), 2), json!([[1, 3], [], [], null]));
        table.check(cut(Some(3), Some(-99), -3), json!([[3, 0], [5], [], null]));
        table.check(reverse(&x, 0), json!([[4, 3, 2, 1, 0], [5], [], null]));
        table.check_error(cut(None, None, 0), "cannot be 0");
    }

    #[test]
    fn a_bound_from_a_column_makes_the_axis_ragged() {
        let mut table = Table::default();
        let stop = table.column("int32?", json!([2, 0, null]));
        let words = literal(json!(["a", "b", "c"]));
        table.check(slice(&words, 0, None, Some(&stop), 1), json!([["a", "b"], [], null]));
    }
}
