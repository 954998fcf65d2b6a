//! Testing strings against a regular expression.

use serde::{Deserialize, Serialize};

use super::each_string::{measure, text_type};
use super::re2;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::{DType, Expr, Result, Type};

/// Whether the whole of each string matches `pattern`, in RE2's syntax.
pub fn regex_full_match(x: &Expr, pattern: &str) -> Result<Expr> {
    elementwise::apply(RegexFullMatch { pattern: pattern.to_owned() }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct RegexFullMatch {
    pattern: String,
}

#[typetag::serde(name = "regex_full_match")]
impl Operator for RegexFullMatch {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        re2::compile_anchored(&self.pattern)?;
        Ok(text_type("regex_full_match", x)?.with_dtype(DType::Bool))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let regex = re2::compile_anchored(&self.pattern)?;
        kernel(move |inputs, out| measure(inputs[0], out, |text| regex.is_match(text)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn any_alternative_may_cover_the_whole_string() {
        let mut table = Table::default();
        let x = table.column("string?", json!(["ab", "abc", "ab\n", null]));
        table.check(regex_full_match(&x, "a|ab"), json!([true, false, false, null]));
        table.check_error(regex_full_match(&x, r"(a)\1"), r"no backreferences such as \1");
    }
}
