//! A token's rank among its equals.

use serde::{Deserialize, Serialize};

use super::check_token_list;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::begin;
use crate::tokens::{TokenMap, for_each_element};
use crate::{DType, Expr, Result, Type};

/// For each token of a constant list, the number of equal ones before it.
pub fn occurrence(tokens: &Expr) -> Result<Expr> {
    Expr::apply(Occurrence, &[tokens])
}

#[derive(Debug, Serialize, Deserialize)]
struct Occurrence;

#[typetag::serde(name = "occurrence")]
impl Operator for Occurrence {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [tokens] = operands(inputs)?;
        check_token_list(tokens, "the keys")?;
        Ok(tokens.ty().with_dtype(DType::Int64))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            begin(inputs, out)?;
            let (mut seen, ranks) = (TokenMap::default(), out.buffer::<i64>());
            for_each_element(inputs[0], |_, token| {
                let count = seen.entry(token, || 0);
                ranks.push(*count);
                *count += 1;
            });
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
    fn counts_the_earlier_equals_of_a_constant() {
        let mut table = Table::default();
        let column = table.column("int64[*]", json!([[1]]));
        table.check(occurrence(&literal(json!([7, 8, 7, 7, 8]))), json!([0, 0, 1, 2, 1]));
        table.check_error(occurrence(&column), "must be a constant list");
    }
}
