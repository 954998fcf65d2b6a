//! The order of a list's elements.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::{require_axis, require_plain};
use crate::ops::shape::{along_last_axis, slice, take_along_axis};
use crate::{DType, Expr, Result, Tensor, Type, bail, match_values};

/// The positions that would sort each list along `axis`. Equal elements keep their order, text
/// goes by its bytes, NaN counts as the largest number, and nulls always come last.
pub fn argsort(x: &Expr, axis: i64, descending: bool) -> Result<Expr> {
    require_plain(x, "sort")?;
    along_last_axis(x, axis, |x| Expr::apply(Argsort { descending }, &[x]))
}

/// Each list along `axis` in the order of [`argsort`].
pub fn sort(x: &Expr, axis: i64, descending: bool) -> Result<Expr> {
    along_last_axis(x, axis, |x| take_along_axis(x, &argsort(x, -1, descending)?, -1))
}

/// The `k` largest elements along the last axis, largest first, and their positions. A ragged
/// list that is shorter gives all that it has.
pub fn top_k(x: &Expr, k: &Expr) -> Result<[Expr; 2]> {
    let (wanted, length) = (k.as_dim("k")?, x.ty().dims[x.ty().axis(-1)?]);
    if wanted.size().zip(length.size()).is_some_and(|(wanted, length)| wanted > length) {
        bail!(Graph, "cannot take the top {wanted} of {}", x.ty());
    }
    let positions = slice(&argsort(x, -1, true)?, -1, None, Some(k), 1)?;
    Ok([take_along_axis(x, &positions, -1)?, positions])
}

#[derive(Debug, Serialize, Deserialize)]
struct Argsort {
    descending: bool,
}

#[typetag::serde(name = "argsort")]
impl Operator for Argsort {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, 0)?;
        Ok(x.with_dtype(DType::Int64).with_nullable(x.nullable && x.is_ragged()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let descending = self.descending;
        kernel(move |inputs, out| {
            let x = inputs[0];
            out.shape.copy_outer_axes(&x.shape, x.shape.rank());
            match_values!(&x.values,
                elements => order(x, descending, out, |a, b| nan_last(&elements[a], &elements[b])),
                text => order(x, descending, out, |a, b| text.get(a).cmp(text.get(b))),
            );
            Ok(())
        })
    }
}

fn nan_last<T: PartialOrd>(a: &T, b: &T) -> Ordering {
    let is_nan = |value: &T| value.partial_cmp(value).is_none();
    a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)))
}

fn order(
    x: &Tensor,
    descending: bool,
    out: &mut Tensor,
    compare: impl Fn(usize, usize) -> Ordering,
) {
    let positions = out.buffer::<i64>();
    for elements in x.shape.lists(x.shape.rank() - 1) {
        positions.extend(0..elements.len() as i64);
        // Breaking ties by position makes the sort stable without a buffer of its own.
        positions[elements.clone()].sort_unstable_by(|&a, &b| {
            let (a, b) = (elements.start + a as usize, elements.start + b as usize);
            let by_value = match (x.nulls.get(a), x.nulls.get(b)) {
                (false, false) if descending => compare(b, a),
                (false, false) => compare(a, b),
                (a_is_null, b_is_null) => a_is_null.cmp(&b_is_null),
            };
            by_value.then(a.cmp(&b))
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn is_stable_and_puts_nulls_last() {
        let mut table = Table::default();
        let x = table.column("float32[*]?", json!([[2, null, "NaN", 1, 2], null]));
        table.check(argsort(&x, 0, false), json!([[3, 0, 4, 2, 1], null]));
        table.check(argsort(&x, 0, true), json!([[2, 0, 4, 3, 1], null]));
    }

    #[test]
    fn sorts_any_axis_and_takes_the_top() {
        let mut table = Table::default();
        let x = table.column("string[2, 2]", json!([[["d", "a"], ["b", "c"]]]));
        let top = |k: i64, part: usize| top_k(&x, &literal(json!(k))).map(|top| top[part].clone());
        table.check(sort(&x, 0, false), json!([[["b", "a"], ["d", "c"]]]));
        table.check(top(1, 0), json!([[["d"], ["c"]]]));
        table.check(top(1, 1), json!([[[0], [1]]]));
        table.check_error(top(3, 0), "cannot take the top 3");
    }
}
