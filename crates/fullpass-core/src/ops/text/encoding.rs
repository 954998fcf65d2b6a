//! How characters are spelled as bytes.

use serde::{Deserialize, Serialize};

use super::characters::write_character;

/// A character encoding. None has a byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16Be,
    Utf16Le,
    Utf32Be,
    Utf32Le,
    Latin1,
    Ascii,
}

impl Encoding {
    /// The first character of `text`, which is not empty, or `None` if it is malformed; and the
    /// number of bytes that either takes.
    #[inline]
    pub(super) fn read(self, text: &[u8]) -> (Option<char>, usize) {
        match (self, text[0]) {
            (Self::Utf8 | Self::Ascii, byte @ ..0x80) | (Self::Latin1, byte) => {
                (Some(byte.into()), 1)
            }
            (Self::Ascii, _) => (None, 1),
            (Self::Utf8, _) => read_utf8(text),
            (Self::Utf16Be, _) => read_utf16(text, u16::from_be_bytes),
            (Self::Utf16Le, _) => read_utf16(text, u16::from_le_bytes),
            (Self::Utf32Be, _) => read_utf32(text, u32::from_be_bytes),
            (Self::Utf32Le, _) => read_utf32(text, u32::from_le_bytes),
        }
    }

    /// What appends a character, if this encoding can spell every one.
    pub(super) fn writer(self) -> Option<fn(char, &mut Vec<u8>)> {
        match self {
            Self::Utf8 => Some(write_character),
            Self::Utf16Be => Some(|character, out| write_utf16(character, u16::to_be_bytes, out)),
            Self::Utf16Le => Some(|character, out| write_utf16(character, u16::to_le_bytes, out)),
            Self::Utf32Be => Some(|character, out| out.extend(u32::from(character).to_be_bytes())),
            Self::Utf32Le => Some(|character, out| out.extend(u32::from(character).to_le_bytes())),
            Self::Latin1 | Self::Ascii => None,
        }
    }
}

fn read_utf8(text: &[u8]) -> (Option<char>, usize) {
    let chunk = text[..text.len().min(4)].utf8_chunks().next().expect("the text is not empty");
    let first = chunk.valid().chars().next();
    (first, first.map_or(chunk.invalid().len(), char::len_utf8))
}

fn read_utf16(text: &[u8], unit: fn([u8; 2]) -> u16) -> (Option<char>, usize) {
    match char::decode_utf16(text.as_chunks().0.iter().map(|&bytes| unit(bytes))).next() {
        Some(Ok(first)) => (Some(first), 2 * first.len_utf16()),
        // A pair that the end of the text cuts short is one fault.
        Some(Err(lone)) if lone.unpaired_surrogate() >= 0xDC00 || text.len() >= 4 => (None, 2),
        _ => (None, text.len()),
    }
}

fn read_utf32(text: &[u8], unit: fn([u8; 4]) -> u32) -> (Option<char>, usize) {
    (text.first_chunk().and_then(|&bytes| char::from_u32(unit(bytes))), text.len().min(4))
}

fn write_utf16(character: char, bytes: fn(u16) -> [u8; 2], out: &mut Vec<u8>) {
    out.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|&unit| bytes(unit)));
}

#[cfg(test)]
mod tests {
    use super::Encoding::*;

    #[test]
    fn reads_what_it_writes() {
        for encoding in [Utf8, Utf16Be, Utf16Le, Utf32Be, Utf32Le] {
            for character in ['a', '€', '😀'] {
                let mut bytes = Vec::new();
                encoding.writer().unwrap()(character, &mut bytes);
                assert_eq!(encoding.read(&bytes), (Some(character), bytes.len()));
            }
        }
    }

    #[test]
    fn skips_as_much_as_icu_does_at_a_fault() {
        assert_eq!(Utf8.read(b"\xE2\x82a"), (None, 2));
        assert_eq!(Utf16Be.read(b"\xD8\0\0b"), (None, 2));
        assert_eq!(Utf16Be.read(b"\xD8\0\0"), (None, 3));
        assert_eq!(Utf32Be.read(b"\0\x11\0\0\0"), (None, 4));
        assert_eq!((Ascii.read(b"\xE9"), Latin1.read(b"\xE9")), ((None, 1), (Some('é'), 1)));
    }
}
