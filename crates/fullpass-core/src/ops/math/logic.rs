//! Combining truth values, and the bits of integers.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, map_pairs, promote};
use crate::{Expr, Result, Storage, Type, bail};

/// A function of two bools, or of each bit of two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Connective {
    And,
    Or,
    Xor,
    /// Integers only. The count is clamped to the integer's width less one.
    ShiftLeft,
    /// Integers only. The count is clamped to the integer's width less one.
    ShiftRight,
}

/// Combines two bools, or two integers bit by bit. A null on either side gives a null.
pub fn logic(a: &Expr, connective: Connective, b: &Expr) -> Result<Expr> {
    let [a, b] = promote([a, b])?;
    elementwise::apply(Logic { connective }, &[&a, &b])
}

/// The opposite of each bool.
pub fn logical_not(x: &Expr) -> Result<Expr> {
    if x.dtype().storage() != Storage::Bool {
        bail!(Graph, "only a bool can be negated, not {}; compare it with something", x.dtype());
    }
    logic(x, Connective::Xor, &Expr::literal(true)?)
}

#[derive(Debug, Serialize, Deserialize)]
struct Logic {
    connective: Connective,
}

#[typetag::serde(name = "logic")]
impl Operator for Logic {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [a, b] = operands(inputs)?.each_ref().map(Node::dtype);
        let is_shift = matches!(self.connective, Connective::ShiftLeft | Connective::ShiftRight);
        if a != b || !(a.is_integer() || (a.storage() == Storage::Bool && !is_shift)) {
            bail!(Graph, "{:?} takes two bools or two integers, not {a} and {b}", self.connective);
        }
        elementwise::output_type(a, inputs)
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let (connective, dtype) = (self.connective, output.dtype);
        let top_bit =
            i64::from(dtype.integer_range().end().abs_diff(*dtype.integer_range().start()).ilog2());
        let combine = move |a: i64, b: i64| match connective {
            Connective::And => a & b,
            Connective::Or => a | b,
            Connective::Xor => a ^ b,
            Connective::ShiftLeft => dtype.wrap(a << b.clamp(0, top_bit)),
            Connective::ShiftRight => a >> b.clamp(0, top_bit),
        };
        if dtype.is_integer() {
            return kernel(move |inputs, out| map_pairs(inputs, out, combine));
        }
        kernel(move |x, out| map_pairs(x, out, |a: bool, b| combine(a.into(), b.into()) != 0))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn combines_bools_and_bits() {
        let mut table = Table::default();
        let a = table.column("bool?", json!([true, false, null]));
        let n = table.column("int8", json!([1, 6, -8]));
        table.check(logic(&a, Connective::Or, &literal(json!(false))), json!([true, false, null]));
        table.check(logical_not(&a), json!([false, true, null]));
        table.check(logic(&n, Connective::And, &literal(json!(3))), json!([1, 2, 0]));
        table.check(logic(&n, Connective::ShiftLeft, &literal(json!(9))), json!([-128, 0, 0]));
        table.check_error(logical_not(&n), "only a bool");
    }
}
