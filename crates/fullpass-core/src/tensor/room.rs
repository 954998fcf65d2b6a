//! The bound on how large a tensor may grow.
//!
//! A few bytes of data can ask for any amount: a count to repeat by, two lists to cross, a null
//! that stands for a wide row. So whatever can append far more than it is given asks for room
//! first, or stops once there is none, and [`Tensor::fill_within`] checks all the rest afterwards.

use super::{Tensor, Values};
use crate::{Error, Result, Storage, Type, error};

/// The bytes that a tensor may hold. It is no part of the tensor's value, so all compare equal.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    left: usize,
    /// What there was before other tensors took their share.
    limit: usize,
}

impl Room {
    /// What there is when nothing else is said.
    pub const DEFAULT_BYTES: usize = 1 << 30;

    /// Room for this many bytes.
    pub fn new(bytes: usize) -> Self {
        Self { left: bytes, limit: bytes }
    }

    /// The bytes that there is room for.
    #[inline]
    pub fn bytes(self) -> usize {
        self.left
    }

    /// Fails unless there is room for `bytes`.
    #[inline]
    pub fn check(self, bytes: usize) -> Result<()> {
        if bytes <= self.left { Ok(()) } else { Err(self.exceeded(bytes)) }
    }

    /// Gets back the share of a tensor that is no longer needed.
    #[inline]
    pub(crate) fn release(&mut self, tensor: &Tensor) {
        self.left += tensor.size();
    }

    #[cold]
    fn exceeded(self, bytes: usize) -> Error {
        let needed = self.limit.saturating_sub(self.left).saturating_add(bytes);
        error!(
            Data,
            "the values would take {} MiB or more, past the limit of {} MiB at once; bound the \
             sizes that the data asks for, or raise --memory-limit for a job and --max-body-size \
             for a server",
            needed.div_ceil(1 << 20),
            self.limit >> 20
        )
    }
}

impl Default for Room {
    fn default() -> Self {
        Self::new(Self::DEFAULT_BYTES)
    }
}

impl PartialEq for Room {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Storage {
    /// The bytes of one element, apart from its text.
    #[inline]
    pub fn width(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::F32 => 4,
            Self::Int | Self::F64 | Self::Bytes => 8,
        }
    }
}

impl Type {
    /// The fewest bytes that a row takes, even if it is missing.
    #[doc(hidden)]
    pub fn least_row_bytes(&self) -> usize {
        let mut outer = self.dims.iter().map_while(|dim| dim.size());
        let width =
            if self.is_ragged() { size_of::<usize>() } else { self.dtype.storage().width() };
        outer.try_fold(width, usize::checked_mul).unwrap_or(usize::MAX)
    }
}

impl Values {
    #[inline]
    fn size(&self) -> usize {
        match self {
            Self::Bytes(strings) => strings.size(),
            other => other.len() * other.storage().width(),
        }
    }
}

impl Tensor {
    /// The bytes of its values and lists. Unlike [`memory`](Self::memory), this does not depend on
    /// what its buffers held before.
    #[inline]
    #[doc(hidden)]
    pub fn size(&self) -> usize {
        let lists: usize = self.shape.axes.iter().map(|axis| size_of_val(axis.offsets())).sum();
        lists + self.values.size()
    }

    /// Has `fill` write this freshly reset tensor, and takes its size out of `room`.
    #[inline]
    pub(crate) fn fill_within(
        &mut self,
        room: &mut Room,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.room = *room;
        fill(self)?;
        let size = self.size();
        room.check(size).map(|()| room.left -= size)
    }

    /// Fails if it has outgrown its room.
    #[inline]
    pub(crate) fn check_room(&self) -> Result<()> {
        self.room.check(self.size())
    }

    /// Fails unless there is room for `count` more elements, apart from their text.
    #[inline]
    pub(crate) fn require_room(&self, count: usize) -> Result<()> {
        self.require_bytes(count.saturating_mul(self.values.storage().width()))
    }

    /// Fails unless there is room for `bytes` more.
    #[inline]
    pub(crate) fn require_bytes(&self, bytes: usize) -> Result<()> {
        self.room.check(self.size().saturating_add(bytes))
    }

    /// [`repeat_element`](Self::repeat_element), if there is room.
    #[inline]
    pub(crate) fn try_repeat(&mut self, source: &Self, index: usize, times: usize) -> Result<()> {
        let each = match &source.values {
            Values::Bytes(strings) => size_of::<usize>() + strings.get(index).len(),
            other => other.storage().width(),
        };
        self.room.check(self.values.size().saturating_add(each.saturating_mul(times)))?;
        self.repeat_element(source, index, times);
        Ok(())
    }

    /// Appends `strings`, which may be the same few over and over, while there is room.
    #[inline]
    pub(crate) fn try_extend_text<'a>(
        &mut self,
        mut strings: impl Iterator<Item = &'a [u8]>,
    ) -> Result<()> {
        let (room, out) = (self.room, self.strings_mut());
        strings.try_for_each(|string| {
            out.push(string);
            room.check(out.parts().1.len())
        })
    }
}

#[cfg(test)]
mod tests;
