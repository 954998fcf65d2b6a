//! Parsing numbers.

use serde::{Deserialize, Serialize};

use super::Alphabet;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, try_each};
use crate::{DType, Element, Expr, Result, Type, bail, error, quoted};

/// Parses each string as a number of `dtype`, ignoring ASCII white space around it.
///
/// An integer is decimal digits with an optional sign. A float is whatever C's `strtod` reads in
/// full, and is infinite if too large. Anything else is an error that names the record.
pub fn to_number(x: &Expr, dtype: DType) -> Result<Expr> {
    elementwise::apply(ToNumber { dtype }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct ToNumber {
    dtype: DType,
}

#[typetag::serde(name = "to_number")]
impl Operator for ToNumber {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        if !self.dtype.is_numeric() {
            bail!(Graph, "to_number gives integers or floats, not {}", self.dtype);
        }
        if !x.dtype().is_text() {
            bail!(Graph, "to_number needs strings, not {}; convert it with cast", x.dtype());
        }
        Ok(x.ty().with_dtype(self.dtype))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        match self.dtype {
            dtype @ DType::Float32 => parse_each(dtype, |text| {
                let rare = || Some(rare_float(text, |digits| (digits as f32).into())? as f32);
                fast_float2::parse(text).ok().or_else(rare)
            }),
            dtype @ DType::Float64 => parse_each(dtype, |text| {
                fast_float2::parse(text).ok().or_else(|| rare_float(text, |digits| digits as f64))
            }),
            dtype => parse_each(dtype, move |text| {
                let integer: i64 = str::from_utf8(text).ok()?.parse().ok()?;
                dtype.integer_range().contains(&integer).then_some(integer)
            }),
        }
    }
}

fn parse_each<T: Element>(
    dtype: DType,
    parse: impl Fn(&[u8]) -> Option<T> + Send + Sync + 'static,
) -> Result<Kernel> {
    kernel(move |inputs, out| {
        try_each(inputs, out, |index| {
            let text = inputs[0].strings().get(index);
            parse(Alphabet::Ascii.trim(text))
                .ok_or_else(|| error!(Data, "cannot read {} as {dtype}", quoted(text)))
        })
    })
}

/// Reads `nan(payload)` or a hexadecimal float, whose digits `round` gives the wanted precision.
#[cold]
fn rare_float(text: &[u8], round: fn(u64) -> f64) -> Option<f64> {
    let text = str::from_utf8(text).ok()?.to_ascii_lowercase();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['+', '-']).unwrap_or(&text);
    if let Some(payload) = text.strip_prefix("nan(").and_then(|rest| rest.strip_suffix(')')) {
        return payload.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_').then_some(f64::NAN);
    }
    let text = text.strip_prefix("0x")?;
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0_u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa.leading_zeros() >= 4 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits beyond 60 bits can only break a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let exponent = exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    (whole.len() + fraction.len() > 0).then(|| sign * libm::ldexp(round(mantissa), exponent))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    fn parse(text: &str, dtype: DType) -> Result<serde_json::Value> {
        Table::default().eval(to_number(&Expr::literal(text).unwrap(), dtype))
    }

    #[test]
    fn reads_what_tensorflow_reads() {
        for (text, expected) in [
            ("\u{b} +1. \n", json!(1.0)),
            ("-.5E+1", json!(-5.0)),
            ("1e40", json!("inf")),
            ("-Infinity", json!("-inf")),
            ("NaN(1a_)", json!("NaN")),
            ("-0X1.8p1", json!(-3.0)),
            ("0x10000000000000000p-64", json!(1.0)),
        ] {
            assert_eq!(parse(text, DType::Float32).unwrap(), expected, "{text}");
        }
        assert_eq!(parse(" +007 ", DType::Int32).unwrap(), json!(7));
    }

    #[test]
    fn refuses_what_tensorflow_refuses() {
        for text in ["", "+-1", "- 1", ".", "1e", "0x", "0x1p", "0x-1", "infinit", "nan(", "1_0"] {
            assert!(parse(text, DType::Float64).is_err(), "{text}");
        }
        for text in ["", "1.", "1e3", "0x10", "2147483648", "1 2"] {
            assert!(parse(text, DType::Int32).is_err(), "{text}");
        }
    }

    #[test]
    fn skips_nulls_and_names_a_bad_value() {
        let mut table = Table::default();
        let x = table.column("string?", json!([null, "1.5"]));
        table.check(to_number(&x, DType::Float64), json!([null, 1.5]));
        table
            .check_error(to_number(&x, DType::Int64), "record 2, column 'c0': cannot read \"1.5\"");
    }
}
