//! Tensors as Arrow arrays.

use std::sync::Arc;

use arrow_array::types::{
    BinaryType, ByteArrayType, Int8Type, Int16Type, Int32Type, UInt8Type, UInt16Type, UInt32Type,
    Utf8Type,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BooleanArray, FixedSizeListArray, Float32Array, Float64Array,
    GenericByteArray, Int64Array, LargeListArray, PrimitiveArray, RecordBatch, RecordBatchOptions,
    TimestampMicrosecondArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, TimeUnit};
use fullpass_core::{DType, Error, Output, Result, Tensor, Type, bail, error};

/// The Arrow schema of a transform's output.
pub fn arrow_schema(outputs: &[Output]) -> SchemaRef {
    let field = |Output { field, .. }: &Output| {
        Field::new(&field.name, data_type(&field.ty), field.ty.nullable)
    };
    Arc::new(Schema::new(outputs.iter().map(field).collect::<Vec<_>>()))
}

/// `rows` rows as a record batch, given one tensor for each field of an [`arrow_schema`].
pub fn to_record_batch(
    schema: &SchemaRef,
    rows: usize,
    columns: &[&Tensor],
) -> Result<RecordBatch> {
    let arrays = schema.fields().iter().zip(columns).map(|(field, tensor)| to_array(field, tensor));
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(schema.clone(), arrays.collect::<Result<_>>()?, &options)
        .map_err(invalid)
}

/// A tensor as the array for `field` of an [`arrow_schema`].
pub fn to_array(field: &Field, tensor: &Tensor) -> Result<ArrayRef> {
    items(field.data_type(), tensor, 0).map_err(|error| error.in_column(field.name()))
}

fn data_type(ty: &Type) -> DataType {
    let element = match ty.dtype {
        DType::Bool => DataType::Boolean,
        DType::Int8 => DataType::Int8,
        DType::Int16 => DataType::Int16,
        DType::Int32 => DataType::Int32,
        DType::Int64 => DataType::Int64,
        DType::UInt8 => DataType::UInt8,
        DType::UInt16 => DataType::UInt16,
        DType::UInt32 => DataType::UInt32,
        DType::Float32 => DataType::Float32,
        DType::Float64 => DataType::Float64,
        DType::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        DType::String => DataType::Utf8,
        _ => DataType::Binary,
    };
    // Items are always declared nullable: other libraries count anything else as another type.
    ty.dims.iter().rev().fold(element, |item, dim| match dim.size() {
        Some(size) => {
            DataType::new_fixed_size_list(item, size.try_into().unwrap_or(i32::MAX), true)
        }
        None => DataType::new_large_list(item, true),
    })
}

/// The items of `tensor` at `depth`.
fn items(data_type: &DataType, tensor: &Tensor, depth: usize) -> Result<ArrayRef> {
    let count = tensor.shape.count(depth);
    let null_lists = || {
        let may_have_any = depth == 0 && (tensor.absent.any() || tensor.nulls.any());
        may_have_any.then(|| validity(count, |row| tensor.is_null_row(row)))
    };
    let nulls = || tensor.nulls.any().then(|| validity(count, |at| tensor.nulls.get(at)));
    Ok(match data_type {
        DataType::LargeList(item) => {
            let offsets = tensor.shape.axes[depth].offsets().iter().map(|&offset| offset as i64);
            let offsets = OffsetBuffer::new(offsets.collect());
            let values = items(item.data_type(), tensor, depth + 1)?;
            let lists = LargeListArray::try_new(item.clone(), offsets, values, null_lists());
            Arc::new(lists.map_err(invalid)?)
        }
        DataType::FixedSizeList(item, size) => {
            let (values, item) = (items(item.data_type(), tensor, depth + 1)?, item.clone());
            let lists =
                FixedSizeListArray::try_new_with_length(item, *size, values, null_lists(), count);
            Arc::new(lists.map_err(invalid)?)
        }
        DataType::Boolean => Arc::new(BooleanArray::new(tensor.slice::<bool>().into(), nulls())),
        DataType::Int8 => narrow::<Int8Type>(tensor, nulls(), |value| value as i8),
        DataType::Int16 => narrow::<Int16Type>(tensor, nulls(), |value| value as i16),
        DataType::Int32 => narrow::<Int32Type>(tensor, nulls(), |value| value as i32),
        DataType::Int64 => Arc::new(Int64Array::new(tensor.slice().to_vec().into(), nulls())),
        DataType::UInt8 => narrow::<UInt8Type>(tensor, nulls(), |value| value as u8),
        DataType::UInt16 => narrow::<UInt16Type>(tensor, nulls(), |value| value as u16),
        DataType::UInt32 => narrow::<UInt32Type>(tensor, nulls(), |value| value as u32),
        DataType::Float32 => Arc::new(Float32Array::new(tensor.slice().to_vec().into(), nulls())),
        DataType::Float64 => Arc::new(Float64Array::new(tensor.slice().to_vec().into(), nulls())),
        DataType::Timestamp(_, zone) => {
            let instants = TimestampMicrosecondArray::new(tensor.slice().to_vec().into(), nulls());
            Arc::new(instants.with_timezone_opt(zone.clone()))
        }
        DataType::Utf8 => strings::<Utf8Type>(tensor, nulls())?,
        DataType::Binary => strings::<BinaryType>(tensor, nulls())?,
        other => bail!(Internal, "no output has the Arrow type {other}"),
    })
}

fn validity(count: usize, is_null: impl Fn(usize) -> bool) -> NullBuffer {
    BooleanBuffer::collect_bool(count, |index| !is_null(index)).into()
}

fn narrow<T: ArrowPrimitiveType>(
    tensor: &Tensor,
    nulls: Option<NullBuffer>,
    cast: impl Fn(i64) -> T::Native,
) -> ArrayRef {
    let values = tensor.slice().iter().map(|&value| cast(value));
    Arc::new(PrimitiveArray::<T>::new(values.collect(), nulls))
}

fn strings<T: ByteArrayType<Offset = i32>>(
    tensor: &Tensor,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    let strings = tensor.strings();
    // A placeholder is left out, as it need not be valid UTF-8.
    let string = |at| if tensor.nulls.get(at) { &[] } else { strings.get(at) };
    let (mut offsets, mut end) = (Vec::with_capacity(strings.len() + 1), 0);
    offsets.push(0);
    for at in 0..strings.len() {
        end += string(at).len();
        let Ok(offset) = i32::try_from(end) else {
            bail!(Data, "one batch holds over 2 GiB of text; transform fewer rows at a time");
        };
        offsets.push(offset);
    }
    let mut bytes = Vec::with_capacity(end);
    match (strings.codes(), &nulls) {
        (None, None) => bytes.extend_from_slice(strings.parts().1),
        _ => (0..strings.len()).for_each(|at| bytes.extend_from_slice(string(at))),
    }
    let offsets = OffsetBuffer::new(offsets.into());
    Ok(Arc::new(GenericByteArray::<T>::try_new(offsets, bytes.into(), nulls).map_err(invalid)?))
}

fn invalid(cause: ArrowError) -> Error {
    error!(Internal, "an output does not match its type, please report it: {cause}")
}
