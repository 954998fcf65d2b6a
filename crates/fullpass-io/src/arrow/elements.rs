//! Copies the selected elements of an Arrow array into the storage nearest to their type.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    BinaryType, ByteArrayType, Float16Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type, LargeBinaryType, LargeUtf8Type, UInt8Type, UInt16Type, UInt32Type,
    UInt64Type, Utf8Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, downcast_dictionary_array};
use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use arrow_schema::DataType;
use fullpass_core::{DType, Result, Strings, Tensor, Values, bail, error};

use super::describe::{element_type, why_unsupported};
use super::lists::item_field;
use super::selection::{Run, Selection};
use super::{decimals, timestamps};
use crate::inflation::{allowance, check_inflation};

const TEXT: &str = "the repeated text";

/// Fills the values and nulls of `tensor`, whose shape is complete, and gives their type.
pub fn read_elements(
    tensor: &mut Tensor,
    array: ArrayRef,
    selection: Selection,
    wanted: DType,
) -> Result<DType> {
    // Codes pay only if there are fewer entries than elements.
    let stays_coded = array.as_any_dictionary_opt().is_some_and(|dictionary| {
        element_type(dictionary.values().data_type()).is_some_and(DType::is_text)
            && (1..=selection.len().min(i32::MAX as usize)).contains(&dictionary.values().len())
    });
    let (array, selection) = look_up(array, selection, |_| !stays_coded);
    tensor.nulls = selection.mask(array.logical_nulls().as_ref());
    let present = || (0..selection.len()).filter(|&element| !tensor.nulls.get(element));

    let Some(found) = element_type(array.data_type()) else {
        if let Some(element) = present().next() {
            if item_field(array.data_type()).is_none() {
                let why = why_unsupported(array.data_type());
                bail!(Schema, "cannot be read: {why}; convert it or leave it out");
            }
            let error = error!(Mismatch, "expected {wanted}, found a list");
            return Err(error.at_row(tensor.shape.row_of_element(element)));
        }
        tensor.values = placeholders(wanted, selection.len());
        return Ok(wanted);
    };

    if let Some(scale) = decimals::scale(array.data_type()) {
        let found = decimals::dtype(scale, Some(wanted));
        tensor.values = decimals::read(tensor, &array, &selection, found)?;
        return Ok(found);
    }

    tensor.values = match array.data_type() {
        DataType::Boolean => {
            let flags = array.as_boolean().values();
            let flag = |index: Option<usize>| index.is_some_and(|index| flags.value(index));
            selection.indices(None).map(flag).collect::<Vec<_>>().into()
        }
        DataType::Int8 => widen::<Int8Type>(array, &selection),
        DataType::Int16 => widen::<Int16Type>(array, &selection),
        DataType::Int32 => widen::<Int32Type>(array, &selection),
        DataType::Int64 => selection.take(numbers::<Int64Type>(array)).into(),
        DataType::UInt8 => widen::<UInt8Type>(array, &selection),
        DataType::UInt16 => widen::<UInt16Type>(array, &selection),
        DataType::UInt32 => widen::<UInt32Type>(array, &selection),
        DataType::UInt64 => {
            let signed = selection.map(&numbers::<UInt64Type>(array), u64::cast_signed);
            if let Some(element) = present().find(|&element| signed[element] < 0) {
                let value = signed[element].cast_unsigned();
                let error = error!(Mismatch, "{value} is past the range of int64; cast the column");
                return Err(error.at_row(tensor.shape.row_of_element(element)));
            }
            signed.into()
        }
        DataType::Float16 => selection.map(&numbers::<Float16Type>(array), f32::from).into(),
        DataType::Float32 => selection.take(numbers::<Float32Type>(array)).into(),
        DataType::Float64 => selection.take(numbers::<Float64Type>(array)).into(),
        _ if found == DType::Timestamp => timestamps::read(tensor, array, &selection)?.into(),
        _ => strings(array, &selection)?.into(),
    };
    Ok(found)
}

/// Elements of type `dtype` to lie under `count` nulls.
pub fn placeholders(dtype: DType, count: usize) -> Values {
    let mut values = Values::new(dtype.storage());
    (0..count).for_each(|_| values.push_default());
    values
}

