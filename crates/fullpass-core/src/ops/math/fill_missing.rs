//! Replacing nulls.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, copy_shape, promote, source_index};
use crate::{Element, Expr, Result, Tensor, Type, bail, match_values};

/// `x` with each null replaced by `fill`. A missing list becomes an empty one.
pub fn fill_missing(x: &Expr, fill: &Expr) -> Result<Expr> {
    let [x, fill] = promote([x, fill])?;
    elementwise::apply(FillMissing, &[&x, &fill])
}

#[derive(Debug, Serialize, Deserialize)]
struct FillMissing;

#[typetag::serde(name = "fill_missing")]
impl Operator for FillMissing {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, fill] = operands(inputs)?;
        if x.dtype() != fill.dtype() {
            bail!(Graph, "cannot fill {} with {}", x.dtype(), fill.dtype());
        }
        let nullable = x.ty().nullable && fill.ty().nullable;
        Ok(elementwise::output_type(x.dtype(), inputs)?.with_nullable(nullable))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let (x, fill) = (inputs[0], inputs[1]);
            let count = copy_shape(inputs, out)?;
            if x.values.len() == count && fill.values.len() == 1 && !fill.nulls.any() {
                return fill_with_one(x, fill, out);
            }
            for index in 0..count {
                let source = if x.nulls.get(source_index(x, index)) { fill } else { x };
                out.try_repeat(source, source_index(source, index), 1)?;
            }
            Ok(())
        })
    }

    /// A gap stays filled.
    fn inverse(&self, _: &[Expr], at: usize, y: &Expr) -> Result<Option<Expr>> {
        Ok((at == 0).then(|| y.clone()))
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let x = &inputs[0];
        (!x.ty().nullable && x.ty() == output && x.level() >= inputs[1].level()).then(|| x.clone())
    }

    fn marks_absent_rows(&self) -> bool {
        true
    }
}

fn fill_with_one(x: &Tensor, fill: &Tensor, out: &mut Tensor) -> Result<()> {
    fn blend<T: Element>(out: &mut Vec<T>, x: &[T], nulls: &[bool], fill: T) {
        out.extend(x.iter().zip(nulls).map(|(&value, &null)| if null { fill } else { value }));
        out.extend_from_slice(&x[out.len()..]);
    }
    let (nulls, room) = (x.nulls.flags(), out.room);
    match_values!(&mut out.values,
        elements => blend(elements, x.slice(), nulls, fill.slice()[0]),
        strings => {
            let (text, fill) = (x.strings(), fill.strings().get(0));
            // Coded strings take the fill once. Gaps are counted only if they could be too many.
            if text.codes().is_none() && nulls.len().saturating_mul(fill.len()) > room.bytes() {
                room.check(x.nulls.positions().count().saturating_mul(fill.len()))?;
            }
            strings.replace_from(text, nulls, fill);
        },
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn fills_from_a_constant_or_another_column() {
        let mut table = Table::default();
        let n = table.column("int64?", json!([null, 2, null]));
        let other = table.column("int64?", json!([7, 8, null]));
        let tags = table.column("string[*]?", json!([["a", null], null, []]));
        table.check(fill_missing(&n, &literal(json!(0))), json!([0, 2, 0]));
        table.check(fill_missing(&n, &literal(json!(0.5))), json!([0.5, 2.0, 0.5]));
        table.check(fill_missing(&n, &other), json!([7, 2, null]));
        table.check(fill_missing(&tags, &literal(json!("?"))), json!([["a", "?"], [], []]));
    }
}
