//! How much text a page stands for. With a dictionary or shared prefixes, that can be any amount.

use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescPtr;

use super::thrift::{varint, zigzag};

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

    /// The bytes that decoding `page` takes beyond its own, or `None` if it is damaged.
    pub fn of(&mut self, page: &Page) -> Option<usize> {
        let count = page.num_values() as usize;
        if page.is_dictionary_page() {
            self.read_dictionary(page.buffer(), count);
            return Some(0);
        }
        let mut window = Window { step: self.step, ..Window::default() };
        let lengths = match page.encoding() {
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY if !self.entries.is_empty() => {
                // The library says what is wrong with the codes, if anything is.
                _ = for_each_code(self.values(page)?, count, |code, times| {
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

/// Skips some bytes that follow their number, and gives that.
#[inline]
fn skip_sized(bytes: &mut &[u8]) -> Option<u32> {
    let (length, rest) = bytes.split_first_chunk()?;
    let length = u32::from_le_bytes(*length);
    *bytes = rest.get(length as usize..)?;
    Some(length)
}

/// Number `index` of those of `width` bits, at most 32, that `bytes` hold.
#[inline]
fn unpack(bytes: &[u8], width: usize, index: usize) -> u32 {
    let (start, shift) = (index * width / 8, index * width % 8);
    let bytes = bytes.get(start..).unwrap_or_default();
    let short = || bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let word = bytes.first_chunk().map_or_else(short, |word| u64::from_le_bytes(*word));
    (word >> shift & ((1 << width) - 1)) as u32
}

/// Visits up to `left` codes of the run-length and bit-packed encoding, each with its repeats.
fn for_each_code(
    mut bytes: &[u8],
    mut left: usize,
    mut visit: impl FnMut(usize, usize),
) -> Option<()> {
    let width = Some(usize::from(*bytes.split_off_first()?)).filter(|&width| width <= 32)?;
    while left > 0 {
        let header = varint(&mut bytes)? as u32 as usize;
        let (count, size) = match header & 1 {
            0 => (header / 2, width.div_ceil(8)),
            _ => (header / 2 * 8, header / 2 * width),
        };
        let (count, size) = (count.min(left), size.min(bytes.len()));
        if header & 1 == 0 || width == 0 {
            visit(unpack(bytes, width, 0) as usize, count);
        } else {
            (0..count.min(size * 8 / width))
                .for_each(|at| visit(unpack(bytes, width, at) as usize, 1));
        }
        (bytes, left) = (&bytes[size..], left - count);
    }
    Some(())
}

struct DeltaHeader {
    miniblocks: usize,
    per_miniblock: usize,
    count: usize,
    first: i32,
}

/// The header of some delta-encoded numbers, of which there may be `most`.
fn delta_header(bytes: &mut &[u8], most: usize) -> Option<DeltaHeader> {
    let mut number = || u32::try_from(varint(bytes)?).ok().map(|number| number as usize);
    let (block, miniblocks, count) = (number()?, number()?, number()?);
    let per_miniblock = block.checked_div(miniblocks).filter(|&values| values > 0)?;
    let first = zigzag(bytes)? as i32;
    (count <= most).then_some(DeltaHeader { miniblocks, per_miniblock, count, first })
}

/// Visits delta-encoded lengths, each with its repeats, and counts them. Where they rise or fall
/// evenly, the largest stands for all.
fn for_each_delta(
    bytes: &mut &[u8],
    most: usize,
    mut visit: impl FnMut(u32, usize),
) -> Option<usize> {
    let DeltaHeader { miniblocks, per_miniblock, count, first: mut length } =
        delta_header(bytes, most)?;
    visit(length as u32, count.min(1));
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let least = zigzag(bytes)? as i32;
        for width in bytes.split_off(..miniblocks)?.iter().map(|&width| usize::from(width)) {
            let count = per_miniblock.min(left);
            if count == 0 || width == 0 {
                let last = length.wrapping_add(least.wrapping_mul(count as i32));
                visit((length as u32).max(last as u32), count);
                length = last;
            } else {
                let packed =
                    bytes.split_off(..per_miniblock * width / 8).filter(|_| width <= 32)?;
                for at in 0..count {
                    length =
                        length.wrapping_add(least).wrapping_add(unpack(packed, width, at) as i32);
                    visit(length as u32, 1);
                }
            }
            left -= count;
        }
    }
    Some(count)
}