/// Turns a selection of a dictionary's keys into one of its values, if their type `applies`.
pub fn look_up(
    array: ArrayRef,
    selection: Selection,
    applies: impl Fn(&DataType) -> bool,
) -> (ArrayRef, Selection) {
    let dictionary = array.as_any_dictionary_opt();
    let Some(dictionary) = dictionary.filter(|found| applies(found.values().data_type())) else {
        return (array, selection);
    };
    let (keys, mut entries) = (keys(&array, &selection, |key| key), Selection::default());
    for (index, key) in selection.indices(array.nulls()).zip(keys) {
        match index {
            Some(_) => entries.push_items(key..key + 1),
            None => entries.push_nulls(1),
        }
    }
    look_up(dictionary.values().clone(), entries, applies)
}

/// The selected keys of a dictionary. Those of nulls may be anything.
fn keys<T: Copy + Default>(
    array: &dyn Array,
    selection: &Selection,
    convert: impl Fn(usize) -> T,
) -> Vec<T> {
    downcast_dictionary_array!(
        array => selection.map(array.keys().values(), |key| convert(key.as_usize())),
        other => unreachable!("{other} is not a dictionary"),
    )
}

/// Gives up the array, so that its buffer may be moved.
fn numbers<T: ArrowPrimitiveType>(array: ArrayRef) -> ScalarBuffer<T::Native> {
    array.as_primitive::<T>().values().clone()
}

fn widen<T: ArrowPrimitiveType<Native: Into<i64>>>(array: ArrayRef, chosen: &Selection) -> Values {
    chosen.map(&numbers::<T>(array), Into::<i64>::into).into()
}

fn strings(array: ArrayRef, selection: &Selection) -> Result<Strings> {
    match array.data_type() {
        DataType::Utf8 => contiguous::<Utf8Type>(array, selection),
        DataType::LargeUtf8 => contiguous::<LargeUtf8Type>(array, selection),
        DataType::Binary => contiguous::<BinaryType>(array, selection),
        DataType::LargeBinary => contiguous::<LargeBinaryType>(array, selection),
        DataType::Utf8View => {
            let views = array.as_string_view();
            scattered(&array, selection, |index| views.value(index).as_bytes())
        }
        DataType::BinaryView => {
            let views = array.as_binary_view();
            scattered(&array, selection, |index| views.value(index))
        }
        DataType::FixedSizeBinary(_) => {
            let values = array.as_fixed_size_binary();
            scattered(&array, selection, |index| values.value(index))
        }
        _ => {
            let entries = array.as_any_dictionary().values().clone();
            let count = entries.len();
            let codes = keys(&array, selection, |key| (key as u32).min(count as u32 - 1));
            drop(array);
            let coded = strings(entries, &Selection::all(count))?.with_codes(codes);
            check_coded(&coded).map(|()| coded)
        }
    }
}

/// Whatever cannot keep the codes writes each string out.
fn check_coded(strings: &Strings) -> Result<()> {
    let (offsets, entries) = strings.parts();
    let longest = offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start).max();
    let stored = entries.len() + strings.len();
    if longest.unwrap_or(0).saturating_mul(strings.len()) <= allowance(stored) {
        return Ok(());
    }
    check_text(stored, strings.iter())
}

fn check_text<'a>(stored: usize, strings: impl Iterator<Item = &'a [u8]>) -> Result<()> {
    check_inflation(TEXT, stored, strings.map(<[u8]>::len).fold(0, usize::saturating_add))
}

/// Strings that Arrow lays end to end, as a tensor does.
fn contiguous<T: ByteArrayType>(array: ArrayRef, selection: &Selection) -> Result<Strings> {
    let (offsets, data, _) = array.as_bytes::<T>().clone().into_parts();
    drop(array);
    let (mut ends, mut bytes) = (Vec::with_capacity(selection.len() + 1), Selection::default());
    ends.push(0);
    for run in selection.runs() {
        match run {
            Run::Items(items) => {
                let (start, base) = (offsets[items.start].as_usize(), bytes.len());
                let sources = &offsets[items.start + 1..items.end + 1];
                ends.extend(sources.iter().map(|end| end.as_usize() - start + base));
                bytes.push_items(start..offsets[items.end].as_usize());
            }
            Run::Nulls(count) => ends.resize(ends.len() + count, bytes.len()),
        }
    }
    check_inflation(TEXT, data.len(), bytes.len())?;
    Ok(Strings::from_parts(ends, bytes.take(data.into())))
}

fn scattered<'a>(
    array: &dyn Array,
    chosen: &Selection,
    get: impl Fn(usize) -> &'a [u8],
) -> Result<Strings> {
    let chosen = || chosen.indices(array.nulls()).map(|index| index.map_or(&[][..], &get));
    check_text(array.get_buffer_memory_size(), chosen())?;
    Ok(chosen().collect())
}
