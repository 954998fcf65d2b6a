//! Counting coded strings without looking at their bytes.

use crate::{Tensor, Values};

/// How many elements of `x` that are not null use each entry, if its strings are coded.
#[inline]
pub fn uses_of_entries(x: &Tensor) -> Option<Vec<u64>> {
    let Values::Bytes(strings) = &x.values else { return None };
    let codes = strings.codes()?;
    let mut uses = vec![0; strings.entry_count()];
    codes.iter().for_each(|&code| uses[code as usize] += 1);
    x.nulls.positions().for_each(|index| uses[codes[index] as usize] -= 1);
    Some(uses)
}
