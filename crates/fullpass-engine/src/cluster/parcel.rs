//! What a task leaves for the tasks of a later round, as a [pack](crate::cache::pack).

use bytes::Bytes;
use fullpass_core::Result;
use fullpass_io::storage::Location;

use crate::cache::key::Key;
use crate::cache::pack::{Index, PackReader};

/// A parcel that is open to be read.
pub struct Parcel {
    location: Location,
    reader: PackReader,
    index: Index,
}

impl Parcel {
    pub fn open(location: Location) -> Result<Self> {
        let mut reader = PackReader::open(&location)?;
        let index = reader.index().map_err(|error| error.in_file(&location))?;
        Ok(Self { location, reader, index })
    }

    pub fn keys(&self) -> Vec<Key> {
        self.index.keys().copied().collect()
    }

    /// The blocks of the entry `key`. An entry that is not there has none.
    pub fn blocks(&mut self, key: Key) -> impl Iterator<Item = Result<Bytes>> {
        let Self { location, reader, index } = self;
        let blocks = index.get(&key).into_iter().flatten();
        blocks.map(|block| reader.read(block).map_err(|error| error.in_file(&*location)))
    }

    /// The one block of the entry `key`, if it is there.
    pub fn block(&mut self, key: Key) -> Result<Option<Bytes>> {
        self.blocks(key).next().transpose()
    }
}
