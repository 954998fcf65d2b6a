//! Writing numbers as text, as C's `printf` does.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::each_string::rewrite;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, begin};
use crate::{DType, Element, Expr, Result, Storage, Type, bail};

/// The largest width or precision.
const MAX_DIGITS: usize = 4096;

/// How [`as_string`] writes a value. By default a float has six decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NumberFormat {
    /// A float's decimals, or with `shortest` its significant digits. Text is cut to this many
    /// bytes if there is a width.
    pub precision: Option<usize>,
    /// Writes floats with an exponent, as `%e` does.
    pub scientific: bool,
    /// Chooses the notation by the exponent and drops trailing zeros, as `%g` does.
    pub shortest: bool,
    /// Pads to at least this many bytes.
    pub width: Option<usize>,
    /// One `printf` flag: `0` pads with zeros and `-` on the right, `+` or a space marks what is
    /// not negative, and `#` keeps the decimal point.
    pub fill: Option<char>,
}

/// Writes each element as text. Booleans are `true` and `false`.
pub fn as_string(x: &Expr, format: &NumberFormat) -> Result<Expr> {
    elementwise::apply(AsString { format: *format }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct AsString {
    format: NumberFormat,
}

#[typetag::serde(name = "as_string")]
impl Operator for AsString {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let (format, from) = (self.format, x.dtype());
        format.check(from)?;
        if from == DType::Timestamp {
            bail!(Graph, "as_string cannot take a timestamp; use format_datetime");
        }
        let is_cut = from.is_text() && format.width.and(format.precision).is_some();
        let dtype = if is_cut || from == DType::Bytes { DType::Bytes } else { DType::String };
        Ok(x.ty().with_dtype(dtype))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let (format, dtype) = (self.format, inputs[0].dtype());
        let width = format.width.unwrap_or(0);
        let is_signed = *dtype.integer_range().start() < 0;
        match dtype.storage() {
            Storage::Bool => write_each(|flag: bool, out| {
                out.extend_from_slice(if flag { b"true" } else { b"false" });
            }),
            Storage::Int if format == NumberFormat::default() => write_each(write_decimal),
            Storage::Int => write_each(move |value, out| format.integer(value, is_signed, out)),
            Storage::F32 => write_each(move |value: f32, out| format.float(value.into(), out)),
            Storage::F64 => write_each(move |value, out| format.float(value, out)),
            Storage::Bytes => kernel(move |x, out| {
                out.require_bytes(x[0].strings().entry_count().saturating_mul(width))?;
                rewrite(x[0], out, |text, out| format.text(text, out))
            }),
        }
    }

    fn shortcut(&self, inputs: &[Node], _: &Type) -> Option<Node> {
        (inputs[0].dtype().is_text() && self.format.width.is_none()).then(|| inputs[0].clone())
    }
}

fn write_each<T: Element>(
    write: impl Fn(T, &mut Vec<u8>) + Send + Sync + 'static,
) -> Result<Kernel> {
    kernel(move |inputs, out| {
        begin(inputs, out)?;
        let (room, strings) = (out.room, out.strings_mut());
        inputs[0].slice().iter().try_for_each(|&value| {
            strings.push_with(|out| {
                write(value, out);
                room.check(out.len())
            })
        })
    })
}

#[inline]
fn write_decimal(value: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

impl NumberFormat {
    fn check(&self, dtype: DType) -> Result<()> {
        if self.scientific && self.shortest {
            bail!(Graph, "as_string cannot be both scientific and shortest; choose one");
        }
        if !dtype.is_float() && !dtype.is_text() {
            if self.scientific || self.shortest {
                bail!(Graph, "scientific and shortest are for floats, not {dtype}");
            }
            if self.precision.is_some() {
                bail!(Graph, "precision is for floats, not {dtype}");
            }
        }
        if let Some(fill) = self.fill.filter(|&fill| !" +-0#".contains(fill)) {
            bail!(Graph, "fill must be one of ' ', '+', '-', '0' and '#', not {fill:?}");
        }
        if self.width.max(self.precision) > Some(MAX_DIGITS) {
            bail!(Graph, "width and precision cannot be above {MAX_DIGITS}");
        }
        Ok(())
    }

    fn integer(&self, value: i64, is_signed: bool, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend(self.sign(value < 0).filter(|_| is_signed));
        let digits = out.len();
        out.extend_from_slice(itoa::Buffer::new().format(value.unsigned_abs()).as_bytes());
        self.pad(start, Some(digits), out);
    }

    fn float(&self, value: f64, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend(self.sign(value.is_sign_negative()));
        let digits = out.len();
        if value.is_finite() {
            self.magnitude(value.abs(), out);
        } else {
            out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
        }
        self.pad(start, value.is_finite().then_some(digits), out);
    }

    fn text(&self, text: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(&text[..text.len().min(self.precision.unwrap_or(usize::MAX))]);
        self.pad(start, None, out);
    }

    fn sign(&self, is_negative: bool) -> Option<u8> {
        match self.fill {
            _ if is_negative => Some(b'-'),
            Some(mark @ ('+' | ' ')) => Some(mark as u8),
            _ => None,
        }
    }

    fn magnitude(&self, value: f64, out: &mut Vec<u8>) {
        let (start, precision) = (out.len(), self.precision.unwrap_or(6));
        let mut exponent = None;
        if self.shortest {
            let decimals = precision.saturating_sub(1);
            let power = write_mantissa(value, decimals, out);
            if (-4..=decimals as i64).contains(&power) {
                out.truncate(start);
                write_fixed(value, (decimals as i64 - power) as usize, out);
            } else {
                exponent = Some(power);
            }
        } else if self.scientific {
            exponent = Some(write_mantissa(value, precision, out));
        } else {
            write_fixed(value, precision, out);
        }
        match (self.fill == Some('#'), out[start..].contains(&b'.')) {
            (true, false) => out.push(b'.'),
            (false, true) if self.shortest => {
                while out.pop_if(|digit| *digit == b'0').is_some() {}
                out.pop_if(|last| *last == b'.');
            }
            _ => {}
        }
        if let Some(exponent) = exponent {
            write!(out, "e{exponent:+03}").expect("writing to memory succeeds");
        }
    }

    /// Widens what was written from `start` on. Zeros go in at `digits`, if there are any.
    fn pad(&self, start: usize, digits: Option<usize>, out: &mut Vec<u8>) {
        let missing = self.width.unwrap_or(0).saturating_sub(out.len() - start);
        let (at, byte) = match (self.fill, digits) {
            (Some('-'), _) => (out.len(), b' '),
            (Some('0'), Some(digits)) => (digits, b'0'),
            _ => (start, b' '),
        };
        out.resize(out.len() + missing, byte);
        out[at..].rotate_right(missing);
    }
}

fn write_fixed(value: f64, decimals: usize, out: &mut Vec<u8>) {
    write!(out, "{value:.decimals$}").expect("writing to memory succeeds");
}

/// Writes the digits of `value` in scientific notation, and returns the exponent.
fn write_mantissa(value: f64, decimals: usize, out: &mut Vec<u8>) -> i64 {
    write!(out, "{value:.decimals$e}").expect("writing to memory succeeds");
    let mark = memchr::memrchr(b'e', out).expect("scientific notation has an exponent");
    let exponent = String::from_utf8_lossy(&out[mark + 1..]).parse();
    out.truncate(mark);
    exponent.expect("an exponent is an integer")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::testing::Table;

    fn written(x: &Expr, format: Json) -> Result<Expr> {
        as_string(x, &serde_json::from_value(format).unwrap())
    }

    #[test]
    fn writes_floats_as_printf_does() {
        let mut table = Table::default();
        let x = table.column("float32[*]", json!([[0, -2.5, 1e-5, 123456.789, 1e6, "-inf"]]));
        for (format, expected) in [
            (json!({}), "0.000000|-2.500000|0.000010|123456.789062|1000000.000000|-inf"),
            (json!({"precision": 0, "fill": "#"}), "0.|-2.|0.|123457.|1000000.|-inf"),
            (
                json!({"precision": 1, "scientific": true}),
                "0.0e+00|-2.5e+00|1.0e-05|1.2e+05|1.0e+06|-inf",
            ),
            (json!({"shortest": true}), "0|-2.5|1e-05|123457|1e+06|-inf"),
            (
                json!({"shortest": true, "precision": 0, "fill": "+"}),
                "+0|-2|+1e-05|+1e+05|+1e+06|-inf",
            ),
            (
                json!({"precision": 1, "width": 6, "fill": "0"}),
                "0000.0|-002.5|0000.0|123456.8|1000000.0|  -inf",
            ),
        ] {
            table.check(written(&x, format), json!([expected.split('|').collect::<Vec<_>>()]));
        }
    }

    #[test]
    fn pads_integers_and_text() {
        let mut table = Table::default();
        let n = table.column("int64?", json!([-12, 7, null]));
        let flag = table.column("bool", json!([true, false, true]));
        let word = table.column("string", json!(["a", "abc", ""]));
        table.check(written(&n, json!({})), json!(["-12", "7", null]));
        table.check(written(&n, json!({"width": 4, "fill": "0"})), json!(["-012", "0007", null]));
        table.check(written(&n, json!({"width": 4, "fill": "-"})), json!(["-12 ", "7   ", null]));
        table.check(written(&flag, json!({"width": 9})), json!(["true", "false", "true"]));
        table.check(written(&word, json!({"width": 2, "precision": 2})), json!([" a", "ab", "  "]));
        table.check_error(written(&n, json!({"precision": 2})), "precision is for floats");
        table.check_error(written(&n, json!({"fill": "x"})), "fill must be one of");
    }
}
