//! Stretching a value to the shape of another.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, Property, kernel, operands};
use crate::ops::elementwise::unequal_lengths;
use crate::{Dim, Expr, Result, Tensor, Type, bail};

/// `x` in the shape that it and `like` broadcast to.
///
/// Axes within the row are matched from the last, and one that is absent or fixed at length 1
/// stretches. So a row's scalar, or its list of one, stretches along that row's ragged list.
pub fn broadcast(x: &Expr, like: &Expr) -> Result<Expr> {
    Expr::apply(Broadcast, &[x, like])
}

#[derive(Debug, Serialize, Deserialize)]
struct Broadcast;

#[typetag::serde(name = "broadcast")]
impl Operator for Broadcast {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, like] = operands(inputs)?.each_ref().map(Node::ty);
        let rank = x.rank().max(like.rank());
        let dim = |ty: &Type, axis: usize| match (axis + ty.rank()).checked_sub(rank) {
            Some(axis) => ty.dims[axis],
            None => Dim::Fixed(1),
        };
        let dims = (0..rank).map(|axis| match (dim(x, axis), dim(like, axis)) {
            (Dim::Fixed(1), other) | (other, Dim::Fixed(1)) => Ok(other),
            (Dim::Ragged, _) | (_, Dim::Ragged) => Ok(Dim::Ragged),
            (Dim::Fitted, other) | (other, Dim::Fitted) => Ok(other),
            (a, b) if a == b => Ok(a),
            _ => bail!(Graph, "the shapes of {x} and {like} cannot be broadcast together"),
        });
        Ok(x.with_dims(dims.collect::<Result<Vec<_>>>()?))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            for row in 0..out.rows() {
                let [x, like] = [inputs[0], inputs[1]].map(|tensor| {
                    let item = if tensor.rows() == 1 { 0 } else { row };
                    Cursor { tensor, item }
                });
                stretch(x, like, 0, out).map_err(|error| error.at_row(row))?;
            }
            Ok(())
        })
    }

    fn property(&self) -> Option<Property> {
        Some(Property::Stretches)
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let (x, like) = (&inputs[0], &inputs[1]);
        let is_settled = !x.ty().dims.iter().chain(&like.ty().dims).any(|&dim| dim == Dim::Fitted);
        (is_settled && x.ty() == output && x.level() >= like.level()).then(|| x.clone())
    }
}

/// The item of one input that is being copied to the output.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    tensor: &'a Tensor,
    item: usize,
}

impl Cursor<'_> {
    /// The first child along the output's axis with `below` axes under it, and the number of
    /// children, which is `None` if the one child stretches.
    fn children(self, below: usize) -> (usize, Option<usize>) {
        let axis = self.tensor.shape.rank().checked_sub(below + 1);
        match axis.map(|axis| &self.tensor.shape.axes[axis]) {
            Some(axis) if axis.size() != Some(1) => {
                let range = axis.range(self.item);
                (range.start, Some(range.len()))
            }
            _ => (self.item, None),
        }
    }
}

fn stretch(x: Cursor<'_>, like: Cursor<'_>, axis: usize, out: &mut Tensor) -> Result<()> {
    let Some(below) = out.shape.rank().checked_sub(axis + 1) else {
        return out.try_repeat(x.tensor, x.item, 1);
    };
    let ((x_first, x_length), (like_first, like_length)) =
        (x.children(below), like.children(below));
    if x_length.zip(like_length).is_some_and(|(a, b)| a != b) {
        return Err(unequal_lengths());
    }
    let length = x_length.or(like_length).unwrap_or(1);
    out.shape.axes[axis].push_length(length);
    match (below, x_length) {
        (0, Some(_)) => out.extend_elements(x.tensor, x_first..x_first + length),
        (0, None) => out.try_repeat(x.tensor, x_first, length)?,
        _ => {
            for child in 0..length {
                let x = Cursor { item: x_first + x_length.map_or(0, |_| child), ..x };
                let like = Cursor { item: like_first + like_length.map_or(0, |_| child), ..like };
                stretch(x, like, axis + 1, out)?;
            }
        }
    }
    out.check_room()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn stretches_scalars_constants_and_unit_axes() {
        let mut table = Table::default();
        let scalar = table.column("int64?", json!([1, null]));
        let list = table.column("int64[*]", json!([[5, 6], [7]]));
        let column = table.column("int64[*, 1]", json!([[[5], [6]], []]));
        let pair = literal(json!([8, 9]));
        table.check(broadcast(&scalar, &list), json!([[1, 1], [null]]));
        table.check(broadcast(&pair, &scalar), json!([[8, 9], [8, 9]]));
        table.check(broadcast(&column, &pair), json!([[[5, 5], [6, 6]], []]));
        table.check_error(broadcast(&pair, &list), "record 2");
        table.check_error(broadcast(&pair, &literal(json!([1, 2, 3]))), "cannot be broadcast");
    }
}
