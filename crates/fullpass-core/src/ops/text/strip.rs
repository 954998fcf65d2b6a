//! Removing white space from the ends of strings.

use serde::{Deserialize, Serialize};

use super::Alphabet;
use super::each_string::{rewrite, text_type};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::{Expr, Result, Type};

/// Each string without white space at either end.
pub fn strip(x: &Expr, alphabet: Alphabet) -> Result<Expr> {
    elementwise::apply(Strip { alphabet }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Strip {
    alphabet: Alphabet,
}

#[typetag::serde(name = "strip")]
impl Operator for Strip {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        text_type("strip", x).cloned()
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let alphabet = self.alphabet;
        kernel(move |inputs, out| {
            rewrite(inputs[0], out, |text, out| out.extend_from_slice(alphabet.trim(text)))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn follows_the_chosen_alphabet() {
        let mut table = Table::default();
        let x = table.column("string", json!(["\t\u{b} a b\r\n", " \u{a0}é\u{3000} ", "  "]));
        table.check(strip(&x, Alphabet::Ascii), json!(["a b", "\u{a0}é\u{3000}", ""]));
        table.check(strip(&x, Alphabet::Unicode), json!(["a b", "é", ""]));
    }
}
