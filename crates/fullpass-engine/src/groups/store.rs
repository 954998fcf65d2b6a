//! Bytes that are kept for later: in memory while there is room, and then on disk.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fullpass_core::tokens::SpillFile;
use fullpass_core::{Batch, Field, Result};
use fullpass_io::storage::Location;

use crate::cache::pack::{self, PackReader};
use crate::packed::unpack;

/// Its file is gone once all its blocks are dropped.
pub struct Store {
    room: AtomicUsize,
    file: Arc<SpillFile>,
}

pub enum Block {
    Held(Box<[u8]>),
    OnDisk {
        file: Arc<SpillFile>,
        start: u64,
        length: usize,
    },
    /// In a parcel, which any machine of a cluster can read.
    Shared(Location, pack::Block),
}

impl Store {
    /// A store that holds up to `room` bytes in memory.
    pub fn new(room: usize) -> Self {
        Self { room: room.into(), file: SpillFile::new(std::env::temp_dir(), room) }
    }

    pub fn put(&self, bytes: Vec<u8>) -> Result<Block> {
        let length = bytes.len();
        if self.room.try_update(Relaxed, Relaxed, |left| left.checked_sub(length)).is_ok() {
            return Ok(Block::Held(bytes.into()));
        }
        Ok(Block::OnDisk { file: self.file.clone(), start: self.file.append(&bytes)?, length })
    }
}

impl Block {
    pub fn len(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::OnDisk { length, .. } => *length,
            Self::Shared(_, block) => block.length as usize,
        }
    }

    /// The columns `fields`, which were packed into this block.
    pub fn unpack(&self, fields: &[Field]) -> Result<Batch> {
        self.unpack_part(0..self.len(), fields)
    }

    /// The columns `fields`, which were packed into the bytes `range` of this block.
    pub fn unpack_part(&self, range: Range<usize>, fields: &[Field]) -> Result<Batch> {
        unpack(fields, &self.read(range)?)
    }

    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Held(bytes) => bytes[range].into(),
            Self::OnDisk { file, start, .. } => {
                file.read(start + range.start as u64, range.len())?.into()
            }
            Self::Shared(parcel, block) => {
                let bytes = PackReader::open(parcel)?.read(block);
                bytes.map_err(|error| error.in_file(parcel))?[range].to_vec().into()
            }
        })
    }
}
