//! Cuts a file into runs of whole records, which is the serial part of reading.

use fullpass_core::Result;

use crate::csv::{LastEdge, Text};

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Some whole records, with whatever separates each from the one before.
pub(super) struct Chunk {
    pub text: Vec<u8>,
    /// The bytes of the file that were read for it.
    pub size: u64,
    /// Whether the records are the items of one array, whose opening bracket has been taken.
    pub is_in_array: bool,
    pub is_first: bool,
    pub is_last: bool,
    first_line: usize,
}

impl Chunk {
    /// The line of the file that `position` in the text is on.
    pub fn line_at(&self, position: usize) -> usize {
        self.first_line + memchr::memchr_iter(b'\n', &self.text[..position]).count()
    }
}

/// The chunks of `text`, of about `length` bytes. There is at least one.
pub(super) fn chunks(
    mut text: Text,
    length: usize,
) -> Result<impl Iterator<Item = Result<Chunk>> + Send> {
    text.fill(length)?;
    let start = text.pending.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text.pending);
    let start = start.trim_ascii_start();
    let is_in_array = start.starts_with(b"[");
    if is_in_array {
        let bracket = text.pending.len() - start.len();
        text.pending[bracket] = b' ';
    }
    let mut next_line = 1;
    Ok(text.chunks(length, last_edge as LastEdge).enumerate().map(move |(index, chunk)| {
        let (crate::csv::Chunk { text, size, is_last }, is_first) = (chunk?, index == 0);
        let chunk = Chunk { text, size, is_in_array, is_first, is_last, first_line: next_line };
        next_line = chunk.line_at(chunk.text.len());
        Ok(chunk)
    }))
}

/// Where the last record that is sure to be whole ends, in a text that starts between records.
fn last_edge(text: &[u8]) -> Option<usize> {
    // No string holds a line feed, and within a value a comma would part two objects.
    let between_lines = memchr::memrchr_iter(b'\n', text).take(LINES_TRIED).find_map(|end| {
        let (before, after) = (text[..end].trim_ascii_end(), text[end..].trim_ascii_start());
        (before.ends_with(b"}") && after.starts_with(b"{")).then_some(before.len())
    });
    between_lines.or_else(|| last_closing_brace(text))
}

/// Enough for JSON Lines, whose last line feed nearly always does.
const LINES_TRIED: usize = 8;

/// Follows the nesting from the start, which costs more than finding a line feed.
fn last_closing_brace(text: &[u8]) -> Option<usize> {
    let (mut edge, mut depth, mut is_in_string, mut is_escaped) = (None, 0_isize, false, false);
    for (position, &byte) in text.iter().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'"' => is_in_string = !is_in_string,
            b'\\' => is_escaped = true,
            b'\n' => is_in_string = false,
            b'{' if !is_in_string => depth += 1,
            b'}' if !is_in_string => {
                depth -= 1;
                edge = if depth <= 0 { Some(position + 1) } else { edge };
            }
            _ => {}
        }
    }
    edge
}
