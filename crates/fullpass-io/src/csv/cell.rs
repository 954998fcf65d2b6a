//! What a field means as a number or a flag, and which type it suggests.

use fullpass_core::timestamp::WrittenDate;
use fullpass_core::{DType, Error, Result, error, means_missing, quoted};
use smallvec::SmallVec;

use super::dialect::Dialect;
use super::digits::{self, Float};

const NAME_THE_MARK: &str = "name the decimal mark with --decimal or fp.read(decimal=)";

/// A field, seen as something other than text.
pub(super) enum Cell<'a> {
    Missing,
    Flag(bool),
    Number(Numeral<'a>),
    /// NaN or an infinity.
    NotFinite(f64),
    Text,
}

impl<'a> Cell<'a> {
    pub fn new(field: &'a [u8], dialect: Dialect) -> Self {
        let text = dialect.bare(field);
        let is = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
        if let Some(numeral) = Numeral::new(text, dialect) {
            Self::Number(numeral)
        } else if is("true") || is("false") {
            Self::Flag(is("true"))
        } else if means_missing(text) {
            Self::Missing
        } else {
            fast_float2::parse(text).map_or(Self::Text, Self::NotFinite)
        }
    }

    /// The type to infer. A number that would lose something by being read as one is text.
    pub fn dtype(&self) -> Option<DType> {
        Some(match self {
            Self::Missing => return None,
            Self::Flag(_) => DType::Bool,
            Self::Text => DType::String,
            Self::Number(numeral @ Numeral { mark: None, exponent: None, .. }) => {
                numeral.integer().map_or(DType::String, |_| DType::Int64)
            }
            Self::Number(numeral) => {
                numeral.float::<f64>().map_or(DType::String, |_| DType::Float64)
            }
            Self::NotFinite(_) => DType::Float64,
        })
    }

    /// Whether this is a number such as `02134`, which may well be a code.
    pub fn is_zero_padded(&self) -> bool {
        matches!(self, Self::Number(Numeral { whole: [b'0', _, ..], .. }))
    }

