//! An order that looks random and depends on the tokens alone.

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::check_token_list;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::begin;
use crate::tokens::for_each_element;
use crate::{DType, Expr, Result, Type};

/// The positions that sort a constant list of tokens by rising SHA-1.
pub fn sha1_order(tokens: &Expr) -> Result<Expr> {
    Expr::apply(Sha1Order, &[tokens])
}

#[derive(Debug, Serialize, Deserialize)]
struct Sha1Order;

#[typetag::serde(name = "sha1_order")]
impl Operator for Sha1Order {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [tokens] = operands(inputs)?;
        check_token_list(tokens, "the tokens to shuffle")?;
        Ok(tokens.ty().with_dtype(DType::Int64))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let mut digests: Vec<([u8; 20], usize)> = Vec::with_capacity(begin(inputs, out)?);
            for_each_element(inputs[0], |position, token| {
                digests.push((Sha1::digest(token.bytes()).into(), position));
            });
            digests.sort_unstable();
            out.buffer::<i64>().extend(digests.iter().map(|&(_, position)| position as i64));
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
    fn integers_hash_as_their_digits() {
        // The digests of "1", "2" and "3" start with 356a, da4b and 77de.
        for tokens in [json!(["1", "2", "3"]), json!([1, 2, 3])] {
            Table::default().check(sha1_order(&literal(tokens)), json!([0, 2, 1]));
        }
    }
}
