//! The frame around each record: its length, that length's checksum, its bytes, their checksum.

use fullpass_core::{Error, Result, bail, error};

/// The largest record that is read or written. Protobuf itself stops at twice this.
const MAX_RECORD_BYTES: u64 = 1 << 30;

pub(super) const HEADER_BYTES: usize = 12;
const FOOTER_BYTES: usize = 4;

/// Whether a file that begins with these bytes, at least 12, is an uncompressed TFRecord file.
pub fn looks_like_tfrecord(first_bytes: &[u8]) -> bool {
    first_bytes.get(..HEADER_BYTES).is_some_and(|header| checksum(&header[..8]) == header[8..])
}

/// The size of the frame that `bytes` begins with, if its header can be believed.
#[inline]
pub(super) fn unchecked_size(bytes: &[u8]) -> Option<usize> {
    let length = u64::from_le_bytes(*bytes.first_chunk()?);
    (length <= MAX_RECORD_BYTES).then(|| HEADER_BYTES + length as usize + FOOTER_BYTES)
}

/// The size of the frame that `bytes` begins with, after checking its header.
#[inline]
pub(super) fn size(bytes: &[u8]) -> Result<usize> {
    match unchecked_size(bytes) {
        _ if bytes.len() < HEADER_BYTES => Err(cut_short()),
        _ if !looks_like_tfrecord(bytes) => bail!(
            Data,
            "the record's length fails its checksum: the file is damaged, or it is not a plain or \
             gzipped TFRecord file"
        ),
        Some(size) => Ok(size),
        None => bail!(Data, "the record is larger than the limit of {MAX_RECORD_BYTES} bytes"),
    }
}

/// Takes the first record off `bytes`, after checking both of its checksums.
#[inline]
pub(super) fn take_record<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8]> {
    let frame = bytes.split_off(..size(bytes)?).ok_or_else(cut_short)?;
    let (record, footer) =
        frame[HEADER_BYTES..].split_at(frame.len() - HEADER_BYTES - FOOTER_BYTES);
    if checksum(record) != footer {
        bail!(Data, "the record fails its checksum: the file is damaged");
    }
    Ok(record)
}

pub(super) fn cut_short() -> Error {
    error!(Data, "the file ends within the record: it was cut short or is still being written")
}

/// Appends, in its frame, the record that `write` appends.
#[inline]
pub(super) fn put_record(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
    let start = out.len();
    out.extend([0; HEADER_BYTES]);
    write(out);
    let (header, record) = out[start..].split_at_mut(HEADER_BYTES);
    let length = record.len() as u64;
    if length > MAX_RECORD_BYTES {
        bail!(Data, "a record of {length} bytes is past the limit of {MAX_RECORD_BYTES}");
    }
    header[..8].copy_from_slice(&length.to_le_bytes());
    header[8..].copy_from_slice(&checksum(&length.to_le_bytes()));
    let footer = checksum(record);
    out.extend(footer);
    Ok(())
}

/// CRC-32C, rotated and offset as the format demands.
#[inline]
fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc_fast::crc32_iscsi(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_a_record_as_tensorflow_does() {
        let mut out = Vec::new();
        put_record(&mut out, |out| out.extend(b"abc")).unwrap();
        assert_eq!(
            out,
            b"\x03\x00\x00\x00\x00\x00\x00\x00\xb0\x99\x49\x0e\x61\x62\x63\x6e\x57\xf1\x21"
        );
        assert_eq!(take_record(&mut &out[..]).unwrap(), b"abc");
        assert!(looks_like_tfrecord(&out[..12]) && !looks_like_tfrecord(&out[..11]));
        assert!(!looks_like_tfrecord(b"fare,tips,company"));
    }

    #[test]
    fn refuses_a_length_past_the_limit() {
        let length = (MAX_RECORD_BYTES + 1).to_le_bytes();
        let header = [&length[..], &checksum(&length)].concat();
        assert!(size(&header).unwrap_err().message().contains("larger than the limit"));
    }
}
