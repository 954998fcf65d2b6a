//! What a JSON scalar means as a value of some type, and which type it suggests.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use fullpass_core::{DType, Result, Value, bail, error, quoted, timestamp};

/// A string as it is written, with its quotes.
#[derive(Clone, Copy)]
pub(super) struct Quoted<'a> {
    pub written: &'a [u8],
    pub has_escapes: bool,
}

impl<'a> Quoted<'a> {
    #[inline]
    fn inside(self) -> &'a [u8] {
        &self.written[1..self.written.len() - 1]
    }

    /// The text that it stands for.
    #[inline]
    pub fn text(self) -> Result<Cow<'a, str>> {
        let shown = || quoted(self.inside());
        let Ok(plain) = str::from_utf8(self.inside()) else {
            bail!(Data, "{} is not UTF-8; save the file as UTF-8, or name its encoding", shown());
        };
        if !self.has_escapes {
            return Ok(plain.into());
        }
        let unescaped = serde_json::from_slice::<String>(self.written).map(Cow::Owned);
        unescaped.map_err(|_| error!(Data, "{} has a bad escape, or half a character", shown()))
    }
}

/// A value that is neither a list nor an object. Numbers are as they are written.
#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    Integer(&'a [u8]),
    Float(&'a [u8]),
    Text(Quoted<'a>),
    Base64(Quoted<'a>),
}

impl<'a> Scalar<'a> {
    /// The type to infer. An integer too large for `int64` is text, as a float would round it.
    #[inline]
    pub fn dtype(self) -> Option<DType> {
        Some(match self {
            Self::Null => return None,
            Self::Bool(_) => DType::Bool,
            Self::Integer(digits) if digits.len() < 19 || integer(digits).is_some() => DType::Int64,
            Self::Integer(_) => DType::String,
            Self::Float(_) => DType::Float64,
            Self::Base64(_) => DType::Bytes,
            Self::Text(text) => match text.inside() {
                // Writers that keep to the standard, such as Spark, put these in quotes.
                b"NaN" | b"Infinity" | b"-Infinity" => DType::Float64,
                text if is_iso_date(text) => DType::Timestamp,
                _ => DType::String,
            },
        })
    }

    /// The value for a column of `dtype`, which has the last word on whether it fits.
    ///
    /// Anything may be read as text, and a number in quotes, as BigQuery writes it, as a number.
    #[inline]
    pub fn value(self, dtype: DType) -> Result<Value<'a>> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(flag) if dtype.is_text() => if flag { "true" } else { "false" }.into(),
            Self::Bool(flag) => flag.into(),
            Self::Integer(digits) | Self::Float(digits) if dtype.is_text() => digits.into(),
            Self::Integer(digits) | Self::Float(digits) => match number(digits, dtype) {
                Some(number) => number,
                None => bail!(Mismatch, "expected {dtype}, found {}", digits.escape_ascii()),
            },
            Self::Text(text) if dtype.is_text() => Value::Text(text.text()?),
            Self::Text(text) if text.inside().is_empty() => Value::Null,
            Self::Text(text) => match number(text.inside(), dtype) {
                Some(number) => number,
                None => Value::Text(text.text()?),
            },
            Self::Base64(digits) => match BASE64_STANDARD.decode(&*digits.text()?) {
                Ok(bytes) => Value::Bytes(bytes.into()),
                Err(_) => bail!(Data, "{} is not base64", quoted(digits.inside())),
            },
        })
    }
}

/// Whether `text` is a date, with or without a time, that starts as `2024-12-31` does.
#[inline]
pub(crate) fn is_iso_date(text: &[u8]) -> bool {
    matches!(text, [_, _, _, _, b'-', _, _, b'-', _, _, ..]) && timestamp::parse(text).is_ok()
}

#[inline]
fn integer(digits: &[u8]) -> Option<i64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Rounds just once, and only to a float.
#[inline]
fn number(text: &[u8], dtype: DType) -> Option<Value<'static>> {
    const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let is_in_range = |float: &f64| float.is_finite() || !text.iter().any(u8::is_ascii_digit);
    let double = || fast_float2::parse::<f64, _>(text).ok();
    match dtype {
        DType::Float64 => double().filter(is_in_range).map(Value::Float),
        DType::Float32 => {
            let single = fast_float2::parse::<f32, _>(text).ok();
            single.map(f64::from).filter(is_in_range).map(Value::Float)
        }
        DType::Timestamp => None,
        _ => (integer(text).map(Value::Int))
            .or_else(|| double().filter(|float| float.abs() < EXACT_INTEGERS).map(Value::Float)),
    }
}
