//! Finding nulls.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, Property, kernel, operands};
use crate::ops::elementwise::{self, copy_shape};
use crate::{DType, Expr, Result, Type};

/// Whether each element of `x` is null. NaN is a value, not a null.
pub fn is_missing(x: &Expr) -> Result<Expr> {
    elementwise::apply(IsMissing, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct IsMissing;

#[typetag::serde(name = "is_missing")]
impl Operator for IsMissing {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        Ok(Type::new(DType::Bool, x.ty().dims.clone()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let count = copy_shape(inputs, out)?;
            out.buffer().extend_from_slice(inputs[0].nulls.flags());
            out.buffer().resize(count, false);
            Ok(())
        })
    }

    fn property(&self) -> Option<Property> {
        Some(Property::Flags { missing: true })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn nan_is_not_missing() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([null, "NaN", 1]));
        table.check(is_missing(&x), json!([true, false, false]));
    }
}
