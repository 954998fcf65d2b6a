//! One view of Arrow's five kinds of list.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::{DataType, Field, FieldRef};

/// The field that describes the items, if `data_type` is a list.
pub fn item_field(data_type: &DataType) -> Option<&FieldRef> {
    match data_type {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => Some(item),
        _ => None,
    }
}

/// Lists of the same kind as `lists`, which may be a map, of another type of item.
pub fn with_items(lists: &DataType, items: DataType) -> DataType {
    let item = Arc::new(Field::new_list_field(items, true));
    match lists {
        DataType::LargeList(_) => DataType::LargeList(item),
        DataType::ListView(_) => DataType::ListView(item),
        DataType::LargeListView(_) => DataType::LargeListView(item),
        DataType::FixedSizeList(_, size) => DataType::FixedSizeList(item, *size),
        _ => DataType::List(item),
    }
}

/// An array seen as lists.
pub struct Lists {
    /// The items of all the lists, and perhaps others.
    pub items: ArrayRef,
    /// The lists that are null. Their ranges mean nothing.
    pub nulls: Option<NullBuffer>,
    bounds: Bounds,
}

enum Bounds {
    Fixed(usize),
    Offsets(OffsetBuffer<i32>),
    LargeOffsets(OffsetBuffer<i64>),
    Views(ScalarBuffer<i32>, ScalarBuffer<i32>),
    LargeViews(ScalarBuffer<i64>, ScalarBuffer<i64>),
}

impl Lists {
    /// The lists of `array`. If it holds scalars, each is a list of one.
    pub fn new(array: ArrayRef) -> Self {
        let (items, bounds) = match array.data_type() {
            DataType::List(_) => {
                let lists = array.as_list();
                (lists.values(), Bounds::Offsets(lists.offsets().clone()))
            }
            DataType::LargeList(_) => {
                let lists = array.as_list();
                (lists.values(), Bounds::LargeOffsets(lists.offsets().clone()))
            }
            DataType::ListView(_) => {
                let lists = array.as_list_view();
                (lists.values(), Bounds::Views(lists.offsets().clone(), lists.sizes().clone()))
            }
            DataType::LargeListView(_) => {
                let lists = array.as_list_view();
                (lists.values(), Bounds::LargeViews(lists.offsets().clone(), lists.sizes().clone()))
            }
            DataType::FixedSizeList(_, size) => {
                (array.as_fixed_size_list().values(), Bounds::Fixed(*size as usize))
            }
            _ => (&array, Bounds::Fixed(1)),
        };
        Self { items: items.clone(), nulls: array.logical_nulls(), bounds }
    }

    /// The items of list `list`.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        let view = |start: usize, size: usize| start..start + size;
        match &self.bounds {
            Bounds::Fixed(size) => view(list * size, *size),
            Bounds::Offsets(offsets) => offsets[list] as usize..offsets[list + 1] as usize,
            Bounds::LargeOffsets(offsets) => offsets[list] as usize..offsets[list + 1] as usize,
            Bounds::Views(starts, sizes) => view(starts[list] as usize, sizes[list] as usize),
            Bounds::LargeViews(starts, sizes) => view(starts[list] as usize, sizes[list] as usize),
        }
    }
}
