//! Base64 in its web-safe alphabet, with `-` and `_`.

use ::base64::Engine;
use ::base64::alphabet::URL_SAFE;
use ::base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::{Deserialize, Serialize};

use super::each_string::{text_type, try_write};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::{DType, Expr, Result, Type, error, quoted};

/// Each string in web-safe base64, with `=` to a multiple of four characters if `pad` is set.
pub fn encode_base64(x: &Expr, pad: bool) -> Result<Expr> {
    elementwise::apply(Base64 { direction: Direction::Encode { pad } }, &[x])
}

/// The bytes that each string of web-safe base64 stands for, padded or not.
pub fn decode_base64(x: &Expr) -> Result<Expr> {
    elementwise::apply(Base64 { direction: Direction::Decode }, &[x])
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Encode { pad: bool },
    Decode,
}

#[derive(Debug, Serialize, Deserialize)]
struct Base64 {
    direction: Direction,
}

#[typetag::serde(name = "base64")]
impl Operator for Base64 {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let dtype = if self.direction == Direction::Decode { DType::Bytes } else { DType::String };
        Ok(text_type("base64", x)?.with_dtype(dtype))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let direction = self.direction;
        let config = GeneralPurposeConfig::new()
            .with_encode_padding(direction == Direction::Encode { pad: true })
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true);
        let engine = GeneralPurpose::new(&URL_SAFE, config);
        kernel(move |inputs, out| {
            try_write(inputs, out, |index, out| {
                let text = inputs[0].strings().get(index);
                if direction == Direction::Decode {
                    let invalid = |_| error!(Data, "{} is not web-safe base64", quoted(text));
                    return engine.decode_vec(text, out).map_err(invalid);
                }
                let start = out.len();
                out.resize(start + text.len().div_ceil(3) * 4, 0);
                let length = engine.encode_slice(text, &mut out[start..]);
                out.truncate(start + length.expect("there is room for the padded form"));
                Ok(())
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn goes_both_ways_with_and_without_padding() {
        let mut table = Table::default();
        let x = table.column("string?", json!(["a?>~", "", null]));
        table.check(encode_base64(&x, false), json!(["YT8-fg", "", null]));
        table.check(encode_base64(&x, true), json!(["YT8-fg==", "", null]));
        for pad in [false, true] {
            table.check(decode_base64(&encode_base64(&x, pad).unwrap()), json!(["a?>~", "", null]));
        }
        table.check_error(decode_base64(&x), "\"a?>~\" is not web-safe base64");
    }
}
