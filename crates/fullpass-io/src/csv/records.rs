//! Locates every field of a chunk, in blocks small enough to stay in the processor's cache while
//! they are read column by column.

use std::ops::Range;

use fullpass_core::{Error, Result, error, quoted};

use super::dialect::{BYTE_ORDER_MARK, Dialect, is_line_end, next_line};
use super::scan::{Scanner, set_bits};

const BLOCK_BYTES: usize = 24 << 10;
/// However long the records are, a block has enough to repay the visit to each column.
const BLOCK_LINES: usize = 32;

/// Whether `line` is `header`, perhaps after a byte-order mark. Its first byte nearly always tells.
#[inline(always)]
fn is_header(line: &[u8], header: &[u8]) -> bool {
    let is_at = |start: usize| line.get(start) == header.first() && line[start..] == *header;
    !header.is_empty() && (is_at(0) || (line.starts_with(BYTE_ORDER_MARK) && is_at(3)))
}

/// A cursor over the blocks of a chunk.
///
/// Positions are `u32`, which the limit on a record's length allows.
pub(super) struct Records<'a> {
    pub text: &'a [u8],
    pub dialect: Dialect,
    width: usize,
    /// The header, which comes again wherever files were joined end to end.
    header: &'a [u8],
    /// The number of records before this block.
    pub first_row: usize,
    /// Where the next block starts.
    pub position: usize,
    /// For each record, the position before it (wrapping at zero), of its delimiters, and after it.
    bounds: Vec<u32>,
    delimiters: Vec<u32>,
    line_ends: Vec<usize>,
}

impl<'a> Records<'a> {
    /// Stands before the first block of `text`, whose records should have `width` fields.
    pub fn new(text: &'a [u8], dialect: Dialect, width: usize, header: &'a [u8]) -> Self {
        let (bounds, delimiters, line_ends) = Default::default();
        let (first_row, position) = (0, 0);
        Self { text, dialect, width, header, first_row, position, bounds, delimiters, line_ends }
    }

    /// The number of records in this block.
    pub fn rows(&self) -> usize {
        self.bounds.len() / (self.width + 1)
    }

    /// Where field `column` lies in each record of this block.
    #[inline]
    pub fn column(&self, column: usize) -> impl Iterator<Item = Range<usize>> {
        // Checked here so that it is not checked for each record.
        assert!(column < self.width && self.width < u32::MAX as usize);
        let records = self.bounds.chunks_exact(self.width + 1);
        records.map(move |at| at[column].wrapping_add(1) as usize..at[column + 1] as usize)
    }

    /// Moves to the next block that has records. Returns false if there is none.
    pub fn advance(&mut self) -> Result<bool> {
        self.first_row += self.rows();
        self.bounds.clear();
        while self.bounds.is_empty() && self.position < self.text.len() {
            let mut scanner = Scanner::new(self.text, self.position, self.dialect);
            let (delimiter_count, is_last) = self.find_separators(&mut scanner);
            if is_last && !scanner.is_in_quotes() {
                self.line_ends.push(self.text.len());
            }
            self.find_records(delimiter_count, scanner.early_closing)?;
            if is_last && scanner.is_in_quotes() {
                return Err(self.bad_record("a quote is never closed"));
            }
        }
        Ok(!self.bounds.is_empty())
    }

    /// Returns the number of delimiters found, and whether the text ended.
    fn find_separators(&mut self, scanner: &mut Scanner<'_>) -> (usize, bool) {
        let (mut count, enough) = (0, self.position + BLOCK_BYTES);
        self.line_ends.clear();
        for separators in scanner {
            if self.delimiters.len() < count + 64 {
                self.delimiters.resize(2 * count + 64, 0);
            }
            // Writing in fours, perhaps past the last delimiter, spares a branch that is hard
            // to predict.
            let mut mask = separators.delimiters;
            for four in self.delimiters[count..count + 64].as_chunks_mut::<4>().0 {
                for slot in four {
                    *slot = separators.start as u32 + mask.trailing_zeros();
                    mask &= mask.wrapping_sub(1);
                }
                if mask == 0 {
                    break;
                }
            }
            count += separators.delimiters.count_ones() as usize;
            set_bits(separators.line_ends)
                .for_each(|bit| self.line_ends.push(separators.start + bit));
            if separators.start >= enough && self.line_ends.len() >= BLOCK_LINES {
                return (count, false);
            }
        }
        (count, true)
    }

    fn find_records(&mut self, delimiter_count: usize, early_closing: Option<usize>) -> Result<()> {
        let mut delimiters = &self.delimiters[..delimiter_count];
        for &end in &self.line_ends {
            let start = self.position;
            if end < start || start == self.text.len() {
                continue; // The LF of a CRLF, or the nothing after the final line end.
            }
            if early_closing.is_some_and(|quote| quote < end) {
                return Err(self.bad_record(
                    "a quoted field goes on after its closing quote; \
                     a quote within quotes must be doubled",
                ));
            }
            let is_within = |&delimiter: &u32| (delimiter as usize) < end;
            match delimiters.split_at_checked(self.width - 1) {
                Some((own, rest))
                    if own.last().is_none_or(is_within) && !rest.first().is_some_and(is_within) =>
                {
                    let is_empty_row = end - start == own.len() && self.dialect.has_empty_rows;
                    if !is_empty_row && !is_header(&self.text[start..end], self.header) {
                        self.bounds.push((start as u32).wrapping_sub(1));
                        self.bounds.extend_from_slice(own);
                        self.bounds.push(end as u32);
                    }
                    delimiters = rest;
                }
                _ => {
                    let fields = delimiters.partition_point(is_within) + 1;
                    if fields > 1 || !self.text[start..end].trim_ascii().is_empty() {
                        return Err(self.wrong_width(fields));
                    }
                }
            }
            self.position = next_line(self.text, end);
        }
        Ok(())
    }

    fn wrong_width(&self, found: usize) -> Error {
        let (width, delimiter) = (self.width, char::from(self.dialect.delimiter));
        let fields = if width == 1 { "field" } else { "fields" };
        let advice = if found > width {
            format!("a value that holds {delimiter:?} must be in quotes")
        } else {
            format!("a missing value still needs its {delimiter:?}")
        };
        self.bad_record(&format!("the header has {width} {fields} but this has {found}; {advice}"))
    }

    /// An error in the record after those found so far.
    #[cold]
    fn bad_record(&self, problem: &str) -> Error {
        let line = self.text[self.position..].split(|&byte| is_line_end(byte)).next();
        let line = quoted(line.unwrap_or_default());
        error!(Data, "{problem}. The record starts {line}").at_row(self.first_row + self.rows())
    }
}
