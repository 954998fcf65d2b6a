//! Which positions are missing.

use std::ops::Range;

/// A set of positions, one byte each so that loops over it vectorize.
///
/// It may be shorter than what it describes: later positions are not in the set. So a column
/// with nothing missing pays nothing, and appending a present value never touches its mask.
#[derive(Clone, Debug, Default)]
pub struct Mask(Vec<bool>);

impl Mask {
    /// Whether `position` is in the set.
    #[inline]
    pub fn get(&self, position: usize) -> bool {
        self.0.get(position).copied().unwrap_or(false)
    }

    /// Adds `position`.
    #[doc(hidden)]
    #[inline]
    pub fn set(&mut self, position: usize) {
        self.cover(position + 1);
        self.0[position] = true;
    }

    /// Whether any position is in the set.
    #[inline]
    pub fn any(&self) -> bool {
        self.0.contains(&true)
    }

    /// The flags of the leading positions; all that follow are unset.
    #[doc(hidden)]
    #[inline]
    pub fn flags(&self) -> &[bool] {
        &self.0
    }

    /// The positions in the set, rising.
    #[doc(hidden)]
    pub fn positions(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().enumerate().filter_map(|(position, &set)| set.then_some(position))
    }

    /// Empties the set, keeping its buffer.
    #[doc(hidden)]
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds every position of `other`.
    #[doc(hidden)]
    #[inline]
    pub fn union(&mut self, other: &Self) {
        self.copy_range(0, other, 0..other.0.len());
    }

    /// Adds the positions of `source` within `range`, moved so that the range begins at `start`.
    #[doc(hidden)]
    #[inline]
    pub fn copy_range(&mut self, start: usize, source: &Self, range: Range<usize>) {
        let end = range.end.min(source.0.len());
        if range.start < end {
            let flags = &source.0[range.start..end];
            self.cover(start + flags.len());
            self.0[start..].iter_mut().zip(flags).for_each(|(mine, theirs)| *mine |= theirs);
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.0.capacity()
    }

    #[inline]
    fn cover(&mut self, length: usize) {
        if self.0.len() < length {
            self.0.resize(length, false);
        }
    }
}

impl From<Vec<bool>> for Mask {
    fn from(flags: Vec<bool>) -> Self {
        Self(flags)
    }
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        self.positions().eq(other.positions())
    }
}
