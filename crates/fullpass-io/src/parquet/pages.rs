//! The pages of one column chunk, each charged for before the library allocates what it declares.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use parquet::basic::{Compression, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::budget::Budget;
use super::codec::Codec;
use super::file::SharedFile;
use super::text_size::TextSize;
use super::{lists, plan, thrift};
use crate::storage::Cursor;

/// What a value in a list takes besides itself: its two levels.
const LEVEL_BYTES: usize = 4;

/// A page of lists with fewer values than this is charged for whole, which saves measuring it.
const MANY_VALUES: usize = 1 << 18;

pub struct Pages {
    pages: SerializedPageReader<Chunk>,
    chunk: Arc<Chunk>,
    column: ColumnDescPtr,
    /// The rows of the chunk, and those that are decoded at once.
    rows: usize,
    step: usize,
    /// If the pages are inflated here.
    codec: Option<Codec>,
    text: Option<TextSize>,
}

impl Pages {
    /// For a reader that takes `step` of the chunk's `rows` at a time.
    pub fn new(
        file: &SharedFile,
        metadata: &ColumnChunkMetaData,
        (rows, step): (usize, usize),
        budget: Arc<Budget>,
    ) -> Result<Self> {
        let chunk = Chunk { file: file.for_chunk(metadata), budget, declared: Arc::default() };
        let (chunk, column) = (Arc::new(chunk), metadata.column_descr_ptr());
        let codec = Codec::of(metadata.compression());
        let as_stored = |metadata: ColumnChunkMetaData| {
            metadata.into_builder().set_compression(Compression::UNCOMPRESSED).build()
        };
        let shown = codec.map(|_| as_stored(metadata.clone())).transpose()?;
        let shown = shown.as_ref().unwrap_or(metadata);
        let pages = SerializedPageReader::new(chunk.clone(), shown, rows, None)?;
        let is_text =
            matches!(column.physical_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
        let text = is_text.then(|| TextSize::new(column.clone(), step));
        Ok(Self { pages, chunk, column, rows, step, codec, text })
    }

    fn inflate(&self, codec: Codec, page: &mut Page) -> Result<()> {
        let (bytes, plain) = match page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let declared = self.chunk.declared.load(Relaxed);
        let (levels, values) = bytes.split_at_checked(plain).ok_or_else(inconsistent)?;
        let mut inflated = vec![0; declared];
        let (head, rest) = inflated.split_at_mut_checked(plain).ok_or_else(inconsistent)?;
        head.copy_from_slice(levels);
        if !rest.is_empty() && !codec.fills(values, rest) {
            return Err(inconsistent());
        }
        *bytes = inflated.into();
        Ok(())
    }

    /// The most of the values of `page` that are decoded at once.
    fn values_at_once(&self, page: &Page) -> usize {
        let values = page.num_values() as usize;
        let is_large =
            values > MANY_VALUES || self.text.as_ref().is_some_and(TextSize::has_long_entries);
        match self.column.max_rep_level() {
            _ if page.is_dictionary_page() => values,
            0 => values.min(self.step),
            _ if is_large && self.step < self.rows => {
                lists::most_values(page, &self.column, self.step).unwrap_or(values)
            }
            _ => values,
        }
    }

    /// The bytes that decoding `page` takes, beyond what the footer has shown to be needed.
    fn decoded_size(&mut self, page: &Page) -> Option<usize> {
        let values = self.values_at_once(page);
        // Each entry takes a byte, unless it is one of the two bools.
        if page.is_dictionary_page() && values > page.buffer().len().max(2) {
            return None;
        }
        let text = self.text.as_mut().map_or(Some(0), |text| text.of(page, values))?;
        let each = match self.column.max_rep_level() {
            _ if page.is_dictionary_page() => plan::width(&self.column),
            // Without lists, no more values are decoded at once than rows are asked for.
            0 => 0,
            _ => plan::width(&self.column) + LEVEL_BYTES,
        };
        Some(values.saturating_mul(each).saturating_add(text))
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.pages.get_next_page()? else { return Ok(None) };
        if let Some(codec) = self.codec {
            self.inflate(codec, &mut page)?;
        }
        let size = self.decoded_size(&page).ok_or_else(inconsistent)?;
        self.chunk.charge(0, size).map(|()| Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

fn inconsistent() -> ParquetError {
    ParquetError::General("a page does not hold what its header says".into())
}

/// The file as the library reads it: first a page's header, which it keeps to itself, and then
/// the page.
struct Chunk {
    file: SharedFile,
    budget: Arc<Budget>,
    /// The uncompressed size in the last header.
    declared: Arc<AtomicUsize>,
}

impl Chunk {
    fn charge(&self, stored: usize, inflated: usize) -> Result<()> {
        self.budget
            .charge(stored, inflated)
            .map_err(|error| ParquetError::General(error.message().into()))
    }
}

impl Length for Chunk {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for Chunk {
    type T = Header;

    fn get_read(&self, start: u64) -> Result<Header> {
        let (bytes, declared) = (self.file.get_read(start)?, Some(self.declared.clone()));
        Ok(Header { bytes, declared, start: io::Cursor::default() })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let bytes = self.file.get_bytes(start, length)?;
        self.charge(length, self.declared.load(Relaxed)).map(|()| bytes)
    }
}

/// Notes the size in a page's header when it is first read, since not every one that is opened is.
struct Header {
    bytes: BufReader<Cursor>,
    declared: Option<Arc<AtomicUsize>>,
    /// What was taken from `bytes` to find the size. Every header is longer than this.
    start: io::Cursor<[u8; 12]>,
}

impl Read for Header {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(declared) = self.declared.take() {
            self.bytes.read_exact(self.start.get_mut())?;
            let size = thrift::page_size(self.start.get_ref());
            declared.store(size.ok_or_else(|| io::Error::other("a page has no size"))?, Relaxed);
        }
        (&mut self.start).chain(&mut self.bytes).read(buffer)
    }
}
