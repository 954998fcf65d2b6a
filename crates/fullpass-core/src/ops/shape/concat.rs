//! Joining lists end to end.

use serde::{Deserialize, Serialize};

use super::expand_dims;
use crate::graph::{Kernel, Node, Operator, any_nullable, kernel};
use crate::ops::elementwise::promote_all;
use crate::ops::lists::{
    check_aligned, common_dims, copy_lengths, require_axis, require_one_level, require_plain,
};
use crate::ops::math::at_one_level;
use crate::{Dim, Expr, Result, Type, bail};

/// The lists of `xs` along `axis`, joined in order. A missing list adds nothing.
///
/// The axes above `axis` must agree in every row; those below may be ragged in any of `xs`.
pub fn concat(xs: &[&Expr], axis: i64) -> Result<Expr> {
    let Some(first) = xs.first() else { bail!(Graph, "there is nothing to concatenate") };
    xs.iter().try_for_each(|x| require_plain(x, "concatenate"))?;
    let axis = first.ty().axis(axis)?;
    let xs = promote_all(xs)?;
    let xs = at_one_level(&xs.iter().collect::<Vec<_>>())?;
    Expr::apply(Concat { axis }, &xs.iter().collect::<Vec<_>>())
}

/// `xs` side by side along a new axis, which becomes axis `axis` of the result.
pub fn stack(xs: &[&Expr], axis: i64) -> Result<Expr> {
    let xs = promote_all(xs)?.iter().map(|x| expand_dims(x, axis)).collect::<Result<Vec<_>>>()?;
    concat(&xs.iter().collect::<Vec<_>>(), axis)
}

#[derive(Debug, Serialize, Deserialize)]
struct Concat {
    axis: usize,
}

#[typetag::serde(name = "concat")]
impl Operator for Concat {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let Some((first, rest)) = inputs.split_first() else { bail!(Graph, "expected an input") };
        require_one_level(inputs)?;
        inputs.iter().try_for_each(|x| require_axis(x.ty(), self.axis))?;
        let mut ty = first.ty().with_nullable(any_nullable(inputs));
        for other in rest.iter().map(Node::ty) {
            let joined = match (ty.dims[self.axis], other.dims[self.axis]) {
                (Dim::Fixed(a), Dim::Fixed(b)) => Dim::Fixed(a.saturating_add(b)),
                (Dim::Ragged, _) | (_, Dim::Ragged) => Dim::Ragged,
                _ => Dim::Fitted,
            };
            let mut dims = other.dims.clone();
            (ty.dims[self.axis], dims[self.axis]) = (joined, joined);
            match common_dims(&ty.dims, &dims) {
                Some(dims) if other.dtype == ty.dtype => ty.dims = dims,
                _ => bail!(Graph, "cannot concatenate {} and {other}", first.ty()),
            }
        }
        Ok(ty)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let axis = self.axis;
        kernel(move |inputs, out| {
            inputs[1..].iter().try_for_each(|other| check_aligned(inputs[0], other, axis))?;
            out.require_bytes(inputs.iter().map(|x| x.size()).fold(0, usize::saturating_add))?;
            copy_lengths(inputs[0], axis, out);
            for list in 0..inputs[0].shape.count(axis) {
                let mut length = 0;
                for x in inputs {
                    let items = x.shape.axes[axis].range(list);
                    length += items.len();
                    out.extend_items(x, axis + 1, items);
                }
                out.shape.axes[axis].push_length(length);
            }
            Ok(())
        })
    }

    fn shortcut(&self, inputs: &[Node], _: &Type) -> Option<Node> {
        (inputs.len() == 1).then(|| inputs[0].clone())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn joins_ragged_fixed_and_constant_lists() {
        let mut table = Table::default();
        let a = table.column("int32[*]", json!([[1, 2], []]));
        let b = table.column("int32[1]?", json!([[3], null]));
        let end = literal(json!([0]));
        table.check(concat(&[&a, &b, &end], 0), json!([[1, 2, 3, 0], [null, 0]]));
        table.check(stack(&[&a, &end], 0), json!([[[1, 2], [0]], [[], [0]]]));
        table.check(stack(&[&a, &a], -1), json!([[[1, 1], [2, 2]], []]));
        table.check_error(stack(&[&a, &b], 1), "different lengths: 2 and 1");
        table.check_error(stack(&[&b, &literal(json!([1, 2]))], 0), "cannot concatenate");
    }
}
