//! A file that any number of threads read by position.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use fullpass_core::{Result, error};

use super::cloud::{Object, Ranges};
use super::location::Place;
use super::{Location, local};

/// An open file. Clones share it, and have no cursor to share.
#[derive(Clone)]
pub struct OpenFile {
    location: Arc<Location>,
    size: u64,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Local(Arc<File>),
    Remote(Arc<Ranges>),
}

impl OpenFile {
    pub(super) fn new(location: &Location) -> Result<Self> {
        let (size, source) = match &location.0 {
            Place::Local(path) => {
                let file = location.naming(File::open(path))?;
                (location.naming(file.metadata())?.len(), Source::Local(Arc::new(file)))
            }
            Place::Remote(url, _) => {
                let about = location.metadata()?;
                (about.size, Source::Remote(Arc::new(Object::at(url)?.ranges(about))))
            }
        };
        Ok(Self { location: Arc::new(location.clone()), size, source })
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The bytes in `range`, which must lie within the file.
    pub fn read(&self, range: Range<u64>) -> Result<Bytes> {
        if range.start > range.end || range.end > self.size {
            return Err(error!(Data, "the file ends too soon").in_file(&self.location));
        }
        match &self.source {
            Source::Remote(ranges) => ranges.read(range),
            Source::Local(_) => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                self.location.naming(self.cursor(range.start).read_exact(&mut bytes))?;
                Ok(bytes.into())
            }
        }
    }

    /// Reads on from `position`, with no buffer.
    pub fn cursor(&self, position: u64) -> Cursor {
        Cursor { source: self.source.clone(), position }
    }

    /// The same file, for reading all of `ranges` in any order. An object store is asked for them
    /// now, in few requests.
    pub fn preloading(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> Result<Self> {
        let Source::Remote(remote) = &self.source else { return Ok(self.clone()) };
        let source = Source::Remote(Arc::new(remote.preloading(ranges.into_iter().collect())?));
        Ok(Self { source, ..self.clone() })
    }

    /// The same file, for reading in order up to `end`. An object store is asked for large blocks.
    pub fn reading_ahead_to(&self, end: u64) -> Self {
        let Source::Remote(remote) = &self.source else { return self.clone() };
        Self { source: Source::Remote(Arc::new(remote.reading_ahead_to(end))), ..self.clone() }
    }
}

/// One reader's place in an [`OpenFile`].
pub struct Cursor {
    source: Source,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.source {
            Source::Local(file) => local::read_at(file, buffer, self.position)?,
            Source::Remote(ranges) => {
                let bytes =
                    ranges.read_some(self.position, buffer.len()).map_err(io::Error::other)?;
                buffer[..bytes.len()].copy_from_slice(&bytes);
                bytes.len()
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}
