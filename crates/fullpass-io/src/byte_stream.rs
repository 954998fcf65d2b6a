//! The bytes of a file, decompressed if it is gzipped.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use fullpass_core::{Error, error};

use crate::looks_like_tfrecord;

/// Enough of a file's start to tell gzip's signature from a TFRecord header.
const HEAD_BYTES: u64 = 12;

pub(crate) struct ByteStream {
    file: Arc<File>,
    decoder: Option<MultiGzDecoder<Arc<File>>>,
    reported: u64,
}

impl ByteStream {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut head) = (Arc::new(File::open(path)?), Vec::new());
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        file.rewind()?;
        // A plain record of 35,615 bytes also begins with gzip's two magic bytes.
        let is_gzip = head.starts_with(&[0x1f, 0x8b]) && !looks_like_tfrecord(&head);
        let decoder = is_gzip.then(|| MultiGzDecoder::new(file.clone()));
        Ok(Self { file, decoder, reported: 0 })
    }

    pub fn is_gzip(&self) -> bool {
        self.decoder.is_some()
    }

    /// Appends the next `length` bytes to `buffer`, or all that are left. Gives their number.
    pub fn append(&mut self, length: usize, buffer: &mut Vec<u8>) -> io::Result<usize> {
        match &mut self.decoder {
            Some(decoder) => decoder.take(length as u64).read_to_end(buffer),
            // Only a `File` itself is read into a buffer without zeroing it first.
            None => (&*self.file).take(length as u64).read_to_end(buffer),
        }
    }

    /// How much of the file has been read since this was last asked.
    pub fn progress(&mut self) -> io::Result<u64> {
        let position = self.file.stream_position()?;
        Ok(position - std::mem::replace(&mut self.reported, position))
    }
}

/// Tells a failure of the system from damage that the decoder found.
pub(crate) fn read_error(cause: io::Error) -> Error {
    match cause.raw_os_error() {
        Some(_) => error!(Io, "{cause}"),
        None => error!(Data, "the gzip stream is damaged or cut short: {cause}"),
    }
}
