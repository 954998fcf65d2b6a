//! Parts of strings, by position.

use serde::{Deserialize, Serialize};

use super::Unit;
use super::each_string::{text_type, try_write};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, source_index};
use crate::ops::lists::require_integers;
use crate::{Expr, Result, Type, bail, quoted};

/// How [`substr`] reads its positions.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SubstrOptions {
    /// What the start and the length count.
    pub unit: Unit,
    /// Whether a start outside the string is an error. Otherwise it moves to the nearer end.
    pub strict: bool,
}

/// Up to `length` units of each string from `start` on. A negative start counts from the end,
/// and a negative length takes all the rest.
pub fn substr(x: &Expr, start: &Expr, length: &Expr, options: &SubstrOptions) -> Result<Expr> {
    elementwise::apply(Substr(*options), &[x, start, length])
}

#[derive(Debug, Serialize, Deserialize)]
struct Substr(SubstrOptions);

#[typetag::serde(name = "substr")]
impl Operator for Substr {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, start, length] = operands(inputs)?;
        require_integers(start, "substr's positions")?;
        require_integers(length, "substr's lengths")?;
        elementwise::output_type(self.0.unit.piece_dtype(text_type("substr", x)?.dtype), inputs)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let options = self.0;
        kernel(move |inputs, out| {
            try_write(inputs, out, |index, out| {
                let text = inputs[0].strings().get(source_index(inputs[0], index));
                let [start, length] =
                    [inputs[1], inputs[2]].map(|x| x.slice::<i64>()[source_index(x, index)]);
                out.extend_from_slice(options.cut(text, start, length)?);
                Ok(())
            })
        })
    }
}

impl SubstrOptions {
    #[inline]
    fn cut(self, text: &[u8], start: i64, length: i64) -> Result<&[u8]> {
        let distance = start.unsigned_abs() as usize;
        let (offset, nearer_end) = match start {
            0.. => (self.unit.forward(text, distance), text.len()),
            _ => (self.unit.backward(text, distance), 0),
        };
        if self.strict && offset.is_none() {
            bail!(Data, "substr cannot start at {start}, which is outside {}", quoted(text));
        }
        let rest = &text[offset.unwrap_or(nearer_end)..];
        let end = usize::try_from(length).ok().and_then(|length| self.unit.forward(rest, length));
        Ok(&rest[..end.unwrap_or(rest.len())])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::DType;
    use crate::testing::{Table, literal};

    #[test]
    fn cuts_characters_from_either_end() {
        let mut table = Table::default();
        let start = table.column("int64?", json!([0, 1, 3, 4, -1, -9, null]));
        let cut = |length, strict| {
            let options = SubstrOptions { strict, ..Default::default() };
            substr(&literal(json!("aéb")), &start, &literal(json!(length)), &options)
        };
        table.check(cut(2, false), json!(["aé", "éb", "", "", "b", "aé", null]));
        table.check(cut(-1, false), json!(["aéb", "éb", "", "", "b", "aéb", null]));
        table.check_error(cut(2, true), "record 4, column 'c0': substr cannot start at 4");
    }

    #[test]
    fn cutting_bytes_gives_bytes() {
        let [x, one] = [json!("aéb"), json!(1)].map(literal);
        let piece = substr(&x, &one, &one, &SubstrOptions { unit: Unit::Byte, strict: true });
        let piece = piece.unwrap();
        assert_eq!(piece.dtype(), DType::Bytes);
        assert_eq!(piece.value().unwrap().strings().get(0), b"\xC3");
    }
}
