//! Text into code points.

use serde::{Deserialize, Serialize};

use super::Encoding;
use super::each_string::{expand, list_of_each, text_type};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::require_plain;
use crate::{DType, Expr, Result, Type, bail, quoted};

/// What becomes of bytes or numbers that are not Unicode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UnicodeErrors {
    /// The replacement character stands in.
    #[default]
    Replace,
    /// They are left out.
    Ignore,
    /// An error that names the record.
    Strict,
}

/// How text becomes code points and back.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct UnicodeOptions {
    /// How the bytes spell the characters.
    pub encoding: Encoding,
    /// What becomes of whatever is not Unicode.
    pub errors: UnicodeErrors,
    /// The character that stands in for it.
    pub replacement: char,
    /// Whether decoding also replaces, or with `Ignore` leaves out, the characters below a space.
    pub replace_controls: bool,
}

impl Default for UnicodeOptions {
    fn default() -> Self {
        Self {
            encoding: Encoding::default(),
            errors: UnicodeErrors::default(),
            replacement: char::REPLACEMENT_CHARACTER,
            replace_controls: false,
        }
    }
}

impl UnicodeOptions {
    /// What stands in for something that is not wanted, if anything does.
    pub(super) fn stand_in(self) -> Option<char> {
        (self.errors != UnicodeErrors::Ignore).then_some(self.replacement)
    }
}

/// The code points of each string, along a new last axis.
pub fn unicode_decode(x: &Expr, options: &UnicodeOptions) -> Result<Expr> {
    require_plain(x, "decode")?;
    Expr::apply(UnicodeDecode { options: *options, offsets: false }, &[x])
}

/// The byte at which each code point of [`unicode_decode`] starts.
pub fn unicode_offsets(x: &Expr, options: &UnicodeOptions) -> Result<Expr> {
    require_plain(x, "decode")?;
    Expr::apply(UnicodeDecode { options: *options, offsets: true }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct UnicodeDecode {
    options: UnicodeOptions,
    offsets: bool,
}

#[typetag::serde(name = "unicode_decode")]
impl Operator for UnicodeDecode {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let dtype = if self.offsets { DType::Int64 } else { DType::Int32 };
        Ok(list_of_each(text_type("unicode_decode", x)?).with_dtype(dtype))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let Self { options, offsets } = *self;
        kernel(move |inputs, out| {
            expand(inputs[0], out, |text, out| {
                let out = out.buffer::<i64>();
                decode(text, options, |at, point| {
                    out.extend(point.map(|point| if offsets { at as i64 } else { point as i64 }));
                })
            })
        })
    }
}

fn decode(
    text: &[u8],
    options: UnicodeOptions,
    mut emit: impl FnMut(usize, Option<char>),
) -> Result<()> {
    let mut start = 0;
    while start < text.len() {
        let (point, length) = options.encoding.read(&text[start..]);
        if point.is_none() && options.errors == UnicodeErrors::Strict {
            bail!(Data, "{} cannot be decoded at byte {start}", quoted(text));
        }
        let wanted = point.filter(|&point| !(options.replace_controls && point < ' '));
        emit(start, wanted.or(options.stand_in()));
        start += length;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::UnicodeErrors::*;
    use super::*;
    use crate::testing::Table;

    #[test]
    fn treats_bad_bytes_as_told() {
        let (table, x) = (Table::default(), Expr::literal(&b"\xC3\xA9\xE2\x82a\x01"[..]).unwrap());
        let options = |errors, replace_controls| UnicodeOptions {
            errors,
            replacement: '?',
            encoding: Encoding::Utf8,
            replace_controls,
        };
        table.check(unicode_decode(&x, &options(Replace, false)), json!([233, 63, 97, 1]));
        table.check(unicode_decode(&x, &options(Replace, true)), json!([233, 63, 97, 63]));
        table.check(unicode_offsets(&x, &options(Replace, false)), json!([0, 2, 4, 5]));
        table.check(unicode_offsets(&x, &options(Ignore, true)), json!([0, 4]));
        table.check_error(
            unicode_decode(&x, &options(Strict, false)),
            "cannot be decoded at byte 2",
        );
    }
}
