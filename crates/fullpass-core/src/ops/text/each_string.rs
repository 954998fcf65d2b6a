//! What the operators that take one string at a time share.

use crate::graph::Node;
use crate::ops::elementwise::begin;
use crate::{Element, Result, Tensor, Type, bail};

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
