//! An id as a list with one position marked.

use serde::{Deserialize, Serialize};

use super::move_axis;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::promote;
use crate::ops::inverses;
use crate::ops::lists::{require_integers, require_plain, require_scalar};
use crate::{Element, Expr, Result, Tensor, Type, bail, match_values};

/// For each of `ids`, a list of the constant length `depth` that is `on` at that position and
/// `off` elsewhere, along a new `axis`. An id out of range marks nothing; a null one gives nulls.
pub fn one_hot(ids: &Expr, depth: &Expr, on: &Expr, off: &Expr, axis: i64) -> Result<Expr> {
    require_plain(ids, "one-hot encode")?;
    let [on, off] = promote([on, off])?;
    move_axis(&Expr::apply(OneHot, &[ids, depth, &on, &off])?, -1, axis)
}

#[derive(Debug, Serialize, Deserialize)]
struct OneHot;

#[typetag::serde(name = "one_hot")]
impl Operator for OneHot {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [ids, depth, on, off] = operands(inputs)?;
        require_integers(ids, "the ids of a one-hot encoding")?;
        for mark in [on, off] {
            require_scalar(mark, on.dtype(), "an on or off value")?;
            if !mark.is_constant() || mark.ty().nullable {
                bail!(Graph, "the on and off values must be constants, and not null");
            }
        }
        let dims = [&ids.ty().dims[..], &[depth.as_dim("the depth")?]].concat();
        Ok(ids.ty().with_dims(dims).with_dtype(on.dtype()))
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let depth = output.dims[output.rank() - 1].size().unwrap_or_default();
        kernel(move |inputs, out| {
            let (ids, on, off) = (inputs[0], inputs[2], inputs[3]);
            out.require_room(ids.values.len().saturating_mul(depth))?;
            out.shape.copy_outer_axes(&ids.shape, ids.shape.rank());
            match_values!(&mut out.values,
                elements => mark(elements, ids.slice(), depth, on, off),
                _ => for &id in ids.slice::<i64>() {
                    let marks = (0..depth as i64).map(|at| if at == id { on } else { off });
                    out.try_extend_text(marks.map(|mark| mark.strings().get(0)))?;
                },
            );
            for id in ids.nulls.positions() {
                (id * depth..(id + 1) * depth).for_each(|element| out.nulls.set(element));
            }
            Ok(())
        })
    }

    fn inverse(&self, inputs: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        inverses::marked(y, &inputs[2], &inputs[3])
    }
}

fn mark<T: Element>(out: &mut Vec<T>, ids: &[i64], depth: usize, on: &Tensor, off: &Tensor) {
    let on = on.slice()[0];
    out.resize(ids.len() * depth, off.slice()[0]);
    for (list, &id) in out.chunks_exact_mut(depth.max(1)).zip(ids) {
        if let Some(element) = list.get_mut(id as usize) {
            *element = on;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn marks_only_ids_in_range() {
        let mut table = Table::default();
        let id = table.column("int64?", json!([1, -1, null]));
        let ids = table.column("int64[*]", json!([[0, 0, 2], [], [1]]));
        let [two, one, zero, yes, no] =
            [json!(2), json!(1), json!(0), json!("y"), json!("n")].map(literal);
        table.check(one_hot(&id, &two, &yes, &no, -1), json!([["n", "y"], ["n", "n"], null]));
        let across = json!([[[1, 1, 0], [0, 0, 0]], [[], []], [[0], [1]]]);
        table.check(one_hot(&ids, &two, &one, &zero, 0), across);
    }
}
