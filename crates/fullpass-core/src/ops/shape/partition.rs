//! Cutting a list into lists.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::lists::{require_axis, require_integers, require_one_level, require_plain};
use crate::ops::math::at_one_level;
use crate::{DType, Dim, Expr, Result, Type, error};

/// The first axis of `x` cut into consecutive lists of the given `lengths`, which must use it all.
///
/// The result has the axes of `lengths`, then a ragged one, then the other axes of `x`.
pub fn partition(x: &Expr, lengths: &Expr) -> Result<Expr> {
    require_plain(x, "partition")?;
    let inputs = at_one_level(&[x, lengths])?;
    Expr::apply(Partition, &[&inputs[0], &inputs[1]])
}

#[derive(Debug, Serialize, Deserialize)]
struct Partition;

#[typetag::serde(name = "partition")]
impl Operator for Partition {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, lengths] = operands(inputs)?;
        require_axis(x.ty(), 0)?;
        require_integers(lengths, "lengths")?;
        require_one_level(inputs)?;
        let dims = [&lengths.ty().dims[..], &[Dim::Ragged], &x.ty().dims[1..]].concat();
        Ok(x.ty().with_dims(dims).with_nullable(any_nullable(inputs)))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let (x, lengths) = (inputs[0], inputs[1]);
            let axis = lengths.shape.rank();
            out.shape.copy_outer_axes(&lengths.shape, axis);
            for (row, items) in x.shape.lists(0).enumerate() {
                let mut left = items.len();
                let misfit = || {
                    let (lengths, count) = (lengths.row(DType::Int64, row), items.len());
                    error!(Data, "cannot cut {count} values into lists of lengths {lengths}")
                        .at_row(row)
                };
                for index in lengths.shape.elements(0, row..row + 1) {
                    let is_missing = lengths.nulls.get(index) || x.absent.get(row);
                    let length = if is_missing { 0 } else { lengths.slice::<i64>()[index] };
                    let length = usize::try_from(length).map_err(|_| misfit())?;
                    left = left.checked_sub(length).ok_or_else(misfit)?;
                    out.shape.axes[axis].push_length(length);
                }
                if left > 0 {
                    return Err(misfit());
                }
            }
            out.extend_items(x, 1, 0..x.shape.count(1));
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn the_lengths_must_use_the_whole_list() {
        let mut table = Table::default();
        let x = table.column("string[*]", json!([["a", "b", "c"], []]));
        let lengths = table.column("int64[*]", json!([[1, 0, 2], []]));
        table.check(partition(&x, &lengths), json!([[["a"], [], ["b", "c"]], []]));
        for bad in [json!([1, 1]), json!([4, -1]), json!([2, 2])] {
            table.check_error(partition(&x, &literal(bad)), "cannot cut 3 values into lists");
        }
    }
}
