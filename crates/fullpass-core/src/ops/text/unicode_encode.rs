//! Code points into text.

use serde::{Deserialize, Serialize};

use super::last_axis::{reduce_lists, split_last};
use super::{Encoding, UnicodeErrors, UnicodeOptions};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::require_integers;
use crate::{DType, Expr, Result, Type, bail, error};

/// The string that the code points along the last axis spell. Only UTF-8 gives a `string`.
pub fn unicode_encode(x: &Expr, options: &UnicodeOptions) -> Result<Expr> {
    Expr::apply(UnicodeEncode(*options), &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct UnicodeEncode(UnicodeOptions);

#[typetag::serde(name = "unicode_encode")]
impl Operator for UnicodeEncode {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        require_integers(x, "code points")?;
        let (_, outer) = split_last("unicode_encode", x.ty())?;
        self.writer()?;
        let dtype = if self.0.encoding == Encoding::Utf8 { DType::String } else { DType::Bytes };
        Ok(x.ty().with_dims(outer).with_dtype(dtype))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let (options, write) = (self.0, self.writer()?);
        kernel(move |inputs, out| {
            reduce_lists(inputs[0], out, |list, out| {
                for &point in &inputs[0].slice::<i64>()[list] {
                    let character = u32::try_from(point).ok().and_then(char::from_u32);
                    if character.is_none() && options.errors == UnicodeErrors::Strict {
                        bail!(Data, "{point} is not the code point of a character");
                    }
                    if let Some(character) = character.or(options.stand_in()) {
                        write(character, out);
                    }
                }
                Ok(())
            })
        })
    }
}

impl UnicodeEncode {
    fn writer(&self) -> Result<fn(char, &mut Vec<u8>)> {
        let encoding = self.0.encoding;
        encoding
            .writer()
            .ok_or_else(|| error!(Graph, "{encoding:?} lacks most characters; use UTF-8"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::UnicodeErrors::*;
    use super::*;
    use crate::testing::Table;

    #[test]
    fn treats_bad_code_points_as_told() {
        let mut table = Table::default();
        let x = table.column("int32[*]?", json!([[97, 8364], [-1, 98, 0xD800], null]));
        let encode = |errors| unicode_encode(&x, &UnicodeOptions { errors, ..Default::default() });
        table.check(encode(Replace), json!(["a€", "\u{fffd}b\u{fffd}", null]));
        table.check(encode(Ignore), json!(["a€", "b", null]));
        table.check_error(encode(Strict), "record 2, column 'c0': -1 is not");
    }
}
