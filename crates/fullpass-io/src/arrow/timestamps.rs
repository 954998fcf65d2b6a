//! Arrow's dates and timestamps, of any unit, as microseconds.

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_array::types::Date32Type;
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DataType, TimeUnit};
use fullpass_core::timestamp::{DAY, SECOND};
use fullpass_core::{Result, Tensor, error};

use super::selection::Selection;

/// The selected elements of `array`, for a `tensor` whose shape and nulls are complete.
pub fn read(tensor: &Tensor, array: ArrayRef, selection: &Selection) -> Result<Vec<i64>> {
    let scale = match array.data_type() {
        DataType::Date32 => DAY,
        DataType::Timestamp(TimeUnit::Second, _) => SECOND,
        DataType::Timestamp(TimeUnit::Millisecond, _) | DataType::Date64 => 1000,
        _ => 1,
    };
    let mut counts = match array.as_primitive_opt::<Date32Type>() {
        Some(days) => selection.map(days.values(), i64::from),
        None => {
            let data = array.to_data();
            let counts = data.buffers()[0].clone();
            selection.take(ScalarBuffer::<i64>::new(counts, data.offset(), data.len()))
        }
    };
    if matches!(array.data_type(), DataType::Timestamp(TimeUnit::Nanosecond, _)) {
        counts.iter_mut().for_each(|count| *count = count.div_euclid(1000));
    }
    for (element, count) in counts.iter_mut().enumerate() {
        match count.checked_mul(scale) {
            Some(microseconds) => *count = microseconds,
            None if tensor.nulls.get(element) => {}
            None => {
                let error = error!(Data, "{count} is too large for a {}", array.data_type());
                return Err(error.at_row(tensor.shape.row_of_element(element)));
            }
        }
    }
    Ok(counts)
}
