//! The length of a fixed axis, as a constant.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Level, Node, Operator, operands};
use crate::ops::lists::require_axis;
use crate::{DType, Dim, Expr, Result, Type, bail};

/// The length that every list along `axis` has, which may await an analyzer.
pub fn size_of_axis(x: &Expr, axis: i64) -> Result<Expr> {
    Expr::apply(SizeOfAxis { axis: x.ty().axis(axis)? }, &[x])
}

/// Gives way to a constant as soon as the length is known, so it is never run or saved.
#[derive(Debug, Serialize, Deserialize)]
struct SizeOfAxis {
    axis: usize,
}

#[typetag::serde(name = "size_of_axis")]
impl Operator for SizeOfAxis {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, self.axis)?;
        if x.dims[self.axis] == Dim::Ragged {
            bail!(Graph, "the lists along axis {} of {x} have no common length", self.axis);
        }
        Ok(Type::scalar(DType::Int64))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        bail!(Internal, "the size of an axis has not been fitted")
    }

    fn shortcut(&self, inputs: &[Node], _: &Type) -> Option<Node> {
        let size = inputs[0].ty().dims[self.axis].size()?;
        Some(Expr::constant(size as i64, DType::Int64).ok()?.node().clone())
    }

    fn level(&self, _: &[Node]) -> Level {
        Level::Constant
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn is_a_constant_unless_the_axis_is_ragged() {
        let mut table = Table::default();
        let x = table.column("int64[*, 2]", json!([[[1, 2]], []]));
        assert_eq!(size_of_axis(&x, 1).unwrap().as_integer("it").unwrap(), Some(2));
        table.check_error(size_of_axis(&x, 0), "no common length");
    }
}
