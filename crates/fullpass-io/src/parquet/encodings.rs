//! Walks the encodings within a page, to measure what it stands for without decoding it.

use super::thrift::{varint, zigzag};

/// Skips some bytes that follow their number, and gives that.
#[inline]
pub fn skip_sized(bytes: &mut &[u8]) -> Option<u32> {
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
pub fn for_each_code(
    mut bytes: &[u8],
    width: usize,
    mut left: usize,
    mut visit: impl FnMut(usize, usize),
) -> Option<()> {
    if width > 32 {
        return None;
    }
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

pub struct DeltaHeader {
    miniblocks: usize,
    per_miniblock: usize,
    pub count: usize,
    first: i32,
}

/// The header of some delta-encoded numbers, of which there may be `most`.
pub fn delta_header(bytes: &mut &[u8], most: usize) -> Option<DeltaHeader> {
    let mut number = || u32::try_from(varint(bytes)?).ok().map(|number| number as usize);
    let (block, miniblocks, count) = (number()?, number()?, number()?);
    let per_miniblock = block.checked_div(miniblocks).filter(|&values| values > 0)?;
    let first = zigzag(bytes)? as i32;
    (count <= most).then_some(DeltaHeader { miniblocks, per_miniblock, count, first })
}

/// Visits delta-encoded lengths, each with its repeats, and counts them. Where they rise or fall
/// evenly, the largest stands for all.
pub fn for_each_delta(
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
