//! Joining each list of strings into one.

use serde::{Deserialize, Serialize};

use super::each_string::text_type;
use super::join::write_joined;
use super::last_axis::{reduce_lists, split_last};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::{Expr, Result, Type};

/// The strings along the last axis one after another, with `separator` between them.
pub fn reduce_join(x: &Expr, separator: &str) -> Result<Expr> {
    Expr::apply(ReduceJoin { separator: separator.to_owned(), skip_leading_blanks: false }, &[x])
}

/// [`reduce_join`] with no separator until there is some text before it, which is how TensorFlow
/// joins ragged lists and segments.
pub fn segment_join(x: &Expr, separator: &str) -> Result<Expr> {
    Expr::apply(ReduceJoin { separator: separator.to_owned(), skip_leading_blanks: true }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct ReduceJoin {
    separator: String,
    skip_leading_blanks: bool,
}

#[typetag::serde(name = "reduce_join")]
impl Operator for ReduceJoin {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let (_, outer) = split_last("reduce_join", text_type("reduce_join", x)?)?;
        Ok(x.ty().with_dims(outer))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let (separator, skips) = (self.separator.clone(), self.skip_leading_blanks);
        kernel(move |inputs, out| {
            let (strings, room) = (inputs[0].strings(), out.room);
            reduce_lists(inputs[0], out, |list, out| {
                let parts = list.map(|index| strings.get(index));
                write_joined(
                    parts.skip_while(|part| skips && part.is_empty()),
                    &separator,
                    room,
                    out,
                );
                Ok(())
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn joins_the_innermost_lists() {
        let mut table = Table::default();
        let words = table.column("string[*]?", json!([["a", "b"], [], ["a", null], null]));
        table.check(reduce_join(&words, "-"), json!(["a-b", "", null, null]));
        table.check(reduce_join(&literal(json!([["a", "b"], ["c"]])), ""), json!(["ab", "c"]));
        table.check(segment_join(&literal(json!(["", "a", ""])), "-"), json!("a-"));
        table.check_error(reduce_join(&literal(json!("a")), ""), "needs a list in each row");
    }
}
