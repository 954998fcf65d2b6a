//! The order of a list's elements.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::{require_axis, require_plain};
use crate::{DType, Expr, Result, Tensor, Type, match_values};

/// The positions that would sort each list along the last axis. Equal elements keep their order,
/// text goes by its bytes, NaN counts as the largest number, and nulls always come last.
pub fn argsort(x: &Expr, descending: bool) -> Result<Expr> {
    require_plain(x, "sort")?;
    Expr::apply(Argsort { descending }, &[x])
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
    use crate::testing::Table;

    #[test]
    fn is_stable_and_puts_nulls_last() {
        let mut table = Table::default();
        let x = table.column("float32[*]?", json!([[2, null, "NaN", 1, 2], null]));
        table.check(argsort(&x, false), json!([[3, 0, 4, 2, 1], null]));
        table.check(argsort(&x, true), json!([[2, 0, 4, 3, 1], null]));
    }
}
