//! Many byte strings in two buffers.

use std::ops::Range;

/// A sequence of byte strings, laid end to end.
///
/// It may be dictionary-coded, as Parquet columns often are: the strings are then *entries* and
/// each position holds a code. Reading is the same either way; a kernel that costs much for each
/// string can work once for each entry instead.
#[derive(Clone, Debug)]
pub struct Strings {
    offsets: Vec<usize>,
    bytes: Vec<u8>,
    codes: Vec<u32>,
    coded: bool,
}

impl Default for Strings {
    fn default() -> Self {
        Self::from_parts(vec![0], Vec::new())
    }
}

impl Strings {
    /// String `i` is `bytes[offsets[i]..offsets[i + 1]]`. The offsets run from 0 to the end.
    #[doc(hidden)]
    pub fn from_parts(offsets: Vec<usize>, bytes: Vec<u8>) -> Self {
        debug_assert!(offsets.first() == Some(&0) && offsets.last() == Some(&bytes.len()));
        Self { offsets, bytes, codes: Vec::new(), coded: false }
    }

    /// Position `i` holds string `codes[i]` of these, which must not be coded already.
    #[doc(hidden)]
    pub fn with_codes(self, codes: Vec<u32>) -> Self {
        debug_assert!(!self.coded && codes.iter().all(|&code| (code as usize) < self.len()));
        Self { codes, coded: true, ..self }
    }

    /// The number of positions.
    #[inline]
    pub fn len(&self) -> usize {
        if self.coded { self.codes.len() } else { self.entry_count() }
    }

    /// Whether there are no positions.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The string at `position`.
    #[inline]
    pub fn get(&self, position: usize) -> &[u8] {
        self.entry(if self.coded { self.codes[position] as usize } else { position })
    }

