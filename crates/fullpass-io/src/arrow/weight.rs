//! How large an array is once it has been read.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use super::lists::{Lists, item_field};

/// The values, lists and bytes of text in `array`, counting what is shared each time it is used.
///
/// Dictionaries and views let a few bytes stand for any number, so the size of their buffers says
/// nothing of the memory that reading them takes.
pub fn weight(array: &ArrayRef) -> usize {
    let mut visited = 0;
    let total = item_weights(array, &mut visited).into_iter().fold(0, usize::saturating_add);
    total.max(visited)
}

fn item_weights(array: &ArrayRef, visited: &mut usize) -> Vec<usize> {
    *visited += array.len();
    if let Some(dictionary) = array.as_any_dictionary_opt().filter(|d| !d.values().is_empty()) {
        let entries = item_weights(dictionary.values(), visited);
        return dictionary.normalized_keys().into_iter().map(|key| entries[key]).collect();
    }
    if item_field(array.data_type()).is_some() {
        let (lists, mut before) = (Lists::new(array.clone()), vec![0_u128]);
        for item in item_weights(&lists.items, visited) {
            before.push(before[before.len() - 1] + item as u128);
        }
        let ranges = (0..array.len()).map(|list| lists.range(list));
        let weights = ranges.map(|items| 1 + before[items.end] - before[items.start]);
        return weights.map(|weight| weight.try_into().unwrap_or(usize::MAX)).collect();
    }
    let length = |at| match array.data_type() {
        _ if array.is_null(at) => 0,
        DataType::Utf8 => array.as_string::<i32>().value(at).len(),
        DataType::LargeUtf8 => array.as_string::<i64>().value(at).len(),
        DataType::Utf8View => array.as_string_view().value(at).len(),
        DataType::Binary => array.as_binary::<i32>().value(at).len(),
        DataType::LargeBinary => array.as_binary::<i64>().value(at).len(),
        DataType::BinaryView => array.as_binary_view().value(at).len(),
        DataType::FixedSizeBinary(size) => *size as usize,
        _ => 0,
    };
    (0..array.len()).map(|at| 1 + length(at)).collect()
}
