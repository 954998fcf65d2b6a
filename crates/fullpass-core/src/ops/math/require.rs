//! A value that is refused wherever a condition fails.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, Property, kernel, operands};
use crate::ops::elementwise::{self, copy_shape, source_index};
use crate::{DType, Expr, Result, Type, bail, error};

/// `x`, or an error with `message` at the first element whose `condition` is false. A null
/// condition passes.
pub fn require(x: &Expr, condition: &Expr, message: String) -> Result<Expr> {
    elementwise::apply(Require { message }, &[x, condition])
}

#[derive(Debug, Serialize, Deserialize)]
struct Require {
    message: String,
}

#[typetag::serde(name = "require")]
impl Operator for Require {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, condition] = operands(inputs)?;
        if condition.dtype() != DType::Bool {
            bail!(Graph, "a condition must be bool, not {}", condition.dtype());
        }
        Ok(elementwise::output_type(x.dtype(), inputs)?.with_nullable(x.ty().nullable))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let message = self.message.clone();
        kernel(move |inputs, out| {
            let (x, condition, count) = (inputs[0], inputs[1], copy_shape(inputs, out)?);
            let fails = |at: usize| !condition.slice::<bool>()[at] && !condition.nulls.get(at);
            if let Some(index) = (0..count).find(|&index| fails(source_index(condition, index))) {
                return Err(error!(Data, "{message}").at_row(out.shape.row_of_element(index)));
            }
            if x.values.len() == count {
                out.extend_elements(x, 0..count);
            } else {
                out.try_repeat(x, 0, count)?;
            }
            Ok(())
        })
    }

    fn property(&self) -> Option<Property> {
        Some(Property::Stretches)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn names_the_first_record_that_fails() {
        let mut table = Table::default();
        let x = table.column("string", json!(["a", "b"]));
        let passes = table.column("bool?", json!([true, null]));
        let fails = table.column("bool", json!([true, false]));
        table.check(require(&x, &passes, "no".into()), json!(["a", "b"]));
        table.check_error(require(&x, &fails, "no".into()), "record 2, column 'c0', 'c2': no");
    }
}
