//! Protobuf's wire format.

use crate::{Error, error};

/// Bytes that are not a protobuf message.
#[derive(Debug, PartialEq)]
pub struct Malformed;

impl From<Malformed> for Error {
    #[cold]
    fn from(_: Malformed) -> Self {
        error!(Data, "the record is not a tf.Example or a tf.SequenceExample")
    }
}

/// The value of one field.
#[derive(Debug, PartialEq)]
pub enum Payload<'a> {
    Varint(u64),
    Fixed32(&'a [u8]),
    Bytes(&'a [u8]),
    /// A wire type that no field of a tf.Example has.
    Other,
}

/// The first byte of a length-delimited field whose number is below 16.
pub const fn tag(number: u8) -> u8 {
    number << 3 | 2
}

/// Takes the next field off `message`, with its number.
#[inline(always)]
pub fn take_field<'a>(message: &mut &'a [u8]) -> Result<Option<(u64, Payload<'a>)>, Malformed> {
    match **message {
        [] => Ok(None),
        // Nearly every field of a tf.Example is length-delimited and short.
        [first @ 8..0x80, length @ ..0x80, ref rest @ ..] if first & 7 == 2 => {
            let (bytes, rest) = rest.split_at_checked(length.into()).ok_or(Malformed)?;
            *message = rest;
            Ok(Some(((first >> 3).into(), Payload::Bytes(bytes))))
        }
        _ => {
            // Through a copy, so that the caller's slice can stay in registers.
            let mut rest = *message;
            let field = take_any_field(&mut rest)?;
            *message = rest;
            Ok(Some(field))
        }
    }
}

fn take_any_field<'a>(message: &mut &'a [u8]) -> Result<(u64, Payload<'a>), Malformed> {
    let take = |message: &mut &'a [u8], length: u64| {
        usize::try_from(length).ok().and_then(|length| message.split_off(..length)).ok_or(Malformed)
    };
    let mut open_groups = 0_usize;
    loop {
        let key = take_varint(message)?;
        let payload = match key & 7 {
            _ if key >> 3 == 0 => return Err(Malformed),
            0 => Payload::Varint(take_varint(message)?),
            1 => take(message, 8).map(|_| Payload::Other)?,
            2 => Payload::Bytes(take_varint(message).and_then(|length| take(message, length))?),
            3 => {
                open_groups += 1;
                Payload::Other
            }
            4 => {
                open_groups = open_groups.checked_sub(1).ok_or(Malformed)?;
                Payload::Other
            }
            5 => Payload::Fixed32(take(message, 4)?),
            _ => return Err(Malformed),
        };
        if open_groups == 0 {
            return Ok((key >> 3, payload));
        }
    }
}

#[inline]
pub fn take_varint(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            *bytes = &bytes[index + 1..];
            return Ok(value);
        }
    }
    Err(Malformed)
}

#[inline]
pub fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub fn varint_size(value: u64) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}

/// Begins a length-delimited field, whose `length` bytes the caller then appends.
#[inline]
pub fn put_header(out: &mut Vec<u8>, number: u8, length: usize) {
    out.push(tag(number));
    put_varint(out, length as u64);
}

/// Appends a whole length-delimited field.
#[inline]
pub fn put_field(out: &mut Vec<u8>, number: u8, bytes: &[u8]) {
    put_header(out, number, bytes.len());
    out.extend_from_slice(bytes);
}

/// The size of a length-delimited field that holds `length` bytes.
#[inline]
pub fn field_size(length: usize) -> usize {
    1 + varint_size(length as u64) + length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn varints_of_every_width_round_trip() {
        for value in (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            let mut bytes = Vec::new();
            put_varint(&mut bytes, value);
            assert_eq!(bytes.len(), varint_size(value));
            assert_eq!(take_varint(&mut &bytes[..]), Ok(value));
        }
    }

    #[test]
    fn steps_over_every_wire_type() {
        let mut message: &[u8] = b"\x08\x96\x01\x1112345678\x1b\x0a\x01x\x13\x14\x1c\x82\x01\x01y";
        let fields: Vec<_> = std::iter::from_fn(|| take_field(&mut message).unwrap()).collect();
        let (number, text) = (Payload::Varint(150), Payload::Bytes(b"y"));
        assert_eq!(fields, [(1, number), (2, Payload::Other), (3, Payload::Other), (16, text)]);
    }

    #[test]
    fn groups_of_any_depth_need_no_stack() {
        let groups = [[0x1b].repeat(1_000_000), [0x1c].repeat(1_000_000)].concat();
        assert_eq!(take_field(&mut &groups[..]), Ok(Some((3, Payload::Other))));
    }

    #[test]
    fn refuses_what_is_no_field() {
        for mut bytes in [&b"\x02\x00"[..], b"\x0a\x02x", b"\x0c", b"\x0b", b"\x0e", &[0x80; 11]] {
            assert_eq!(take_field(&mut bytes), Err(Malformed));
        }
    }
}
