//! An open Parquet file that any number of threads read at once.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use fullpass_core::{Error, ErrorKind, Result, catch_panic, error};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

/// Holds a page header, unless it has long statistics.
const HEADER_BYTES: usize = 512;

/// A file read by position. Clones of a plain [`File`] would share one cursor.
#[derive(Clone)]
pub struct SharedFile {
    file: Arc<File>,
    len: u64,
}

impl SharedFile {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let file = File::open(path)?;
            Ok(Self { len: file.metadata()?.len(), file: Arc::new(file) })
        };
        open().map_err(|cause| Error::io(path, cause))
    }

    fn cursor(&self, position: u64) -> Cursor {
        Cursor { file: self.file.clone(), position }
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(HEADER_BYTES, self.cursor(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if length as u64 > self.len.saturating_sub(start) {
            return Err(ParquetError::EOF("a page runs past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        self.cursor(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// One reader's place in a [`SharedFile`].
pub struct Cursor {
    file: Arc<File>,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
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
