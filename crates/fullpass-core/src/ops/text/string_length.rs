//! The lengths of strings.

use serde::{Deserialize, Serialize};

use super::characters::{Unit, is_leading};
use super::each_string::{measure, text_type};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::{DType, Expr, Result, Type};

/// The length of each string.
pub fn string_length(x: &Expr, unit: Unit) -> Result<Expr> {
    elementwise::apply(StringLength { unit }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct StringLength {
    unit: Unit,
}

#[typetag::serde(name = "string_length")]
impl Operator for StringLength {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        Ok(text_type("string_length", x)?.with_dtype(DType::Int64))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let characters = |text: &[u8]| text.iter().filter(|&&byte| is_leading(byte)).count() as i64;
        match self.unit {
            Unit::Byte => kernel(|inputs, out| measure(inputs[0], out, |text| text.len() as i64)),
            Unit::Character => kernel(move |inputs, out| measure(inputs[0], out, characters)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn counts_either_unit() {
        let mut table = Table::default();
        let x = table.column("string[*]?", json!([["a€", ""], [null], null]));
        table.check(string_length(&x, Unit::Character), json!([[2, 0], [null], null]));
        table.check(string_length(&x, Unit::Byte), json!([[4, 0], [null], null]));
    }
}
