//! How much text a page stands for. With a dictionary or shared prefixes, that can be any amount.

use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescPtr;

use super::encodings::{delta_header, for_each_code, for_each_delta, skip_sized};

/// While codes could not stand for more than this in a piece, they are not read to find out.
const UNMEASURED_BYTES: usize = 64 << 20;

/// Nor are they if no entry is longer than this, as the number of values is bounded already.
const SHORT_BYTES: usize = 32;

/// Measures the pages of one column chunk, in order.
pub struct TextSize {
    column: ColumnDescPtr,
    /// The most values that are decoded at once.
    step: usize,
    /// The length of each entry of the dictionary, if its codes need measuring.
    entries: Vec<u32>,
}

impl TextSize {
    pub fn new(column: ColumnDescPtr, rows_at_once: usize) -> Self {
        let step = if column.max_rep_level() == 0 { rows_at_once.max(1) } else { usize::MAX };
        Self { column, step, entries: Vec::new() }
    }

    /// Whether the dictionary has entries so long that its codes are measured.
    pub fn has_long_entries(&self) -> bool {
        !self.entries.is_empty()
    }

    /// The bytes that decoding `page`, `step` values at a time, takes beyond its own, or `None` if
    /// it is damaged.
    pub fn of(&mut self, page: &Page, step: usize) -> Option<usize> {
        let count = page.num_values() as usize;
        if page.is_dictionary_page() {
            self.read_dictionary(page.buffer(), count);
            return Some(0);
        }
        let mut window = Window { step, ..Window::default() };
        let lengths = match page.encoding() {
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY if self.has_long_entries() => {
                let (&width, codes) = self.values(page)?.split_first().unwrap_or((&0, &[]));
                // The library says what is wrong with the codes, if anything is.
                _ = for_each_code(codes, width.into(), count, |code, times| {
                    window.add(self.entries.get(code).copied().unwrap_or(0), times);
                });
                0
            }
            Encoding::DELTA_LENGTH_BYTE_ARRAY => {
                delta_header(&mut self.values(page)?, count)?.count
            }
            Encoding::DELTA_BYTE_ARRAY => {
                let values = &mut self.values(page)?;
                let prefixes =
                    for_each_delta(values, count, |length, times| window.add(length, times))?;
                prefixes + delta_header(values, count)?.count
            }
            _ => 0,
        };
        Some(window.largest.saturating_add(lengths * size_of::<u32>()))
    }

    fn read_dictionary(&mut self, bytes: &[u8], count: usize) {
        self.entries.clear();
        // Entries of one length are counted by the footer.
        if self.column.physical_type() != Type::BYTE_ARRAY {
            return;
        }
        let lengths = || (0..count).scan(bytes, |rest, _| skip_sized(rest));
        let longest = lengths().max().unwrap_or(0) as usize;
        if longest > SHORT_BYTES && longest.saturating_mul(self.step) > UNMEASURED_BYTES {
            self.entries.extend(lengths());
        }
    }

    /// What follows the levels of a data page.
    fn values<'a>(&self, page: &'a Page) -> Option<&'a [u8]> {
        let mut bytes = &page.buffer()[..];
        match *page {
            Page::DataPage { rep_level_encoding, def_level_encoding, num_values, .. } => {
                let levels = [
                    (self.column.max_rep_level(), rep_level_encoding),
                    (self.column.max_def_level(), def_level_encoding),
                ];
                for (highest, encoding) in levels.into_iter().filter(|(highest, _)| *highest > 0) {
                    let bits = num_values as usize * (highest.ilog2() as usize + 1);
                    match encoding {
                        Encoding::RLE => skip_sized(&mut bytes).map(drop)?,
                        _ => bytes = bytes.get(bits.div_ceil(8)..)?,
                    }
                }
                Some(bytes)
            }
            Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
                bytes.get(rep_levels_byte_len as usize + def_levels_byte_len as usize..)
            }
            Page::DictionaryPage { .. } => Some(bytes),
        }
    }
}

/// Finds about the most bytes that `step` values in a row hold.
#[derive(Default)]
struct Window {
    step: usize,
    values: usize,
    bytes: usize,
    largest: usize,
}

impl Window {
    #[inline]
    fn add(&mut self, length: u32, times: usize) {
        let times = times.min(self.step);
        self.values += times;
        self.bytes = self.bytes.saturating_add(times.saturating_mul(length as usize));
        self.largest = self.largest.max(self.bytes);
        if self.values >= self.step {
            (self.values, self.bytes) = (0, 0);
        }
    }
}
