//! One file of a cache: many entries, each a list of blocks.
//!
//! In order it holds the blocks, an index of them, and a footer. All versions end with the same
//! footer, of little-endian numbers: the length of the index (`u64`), the format version (`u32`),
//! the XXH3 of the index and those two (`u64`), and [`MAGIC`]. The index has each block's XXH3, so
//! every byte is under a checksum.

use std::collections::BTreeMap;

use bytes::Bytes;
use fullpass_core::{Error, Result, check_format_version, error};
use fullpass_io::storage::{Location, OpenFile, Writer};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::key::Key;

const FORMAT_VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"fullpass";
const FOOTER_BYTES: u64 = 28;

/// The least that is read at once, since most blocks are tiny and a store's requests are slow.
const WINDOW_BYTES: u64 = 1 << 20;

/// Where some bytes are in a pack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub offset: u64,
    pub length: u64,
    checksum: u64,
}

pub type Index = BTreeMap<Key, Vec<Block>>;

pub struct PackWriter {
    writer: Writer,
    offset: u64,
    index: Index,
}

impl PackWriter {
    pub fn create(location: &Location) -> Result<Self> {
        Ok(Self { writer: location.create()?, offset: 0, index: Index::new() })
    }

    /// Starts the entry `key`, which may stay empty.
    pub fn begin(&mut self, key: Key) {
        self.index.entry(key).or_default();
    }

    /// Adds a block to the entry `key`.
    pub fn append(&mut self, key: Key, bytes: &[u8]) -> Result<()> {
        let block =
            Block { offset: self.offset, length: bytes.len() as u64, checksum: xxh3_64(bytes) };
        self.index.entry(key).or_default().push(block);
        self.offset += block.length;
        self.writer.append(bytes)
    }

    /// Puts the pack in place, whole.
    pub fn finish(mut self) -> Result<Index> {
        let mut tail = postcard::to_stdvec(&self.index).map_err(|e| error!(Internal, "{e}"))?;
        tail.extend((tail.len() as u64).to_le_bytes());
        tail.extend(FORMAT_VERSION.to_le_bytes());
        tail.extend(xxh3_64(&tail).to_le_bytes());
        tail.extend(MAGIC);
        self.writer.append(&tail)?;
        self.writer.finish().map(|()| self.index)
    }
}

/// An error of the kind `Data` means that the pack is damaged.
pub struct PackReader {
    file: OpenFile,
    /// The bytes read last, and where they begin.
    window: (u64, Bytes),
}

impl PackReader {
    pub fn open(location: &Location) -> Result<Self> {
        // Opening a FIFO would wait for ever.
        if location.as_path().is_some_and(|path| path.exists() && !path.is_file()) {
            return Err(error!(Data, "it is not an ordinary file"));
        }
        Ok(Self { file: location.open()?, window: (0, Bytes::new()) })
    }

    /// The entries.
    pub fn index(&mut self) -> Result<Index> {
        let end = self.file.size().checked_sub(FOOTER_BYTES).ok_or_else(damaged)?;
        let footer = self.file.read(end..end + FOOTER_BYTES)?;
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |n, &byte| n << 8 | u64::from(byte));
        let (length, version) = (number(&footer[..8]), number(&footer[8..12]));
        let offset = end.checked_sub(length).filter(|_| footer.ends_with(MAGIC));
        let (offset, checksum) = (offset.ok_or_else(damaged)?, number(&footer[12..20]));
        let checked = self.read(&Block { offset, length: length + 12, checksum })?;
        // This is no damage: the pack stays, for the release that wrote it.
        check_format_version("it", version as u32, FORMAT_VERSION)
            .map_err(|error| error!(Usage, "{}", error.message()))?;
        postcard::from_bytes(&checked).map_err(|_| damaged())
    }

    pub fn read(&mut self, block: &Block) -> Result<Bytes> {
        let (start, size) = (block.offset, self.file.size());
        let end = start.checked_add(block.length).filter(|&end| end <= size).ok_or_else(damaged)?;
        if start < self.window.0 || end > self.window.0 + self.window.1.len() as u64 {
            self.window = (start, self.file.read(start..end.max(start + WINDOW_BYTES).min(size))?);
        }
        let (first, window) = &self.window;
        let bytes = window.slice((start - first) as usize..(end - first) as usize);
        if xxh3_64(&bytes) == block.checksum { Ok(bytes) } else { Err(damaged()) }
    }
}

fn damaged() -> Error {
    error!(Data, "it does not match its checksum")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(location: &Location) -> Result<Vec<Vec<Bytes>>> {
        let mut reader = PackReader::open(location)?;
        let index = reader.index()?;
        index
            .values()
            .map(|blocks| blocks.iter().map(|block| reader.read(block)).collect())
            .collect()
    }

    #[test]
    fn every_flipped_bit_and_every_cut_is_found() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::from(folder.path().join("pack"));
        let mut writer = PackWriter::create(&location)?;
        writer.append(Key(1), b"one")?;
        writer.begin(Key(2));
        writer.append(Key(1), b"more")?;
        writer.finish()?;
        assert_eq!(contents(&location)?, [vec!["one", "more"], vec![]]);

        let whole = location.read()?.to_vec();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            for bytes in [&flipped[..], &whole[..at]] {
                location.write(bytes)?;
                assert_eq!(contents(&location).unwrap_err().kind(), fullpass_core::ErrorKind::Data);
            }
        }
        Ok(())
    }
}
