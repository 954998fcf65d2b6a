//! Which items of an Arrow array belong in a tensor.

use std::ops::Range;

use arrow_buffer::{ArrowNativeType, NullBuffer, ScalarBuffer};
use fullpass_core::Mask;

/// A stretch of a [`Selection`].
#[derive(Clone, Debug, PartialEq)]
pub enum Run {
    /// Consecutive items of the array.
    Items(Range<usize>),
    /// So many nulls that the array does not hold, as under a null list of fixed length.
    Nulls(usize),
}

/// Items in the order wanted. It is usually a single run, which is copied in bulk.
#[derive(Debug, Default)]
pub struct Selection {
    runs: Vec<Run>,
    len: usize,
}

impl Selection {
    /// The first `len` items.
    pub fn all(len: usize) -> Self {
        Self { runs: vec![Run::Items(0..len)], len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Whether this is exactly the items of an array of length `len`.
    pub fn is_all(&self, len: usize) -> bool {
        self.runs == [Run::Items(0..len)]
    }

    #[inline]
    pub fn push_items(&mut self, items: Range<usize>) {
        self.len += items.len();
        match self.runs.last_mut() {
            _ if items.is_empty() => {}
            Some(Run::Items(last)) if last.end == items.start => last.end = items.end,
            _ => self.runs.push(Run::Items(items)),
        }
    }

    #[inline]
    pub fn push_nulls(&mut self, count: usize) {
        self.len += count;
        match self.runs.last_mut() {
            Some(Run::Nulls(last)) => *last += count,
            _ => self.runs.push(Run::Nulls(count)),
        }
    }

    /// Each item's index in the array, or `None` if it is null.
    #[inline]
    pub fn indices(&self, nulls: Option<&NullBuffer>) -> impl Iterator<Item = Option<usize>> {
        self.runs.iter().flat_map(move |run| {
            let (range, is_held) = match run {
                Run::Items(items) => (items.clone(), true),
                Run::Nulls(count) => (0..*count, false),
            };
            range.map(move |index| {
                (is_held && nulls.is_none_or(|nulls| nulls.is_valid(index))).then_some(index)
            })
        })
    }

    /// The selected `values`, each converted.
    pub fn map<S: Copy, T: Copy + Default>(
        &self,
        values: &[S],
        convert: impl Fn(S) -> T,
    ) -> Vec<T> {
        let mut out = Vec::with_capacity(self.len);
        for run in &self.runs {
            match run {
                Run::Items(items) => out.extend(values[items.clone()].iter().map(|&v| convert(v))),
                Run::Nulls(count) => out.resize(out.len() + count, T::default()),
            }
        }
        out
    }

    /// The selected `values`. A whole buffer that nothing else holds is moved, not copied.
    pub fn take<T: ArrowNativeType>(&self, values: ScalarBuffer<T>) -> Vec<T> {
        if self.is_all(values.len()) { values.into() } else { self.map(&values, |value| value) }
    }

    /// The positions in the selection that are null.
    pub fn mask(&self, nulls: Option<&NullBuffer>) -> Mask {
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        let (mut flags, mut end) = (Vec::new(), 0);
        for run in &self.runs {
            match (run, nulls) {
                (Run::Items(items), None) => end += items.len(),
                (Run::Items(items), Some(nulls)) => {
                    push_null_flags(&mut flags, nulls, items.clone());
                    end += items.len();
                }
                (Run::Nulls(count), _) => {
                    flags.resize(end, false);
                    end += count;
                    flags.resize(end, true);
                }
            }
        }
        flags.into()
    }
}

/// Turns validity bits into null flags, eight at a time.
fn push_null_flags(flags: &mut Vec<bool>, nulls: &NullBuffer, items: Range<usize>) {
    static UNSET_BITS: [[bool; 8]; 256] = {
        let (mut table, mut cell) = ([[false; 8]; 256], 0);
        while cell < 256 * 8 {
            let (byte, bit) = (cell / 8, cell % 8);
            table[byte][bit] = byte >> bit & 1 == 0;
            cell += 1;
        }
        table
    };
    let end = flags.len() + items.len();
    flags.reserve(items.len() + 64);
    let words = nulls.buffer().bit_chunks(nulls.offset() + items.start, items.len());
    for word in words.iter_padded() {
        let bytes = word.to_le_bytes().map(|byte| UNSET_BITS[usize::from(byte)]);
        flags.extend_from_slice(bytes.as_flattened());
    }
    flags.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mask_agrees_with_the_bits_at_any_alignment() {
        let nulls = NullBuffer::from_iter((0..300).map(|index| index % 7 != 2)).slice(3, 290);
        let mut selection = Selection::default();
        selection.push_items(5..150);
        selection.push_nulls(2);
        selection.push_items(1..3);
        selection.push_items(3..65);
        assert_eq!(selection.runs().len(), 3);
        for nulls in [None, Some(&nulls)] {
            let flags: Vec<bool> = selection.indices(nulls).map(|index| index.is_none()).collect();
            assert_eq!(selection.mask(nulls), flags.into());
        }
    }
}
