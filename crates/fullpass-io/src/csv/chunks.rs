//! Cuts a file into runs of whole records, which is the serial part of reading.

use fullpass_core::{Error, Result, error, quoted};

use super::dialect::Dialect;
use super::encoding::Transcoder;
use super::scan::Scanner;
use crate::ReadOptions;
use crate::byte_stream::{ByteStream, read_error};
use crate::storage::Location;

/// The text of a file, decompressed if need be, from a record's start onwards.
pub(crate) struct Text {
    stream: ByteStream,
    transcoder: Option<Transcoder>,
    /// What has been read but not yet taken.
    pub pending: Vec<u8>,
    /// Whether nothing follows `pending`.
    pub is_complete: bool,
    /// Without this limit, one unclosed quote would draw a whole file into memory.
    pub max_record_bytes: usize,
}

/// Some whole records.
pub(crate) struct Chunk {
    pub text: Vec<u8>,
    /// The bytes of the file that were read since the chunk before.
    pub size: u64,
    pub is_last: bool,
}

/// What finds the end of the last record that is sure to be whole, in a text that goes on.
pub(crate) trait Edges: Copy + Send {
    fn last(self, text: &[u8]) -> Option<usize>;
}

impl Edges for Dialect {
    fn last(self, text: &[u8]) -> Option<usize> {
        last_edge(text, self)
    }
}

/// The edges of another format.
pub(crate) type LastEdge = fn(&[u8]) -> Option<usize>;

impl Edges for LastEdge {
    fn last(self, text: &[u8]) -> Option<usize> {
        self(text)
    }
}

impl Text {
    pub fn open(location: &Location, options: &ReadOptions) -> Result<Self> {
        Ok(Self {
            stream: ByteStream::open(location)?,
            transcoder: options.encoding.as_deref().map(Transcoder::new).transpose()?,
            pending: Vec::new(),
            is_complete: false,
            max_record_bytes: 64 << 20,
        })
    }

    /// Reads until `length` bytes are pending, or the file ends.
    pub fn fill(&mut self, length: usize) -> Result<()> {
        while !self.is_complete && self.pending.len() < length {
            let wanted = length - self.pending.len();
            let mut encoded = Vec::new();
            let buffer = if self.transcoder.is_some() { &mut encoded } else { &mut self.pending };
            buffer.reserve_exact(wanted);
            let read = self.stream.append(wanted, buffer);
            self.is_complete = read.map_err(read_error)? < wanted;
            if let Some(transcoder) = &mut self.transcoder {
                transcoder.append(&encoded, self.is_complete, &mut self.pending)?;
            }
        }
        Ok(())
    }

    /// Takes the records that end within `length` bytes, or within more if the first does not.
    pub fn take_chunk(&mut self, mut length: usize, edges: impl Edges) -> Result<Chunk> {
        let (edge, is_last) = loop {
            // Looking a little further keeps a file's last lines together in its last chunk.
            let reach = length + length / 64;
            self.fill(reach)?;
            if self.is_complete && self.pending.len() <= reach {
                break (self.pending.len(), true);
            }
            match edges.last(&self.pending[..length]) {
                Some(edge) => break (edge, false),
                None if length < self.max_record_bytes => {
                    length = self.max_record_bytes.min(length * 2)
                }
                None => return Err(too_long(&self.pending, length)),
            }
        };
        let rest = self.pending.split_off(edge);
        let size = self.stream.progress();
        Ok(Chunk { text: std::mem::replace(&mut self.pending, rest), size, is_last })
    }

    /// Every chunk, of which there is at least one. An error is the last item.
    pub fn chunks(
        mut self,
        length: usize,
        edges: impl Edges,
    ) -> impl Iterator<Item = Result<Chunk>> + Send {
        let mut has_more = true;
        std::iter::from_fn(move || {
            let chunk = has_more.then(|| self.take_chunk(length, edges))?;
            has_more = chunk.as_ref().is_ok_and(|chunk| !chunk.is_last);
            Some(chunk)
        })
    }
}

/// Where the last record that is sure to be whole ends, in a text that goes on.
pub(super) fn last_edge(text: &[u8], dialect: Dialect) -> Option<usize> {
    // A final CR may be half of a CRLF.
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    let first_quote = memchr::memchr(b'"', text).unwrap_or(text.len());
    let mut edge = memchr::memrchr2(b'\n', b'\r', &text[..first_quote]).map(|end| end + 1);
    if first_quote == text.len() {
        return edge;
    }
    for separators in Scanner::new(text, edge.unwrap_or(0), dialect) {
        if let Some(bit) = separators.line_ends.checked_ilog2() {
            edge = Some(separators.start + bit as usize + 1);
        }
    }
    edge
}

fn too_long(record: &[u8], limit: usize) -> Error {
    let (start, limit) = (quoted(record), limit >> 20);
    error!(
        Data,
        "the record that starts {start} is past the limit of {limit} MiB; \
         look in it for a quote that is never closed"
    )
    .at_row(0)
}
