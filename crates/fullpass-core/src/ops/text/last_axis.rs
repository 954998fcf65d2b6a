//! What the operators that take one innermost list at a time share.

use std::ops::Range;

use crate::ops::lists::is_absent;
use crate::{Dim, Result, Tensor, Type, bail};

/// The innermost axis of `ty`, which `function` needs it to have, and the axes around it.
pub(super) fn split_last<'a>(function: &str, ty: &'a Type) -> Result<(Dim, &'a [Dim])> {
    match ty.dims.split_last() {
        Some((&last, outer)) => Ok((last, outer)),
        None => bail!(Graph, "{function} needs a list in each row, not a single {}", ty.dtype),
    }
}

/// The whole kernel of a function that appends a new list for the elements of each list.
#[inline]
pub(super) fn map_lists(
    x: &Tensor,
    out: &mut Tensor,
    mut function: impl FnMut(Range<usize>, &mut Tensor),
) -> Result<()> {
    let axis = x.shape.rank() - 1;
    out.shape.copy_outer_axes(&x.shape, axis);
    for list in x.shape.lists(axis) {
        let before = out.values.len();
        function(list, out);
        out.shape.axes[axis].push_length(out.values.len() - before);
    }
    Ok(())
}

/// The whole kernel of a function that appends one string for the elements of each list. It is
/// null if the list is missing or holds a null.
#[inline]
pub(super) fn reduce_lists(
    x: &Tensor,
    out: &mut Tensor,
    function: impl Fn(Range<usize>, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let axis = x.shape.rank() - 1;
    out.shape.copy_outer_axes(&x.shape, axis);
    for (index, list) in x.shape.lists(axis).enumerate() {
        if is_absent(x, axis, index) || list.clone().any(|item| x.nulls.get(item)) {
            out.push_null();
        } else {
            let written = out.strings_mut().push_with(|bytes| function(list, bytes));
            written.map_err(|error| error.at_row(x.shape.row_of(axis, index)))?;
        }
    }
    Ok(())
}
