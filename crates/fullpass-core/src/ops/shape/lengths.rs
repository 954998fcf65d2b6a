//! How long each list is.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::{is_absent, require_axis};
use crate::{DType, Expr, Result, Type};

/// The length of each list along `axis`, in the shape of the axes above it; null for a missing
/// list. Of a sparse column, the number of values that it holds.
pub fn lengths(x: &Expr, axis: i64) -> Result<Expr> {
    Expr::apply(Lengths { axis: x.ty().axis(axis)? }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Lengths {
    axis: usize,
}

#[typetag::serde(name = "lengths")]
impl Operator for Lengths {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, self.axis)?;
        Ok(Type::new(DType::Int64, &x.dims[..self.axis]).with_nullable(x.nullable && x.is_ragged()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let axis = self.axis;
        kernel(move |inputs, out| {
            let x = inputs[0];
            out.shape.copy_outer_axes(&x.shape, axis);
            out.buffer().extend(x.shape.lists(axis).map(|items| items.len() as i64));
            if x.absent.any() {
                let absent = (0..out.values.len()).filter(|&list| is_absent(x, axis, list));
                absent.for_each(|list| out.nulls.set(list));
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn a_missing_list_has_no_length() {
        let mut table = Table::default();
        let x = table.column("int64[*, *]?", json!([[[1, null], []], [], null]));
        table.check(lengths(&x, 0), json!([2, 0, null]));
        table.check(lengths(&x, -1), json!([[2, 0], [], null]));
    }
}
