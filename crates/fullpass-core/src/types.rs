//! What is known of a value before any data is read.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{DType, Error, Result, bail};

/// The most values that the fixed dimensions of one row may hold.
const MAX_VALUES_PER_ROW: usize = 1 << 26;
/// The same for a constant, such as a vocabulary.
const MAX_VALUES_PER_CONSTANT: usize = 1 << 31;
/// Kernels and encoders recurse once for each axis.
const MAX_RANK: usize = 64;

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
#[non_exhaustive]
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
#[non_exhaustive]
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
    fn a_type_is_read_as_it_is_written() {
        for text in ["float32", "int64[3, *]?", "string?"] {
            assert_eq!(text.parse::<Type>().unwrap().to_string(), text);
        }
    }
}
