//! The decoded columns that later passes read.
//!
//! An analyzer of a later pass depends on fitted values, which any new file changes, so its states
//! are seldom of use again. What can be spared is decompressing and parsing the old files.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use fullpass_core::{Batch, Field, Result, error};
use fullpass_io::{Piece, Pieces};

use super::key::Key;
use super::pack::PackReader;
use super::shelf::{Entry, Shelf};
use crate::packed::{pack, unpack};
use crate::reading::Rows;

/// The fastest level, which still beats a disk.
const ZSTD_LEVEL: i32 = 1;

/// How many times its own size a block may hold, so that a small file cannot ask for much memory.
const MAX_INFLATION: usize = 256;

/// Some raw columns, in order of name. Their entry has a block for each piece of the file.
#[derive(Clone)]
pub struct Columns {
    pub fields: Arc<[Field]>,
    pub key: Key,
}

impl Columns {
    pub fn new(fields: Vec<Field>) -> Self {
        Self { key: Key::of(&("columns", &fields)), fields: fields.into() }
    }

    pub fn encode(&self, rows: &Rows) -> Result<Vec<u8>> {
        let columns = self.fields.iter().map(|field| rows.column(&field.name));
        compress(&pack(&self.fields, rows.count(), columns)?)
    }

    fn decode(&self, block: &[u8]) -> Result<Batch> {
        let damaged = || error!(Data, "the cache's copy of these rows is damaged; prune the cache");
        let stored = decompress(block).ok_or_else(damaged)?;
        unpack(&self.fields, &stored).map_err(|_| damaged())
    }

    /// The pieces of the shelf's file, from the cache, if they are there. If the file has to be
    /// read after all, `on_read` is told.
    pub fn replay(
        &self,
        shelf: &Arc<Shelf>,
        on_read: Box<dyn Fn() + Send>,
    ) -> Option<Pieces<Rows>> {
        let entry = shelf.entry(self.key)?;
        let reader = PackReader::open(&entry.pack.location);
        let reader = reader.map_err(|error| shelf.lose(&entry.pack, &error)).ok()?;
        let (columns, shelf, fields) = (self.clone(), shelf.clone(), self.fields.clone());
        let batches = Replay { columns, shelf, entry, reader, next: 0, rest: None, on_read };
        Some(Box::new(batches.map(move |piece| {
            let (Piece { size, decode }, fields) = (piece?, fields.clone());
            Ok(Piece { size, decode: Box::new(|| Ok(Rows::new(decode()?, fields))) })
        })))
    }
}

fn compress(stored: &[u8]) -> Result<Vec<u8>> {
    const FRAME_TO_SKIP: u32 = 0x184d_2a50;
    let block = zstd::bulk::compress(stored, ZSTD_LEVEL);
    let mut block = block.map_err(|cause| error!(Internal, "{cause}"))?;
    if let padding @ 1.. = stored.len().div_ceil(MAX_INFLATION).saturating_sub(block.len()) {
        block.extend([FRAME_TO_SKIP, padding as u32].into_iter().flat_map(u32::to_le_bytes));
        block.resize(block.len() + padding, 0);
    }
    Ok(block)
}

fn decompress(block: &[u8]) -> Option<Vec<u8>> {
    let (limit, mut stored) = (block.len().saturating_mul(MAX_INFLATION), Vec::new());
    let decoder = zstd::Decoder::with_buffer(block).ok()?;
    decoder.take((limit as u64).saturating_add(1)).read_to_end(&mut stored).ok()?;
    (stored.len() <= limit).then_some(stored)
}

struct Replay {
    columns: Columns,
    shelf: Arc<Shelf>,
    entry: Entry,
    reader: PackReader,
    next: usize,
    /// After a bad block, the file's own pieces from there on.
    rest: Option<Pieces<Batch>>,
    on_read: Box<dyn Fn() + Send>,
}

impl Replay {
    fn piece(&self, block: Bytes) -> Piece<Batch> {
        let (size, columns) = (self.shelf.input.size(), self.columns.clone());
        let size = size / self.entry.blocks.len() as u64;
        Piece { size, decode: Box::new(move || columns.decode(&block)) }
    }

    fn turn_to_the_file(&mut self) -> Result<()> {
        (self.on_read)();
        let (pieces, done) = (self.shelf.input.read(self.columns.fields.clone())?, self.next);
        let rest = pieces.enumerate().filter(move |(at, piece)| *at >= done || piece.is_err());
        self.rest = Some(Box::new(rest.map(|(_, piece)| piece)));
        Ok(())
    }
}

impl Iterator for Replay {
    type Item = Result<Piece<Batch>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_none() {
            match self.reader.read(self.entry.blocks.get(self.next)?) {
                Ok(block) => {
                    self.next += 1;
                    return Some(Ok(self.piece(block)));
                }
                Err(error) => self.shelf.lose(&self.entry.pack, &error),
            }
            if let Err(error) = self.turn_to_the_file() {
                return Some(Err(error));
            }
        }
        self.rest.as_mut()?.next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_that_inflates_too_far_is_neither_written_nor_read() {
        let zeros = vec![0; 1 << 20];
        assert_eq!(decompress(&zstd::bulk::compress(&zeros, ZSTD_LEVEL).unwrap()), None);
        assert_eq!(decompress(&compress(&zeros).unwrap()), Some(zeros));
    }
}
