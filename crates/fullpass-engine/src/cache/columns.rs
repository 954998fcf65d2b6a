//! The decoded columns that later passes read.
//!
//! An analyzer of a later pass depends on fitted values, which any new file changes, so its states
//! are seldom of use again. What can be spared is decompressing and parsing the old files.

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
        let stored = pack(&self.fields, rows.count(), columns)?;
        zstd::bulk::compress(&stored, ZSTD_LEVEL).map_err(|cause| error!(Internal, "{cause}"))
    }

    fn decode(&self, block: &[u8]) -> Result<Batch> {
        let damaged = || error!(Data, "the cache's copy of these rows is damaged; prune the cache");
        let stored = zstd::decode_all(block).map_err(|_| damaged())?;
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
