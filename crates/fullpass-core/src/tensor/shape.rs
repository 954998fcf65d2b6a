//! How flat values nest into rows.
//!
//! A tensor is a tree. Items at depth 0 are rows, axis `d` cuts the items at depth `d + 1` into
//! one list for each item at depth `d`, and items at depth `rank` are elements. Fixed and ragged
//! axes answer the same questions, so one kernel serves both.

use std::ops::Range;

use crate::Dim;

/// The lengths of the lists along one axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The common length, if the axis is fixed.
    size: Option<usize>,
    /// Where each list starts, then where the last ends. Empty for a fixed axis.
    offsets: Vec<usize>,
}

impl Axis {
    /// An axis whose lists all have length `size`.
    pub fn fixed(size: usize) -> Self {
        Self { size: Some(size), offsets: Vec::new() }
    }

    /// A ragged axis. `offsets` starts at 0, never falls, and has one more entry than lists.
    pub fn ragged(offsets: Vec<usize>) -> Self {
        debug_assert!(offsets.first() == Some(&0) && offsets.is_sorted());
        Self { size: None, offsets }
    }

    /// The common length, if the axis is fixed.
    #[inline]
    pub fn size(&self) -> Option<usize> {
        self.size
    }

    /// The offsets of a ragged axis; empty for a fixed one.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The items of list `list`.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        self.span(list..list + 1)
    }

    /// The items of all of `lists`.
    #[inline]
    pub fn span(&self, lists: Range<usize>) -> Range<usize> {
        match self.size {
            Some(size) => lists.start * size..lists.end * size,
            None => self.offsets[lists.start]..self.offsets[lists.end],
        }
    }

    /// Records the length of the next list. A fixed axis has nothing to record.
    #[inline]
    pub fn push_length(&mut self, length: usize) {
        match self.offsets.last() {
            Some(&end) => self.offsets.push(end + length),
            None => debug_assert_eq!(self.size, Some(length)),
        }
    }

    /// Records the lengths of `lists` of `source`.
    pub fn extend_from(&mut self, source: &Self, lists: Range<usize>) {
        if self.size.is_none() {
            self.offsets.reserve(lists.len());
            lists.for_each(|list| self.push_length(source.range(list).len()));
        }
    }

    fn list_of(&self, item: usize) -> usize {
        match self.size {
            Some(size) => item / size.max(1),
            None => self.offsets.partition_point(|&start| start <= item) - 1,
        }
    }

    fn reset(&mut self, dim: Dim) {
        self.size = dim.size();
        self.offsets.clear();
        if self.size.is_none() {
            self.offsets.push(0);
        }
    }
}

/// The number of rows, and the axes within them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The number of rows; 1 for a constant.
    pub rows: usize,
    /// The axes within a row, outermost first.
    #[doc(hidden)]
    pub axes: Vec<Axis>,
}

impl Shape {
    /// A shape with only fixed axes.
    #[doc(hidden)]
    pub fn dense(rows: usize, sizes: &[usize]) -> Self {
        Self { rows, axes: sizes.iter().map(|&size| Axis::fixed(size)).collect() }
    }

    /// The number of axes within a row.
    #[inline]
    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// The axes as a type describes them.
    #[doc(hidden)]
    pub fn dims(&self) -> Vec<Dim> {
        self.axes.iter().map(|axis| axis.size.map_or(Dim::Ragged, Dim::Fixed)).collect()
    }

    /// The number of items at `depth`, which is also the number of lists along axis `depth`.
    #[doc(hidden)]
    #[inline]
    pub fn count(&self, depth: usize) -> usize {
        self.axes[..depth].iter().fold(self.rows, |lists, axis| axis.span(0..lists).end)
    }

    /// The items of each list along `axis`, in order.
    #[inline]
    pub fn lists(&self, axis: usize) -> impl ExactSizeIterator<Item = Range<usize>> + '_ {
        (0..self.count(axis)).map(move |list| self.axes[axis].range(list))
    }

    /// The elements under `items` at `depth`.
    #[doc(hidden)]
    #[inline]
    pub fn elements(&self, depth: usize, items: Range<usize>) -> Range<usize> {
        self.descendants(depth..self.rank(), items)
    }

    /// The items at `depths.end` under `items` at `depths.start`.
    #[doc(hidden)]
    #[inline]
    pub fn descendants(&self, depths: Range<usize>, items: Range<usize>) -> Range<usize> {
        self.axes[depths].iter().fold(items, |items, axis| axis.span(items))
    }

    /// The row that holds `item` at `depth`, for naming it in an error.
    #[doc(hidden)]
    pub fn row_of(&self, depth: usize, item: usize) -> usize {
        self.axes[..depth].iter().rev().fold(item, |item, axis| axis.list_of(item))
    }

    /// The row that holds `element`.
    #[doc(hidden)]
    pub fn row_of_element(&self, element: usize) -> usize {
        self.row_of(self.rank(), element)
    }

    /// Gives the first `count` axes of this freshly reset shape the lengths they have in `source`.
    #[doc(hidden)]
    #[inline]
    pub fn copy_outer_axes(&mut self, source: &Self, count: usize) {
        for (axis, from) in self.axes[..count].iter_mut().zip(&source.axes) {
            axis.size = from.size;
            axis.offsets.clone_from(&from.offsets);
        }
    }

    /// The first row whose lists differ in length from those of `other`, which has the same type.
    #[doc(hidden)]
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        self.axes.iter().zip(&other.axes).enumerate().find_map(|(depth, (a, b))| {
            let differs = a.offsets.iter().zip(&b.offsets).position(|(a, b)| a != b)?;
            Some(self.row_of(depth, differs - 1))
        })
    }

    #[inline]
    pub(super) fn reset(&mut self, dims: &[Dim], rows: usize) {
        self.rows = rows;
        if !(dims.is_empty() && self.axes.is_empty()) {
            self.axes.resize_with(dims.len(), || Axis::fixed(0));
            self.axes.iter_mut().zip(dims).for_each(|(axis, &dim)| axis.reset(dim));
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.axes.iter().map(|axis| axis.offsets.capacity() * size_of::<usize>()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn walks_mixed_axes_in_both_directions() {
        let shape = Shape { rows: 3, axes: vec![Axis::ragged(vec![0, 2, 2, 3]), Axis::fixed(2)] };
        assert_eq!([0, 1, 2].map(|depth| shape.count(depth)), [3, 3, 6]);
        assert_eq!(shape.elements(0, 2..3), 4..6);
        assert_eq!([0, 3, 4].map(|element| shape.row_of_element(element)), [0, 0, 2]);
    }
}
