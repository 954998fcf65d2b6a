//! What the operators that take one string at a time share.

use crate::graph::Node;
use crate::ops::elementwise::begin;
use crate::{Dim, Element, Result, Tensor, Type, bail};

/// The type of `input`, which `function` needs to be text.
pub(super) fn text_type<'a>(function: &str, input: &'a Node) -> Result<&'a Type> {
    if !input.dtype().is_text() {
        bail!(Graph, "{function} needs strings, not {}; format it with as_string", input.dtype());
    }
    Ok(input.ty())
}

/// The whole kernel of a function from a string to a number or flag. It runs once for each entry
/// of a dictionary that is smaller than the batch.
#[inline]
pub(super) fn measure<O: Element>(
    x: &Tensor,
    out: &mut Tensor,
    function: impl Fn(&[u8]) -> O,
) -> Result<()> {
    begin(&[x], out)?;
    let (strings, results) = (x.strings(), out.buffer());
    match strings.codes().filter(|codes| codes.len() > strings.entry_count()) {
        Some(codes) => {
            // The entries' results wait at the front of the output, which saves a second buffer.
            let entries = strings.entry_count();
            results.extend((0..entries).map(|entry| function(strings.entry(entry))));
            results.resize(entries + codes.len(), O::default());
            let (by_entry, by_position) = results.split_at_mut(entries);
            for (result, &code) in by_position.iter_mut().zip(codes) {
                *result = by_entry[code as usize];
            }
            results.drain(..entries);
        }
        None => results.extend(strings.iter().map(function)),
    }
    Ok(())
}

/// The whole kernel of a function that appends a new string for each string.
#[inline]
pub(super) fn rewrite(
    x: &Tensor,
    out: &mut Tensor,
    function: impl FnMut(&[u8], &mut Vec<u8>),
) -> Result<()> {
    begin(&[x], out)?;
    out.strings_mut().map_from(x.strings(), function);
    Ok(())
}

/// The whole kernel of a function that can fail, or that has several inputs. It appends the
/// string for the index of each output element that is not null.
#[inline]
pub(crate) fn try_write(
    inputs: &[&Tensor],
    out: &mut Tensor,
    function: impl Fn(usize, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    for index in 0..begin(inputs, out)? {
        if out.nulls.get(index) {
            out.values.push_default();
        } else {
            let written = out.strings_mut().push_with(|bytes| function(index, bytes));
            written.map_err(|error| error.at_row(out.shape.row_of_element(index)))?;
            out.room.check(out.strings().parts().1.len())?;
        }
    }
    Ok(())
}

/// The type that has a list in place of each element of `ty`.
pub(super) fn list_of_each(ty: &Type) -> Type {
    ty.with_dims([&ty.dims[..], &[Dim::Ragged]].concat())
}

/// The whole kernel of a function that appends a list for each string. A null gives an empty one.
#[inline]
pub(super) fn expand(
    x: &Tensor,
    out: &mut Tensor,
    function: impl Fn(&[u8], &mut Tensor) -> Result<()>,
) -> Result<()> {
    let axis = x.shape.rank();
    out.shape.copy_outer_axes(&x.shape, axis);
    for (index, text) in x.strings().iter().enumerate() {
        let before = out.values.len();
        if !x.nulls.get(index) {
            let appended = function(text, out);
            appended.map_err(|error| error.at_row(x.shape.row_of_element(index)))?;
        }
        out.shape.axes[axis].push_length(out.values.len() - before);
        out.check_room()?;
    }
    Ok(())
}
