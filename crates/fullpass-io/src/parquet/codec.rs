//! The codecs that the library would inflate for as long as they go on, whatever a page declares.

use std::io::{self, ErrorKind::InvalidData, Read};

use flate2::bufread::MultiGzDecoder;
use lz4_flex::block::decompress_into;
use lz4_flex::frame::FrameDecoder;
use parquet::basic::Compression;

const BROTLI_BUFFER_BYTES: usize = 32 << 10;

#[derive(Clone, Copy)]
pub enum Codec {
    Gzip,
    Brotli,
    /// The deprecated one, which writers have framed in three ways.
    Lz4,
}

impl Codec {
    /// Unless the library keeps to the declared size itself.
    pub fn of(compression: Compression) -> Option<Self> {
        match compression {
            Compression::GZIP(_) => Some(Self::Gzip),
            Compression::BROTLI(_) => Some(Self::Brotli),
            Compression::LZ4 => Some(Self::Lz4),
            _ => None,
        }
    }

    /// Inflates `stored`, and says whether that fills `out` exactly.
    pub fn fills(self, stored: &[u8], out: &mut [u8]) -> bool {
        match self {
            Self::Gzip => read_whole(MultiGzDecoder::new(stored), out).is_ok(),
            Self::Brotli if has_large_window(stored) => false,
            Self::Brotli => {
                read_whole(brotli::Decompressor::new(stored, BROTLI_BUFFER_BYTES), out).is_ok()
            }
            Self::Lz4 => {
                read_hadoop_blocks(stored, out).is_some()
                    || read_whole(FrameDecoder::new(stored), out).is_ok()
                    || decompress_into(stored, out).is_ok_and(|size| size == out.len())
            }
        }
    }
}

/// Reading on to the end also verifies a checksum.
fn read_whole(mut decoder: impl Read, out: &mut [u8]) -> io::Result<()> {
    decoder.read_exact(out)?;
    if decoder.read(&mut [0])? == 0 { Ok(()) } else { Err(InvalidData.into()) }
}

/// An extension that is no part of Parquet, and would have the decoder take a gigabyte.
fn has_large_window(stored: &[u8]) -> bool {
    stored.first().is_some_and(|first| first & 0x7f == 0x11)
}

/// Each block follows its inflated size and its stored size.
fn read_hadoop_blocks(mut stored: &[u8], mut out: &mut [u8]) -> Option<()> {
    while !stored.is_empty() {
        let mut size = || Some(u32::from_be_bytes(*stored.split_off(..4)?.first_chunk()?) as usize);
        let (inflated, length) = (size()?, size()?);
        let (block, part) = (stored.split_off(..length)?, out.split_off_mut(..inflated)?);
        decompress_into(block, part).ok().filter(|&size| size == inflated)?;
    }
    out.is_empty().then_some(())
}