    pub fn flag(&self) -> Option<bool> {
        match self {
            Self::Flag(flag) => Some(*flag),
            _ => self.integer().filter(|number| matches!(number, 0 | 1)).map(|number| number == 1),
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match self {
            Self::Number(numeral) => numeral.integer(),
            _ => None,
        }
    }

    pub fn float<F: Float>(&self) -> Option<F> {
        match self {
            Self::Number(numeral) => numeral.float(),
            Self::NotFinite(value) => F::narrow(*value),
            _ => None,
        }
    }

    /// Refuses a number whose mark may part either thousands or a fraction.
    pub fn check_unambiguous(&self, dialect: Dialect) -> Result<()> {
        match self {
            Self::Number(numeral)
                if numeral.mark != dialect.decimal_mark && numeral.may_be_thousands() =>
            {
                Err(error!(
                    Mismatch,
                    "{} is ambiguous: in a file with semicolons, its mark may separate thousands \
                     or decimals; {NAME_THE_MARK}",
                    quoted(numeral.text)
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Whether `field` can only be text: it is no number, flag, date or mark of a missing value.
pub(super) fn is_word(field: &[u8], dialect: Dialect) -> bool {
    matches!(Cell::new(field, dialect), Cell::Text)
        && WrittenDate::parse(dialect.bare(field)).is_none()
}

/// Says that `field` is not a value of `dtype`, and why if it looks like one.
pub(super) fn mismatch(field: &[u8], dialect: Dialect, dtype: DType) -> Error {
    let text = dialect.bare(field);
    let is_grouped = (text.contains(&b',') || dialect.thousands_mark.is_some())
        && dtype.is_numeric()
        && text.iter().any(u8::is_ascii_digit)
        && text.iter().all(|byte| b"0123456789+-,. ".contains(byte));
    let advice = match Numeral::new(text, dialect) {
        None if is_grouped => {
            format!("; if its marks separate thousands or decimals, {NAME_THE_MARK}")
        }
        _ => String::new(),
    };
    error!(Mismatch, "expected {dtype}, found {}{advice}", quoted(text))
}

/// A number in decimal digits, taken apart.
pub(super) struct Numeral<'a> {
    text: &'a [u8],
    /// With any marks between its thousands.
    whole: &'a [u8],
    pub mark: Option<u8>,
    fraction: &'a [u8],
    exponent: Option<i64>,
}

impl<'a> Numeral<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Option<Self> {
        let (whole, rest) = split_whole(without_sign(text), dialect);
        let (mark, (fraction, rest)) = match rest {
            [b'.', rest @ ..] if dialect.thousands_mark != Some(b'.') => {
                (Some(b'.'), split_digits(rest))
            }
            [b',', rest @ ..] if dialect.allows_decimal_comma() => (Some(b','), split_digits(rest)),
            _ => (None, (&[][..], rest)),
        };
        let exponent = match rest {
            [] => None,
            [b'e' | b'E', signed @ ..] => {
                let (digits @ [_, ..], []) = split_digits(without_sign(signed)) else {
                    return None;
                };
                // Any exponent too large for this is far past what an integer can take.
                let size = value_of(digits.iter()).and_then(|size| u32::try_from(size).ok());
                let size = i64::from(size.unwrap_or(u32::MAX));
                Some(if signed[0] == b'-' { -size } else { size })
            }
            _ => return None,
        };
        (whole.len() + fraction.len() > 0).then_some(Self { text, whole, mark, fraction, exponent })
    }

    /// Whether this is written as `1,234` or `12.345` are.
    pub fn may_be_thousands(&self) -> bool {
        matches!(self.whole, [b'1'..=b'9', rest @ ..] if rest.len() < 3)
            && self.fraction.len() == 3
            && self.exponent.is_none()
    }

    /// The exact value, if it is whole as `3.0` and `1e5` are, and within `int64`.
    fn integer(&self) -> Option<i64> {
        let digits = self.whole.iter().filter(|byte| byte.is_ascii_digit()).chain(self.fraction);
        let zeros = digits.clone().rev().take_while(|&&digit| digit == b'0').count();
        let significant = value_of(digits.clone().take(digits.count() - zeros))?;
        if significant == 0 {
            return Some(0);
        }
        let scale = self.exponent.unwrap_or(0) + zeros as i64 - self.fraction.len() as i64;
        let size =
            i128::from(significant.checked_mul(10_u64.checked_pow(scale.try_into().ok()?)?)?);
        (if self.text[0] == b'-' { -size } else { size }).try_into().ok()
    }

    fn float<F: Float>(&self) -> Option<F> {
        if self.mark != Some(b',') && self.whole.iter().all(u8::is_ascii_digit) {
            return digits::finite(self.text);
        }
        let plain = self.text.iter().filter_map(|&byte| match byte {
            _ if Some(byte) == self.mark => Some(b'.'),
            b'0'..=b'9' | b'+' | b'-' | b'e' | b'E' => Some(byte),
            _ => None,
        });
        digits::finite(&plain.collect::<SmallVec<[u8; 64]>>())
    }
}

fn without_sign(text: &[u8]) -> &[u8] {
    match text {
        [b'+' | b'-', rest @ ..] => rest,
        _ => text,
    }
}

/// Takes off the digits before a fraction, which may be in threes if the marks are known.
fn split_whole(text: &[u8], dialect: Dialect) -> (&[u8], &[u8]) {
    let (first, mut rest) = split_digits(text);
    if let (Some(mark), [b'1'..=b'9', ..], 1..=3) = (dialect.thousands_mark, first, first.len()) {
        let marks = [&[mark][..], b" ", b"'", "\u{a0}".as_bytes(), "\u{202f}".as_bytes()];
        while let Some(group) = marks.iter().find_map(|mark| rest.strip_prefix(*mark))
            && let ([_, _, _], after) = split_digits(group)
        {
            rest = after;
        }
    }
    text.split_at(text.len() - rest.len())
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn value_of<'a>(mut digits: impl Iterator<Item = &'a u8>) -> Option<u64> {
    digits.try_fold(0_u64, |value, digit| value.checked_mul(10)?.checked_add((digit - b'0').into()))
}
