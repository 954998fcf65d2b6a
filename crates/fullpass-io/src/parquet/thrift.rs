//! Just enough of Thrift's compact encoding to look at a header before the library believes it.
//! Each function takes what it reads off the front of `bytes`, and gives `None` at damage.

use fullpass_core::tf_example::wire::take_varint;

const I32: u8 = 5;
pub const LIST: u8 = 9;
pub const STRUCT: u8 = 12;

/// As deep as the library skips.
const MAX_SKIPPED_DEPTH: usize = 64;

#[inline]
pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    take_varint(bytes).ok()
}

#[inline]
pub fn zigzag(bytes: &mut &[u8]) -> Option<i64> {
    varint(bytes).map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
}

/// Goes to the value of the field `wanted` of a struct, if that is of this `kind`.
pub fn find_field(bytes: &mut &[u8], wanted: i16, kind: u8) -> Option<()> {
    let mut id = 0;
    loop {
        match next_field(bytes, &mut id)?? {
            found if id == wanted => return (found == kind).then_some(()),
            other => skip(bytes, other, 0)?,
        }
    }
}

/// The uncompressed size that a page's `header` declares.
pub fn page_size(mut header: &[u8]) -> Option<usize> {
    const UNCOMPRESSED_SIZE: i16 = 2;
    find_field(&mut header, UNCOMPRESSED_SIZE, I32)?;
    usize::try_from(zigzag(&mut header)?).ok()
}

/// Reads a whole struct, and gives its integer field `wanted`, or 0 if it has none.
pub fn integer_field(bytes: &mut &[u8], wanted: i16) -> Option<i32> {
    let (mut id, mut value) = (0, 0);
    while let Some(kind) = next_field(bytes, &mut id)? {
        match id == wanted {
            true => value = zigzag(bytes)? as i32,
            false => skip(bytes, kind, 0)?,
        }
    }
    Some(value)
}

/// The length of a list, and the kind of its items.
pub fn list(bytes: &mut &[u8]) -> Option<(u64, u8)> {
    let header = *bytes.split_off_first()?;
    let length = if header >> 4 == 15 { varint(bytes)? } else { u64::from(header >> 4) };
    Some((length, header & 15))
}

/// The kind of the field after field `id`, which it updates, unless the struct ends.
fn next_field(bytes: &mut &[u8], id: &mut i16) -> Option<Option<u8>> {
    let header = *bytes.split_off_first()?;
    *id = match (header >> 4, header & 15) {
        (_, 0) => return Some(None),
        (0, _) => zigzag(bytes)? as i16,
        (step, _) => id.checked_add(step.into())?,
    };
    Some(Some(header & 15))
}

/// Parquet has no use for maps.
fn skip(bytes: &mut &[u8], kind: u8, depth: usize) -> Option<()> {
    let length = match kind {
        _ if depth > MAX_SKIPPED_DEPTH => return None,
        // A field's header holds its bool.
        1 | 2 => 0,
        3 => 1,
        4..=6 => return varint(bytes).map(drop),
        7 => 8,
        8 => varint(bytes)?,
        LIST | 10 => match list(bytes)? {
            (length, 1 | 2) => length,
            (length, kind) => return (0..length).try_for_each(|_| skip(bytes, kind, depth + 1)),
        },
        STRUCT => {
            let mut id = 0;
            while let Some(kind) = next_field(bytes, &mut id)? {
                skip(bytes, kind, depth + 1)?;
            }
            0
        }
        _ => return None,
    };
    bytes.split_off(..usize::try_from(length).ok()?).map(drop)
}
