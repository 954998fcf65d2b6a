//! What counts as a character, and as white space, in bytes that may not be UTF-8.

use serde::{Deserialize, Serialize};

use super::Encoding;
use crate::DType;

/// What positions and lengths within a string count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// Code points: a byte with the UTF-8 continuation bytes that follow it.
    #[default]
    Character,
    /// Bytes.
    Byte,
}

/// Which characters have a case or are white space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Alphabet {
    /// All that Unicode says so of.
    #[default]
    Unicode,
    /// Only those in ASCII.
    Ascii,
}

impl Unit {
    /// The dtype of pieces of `dtype` that are cut in this unit.
    pub(super) fn piece_dtype(self, dtype: DType) -> DType {
        if self == Self::Byte { DType::Bytes } else { dtype }
    }

    /// Where the unit `count` after the first starts, or the last ends. `None` beyond that.
    #[inline]
    pub(super) fn forward(self, text: &[u8], count: usize) -> Option<usize> {
        match self {
            Self::Byte => (count <= text.len()).then_some(count),
            Self::Character => boundaries(text).nth(count),
        }
    }

    /// Where the unit `count` before the end starts. `None` if there are fewer.
    #[inline]
    pub(super) fn backward(self, text: &[u8], count: usize) -> Option<usize> {
        match self {
            Self::Byte => text.len().checked_sub(count),
            Self::Character => boundaries(text).nth_back(count),
        }
    }
}

fn boundaries(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    (0..text.len() + 1).filter(|&at| at == 0 || text.get(at).is_none_or(|&byte| is_leading(byte)))
}

/// Whether `byte` is anything but a UTF-8 continuation byte.
#[inline]
pub(super) fn is_leading(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

/// Unlike [`u8::is_ascii_whitespace`], this includes the vertical tab.
#[inline]
pub(super) fn is_ascii_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl Alphabet {
    /// The length of the white space character that `text` starts with, if it does.
    #[inline]
    pub(super) fn leading_space(self, text: &[u8]) -> Option<usize> {
        match (*text.first()?, self) {
            (0xC2.., Self::Unicode) => {
                let (first, length) = Encoding::Utf8.read(text);
                first?.is_whitespace().then_some(length)
            }
            (byte, _) => is_ascii_space(byte).then_some(1),
        }
    }

    /// `text` without the white space at its start.
    #[inline]
    pub(super) fn trim_start(self, mut text: &[u8]) -> &[u8] {
        while let Some(length) = self.leading_space(text) {
            text = &text[length..];
        }
        text
    }

    /// `text` without the white space at either end.
    #[inline]
    pub(super) fn trim(self, text: &[u8]) -> &[u8] {
        let mut text = self.trim_start(text);
        while let Some(last) = Unit::Character.backward(text, 1)
            && self.leading_space(&text[last..]) == Some(text.len() - last)
        {
            text = &text[..last];
        }
        text
    }
}

/// Appends `character` as UTF-8.
#[inline]
pub(super) fn write_character(character: char, out: &mut Vec<u8>) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}
