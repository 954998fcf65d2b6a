//! Reads an Arrow array as a tensor of a wanted type, by the rules of [`Tensor::push_row`].
//!
//! Each axis turns a selection of lists into a selection of their items. No element is touched
//! until the last axis is done, and then all are copied at once.

use arrow_array::{Array, ArrayRef, RecordBatch};
use fullpass_core::{Axis, Batch, Dim, Field, Result, Shape, Tensor, Type, error};

use super::columns::{Column, Columns};
use super::convert::convert;
use super::elements::{look_up, read_elements};
use super::lists::{Lists, item_field};
use super::selection::Selection;
use crate::inflation::check_inflation;

/// The consecutive arrays that one column has in one piece, decoded as they are asked for.
pub type Chunks<'a> = Box<dyn Iterator<Item = Result<ArrayRef>> + 'a>;

/// Reads the columns `fields` of one record batch, in that order and as those types.
pub fn decode_batch(batch: &RecordBatch, fields: &[Field]) -> Result<Batch> {
    let all = Columns::of(batch.schema_ref());
    let found = all.find(fields)?.into_iter().map(|position| &all[position]);
    let decode = |(column, field): (&Column, _)| {
        decode_column([column.within(batch.column(column.root))], field)
    };
    let columns = found.zip(fields).map(decode).collect::<Result<_>>()?;
    Ok(Batch { rows: batch.num_rows(), columns })
}

/// Reads `rows` rows, given the chunks of each of `fields`.
pub fn decode_columns(rows: usize, chunks: Vec<Chunks<'_>>, fields: &[Field]) -> Result<Batch> {
    let columns =
        chunks.into_iter().zip(fields).map(|(chunks, field)| decode_column(chunks, field));
    Ok(Batch { rows, columns: columns.collect::<Result<_>>()? })
}

/// Reads consecutive `chunks` of one column into one tensor.
fn decode_column(
    chunks: impl IntoIterator<Item = Result<ArrayRef>>,
    field: &Field,
) -> Result<Tensor> {
    let mut column: Option<Tensor> = None;
    for chunk in chunks {
        let earlier_rows = column.as_ref().map_or(0, Tensor::rows) as u64;
        let part = chunk.and_then(|array| decode(array, &field.ty));
        let part = part.map_err(|error| error.after_rows(earlier_rows).in_column(&field.name))?;
        match &mut column {
            Some(column) => column.extend_rows(&part, 0..part.rows()),
            None => column = Some(part),
        }
    }
    Ok(column.unwrap_or_else(|| Tensor::empty(&field.ty)))
}

fn decode(mut array: ArrayRef, ty: &Type) -> Result<Tensor> {
    let shape = Shape { rows: array.len(), axes: Vec::new() };
    let mut tensor = Tensor { shape, ..Tensor::default() };
    let mut selection = Selection::all(array.len());
    let stored = array.get_buffer_memory_size();
    // Lists may share their items, and a null stands for a whole list of fixed length.
    let check = |items: &Selection| {
        check_inflation("the lists", stored, items.len().saturating_mul(ty.dtype.storage().width()))
    };

    // A list of scalars fills any fixed shape, and any list may stand for a scalar.
    let is_flat = item_field(array.data_type())
        .is_some_and(|item| ty.rank() == 0 || item_field(item.data_type()).is_none());
    let flat = ty.values_per_row().filter(|_| is_flat).map(|size| [Dim::Fixed(size)]);
    for &dim in flat.as_ref().map_or(&ty.dims[..], |flat| flat) {
        (array, selection) = look_up(array, selection, |values| item_field(values).is_some());
        if dim == Dim::Fixed(1) && item_field(array.data_type()).is_none() {
            tensor.shape.axes.push(Axis::fixed(1));
            continue;
        }
        let lists = Lists::new(array);
        selection = match dim.size() {
            Some(size) => push_fixed_axis(&mut tensor, &lists, &selection, size, ty)?,
            None => push_ragged_axis(&mut tensor, &lists, &selection, ty),
        };
        check(&selection)?;
        array = lists.items;
    }
    if flat.is_some() {
        tensor.shape.axes = ty.dims.iter().filter_map(|dim| dim.size()).map(Axis::fixed).collect();
    }

    let found = read_elements(&mut tensor, array, selection, ty.dtype)?;
    convert(&mut tensor, found, ty)?;
    Ok(tensor)
}

/// Adds an axis with the lengths of the selected lists, and selects their items.
fn push_ragged_axis(
    tensor: &mut Tensor,
    lists: &Lists,
    chosen: &Selection,
    ty: &Type,
) -> Selection {
    if ty.nullable && tensor.shape.rank() == 0 {
        tensor.absent = chosen.mask(lists.nulls.as_ref());
    }
    let mut items = Selection::default();
    let mut offsets = Vec::with_capacity(chosen.len() + 1);
    offsets.push(0);
    chosen.indices(lists.nulls.as_ref()).for_each(|list| {
        items.push_items(list.map_or(0..0, |list| lists.range(list)));
        offsets.push(items.len());
    });
    tensor.shape.axes.push(Axis::ragged(offsets));
    items
}

/// Adds an axis of length `size`, and selects the items of the selected lists.
fn push_fixed_axis(
    tensor: &mut Tensor,
    lists: &Lists,
    chosen: &Selection,
    size: usize,
    ty: &Type,
) -> Result<Selection> {
    let depth = tensor.shape.rank();
    let empty_is_null = depth == 0 && ty.values_per_row().is_some_and(|values| values > 0);
    let mut items = Selection::default();
    chosen.indices(lists.nulls.as_ref()).enumerate().try_for_each(|(position, list)| {
        match list.map(|list| lists.range(list)) {
            None => items.push_nulls(size),
            Some(range) if range.len() == size => items.push_items(range),
            Some(range) if range.is_empty() && empty_is_null => items.push_nulls(size),
            Some(range) => {
                let (noun, found) = (if size == 1 { "value" } else { "values" }, range.len());
                let error = error!(Mismatch, "expected {size} {noun} for {ty}, found {found}");
                return Err(error.at_row(tensor.shape.row_of(depth, position)));
            }
        }
        Ok(())
    })?;
    tensor.shape.axes.push(Axis::fixed(size));
    Ok(items)
}

#[cfg(test)]
mod tests;
