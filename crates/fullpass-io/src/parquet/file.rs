//! An open Parquet file that any number of threads read at once.

use std::io::BufReader;
use std::ops::Range;

use bytes::Bytes;
use fullpass_core::{Error, ErrorKind, Result, catch_panic, error};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::storage::{Cursor, Location, OpenFile};

/// Holds a page header, unless it has long statistics.
const HEADER_BYTES: usize = 512;

/// A file read by position.
#[derive(Clone)]
pub struct SharedFile(OpenFile);

impl SharedFile {
    pub fn open(location: &Location) -> Result<Self> {
        location.open().map(Self)
    }

    /// The same file, for reading all of `chunks`.
    pub fn preloading<'a>(
        &self,
        chunks: impl Iterator<Item = &'a ColumnChunkMetaData>,
    ) -> Result<Self> {
        self.0.preloading(chunks.map(extent)).map(Self)
    }

    /// The bytes that each of `chunks` starts with, which hold the header of any dictionary.
    pub fn first_headers<'a>(
        &self,
        chunks: impl Iterator<Item = &'a ColumnChunkMetaData>,
    ) -> Result<Vec<Bytes>> {
        let header = |chunk| {
            let start = extent(chunk).start.min(self.len());
            start..self.len().min(start + HEADER_BYTES as u64)
        };
        let headers: Vec<_> = chunks.map(header).collect();
        let file = self.0.preloading(headers.iter().cloned())?;
        headers.into_iter().map(|header| file.read(header)).collect()
    }

    /// The same file, for reading the pages of `chunk` in order.
    pub fn for_chunk(&self, chunk: &ColumnChunkMetaData) -> Self {
        Self(self.0.reading_ahead_to(extent(chunk).end))
    }
}

/// The library's `byte_range` panics on the negative numbers of a damaged footer.
fn extent(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()).max(0) as u64;
    start..start + chunk.compressed_size().max(0) as u64
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.0.size()
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(HEADER_BYTES, self.0.cursor(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self.0.read(start..start.saturating_add(length as u64));
        bytes.map_err(|error| ParquetError::General(error.message().to_owned()))
    }
}

/// The error for a file that does not hold what it says it does.
pub fn damaged(reason: impl std::fmt::Display) -> Error {
    let reason = reason.to_string();
    let reason = reason.rsplit("Parquet error: ").next().unwrap_or_default();
    error!(Data, "cannot read this Parquet file, which may be damaged or incomplete: {reason}")
}

/// Runs the library's decoder, which answers some kinds of damage with a panic.
pub fn decoding<T, E: std::fmt::Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T> {
    catch_panic(|| work().map_err(damaged)).map_err(|error| match error.kind() {
        ErrorKind::Internal => damaged("its contents are inconsistent").caused_by(error),
        _ => error,
    })
}
