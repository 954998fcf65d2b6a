//! The outputs for one row, read where they lie.

use std::ops::Range;

use super::FittedTransform;
use crate::{DType, Tensor, Value, Workspace};

/// Each output's name and value, in the order of [`FittedTransform::outputs`].
///
/// Text is borrowed, but a list is copied into a [`Value::List`]. To read lists without
/// allocating, use [`borrowed`](Self::borrowed).
#[derive(Clone)]
pub struct TransformedRow<'a> {
    transform: &'a FittedTransform,
    inputs: &'a [Tensor],
    workspace: &'a Workspace,
    unread: Range<usize>,
}

/// A value that lies in the buffers of a [`RowTransformer`](super::RowTransformer).
#[derive(Clone, Debug)]
pub enum ValueRef<'a> {
    /// Anything but a list. A missing list is a null.
    Scalar(Value<'a>),
    /// A list of scalars, or of lists.
    List(ListRef<'a>),
}

/// The items of a list in a [`ValueRef`].
#[derive(Clone, Debug)]
pub struct ListRef<'a> {
    column: &'a Tensor,
    dtype: DType,
    depth: usize,
    unread: Range<usize>,
}

impl<'a> TransformedRow<'a> {
    pub(super) fn new(
        transform: &'a FittedTransform,
        inputs: &'a [Tensor],
        workspace: &'a Workspace,
    ) -> Self {
        Self { transform, inputs, workspace, unread: 0..transform.outputs().len() }
    }

    /// The same names and values, with nothing copied.
    pub fn borrowed(self) -> impl ExactSizeIterator<Item = (&'a str, ValueRef<'a>)> {
        self.unread.clone().map(move |at| match self.output(at) {
            (name, column, _) if column.shape.rank() > 0 && column.is_null_row(0) => {
                (name, ValueRef::Scalar(Value::Null))
            }
            (name, column, dtype) => (name, ValueRef::of(column, dtype, 0, 0)),
        })
    }

    #[inline]
    fn output(&self, at: usize) -> (&'a str, &'a Tensor, DType) {
        let (field, inputs) = (&self.transform.outputs()[at].field, self.inputs);
        let column = self.transform.program().output(at, self.workspace, |at| &inputs[at]);
        (&field.name, column, field.ty.dtype)
    }
}

impl<'a> Iterator for TransformedRow<'a> {
    type Item = (&'a str, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (name, column, dtype) = self.unread.next().map(|at| self.output(at))?;
        Some((name, column.row(dtype, 0)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl ExactSizeIterator for TransformedRow<'_> {}

impl<'a> ValueRef<'a> {
    #[inline]
    fn of(column: &'a Tensor, dtype: DType, depth: usize, index: usize) -> Self {
        match column.shape.axes.get(depth) {
            Some(axis) => {
                Self::List(ListRef { column, dtype, depth: depth + 1, unread: axis.range(index) })
            }
            None => Self::Scalar(column.element(dtype, index)),
        }
    }
}

impl<'a> Iterator for ListRef<'a> {
    type Item = ValueRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.unread.next().map(|index| ValueRef::of(self.column, self.dtype, self.depth, index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl ExactSizeIterator for ListRef<'_> {}
