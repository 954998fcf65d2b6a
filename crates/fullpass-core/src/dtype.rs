//! The types of single elements.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, bail};

/// The type of a single element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    Float32,
    Float64,
    /// Valid UTF-8.
    String,
    /// Any bytes.
    Bytes,
    /// An instant, held as microseconds since 1970 began in UTC. It is not a number.
    Timestamp,
}

/// How elements are held in memory. Every integer width shares one, which keeps kernels few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Storage {
    Bool,
    Int,
    F32,
    F64,
    Bytes,
}

impl DType {
    const NAMES: [(Self, &str); 13] = [
        (Self::Bool, "bool"),
        (Self::Int8, "int8"),
        (Self::Int16, "int16"),
        (Self::Int32, "int32"),
        (Self::Int64, "int64"),
        (Self::UInt8, "uint8"),
        (Self::UInt16, "uint16"),
        (Self::UInt32, "uint32"),
        (Self::Float32, "float32"),
        (Self::Float64, "float64"),
        (Self::String, "string"),
        (Self::Bytes, "bytes"),
        (Self::Timestamp, "timestamp"),
    ];

    /// The name used in messages, in Python and in saved transforms.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// How elements of this type are held.
    #[doc(hidden)]
    pub fn storage(self) -> Storage {
        match self {
            Self::Bool => Storage::Bool,
            Self::Float32 => Storage::F32,
            Self::Float64 => Storage::F64,
            Self::String | Self::Bytes => Storage::Bytes,
            _ => Storage::Int,
        }
    }

    /// Whether this is an integer of any width.
    pub fn is_integer(self) -> bool {
        self.storage() == Storage::Int && self != Self::Timestamp
    }

    /// Whether this is `float32` or `float64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    /// Whether this is an integer or a float.
    pub fn is_numeric(self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// Whether values lie along a line, as numbers and timestamps do.
    pub(crate) fn is_scale(self) -> bool {
        self.is_numeric() || self == Self::Timestamp
    }

    /// Whether this is `string` or `bytes`.
    pub fn is_text(self) -> bool {
        self.storage() == Storage::Bytes
    }

    /// The values of an integer type, or the timestamps of the years 1 to 9999; those of `int64`
    /// for any other.
    #[doc(hidden)]
    pub fn integer_range(self) -> RangeInclusive<i64> {
        match self {
            Self::Int8 => i8::MIN.into()..=i8::MAX.into(),
            Self::Int16 => i16::MIN.into()..=i16::MAX.into(),
            Self::Int32 => i32::MIN.into()..=i32::MAX.into(),
            Self::UInt8 => 0..=u8::MAX.into(),
            Self::UInt16 => 0..=u16::MAX.into(),
            Self::UInt32 => 0..=u32::MAX.into(),
            Self::Timestamp => -62_135_596_800_000_000..=253_402_300_799_999_999,
            _ => i64::MIN..=i64::MAX,
        }
    }

    /// Keeps the low bits of `value` that an integer of this width has.
    #[doc(hidden)]
    #[inline]
    pub fn wrap(self, value: i64) -> i64 {
        match self {
            Self::Int8 => (value as i8).into(),
            Self::Int16 => (value as i16).into(),
            Self::Int32 => (value as i32).into(),
            Self::UInt8 => (value as u8).into(),
            Self::UInt16 => (value as u16).into(),
            Self::UInt32 => (value as u32).into(),
            _ => value,
        }
    }

    /// The narrowest type that holds both, by NumPy's rules, or `None` if they are unlike.
    #[doc(hidden)]
    pub fn promote(self, other: Self) -> Option<Self> {
        let holds = |wide: Self, narrow: Self| {
            let (wide, narrow) = (wide.integer_range(), narrow.integer_range());
            wide.contains(narrow.start()) && wide.contains(narrow.end())
        };
        match (self, other) {
            (a, b) if a == b => Some(a),
            (Self::Timestamp, _) | (_, Self::Timestamp) => None,
            (a, b) if a.is_text() && b.is_text() => Some(Self::Bytes),
            (a, b) if a.is_text() || b.is_text() => None,
            (Self::Bool, a) | (a, Self::Bool) => Some(a),
            (Self::Float64, _) | (_, Self::Float64) => Some(Self::Float64),
            (Self::Float32, a) | (a, Self::Float32) => {
                let exact = matches!(a, Self::Int8 | Self::Int16 | Self::UInt8 | Self::UInt16);
                Some(if exact { Self::Float32 } else { Self::Float64 })
            }
            (a, b) => [a, b, Self::Int16, Self::Int32, Self::Int64]
                .into_iter()
                .find(|&wide| holds(wide, a) && holds(wide, b)),
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::NAMES.iter().find(|(_, known)| *known == name) {
            Some((dtype, _)) => Ok(*dtype),
            None => bail!(Graph, "{}", crate::no_such("dtype", name, Self::NAMES.map(|n| n.1))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip() {
        for (dtype, name) in DType::NAMES {
            assert_eq!(dtype.name(), name);
            assert_eq!(serde_json::to_value(dtype).unwrap(), name);
        }
    }

    #[test]
    fn promotes_as_numpy_does() {
        use DType::*;
        assert_eq!(Int8.promote(UInt8), Some(Int16));
        assert_eq!(UInt32.promote(Int32), Some(Int64));
        assert_eq!(UInt8.promote(UInt16), Some(UInt16));
        assert_eq!(Int16.promote(Float32), Some(Float32));
        assert_eq!(Int64.promote(Float32), Some(Float64));
        assert_eq!(String.promote(Bytes), Some(Bytes));
        assert_eq!(String.promote(Int64), None);
    }
}
