//! Refusing the nulls that an array has no way to show.

use fullpass_core::{DType, Field, Result, Tensor, error};

/// Which nulls the consumer of some rows can take. A null list is an empty one to all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nulls {
    /// Any, as Arrow can.
    Any,
    /// Those of floats, timestamps and strings, for which NumPy has NaN, NaT and `None`.
    NumPy,
    /// Only those of floats, as the tensors of PyTorch and TensorFlow can.
    Floats,
}

impl Nulls {
    /// Fails at the first null in `column` that cannot be taken.
    pub fn check(self, field: &Field, column: &Tensor) -> Result<()> {
        let dtype = field.ty.dtype;
        let holder = match self {
            Self::NumPy if dtype.is_integer() || dtype == DType::Bool => "an array",
            Self::Floats if !dtype.is_float() => "a tensor",
            _ => return Ok(()),
        };
        let Some(element) = column.nulls.positions().next() else { return Ok(()) };
        let error = error!(
            Data,
            "{holder} of {dtype} cannot hold a null; fill it with impute or fill_missing, or \
             leave the column out"
        );
        Err(error.at_row(column.shape.row_of_element(element)).in_column(&field.name))
    }
}
