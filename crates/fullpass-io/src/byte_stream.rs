//! The bytes of a file, decompressed if it is gzip or zstd.

use std::io::{self, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use fullpass_core::{Error, Result, error};

use crate::looks_like_tfrecord;
use crate::storage::{Location, Reader};

/// Enough of a file's start to tell a signature from a TFRecord header.
const HEAD_BYTES: usize = 12;

/// It divides the blocks of a download, so a file's progress is the same wherever it is stored.
const BUFFER_BYTES: usize = 32 << 10;

/// What `zstd --long` and its highest level use. A decoder holds as much as its frame asks for.
const MAX_ZSTD_WINDOW: u32 = 128 << 20;

pub(crate) struct ByteStream {
    decoder: Decoder,
    reported: u64,
}

enum Decoder {
    Plain(Reader),
    Gzip(Box<MultiGzDecoder<BufReader<Reader>>>),
    Zstd(zstd::Decoder<'static, BufReader<Reader>>),
}

impl ByteStream {
    pub fn open(location: &Location) -> Result<Self> {
        let (mut reader, failed) = (location.stream()?, |cause| location.error(cause));
        let head = reader.peek(HEAD_BYTES).map_err(failed)?;
        let buffered = |reader| BufReader::with_capacity(BUFFER_BYTES, reader);
        let decoder = match head[..] {
            // A plain record of 35,615 bytes also begins with gzip's two magic bytes.
            _ if looks_like_tfrecord(&head) => Decoder::Plain(reader),
            [0x1f, 0x8b, ..] => Decoder::Gzip(Box::new(MultiGzDecoder::new(buffered(reader)))),
            // A frame of data, or one to skip, which is how `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let mut decoder = zstd::Decoder::with_buffer(buffered(reader)).map_err(failed)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW.ilog2()).map_err(failed)?;
                Decoder::Zstd(decoder)
            }
            _ => Decoder::Plain(reader),
        };
        Ok(Self { decoder, reported: 0 })
    }

    pub fn is_compressed(&self) -> bool {
        !matches!(self.decoder, Decoder::Plain(_))
    }

    /// Appends the next `length` bytes to `buffer`, or all that are left. Gives their number.
    pub fn append(&mut self, length: usize, buffer: &mut Vec<u8>) -> io::Result<usize> {
        match &mut self.decoder {
            Decoder::Plain(reader) => reader.append(length, buffer),
            _ => self.take(length as u64).read_to_end(buffer),
        }
    }

    /// How much of the file has been read since this was last asked.
    pub fn progress(&mut self) -> u64 {
        let position = match &self.decoder {
            Decoder::Plain(reader) => reader.position(),
            Decoder::Gzip(decoder) => decoder.get_ref().get_ref().position(),
            Decoder::Zstd(decoder) => decoder.get_ref().get_ref().position(),
        };
        position - std::mem::replace(&mut self.reported, position)
    }
}

impl Read for ByteStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.decoder {
            Decoder::Plain(reader) => reader.read(buffer),
            Decoder::Gzip(decoder) => decoder.read(buffer).map_err(|e| damage("gzip", e)),
            Decoder::Zstd(decoder) => decoder.read(buffer).map_err(|e| damage("zstd", e)),
        }
    }
}

/// Tells damage that a decoder found from a failure of the system or the store beneath it.
fn damage(codec: &str, cause: io::Error) -> io::Error {
    if cause.raw_os_error().is_some() || cause.get_ref().is_some_and(|inner| inner.is::<Error>()) {
        return cause;
    }
    if cause.to_string().contains("too much memory") {
        let limit = MAX_ZSTD_WINDOW >> 20;
        let advice = "unless the file is damaged, compress it again without --long";
        return io::Error::other(error!(
            Data,
            "the zstd window is past the limit of {limit} MiB; {advice}"
        ));
    }
    io::Error::other(error!(Data, "the {codec} stream is damaged or cut short: {cause}"))
}

/// The error for a failure to read a [`ByteStream`].
pub(crate) fn read_error(cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| error!(Io, "{cause}"))
}
