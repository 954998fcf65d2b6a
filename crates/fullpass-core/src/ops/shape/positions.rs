//! Where each item is in its list.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::require_axis;
use crate::{DType, Expr, Result, Type};

/// 0, 1, 2, ... along each list of `axis`, in the shape of the axes down to that one.
pub fn positions(x: &Expr, axis: i64) -> Result<Expr> {
    Expr::apply(Positions { axis: x.ty().axis(axis)? }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Positions {
    axis: usize,
}

#[typetag::serde(name = "positions")]
impl Operator for Positions {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, self.axis)?;
        let ty = Type::new(DType::Int64, &x.dims[..=self.axis]);
        Ok(ty.with_nullable(x.nullable && ty.is_ragged()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let axis = self.axis;
        kernel(move |inputs, out| {
            let shape = &inputs[0].shape;
            out.shape.copy_outer_axes(shape, axis + 1);
            let buffer = out.buffer();
            shape.lists(axis).for_each(|items| buffer.extend(0..items.len() as i64));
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
    fn counts_along_one_axis() {
        let mut table = Table::default();
        let x = table.column("string[*, *]", json!([[["a", "b"], ["c"]], []]));
        table.check(positions(&x, 0), json!([[0, 1], []]));
        table.check(positions(&x, 1), json!([[[0, 1], [0]], []]));
    }
}
