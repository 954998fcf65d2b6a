//! All that the cache has for one version of one input file.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use fullpass_core::{Error, ErrorKind, Result, lock};
use fullpass_io::Input;
use fullpass_io::storage::Location;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folder::{Folder, Pending};
use super::key::Key;
use super::name::Name;
use super::pack::{Block, Index, PackReader, PackWriter};

#[derive(Clone, PartialEq)]
pub struct Pack {
    pub location: Location,
    /// Whether it is in the folder that may be changed.
    pub is_own: bool,
}

#[derive(Clone)]
pub struct Entry {
    pub pack: Arc<Pack>,
    pub blocks: Vec<Block>,
    is_used: bool,
}

pub struct Shelf {
    key: Key,
    pub input: Arc<dyn Input>,
    folder: Arc<Folder>,
    entries: Mutex<HashMap<Key, Entry>>,
}

impl Shelf {
    /// Reads the index of each pack. Of equal entries, the last counts.
    pub fn open(key: Key, input: Arc<dyn Input>, folder: Arc<Folder>, packs: Vec<Pack>) -> Self {
        let shelf = Self { key, input, folder, entries: Mutex::default() };
        for pack in packs {
            match PackReader::open(&pack.location).and_then(|mut reader| reader.index()) {
                Ok(index) => shelf.add(pack, index, false),
                Err(error) => shelf.lose(&pack, &error),
            }
        }
        shelf
    }

    fn add(&self, pack: Pack, index: Index, is_used: bool) {
        let pack = Arc::new(pack);
        let entry = |(key, blocks)| (key, Entry { pack: pack.clone(), blocks, is_used });
        lock(&self.entries).extend(index.into_iter().map(entry));
    }

    /// The entry `key`, which from now on counts as in use.
    pub fn entry(&self, key: Key) -> Option<Entry> {
        let mut entries = lock(&self.entries);
        let entry = entries.get_mut(&key)?;
        entry.is_used = true;
        Some(entry.clone())
    }

    pub fn has(&self, key: Key) -> bool {
        self.entry(key).is_some()
    }

    /// Gives up a pack that could not be read, and deletes it if it never will be.
    pub fn lose(&self, pack: &Pack, error: &Error) {
        lock(&self.entries).retain(|_, entry| *entry.pack != *pack);
        let is_damaged = error.kind() == ErrorKind::Data;
        lock(&self.folder.warnings).insert(format!(
            "{}: this cache file {} ({}), so what it held of {} is recomputed",
            pack.location,
            if is_damaged { "is damaged" } else { "cannot be read" },
            error.message(),
            self.input.name().unwrap_or_default(),
        ));
        if is_damaged
            && pack.is_own
            && let Err(error) = pack.location.delete()
        {
            self.folder.warn_of_writing(&error);
        }
    }

    /// Hands the blocks of each of `keys` to `take`, with its position, in the order of the packs.
    /// Gives `None` if any is absent or cannot be read.
    pub fn read(
        &self,
        keys: impl IntoIterator<Item = (usize, Key)>,
        mut take: impl FnMut(usize, &mut dyn ExactSizeIterator<Item = Result<Bytes>>) -> Result<()>,
    ) -> Option<()> {
        let entries = keys.into_iter().map(|(at, key)| Some((at, self.entry(key)?)));
        let mut entries: Vec<(usize, Entry)> = entries.collect::<Option<_>>()?;
        entries.sort_by_key(|(_, e)| (Arc::as_ptr(&e.pack), e.blocks.first().map(|b| b.offset)));
        entries.chunk_by(|a, b| Arc::ptr_eq(&a.1.pack, &b.1.pack)).try_for_each(|entries| {
            let pack = &entries[0].1.pack;
            let read = PackReader::open(&pack.location).and_then(|mut reader| {
                entries.iter().try_for_each(|(at, entry)| {
                    take(*at, &mut entry.blocks.iter().map(|block| reader.read(block)))
                })
            });
            read.map_err(|error| self.lose(pack, &error)).ok()
        })
    }

    /// A small entry that [`Recorder::value`] wrote.
    pub fn value<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let mut json = None;
        self.read([(0, key)], |_, blocks| blocks.next().transpose().map(|block| json = block))?;
        serde_json::from_slice(&json?).ok()
    }

    /// Starts a pack, unless the cache is only read.
    pub fn record(&self) -> Option<Recorder<'_>> {
        let pending = self.folder.begin(Name::new(Some(self.key)))?;
        let writer = pending.and_then(|file| Ok((PackWriter::create(&file.draft)?, file)));
        Some(Recorder { shelf: self, writer })
    }

    pub fn is_writable(&self) -> bool {
        self.folder.location.is_some()
    }

    /// Copies the entries in use from the cache that is only read. Gives the packs now in use.
    pub fn close(&self) -> Vec<Location> {
        let used = |is_own: bool| -> Vec<(Key, Arc<Pack>)> {
            let entries = lock(&self.entries);
            let used = entries.iter().filter(|(_, e)| e.is_used && e.pack.is_own == is_own);
            used.map(|(&key, entry)| (key, entry.pack.clone())).collect()
        };
        let carried: Vec<Key> = used(false).into_iter().map(|(key, _)| key).collect();
        if !carried.is_empty()
            && let Some(mut recorder) = self.record()
        {
            let copied = self.read(carried.iter().copied().enumerate(), |at, blocks| {
                recorder.begin(carried[at]);
                for block in blocks {
                    let block = block?;
                    recorder.write(|pack| pack.append(carried[at], &block));
                }
                Ok(())
            });
            if copied.is_some() {
                recorder.finish();
            }
        }
        let packs: BTreeSet<_> = used(true).iter().map(|(_, pack)| pack.location.clone()).collect();
        lock(&self.entries).values_mut().for_each(|entry| entry.is_used = false);
        packs.into_iter().collect()
    }
}

/// A pack being written. After a failure it takes no more, and warns when it is finished.
pub struct Recorder<'a> {
    shelf: &'a Shelf,
    writer: Result<(PackWriter, Pending)>,
}

impl Recorder<'_> {
    pub fn write(&mut self, write: impl FnOnce(&mut PackWriter) -> Result<()>) {
        if let Ok((writer, _)) = &mut self.writer
            && let Err(error) = write(writer)
        {
            self.writer = Err(error);
        }
    }

    /// Starts the entry `key`, which may stay empty.
    pub fn begin(&mut self, key: Key) {
        self.writer.iter_mut().for_each(|(writer, _)| writer.begin(key));
    }

    pub fn value(&mut self, key: Key, value: &impl Serialize) {
        let json = serde_json::to_vec(value).expect("cached values are plain data");
        self.write(|pack| pack.append(key, &json));
    }

    /// Keeps the pack, unless the input has changed while it was read.
    pub fn finish(self) {
        let Self { shelf, writer } = self;
        if Key::of_input(&*shelf.input).is_ok_and(|key| key == Some(shelf.key)) {
            match writer.and_then(|(writer, file)| Ok((writer.finish()?, file.keep()?))) {
                Ok((index, location)) => shelf.add(Pack { location, is_own: true }, index, true),
                Err(error) => shelf.folder.warn_of_writing(&error),
            }
        }
    }
}
