//! Arrow's decimals, as integers if they have no fraction and otherwise as the nearest floats.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::i256;
use arrow_schema::DataType;
use fullpass_core::{DType, Result, Tensor, Values, error};

use super::selection::Selection;

/// The number of digits after the point, if `data_type` is a decimal.
pub fn scale(data_type: &DataType) -> Option<i8> {
    match *data_type {
        DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale)
        | DataType::Decimal256(_, scale) => Some(scale),
        _ => None,
    }
}

/// Warehouses write every integer as a decimal with no fraction, and a float would round an id.
pub fn dtype(scale: i8, wanted: Option<DType>) -> DType {
    if scale == 0 && !wanted.is_some_and(DType::is_float) { DType::Int64 } else { DType::Float64 }
}

/// The selected elements of `array` as `dtype`, for a `tensor` whose shape and nulls are complete.
pub fn read(tensor: &Tensor, array: &ArrayRef, chosen: &Selection, dtype: DType) -> Result<Values> {
    let digits = match array.data_type() {
        DataType::Decimal32(..) => {
            chosen.map(array.as_primitive::<Decimal32Type>().values(), i256::from)
        }
        DataType::Decimal64(..) => {
            chosen.map(array.as_primitive::<Decimal64Type>().values(), i256::from)
        }
        DataType::Decimal128(..) => {
            chosen.map(array.as_primitive::<Decimal128Type>().values(), i256::from_i128)
        }
        _ => chosen.map(array.as_primitive::<Decimal256Type>().values(), |digits| digits),
    };
    if dtype == DType::Float64 {
        let scale = scale(array.data_type()).unwrap_or_default();
        return Ok(digits
            .into_iter()
            .map(|digits| float(digits, scale))
            .collect::<Vec<_>>()
            .into());
    }
    let integer = |(element, digits): (usize, i256)| match narrow(digits) {
        Some(integer) => Ok(integer),
        None if tensor.nulls.get(element) => Ok(0),
        None => {
            let error = error!(Mismatch, "{digits} is past the range of int64; cast the column");
            Err(error.at_row(tensor.shape.row_of_element(element)))
        }
    };
    Ok(digits.into_iter().enumerate().map(integer).collect::<Result<Vec<_>>>()?.into())
}

fn narrow(digits: i256) -> Option<i64> {
    digits.to_i128()?.try_into().ok()
}

/// Correctly rounded, so that a decimal gives the float that its text in a CSV file does.
fn float(digits: i256, scale: i8) -> f64 {
    let exact = narrow(digits).filter(|digits| digits.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS);
    match (exact, scale) {
        (Some(digits), 0..=18) => digits as f64 / 10_i64.pow(scale as u32) as f64,
        _ => fast_float2::parse(format!("{digits}e{}", -i32::from(scale))).unwrap_or(f64::NAN),
    }
}
