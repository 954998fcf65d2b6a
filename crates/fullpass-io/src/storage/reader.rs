//! A file read from start to end.

use std::fs::File;
use std::io::{self, Read, Seek};

use fullpass_core::Result;

use super::Location;
use super::cloud::{Download, Object};
use super::location::Place;

/// The bytes of a file, in order. [`Location::error`] puts its failures into words.
pub struct Reader {
    source: Source,
    position: u64,
}

enum Source {
    Local(File),
    Remote(Box<Download>),
}

impl Reader {
    pub(super) fn new(location: &Location) -> Result<Self> {
        let source = match &location.0 {
            Place::Local(path) => Source::Local(location.naming(File::open(path))?),
            Place::Remote(url, _) => {
                Source::Remote(Box::new(Object::at(url)?.download(location.metadata()?)))
            }
        };
        Ok(Self { source, position: 0 })
    }

    /// How many bytes have been read.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The first few bytes of a file that has not been read yet, which remain to be read.
    pub fn peek(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::with_capacity(length);
        match &mut self.source {
            Source::Local(file) => {
                file.take(length as u64).read_to_end(&mut head)?;
                file.rewind()?;
            }
            Source::Remote(download) => head.extend(download.pending()?.iter().take(length)),
        }
        Ok(head)
    }

    /// Appends the next `length` bytes to `buffer`, or all that are left. Gives their number.
    pub fn append(&mut self, length: usize, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let count = match &mut self.source {
            // Only a `File` itself is read into a buffer without zeroing it first.
            Source::Local(file) => file.take(length as u64).read_to_end(buffer),
            Source::Remote(download) => download.take(length as u64).read_to_end(buffer),
        }?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.source {
            Source::Local(file) => file.read(buffer),
            Source::Remote(download) => download.read(buffer),
        }?;
        self.position += count as u64;
        Ok(count)
    }
}
