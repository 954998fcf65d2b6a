//! A constant, repeated in every row.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Level, Node, Operator, kernel, operands};
use crate::{Expr, Result, Type};

/// Repeats a constant in every row. A column is returned as it is.
pub fn per_row(x: &Expr) -> Result<Expr> {
    if x.is_constant() { Expr::apply(PerRow, &[x]) } else { Ok(x.clone()) }
}

/// Repeats the constants among `inputs` in every row, if any other input is a column.
pub fn at_one_level(inputs: &[&Expr]) -> Result<Vec<Expr>> {
    let all_constant = inputs.iter().all(|input| input.is_constant());
    inputs.iter().map(|&x| if all_constant { Ok(x.clone()) } else { per_row(x) }).collect()
}

#[derive(Debug, Serialize, Deserialize)]
struct PerRow;

#[typetag::serde(name = "per_row")]
impl Operator for PerRow {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        Ok(x.ty().clone())
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let rows = out.rows();
            if out.shape.rank() == 0 {
                return out.try_repeat(inputs[0], 0, rows);
            }
            out.require_bytes(rows.saturating_mul(inputs[0].size()))?;
            (0..rows).for_each(|_| out.extend_items(inputs[0], 0, 0..1));
            Ok(())
        })
    }

    fn shortcut(&self, inputs: &[Node], _: &Type) -> Option<Node> {
        (!inputs[0].is_constant()).then(|| inputs[0].clone())
    }

    fn level(&self, _: &[Node]) -> Level {
        Level::Row
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn repeats_a_constant_of_any_shape() {
        let mut table = Table::default();
        table.column("int64", json!([0, 0]));
        table.check(per_row(&literal(json!("a"))), json!(["a", "a"]));
        table.check(per_row(&literal(json!([[1], []]))), json!([[[1], []], [[1], []]]));
    }
}
