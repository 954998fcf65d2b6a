//! A batch of one column in memory: flat values, and the shape that nests them into rows.
//!
//! Every buffer is a plain `Vec`, so a tensor that is reset and filled again allocates nothing.
//! The same layout holds a million rows, one row, or a constant (one row with no batch meaning).

mod codec;
mod mask;
mod room;
mod rows;
mod shape;
mod strings;
mod take;
mod values;

use std::ops::Range;

pub use mask::Mask;
pub use room::Room;
pub use shape::{Axis, Shape};
pub use strings::Strings;
pub use values::{Element, Values};

use crate::Type;

/// The rows of one column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tensor {
    /// How the values nest into rows.
    pub shape: Shape,
    /// Every element, in row-major order. A null holds an arbitrary placeholder.
    pub values: Values,
    /// The elements that are null.
    pub nulls: Mask,
    /// The rows whose whole list is null rather than empty. Only ragged tensors have any, and
    /// such a row holds no elements, so most kernels need not look.
    #[doc(hidden)]
    pub absent: Mask,
    /// How large it may grow.
    #[doc(hidden)]
    pub room: Room,
}

impl Tensor {
    /// A tensor of type `ty` with no rows.
    #[doc(hidden)]
    pub fn empty(ty: &Type) -> Self {
        let mut tensor = Self::default();
        tensor.reset(ty, 0);
        tensor
    }

    /// One element in each row.
    #[doc(hidden)]
    pub fn scalars(values: impl Into<Values>) -> Self {
        let values = values.into();
        Self { shape: Shape::dense(values.len(), &[]), values, ..Self::default() }
    }

    /// A single row of the given sizes, which is how a constant is held.
    pub fn constant(values: impl Into<Values>, sizes: &[usize]) -> Self {
        Self { shape: Shape::dense(1, sizes), values: values.into(), ..Self::default() }
    }

    /// Empties the tensor, keeping its buffers, for `rows` rows of type `ty` to be written.
    #[doc(hidden)]
    #[inline]
    pub fn reset(&mut self, ty: &Type, rows: usize) {
        self.shape.reset(&ty.dims, rows);
        self.values.reset(ty.dtype.storage());
        self.nulls.clear();
        self.absent.clear();
    }

    /// Empties the tensor, keeping its buffers, for rows like those of `model` to be appended.
    #[doc(hidden)]
    pub fn reset_like(&mut self, model: &Self) {
        self.shape.reset(&model.shape.dims(), 0);
        self.values.reset(model.values.storage());
        self.nulls.clear();
        self.absent.clear();
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape.rows
    }

    /// The elements, which must be stored as `T`.
    #[inline]
    pub fn slice<T: Element>(&self) -> &[T] {
        T::slice(&self.values)
    }

    /// The elements to append to, which must be stored as `T`.
    #[doc(hidden)]
    #[inline]
    pub fn buffer<T: Element>(&mut self) -> &mut Vec<T> {
        T::buffer(&mut self.values)
    }

    /// The elements, which must be text.
    #[inline]
    pub fn strings(&self) -> &Strings {
        match &self.values {
            Values::Bytes(strings) => strings,
            other => values::wrong_storage(other),
        }
    }

    /// The elements to append to, which must be text.
    #[doc(hidden)]
    #[inline]
    pub fn strings_mut(&mut self) -> &mut Strings {
        match &mut self.values {
            Values::Bytes(strings) => strings,
            other => values::wrong_storage(other),
        }
    }

    /// Appends a null element.
    #[doc(hidden)]
    pub fn push_null(&mut self) {
        self.nulls.set(self.values.len());
        self.values.push_default();
    }

    /// Appends elements `range` of `source`, nulls included.
    #[doc(hidden)]
    #[inline]
    pub fn extend_elements(&mut self, source: &Self, range: Range<usize>) {
        self.nulls.copy_range(self.values.len(), &source.nulls, range.clone());
        self.values.extend_from(&source.values, range);
    }

    /// Appends element `index` of `source`, `times` times.
    #[doc(hidden)]
    #[inline]
    pub fn repeat_element(&mut self, source: &Self, index: usize, times: usize) {
        if source.nulls.get(index) {
            let start = self.values.len();
            (start..start + times).for_each(|position| self.nulls.set(position));
        }
        self.values.repeat_from(&source.values, index, times);
    }

    /// Appends whole items of `source` with all that is nested in them.
    ///
    /// Items at depth 0 are rows, and those at depth `rank` are elements. The items land at the
    /// depth of this tensor that has as many axes below it; the lengths of the axes above that
    /// depth are the caller's to push.
    #[doc(hidden)]
    pub fn extend_items(&mut self, source: &Self, depth: usize, mut items: Range<usize>) {
        let inner = &source.shape.axes[depth..];
        let first = self.shape.axes.len() - inner.len();
        for (target, axis) in self.shape.axes[first..].iter_mut().zip(inner) {
            target.extend_from(axis, items.clone());
            items = axis.span(items);
        }
        self.extend_elements(source, items);
    }

    /// Appends rows `range` of `source`, which has the same type.
    #[doc(hidden)]
    pub fn extend_rows(&mut self, source: &Self, range: Range<usize>) {
        self.absent.copy_range(self.rows(), &source.absent, range.clone());
        self.shape.rows += range.len();
        self.extend_items(source, 0, range);
    }

    /// The bytes that the buffers occupy.
    #[doc(hidden)]
    pub fn memory(&self) -> usize {
        self.shape.memory() + self.values.memory() + self.nulls.memory() + self.absent.memory()
    }
}

/// The same rows of several columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// The number of rows, which holds even when there are no columns.
    pub rows: usize,
    /// One tensor for each field that was asked for, in that order.
    pub columns: Vec<Tensor>,
}

impl Batch {
    /// No rows, in a column of each of `types`.
    pub fn empty<'a>(types: impl IntoIterator<Item = &'a Type>) -> Self {
        Self { rows: 0, columns: types.into_iter().map(Tensor::empty).collect() }
    }

    /// Appends rows `range` of `source`, which has the same columns.
    pub fn extend_rows(&mut self, source: &Self, range: Range<usize>) {
        self.rows += range.len();
        for (column, from) in self.columns.iter_mut().zip(&source.columns) {
            column.extend_rows(from, range.clone());
        }
    }

    /// Appends each of `rows` of `source`, which has the same columns.
    pub fn pick_rows(&mut self, source: &Self, rows: &[usize]) {
        self.rows += rows.len();
        for (column, from) in self.columns.iter_mut().zip(&source.columns) {
            column.pick_rows(from, rows);
        }
    }

    /// The bytes that the buffers occupy.
    pub fn memory(&self) -> usize {
        self.columns.iter().map(Tensor::memory).sum()
    }
}
