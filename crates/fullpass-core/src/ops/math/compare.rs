//! Comparing numbers and strings.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, begin, map_pairs, promote, source_index};
use crate::{DType, Element, Expr, Result, Storage, Type, bail};

/// A relation between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// Whether `a` stands in `relation` to `b`. NaN equals nothing, and strings compare by bytes.
pub fn compare(a: &Expr, relation: Comparison, b: &Expr) -> Result<Expr> {
    let [a, b] = promote([a, b])?;
    elementwise::apply(Compare { relation }, &[&a, &b])
}

#[derive(Debug, Serialize, Deserialize)]
struct Compare {
    relation: Comparison,
}

#[typetag::serde(name = "compare")]
impl Operator for Compare {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [a, b] = operands(inputs)?;
        if a.dtype() != b.dtype() {
            bail!(Graph, "cannot compare {} with {}", a.dtype(), b.dtype());
        }
        elementwise::output_type(DType::Bool, inputs)
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let relation = self.relation;
        match inputs[0].dtype().storage() {
            Storage::Bool => fixed_width::<bool>(relation),
            Storage::Int => fixed_width::<i64>(relation),
            Storage::F32 => fixed_width::<f32>(relation),
            Storage::F64 => fixed_width::<f64>(relation),
            Storage::Bytes => kernel(move |inputs, out| {
                let count = begin(inputs, out)?;
                let at = |side: usize, i| inputs[side].strings().get(source_index(inputs[side], i));
                out.buffer().extend((0..count).map(|i| relation.holds(at(0, i), at(1, i))));
                Ok(())
            }),
        }
    }
}

impl Comparison {
    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterEqual => a >= b,
        }
    }
}

fn fixed_width<T: Element>(relation: Comparison) -> Result<Kernel> {
    kernel(move |inputs, out| map_pairs(inputs, out, move |a: T, b: T| relation.holds(a, b)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Comparison::*;
    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn a_literal_takes_the_dtype_of_the_column() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([0.1, "NaN", null]));
        let small = table.column("uint8", json!([0, 1, 255]));
        table.check(compare(&x, Equal, &literal(json!(0.1))), json!([true, false, null]));
        table.check(compare(&x, NotEqual, &x), json!([false, true, null]));
        table.check(compare(&small, Less, &literal(json!(256))), json!([true, true, true]));
        table.check(compare(&small, Greater, &literal(json!(0.5))), json!([false, true, true]));
    }

    #[test]
    fn strings_compare_only_with_strings() {
        let mut table = Table::default();
        let word = table.column("bytes", json!(["a", "b"]));
        table.check(compare(&literal(json!("b")), LessEqual, &word), json!([false, true]));
        table.check_error(
            compare(&word, Equal, &literal(json!(1))),
            "cannot combine bytes with int64",
        );
    }
}
