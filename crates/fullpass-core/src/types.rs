//! What is known of a value before any data is read.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, bail};

/// The most values that the fixed dimensions of one row may hold.
const MAX_VALUES_PER_ROW: usize = 1 << 26;
/// The same for a constant, such as a vocabulary.
const MAX_VALUES_PER_CONSTANT: usize = 1 << 31;
/// Kernels and encoders recurse once for each axis.
const MAX_RANK: usize = 64;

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

/// One axis within a row. The batch axis is implicit and has no `Dim`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dim {
    /// Each list has its own length.
    Ragged,
    /// Every list has one length, which an analyzer has yet to find. Types are inferred again
    /// after each pass, so no kernel ever sees this.
    Fitted,
    /// Every list has this length.
    #[serde(untagged)]
    Fixed(usize),
}

impl Dim {
    /// The length, if it is fixed and known.
    pub fn size(self) -> Option<usize> {
        match self {
            Self::Fixed(size) => Some(size),
            _ => None,
        }
    }

    /// The length of these axes flattened into one.
    #[doc(hidden)]
    pub fn product(dims: &[Self]) -> Self {
        dims.iter().fold(Self::Fixed(1), |product, &dim| match (product, dim) {
            (Self::Fixed(a), Self::Fixed(b)) => Self::Fixed(a.saturating_mul(b)),
            (Self::Ragged, _) | (_, Self::Ragged) => Self::Ragged,
            _ => Self::Fitted,
        })
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Ragged => f.write_str("*"),
            Self::Fitted => f.write_str("fitted"),
        }
    }
}

/// The element type, the shape within a row, and whether anything may be missing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    /// The type of each element.
    pub dtype: DType,
    /// The axes within one row; none for a scalar.
    pub dims: Vec<Dim>,
    /// Whether an element, or a row's whole list, may be null.
    pub nullable: bool,
}

impl Type {
    /// A type with nothing missing.
    pub fn new(dtype: DType, dims: impl Into<Vec<Dim>>) -> Self {
        Self { dtype, dims: dims.into(), nullable: false }
    }

    /// One element in each row, never missing.
    pub fn scalar(dtype: DType) -> Self {
        Self::new(dtype, [])
    }

    /// The same type with another nullability.
    pub fn with_nullable(&self, nullable: bool) -> Self {
        Self { nullable, ..self.clone() }
    }

    /// The same type with other elements.
    #[doc(hidden)]
    pub fn with_dtype(&self, dtype: DType) -> Self {
        Self { dtype, ..self.clone() }
    }

    /// The same type with other axes.
    #[doc(hidden)]
    pub fn with_dims(&self, dims: impl Into<Vec<Dim>>) -> Self {
        Self { dtype: self.dtype, dims: dims.into(), nullable: self.nullable }
    }

    /// The number of axes within a row.
    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    /// Whether any axis is ragged.
    pub fn is_ragged(&self) -> bool {
        self.dims.contains(&Dim::Ragged)
    }

    /// The number of elements in a row, if every axis is fixed.
    #[doc(hidden)]
    pub fn values_per_row(&self) -> Option<usize> {
        Dim::product(&self.dims).size()
    }

    /// Resolves an axis within the row, where -1 is the last.
    #[doc(hidden)]
    pub fn axis(&self, axis: i64) -> Result<usize> {
        let rank = self.rank() as i64;
        if !(-rank..rank).contains(&axis) {
            bail!(Graph, "{self} has no axis {axis} within its rows");
        }
        Ok(axis.rem_euclid(rank) as usize)
    }

    /// Refuses a shape that is too large for a constant, before anything is allocated for it.
    #[doc(hidden)]
    pub fn check_size(&self) -> Result<()> {
        self.check_within(MAX_VALUES_PER_CONSTANT, "a constant")
    }

    /// The same for a row, of which a batch holds many.
    pub(crate) fn check_row_size(&self) -> Result<()> {
        self.check_within(MAX_VALUES_PER_ROW, "a row")
    }

    fn check_within(&self, limit: usize, whole: &str) -> Result<()> {
        if self.rank() > MAX_RANK {
            bail!(Graph, "{} axes are past the limit of {MAX_RANK}", self.rank());
        }
        let sizes = self.dims.iter().filter_map(|dim| dim.size());
        if sizes.fold(1, |product: usize, size| product.saturating_mul(size.max(1))) > limit {
            bail!(Graph, "{self} is past the limit of {limit} values in {whole}");
        }
        Ok(())
    }
}

/// Written as `float32`, `int64[3]`, `string[*]` or, if nullable, `float32?`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.dtype)?;
        if !self.dims.is_empty() {
            let dims: Vec<String> = self.dims.iter().map(Dim::to_string).collect();
            write!(f, "[{}]", dims.join(", "))?;
        }
        f.write_str(if self.nullable { "?" } else { "" })
    }
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim_end_matches('?');
        let (dtype, dims) = plain.trim_end_matches(']').split_once('[').unwrap_or((plain, ""));
        let dims = dims.split_terminator(',').map(|dim| match (dim.trim(), dim.trim().parse()) {
            ("*", _) => Ok(Dim::Ragged),
            (_, Ok(size)) => Ok(Dim::Fixed(size)),
            _ => bail!(Graph, "'{text}' is not a type such as int64, float32[3] or string[*]?"),
        });
        let (dtype, dims) = (dtype.parse()?, dims.collect::<Result<_>>()?);
        Ok(Self { dtype, dims, nullable: plain.len() < text.len() })
    }
}

/// A named column.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// The column's name.
    pub name: String,
    /// The column's type.
    #[serde(flatten)]
    pub ty: Type,
}

impl Field {
    /// A column called `name`.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty }
    }

    /// Whether a row must give this column. A missing list that is not nullable reads as empty.
    pub fn is_required(&self) -> bool {
        !self.ty.nullable && self.ty.dims.first() != Some(&Dim::Ragged)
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
        for text in ["float32", "int64[3, *]?", "string?"] {
            assert_eq!(text.parse::<Type>().unwrap().to_string(), text);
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
