//! Finds the delimiters and line ends that lie outside quotes, 64 bytes at a time.

use wide::u8x16;

use super::dialect::Dialect;

/// The separators among 64 bytes. Bit `i` of a mask stands for byte `start + i`.
pub(super) struct Separators {
    pub start: usize,
    pub delimiters: u64,
    /// Each CR and each LF.
    pub line_ends: u64,
}

/// Walks a text from the start of a record.
///
/// A quote opens a quoted field only where a field starts. Any other, as in `5" nail`, is literal.
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    dialect: Dialect,
    next: usize,
    /// All ones within a quoted field, otherwise zero.
    quoted: u64,
    /// Where a quote would be the second of a doubled pair.
    after_closing: usize,
    /// The first closing quote that has more of its field after it.
    pub early_closing: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], start: usize, dialect: Dialect) -> Self {
        Self { text, dialect, next: start, quoted: 0, after_closing: start, early_closing: None }
    }

    /// Whether the bytes scanned so far end within a quoted field.
    pub fn is_in_quotes(&self) -> bool {
        self.quoted != 0
    }

    /// Which of the 64 bytes from `start` are within quoted fields, given which are quotes.
    fn follow_quotes(&mut self, start: usize, quotes: u64) -> u64 {
        let mut within = self.quoted;
        for bit in set_bits(quotes) {
            let quote = start + bit;
            if self.is_in_quotes() {
                self.after_closing = quote + 1;
                if !self.may_close(quote) {
                    self.early_closing.get_or_insert(quote);
                }
            } else if quote != self.after_closing && !self.may_open(quote) {
                continue;
            }
            self.quoted = !self.quoted;
            within ^= u64::MAX << bit;
        }
        within
    }

    fn may_open(&self, quote: usize) -> bool {
        let mut before = self.text[..quote].iter().rev();
        let before = before.find(|&&byte| byte != b' ' || !self.dialect.is_spaced);
        before.is_none_or(|&byte| self.dialect.ends_field(byte))
    }

    fn may_close(&self, quote: usize) -> bool {
        let after = &self.text[quote + 1..];
        let next = after.iter().find(|&&byte| byte != b' ');
        after.starts_with(b"\"") || next.is_none_or(|&byte| self.dialect.ends_field(byte))
    }
}

impl Iterator for Scanner<'_> {
    type Item = Separators;

    #[inline(always)]
    fn next(&mut self) -> Option<Separators> {
        let start = self.next;
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        self.next += 64;
        let mut padded;
        let bytes = match rest.first_chunk::<64>() {
            Some(bytes) => bytes,
            None => {
                padded = [0; 64];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let equal = |lanes: u8x16, byte| lanes.simd_eq(u8x16::splat(byte));
        let delimiters = mask(bytes, |lanes| equal(lanes, self.dialect.delimiter));
        let line_ends = mask(bytes, |lanes| equal(lanes, b'\n') | equal(lanes, b'\r'));
        let quoted = match mask(bytes, |lanes| equal(lanes, b'"')) {
            0 => self.quoted,
            quotes => self.follow_quotes(start, quotes),
        };
        Some(Separators { start, delimiters: delimiters & !quoted, line_ends: line_ends & !quoted })
    }
}

#[inline(always)]
fn mask(bytes: &[u8; 64], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let quarters = bytes.as_chunks::<16>().0.iter().rev();
    quarters
        .fold(0, |mask, &lanes| mask << 16 | u64::from(test(u8x16::from_array(lanes)).to_bitmask()))
}

/// The positions of the ones in `mask`, rising.
#[inline]
pub(super) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
