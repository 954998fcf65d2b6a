//! How one file spells its fields.

use super::formula::unguarded;

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The conventions of one file, found from its first records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dialect {
    /// The byte between fields.
    pub delimiter: u8,
    /// Whether spaces follow each delimiter without being part of the next field.
    pub is_spaced: bool,
    /// Whether all text is in quotes, so that a bare `NA` is missing even among words.
    pub quotes_text: bool,
    /// Whether a line of nothing but delimiters is passed over.
    pub has_empty_rows: bool,
    /// What the mark in `1.234` or `1,234` must be to stand before a fraction, if the file shows.
    pub decimal_mark: Option<u8>,
    /// The mark that may separate thousands, which is known only if the user gave the other.
    pub thousands_mark: Option<u8>,
}

impl Dialect {
    /// Fields between `delimiter`s, with decimal points.
    pub fn plain(delimiter: u8) -> Self {
        Self {
            delimiter,
            is_spaced: false,
            quotes_text: false,
            has_empty_rows: false,
            decimal_mark: Some(b'.'),
            thousands_mark: None,
        }
    }

    /// Whether numbers may have a decimal comma. Between tabs or pipes, `1,5` is as often a list.
    pub fn allows_decimal_comma(self) -> bool {
        self.thousands_mark.map_or(self.delimiter == b';', |mark| mark == b'.')
    }

    /// Whether `byte`, outside quotes, ends a field.
    #[inline]
    pub fn ends_field(self, byte: u8) -> bool {
        byte == self.delimiter || is_line_end(byte)
    }

    /// `field` without the spaces that belong to its delimiter.
    #[inline]
    pub fn unspaced(self, mut field: &[u8]) -> &[u8] {
        while let (true, [b' ', rest @ ..]) = (self.is_spaced, field) {
            field = rest;
        }
        field
    }

    /// What `field` holds, without quotes or surrounding space. Inner quotes stay doubled.
    pub fn bare(self, field: &[u8]) -> &[u8] {
        let field = self.unspaced(field);
        inside_quotes(field).unwrap_or(field).trim_ascii()
    }

    pub fn is_quoted(self, field: &[u8]) -> bool {
        inside_quotes(self.unspaced(field)).is_some()
    }

    /// Whether a field, once [unspaced](Self::unspaced), is null whatever its column's type.
    #[inline]
    pub fn is_null(self, field: &[u8]) -> bool {
        field.is_empty() || (self.quotes_text && field == b"NA")
    }

    /// Appends the text that `field` stands for. Returns false if it is null.
    #[inline]
    pub fn append_text(self, field: &[u8], out: &mut Vec<u8>) -> bool {
        let field = self.unspaced(field);
        let Some(mut rest) = inside_quotes(field).map(unguarded) else {
            if self.is_null(field) {
                return false;
            }
            out.extend_from_slice(field);
            return true;
        };
        while let Some(quote) = memchr::memchr(b'"', rest) {
            out.extend_from_slice(&rest[..=quote]);
            rest = rest.get(quote + 2..).unwrap_or_default();
        }
        out.extend_from_slice(rest);
        true
    }
}

/// Whether `byte`, outside quotes, ends a record.
#[inline]
pub(super) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Where the next line starts, after the one that ends at `end`.
#[inline]
pub(super) fn next_line(text: &[u8], end: usize) -> usize {
    let ending = if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
    text.len().min(end + ending)
}

#[inline]
fn inside_quotes(field: &[u8]) -> Option<&[u8]> {
    field.strip_prefix(b"\"")?.trim_ascii_end().strip_suffix(b"\"")
}
