//! Where values would go in sorted lists.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::elementwise::promote;
use crate::ops::lists::{
    at_level_of, check_aligned, common_dims, is_absent, require_axis, require_level_of,
    require_one_level, require_plain,
};
use crate::{DType, Element, Expr, Result, Tensor, Type, bail, match_values};

/// Which side of its equals a value goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Before them.
    #[default]
    Left,
    /// After them.
    Right,
}

/// For each of `values`, the position at which it would keep a list of `sorted` in rising order.
///
/// The lists lie along the last axis of `sorted`; its other axes are the leading axes of `values`.
pub fn search_sorted(sorted: &Expr, values: &Expr, side: Side) -> Result<Expr> {
    require_plain(sorted, "search")?;
    let positions = values.sparse().cloned();
    let [sorted, values] = promote([sorted, values])?;
    let values = at_level_of(&values, &[&sorted])?;
    let sorted = if sorted.ty().rank() > 1 { at_level_of(&sorted, &[&values])? } else { sorted };
    Ok(Expr::apply(SearchSorted { side }, &[&sorted, &values])?.with_sparse(positions))
}

#[derive(Debug, Serialize, Deserialize)]
struct SearchSorted {
    side: Side,
}

#[typetag::serde(name = "search_sorted")]
impl Operator for SearchSorted {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [sorted, values] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(sorted, 0)?;
        require_level_of(&inputs[1], inputs)?;
        let axis = sorted.rank() - 1;
        if axis > 0 {
            require_one_level(inputs)?;
        }
        let shared = values.dims.get(..axis).and_then(|own| common_dims(own, &sorted.dims[..axis]));
        if sorted.dtype != values.dtype || shared.is_none() {
            bail!(Graph, "cannot search {sorted} for {values}");
        }
        Ok(values.with_dtype(DType::Int64).with_nullable(any_nullable(inputs)))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let side = self.side;
        kernel(move |inputs, out| {
            let (sorted, values) = (inputs[0], inputs[1]);
            check_aligned(sorted, values, sorted.shape.rank() - 1)?;
            out.shape.copy_outer_axes(&values.shape, values.shape.rank());
            out.nulls.union(&values.nulls);
            match_values!(&sorted.values,
                edges => search(inputs, side, out, |at| (edges[at.0], Element::slice(&values.values)[at.1])),
                text => search(inputs, side, out, |at| (text.get(at.0), values.strings().get(at.1))),
            );
            Ok(())
        })
    }
}

/// `pair` gives an element of the sorted lists and one of the values, from their indices.
fn search<T: PartialOrd>(
    inputs: &[&Tensor],
    side: Side,
    out: &mut Tensor,
    pair: impl Fn((usize, usize)) -> (T, T),
) {
    let (sorted, values, axis) = (inputs[0], inputs[1], inputs[0].shape.rank() - 1);
    let is_shared = sorted.shape.count(axis) == 1;
    for (list, edges) in sorted.shape.lists(axis).enumerate() {
        let is_null = is_absent(sorted, axis, list) || edges.clone().any(|at| sorted.nulls.get(at));
        let served = if is_shared {
            0..values.values.len()
        } else {
            values.shape.elements(axis, list..list + 1)
        };
        for element in served {
            let (mut low, mut high) = (edges.start, edges.end);
            while low < high {
                let middle = low.midpoint(high);
                let (edge, value) = pair((middle, element));
                let is_after = match side {
                    Side::Left => edge < value,
                    Side::Right => value.partial_cmp(&edge).is_none_or(|order| order.is_ge()),
                };
                (low, high) = if is_after { (middle + 1, high) } else { (low, middle) };
            }
            out.buffer().push((low - edges.start) as i64);
            if is_null {
                out.nulls.set(element);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn searches_a_constant_or_each_rows_own_list() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([2, 9, null]));
        let own = table.column("float32[*]?", json!([[1, 1.5, 3], null, []]));
        let edges = literal(json!([1, 2, 2, 3]));
        table.check(search_sorted(&edges, &x, Side::Left), json!([1, 4, null]));
        table.check(search_sorted(&edges, &x, Side::Right), json!([3, 4, null]));
        table.check(search_sorted(&own, &x, Side::Left), json!([2, null, null]));
    }
}