    /// The string at each position.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|position| self.get(position))
    }

    /// Each position's entry, if the strings are coded. Entries may repeat or go unused.
    #[doc(hidden)]
    #[inline]
    pub fn codes(&self) -> Option<&[u32]> {
        self.coded.then_some(&self.codes)
    }

    /// The number of entries, which is the number of positions unless the strings are coded.
    #[doc(hidden)]
    #[inline]
    pub fn entry_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Entry `index`.
    #[doc(hidden)]
    #[inline]
    pub fn entry(&self, index: usize) -> &[u8] {
        &self.bytes[self.offsets[index]..self.offsets[index + 1]]
    }

    /// The offsets and bytes of the entries.
    #[doc(hidden)]
    pub fn parts(&self) -> (&[usize], &[u8]) {
        (&self.offsets, &self.bytes)
    }

    /// Appends a string.
    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(string));
    }

    /// Appends the first `length` bytes of `text`. For a short string this is faster than
    /// [`push`](Self::push), as copying a whole block and dropping the excess needs no call.
    #[doc(hidden)]
    #[inline]
    pub fn push_prefix(&mut self, text: &[u8], length: usize) {
        const BLOCK: usize = 16;
        self.push_with(|bytes| match text.first_chunk::<BLOCK>() {
            Some(block) if length <= BLOCK => {
                let end = bytes.len() + length;
                bytes.extend_from_slice(block);
                bytes.truncate(end);
            }
            _ => bytes.extend_from_slice(&text[..length]),
        });
    }

    /// Appends the string that `write` appends to the buffer. It must leave earlier bytes alone.
    #[doc(hidden)]
    #[inline]
    pub fn push_with<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        if self.coded {
            self.codes.push(self.entry_count() as u32);
        }
        let result = write(&mut self.bytes);
        self.offsets.push(self.bytes.len());
        result
    }

    /// Fills these empty strings with a rewriting of each of `source`, done once for each entry.
    /// `rewrite` also sees placeholders and unused entries, so it cannot fail.
    #[doc(hidden)]
    pub fn map_from(&mut self, source: &Self, mut rewrite: impl FnMut(&[u8], &mut Vec<u8>)) {
        for index in 0..source.entry_count() {
            self.push_with(|bytes| rewrite(source.entry(index), bytes));
        }
        self.codes.clone_from(&source.codes);
        self.coded = source.coded;
    }

    /// Fills these empty strings with `source`, each of its bytes rewritten alone.
    #[doc(hidden)]
    pub fn map_bytes_from(&mut self, source: &Self, rewrite: impl Fn(u8) -> u8) {
        self.bytes.extend(source.bytes.iter().map(|&byte| rewrite(byte)));
        self.offsets.clone_from(&source.offsets);
        self.codes.clone_from(&source.codes);
        self.coded = source.coded;
    }

    /// Fills these empty strings with `source`, putting `replacement` wherever `replace` is set.
    #[doc(hidden)]
    pub fn replace_from(&mut self, source: &Self, replace: &[bool], replacement: &[u8]) {
        if source.coded {
            self.extend_from(source, 0..source.len());
            let code = self.entry_count() as u32;
            self.bytes.extend_from_slice(replacement);
            self.offsets.push(self.bytes.len());
            for (old, &replace) in self.codes.iter_mut().zip(replace) {
                *old = if replace { code } else { *old };
            }
            return;
        }
        let mut start = 0;
        for position in (0..replace.len()).filter(|&position| replace[position]) {
            self.extend_from(source, start..position);
            self.push(replacement);
            start = position + 1;
        }
        self.extend_from(source, start..source.len());
    }

    /// Appends positions `range` of `source`.
    #[doc(hidden)]
    pub fn extend_from(&mut self, source: &Self, range: Range<usize>) {
        if self.entry_count() == 0 && range.len() == source.len() {
            self.offsets.clone_from(&source.offsets);
            self.bytes.clone_from(&source.bytes);
            self.codes.clone_from(&source.codes);
            self.coded = source.coded;
        } else if self.coded && source.coded && source.entry_count() <= range.len() {
            let (first_code, base) = (self.entry_count() as u32, self.bytes.len());
            self.codes.extend(source.codes[range].iter().map(|code| first_code + code));
            self.offsets.extend(source.offsets[1..].iter().map(|end| base + end));
            self.bytes.extend_from_slice(&source.bytes);
        } else if self.coded || source.coded {
            range.for_each(|position| self.push(source.get(position)));
        } else {
            let (start, base) = (source.offsets[range.start], self.bytes.len());
            self.bytes.extend_from_slice(&source.bytes[start..source.offsets[range.end]]);
            let ends = &source.offsets[range.start + 1..range.end + 1];
            self.offsets.extend(ends.iter().map(|end| end - start + base));
        }
    }

    /// Removes every string, keeping the buffers.
    #[doc(hidden)]
    #[inline]
    pub fn clear(&mut self) {
        self.offsets.truncate(1);
        self.bytes.clear();
        self.codes.clear();
        self.coded = false;
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        size_of_val(&self.offsets[..]) + self.bytes.len() + size_of_val(&self.codes[..])
    }

    /// The bytes that the buffers occupy.
    #[doc(hidden)]
    pub fn memory(&self) -> usize {
        self.offsets.capacity() * size_of::<usize>()
            + self.bytes.capacity()
            + self.codes.capacity() * size_of::<u32>()
    }
}

impl PartialEq for Strings {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<S: AsRef<[u8]>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut strings = Self::default();
        items.into_iter().for_each(|item| strings.push(item.as_ref()));
        strings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coded_strings_join_without_being_expanded() {
        let mut joined = Strings::from_iter(["a"]).with_codes(vec![0, 0]);
        joined.extend_from(&Strings::from_iter(["b", "c"]).with_codes(vec![0, 1, 1, 0]), 1..4);
        assert_eq!(joined, Strings::from_iter(["a", "a", "c", "c", "b"]));
        assert_eq!(joined.entry_count(), 3);
    }

    #[test]
    fn coded_and_plain_strings_behave_alike() {
        let plain = Strings::from_iter(["b", "a", "b"]);
        let coded = Strings::from_iter(["a", "unused", "b"]).with_codes(vec![2, 0, 2]);
        for source in [plain, coded] {
            let mut out = Strings::default();
            out.replace_from(&source, &[false, true], b"new");
            out.extend_from(&source, 1..3);
            out.push(b"end");
            assert_eq!(out, Strings::from_iter(["b", "new", "b", "a", "b", "end"]));

            out.clear();
            out.map_from(&source, |string, bytes| bytes.extend(string.repeat(2)));
            assert_eq!(out, Strings::from_iter(["bb", "aa", "bb"]));
        }
    }
}
