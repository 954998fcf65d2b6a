//! Any column as a list of any length.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::inverses;
use crate::{Dim, Expr, Result, Type};

/// `x` with a ragged first axis. A scalar becomes a list of one, or of none if it is null.
pub fn as_list(x: &Expr) -> Result<Expr> {
    Ok(Expr::apply(AsList, &[x])?.with_sparse(x.sparse().cloned()))
}

#[derive(Debug, Serialize, Deserialize)]
struct AsList;

#[typetag::serde(name = "as_list")]
impl Operator for AsList {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        Ok(match x.dims.split_first() {
            Some((_, inner)) => x.with_dims([&[Dim::Ragged], inner].concat()),
            None => Type::new(x.dtype, [Dim::Ragged]),
        })
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let x = inputs[0];
            if x.shape.rank() == 0 {
                let is_present = |row: &usize| !x.nulls.get(*row);
                (0..x.rows())
                    .for_each(|row| out.shape.axes[0].push_length(is_present(&row).into()));
                if x.nulls.any() {
                    out.values.take_from(&x.values, (0..x.rows()).filter(is_present));
                } else {
                    out.values.extend_from(&x.values, 0..x.rows());
                }
                return Ok(());
            }
            for row in 0..x.rows() {
                if x.is_null_row(row) {
                    out.shape.axes[0].push_length(0);
                } else {
                    out.extend_items(x, 0, row..row + 1);
                }
            }
            Ok(())
        })
    }

    fn inverse(&self, inputs: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        if inputs[0].ty().rank() > 0 {
            Ok(Some(y.clone()))
        } else {
            inverses::only_item(y).map(Some)
        }
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        (inputs[0].ty() == output).then(|| inputs[0].clone())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn a_null_scalar_is_an_empty_list() {
        let mut table = Table::default();
        let word = table.column("string?", json!(["a", null]));
        let pair = table.column("int64[2]?", json!([[1, null], null]));
        table.check(as_list(&word), json!([["a"], []]));
        table.check(as_list(&pair), json!([[1, null], null]));
    }
}
