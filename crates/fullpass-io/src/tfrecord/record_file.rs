//! Writing framed records to a file, plain or gzipped.
//!
//! A gzipped file is one gzip member, since some readers stop after the first. Its blocks are
//! deflated independently, on any thread, and each ends on a byte boundary, so that laid end to
//! end they form a single deflate stream.

use flate2::{Compress, Compression, Crc, FlushCompress};
use fullpass_core::{Result, error};

use super::chunks::CHUNK_BYTES;
use super::framing::put_record;
use crate::storage::{Location, Writer};

/// Features in one order compress so well that this gives smaller files than TensorFlow's 6.
const GZIP_LEVEL: u32 = 3;

/// Deflate, with no name, time or operating system, so that equal data gives equal bytes.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// An empty deflate block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];

/// Writes a gzipped TFRecord file of these records, such as the tokens of a vocabulary.
pub fn write_gzip_records<'a>(
    location: impl Into<Location>,
    records: impl Iterator<Item = &'a [u8]>,
) -> Result<()> {
    let (mut file, mut frames) = (RecordFile::create(&location.into(), true)?, Vec::new());
    for record in records {
        put_record(&mut frames, |out| out.extend_from_slice(record))?;
        if frames.len() >= CHUNK_BYTES {
            file.append(RecordBlock::new(std::mem::take(&mut frames), true)?)?;
        }
    }
    file.append(RecordBlock::new(frames, true)?)?;
    file.finish()
}

/// Framed records, compressed if their file is.
pub struct RecordBlock {
    bytes: Vec<u8>,
    /// The checksum and size of the frames before compression.
    crc: Crc,
}

impl RecordBlock {
    pub(super) fn new(frames: Vec<u8>, gzip: bool) -> Result<Self> {
        let mut crc = Crc::new();
        if !gzip {
            return Ok(Self { bytes: frames, crc });
        }
        crc.update(&frames);
        let mut deflate = Compress::new(Compression::new(GZIP_LEVEL), false);
        let mut bytes = Vec::new();
        // A flush is complete once it leaves room in the output.
        while bytes.len() == bytes.capacity() || deflate.total_in() < frames.len() as u64 {
            let rest = &frames[deflate.total_in() as usize..];
            bytes.reserve_exact(rest.len() + rest.len() / 8 + 1024);
            let status = deflate.compress_vec(rest, &mut bytes, FlushCompress::Sync);
            status.map_err(|cause| error!(Internal, "compression failed: {cause}"))?;
        }
        bytes.shrink_to_fit();
        Ok(Self { bytes, crc })
    }
}

/// A TFRecord file being written.
pub struct RecordFile {
    file: Writer,
    /// What the gzip trailer will say, if the file is compressed.
    crc: Option<Crc>,
}

impl RecordFile {
    pub(super) fn create(location: &Location, gzip: bool) -> Result<Self> {
        let mut file = Self { file: location.create()?, crc: gzip.then(Crc::new) };
        if gzip {
            file.file.append(&GZIP_HEADER)?;
        }
        Ok(file)
    }

    pub(super) fn append(&mut self, block: RecordBlock) -> Result<()> {
        if let Some(crc) = &mut self.crc {
            crc.combine(&block.crc);
        }
        self.file.append(&block.bytes)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        if let Some(crc) = self.crc.take() {
            let (sum, size) = (crc.sum().to_le_bytes(), crc.amount().to_le_bytes());
            self.file.append(&[&LAST_BLOCK[..], &sum, &size].concat())?;
        }
        self.file.finish()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::bufread::GzDecoder;
    use fullpass_core::Strings;

    use super::super::read_records;
    use super::super::testing::file;
    use super::*;

    #[test]
    fn blocks_join_into_one_gzip_member() {
        let noise = (0..40_000_u64).flat_map(|n| n.wrapping_pow(41).to_be_bytes()).collect();
        for blocks in [vec![], vec![b"abc".repeat(999), Vec::new(), noise, b"end".to_vec()]] {
            let target = file(&[]);
            let mut file = RecordFile::create(&target.path().into(), true).unwrap();
            for block in &blocks {
                file.append(RecordBlock::new(block.clone(), true).unwrap()).unwrap();
            }
            file.finish().unwrap();

            let bytes = std::fs::read(target.path()).unwrap();
            let (mut member, mut plain) = (GzDecoder::new(&bytes[..]), Vec::new());
            member.read_to_end(&mut plain).unwrap();
            assert!(plain == blocks.concat() && member.into_inner().is_empty());
        }
    }

    #[test]
    fn a_vocabulary_keeps_any_bytes() {
        let tokens = Strings::from_iter([&b""[..], b"two\nlines", b"\xff"]);
        let target = file(&[]);
        write_gzip_records(target.path(), tokens.iter()).unwrap();
        assert_eq!(read_records(target.path()).unwrap(), tokens);
    }
}
