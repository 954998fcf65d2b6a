//! Keyed state that has left its hash tables, for a file or for plain bytes.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::blocks;
use crate::{Error, Result, lock};

/// The one file that all the states of a pass spill to. It is made on first use and has no name,
/// so the system removes it however the process ends.
#[derive(Debug)]
pub struct SpillFile {
    folder: PathBuf,
    file: Mutex<Option<File>>,
    /// The memory that one thread may use to read state back.
    pub(super) allowance: usize,
}

impl SpillFile {
    /// A file in `folder`, from which state is read back `allowance` bytes at a time.
    pub fn new(folder: PathBuf, allowance: usize) -> Arc<Self> {
        Arc::new(Self { folder, file: Mutex::default(), allowance: allowance.max(1) })
    }

    /// Writes `bytes` at the end, and gives where they start.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        self.with_file(|file| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| start)
        })
    }

    /// Reads back `length` bytes from `start`.
    pub fn read(&self, start: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.with_file(|file| {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)
        })?;
        Ok(bytes)
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let mut file = lock(&self.file);
        let result = match &mut *file {
            Some(file) => work(file),
            None => tempfile::tempfile_in(&self.folder).and_then(|new| work(file.insert(new))),
        };
        let advice = "while spilling state to disk; set TMPDIR to a folder with room";
        result.map_err(|cause| Error::io(&self.folder, cause).with_note(advice))
    }
}

/// The encoded entries of one partition at one moment.
#[derive(Clone, Debug)]
pub(super) enum Run {
    Held(Vec<u8>),
    OnDisk(Arc<SpillFile>, Range<u64>),
}

impl Run {
    pub fn move_to(&mut self, spill: &Arc<SpillFile>) -> Result<()> {
        if let Self::Held(bytes) = self {
            let start = spill.append(bytes)?;
            *self = Self::OnDisk(spill.clone(), start..start + bytes.len() as u64);
        }
        Ok(())
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Held(bytes) => Ok(bytes.into()),
            Self::OnDisk(spill, range) => spill.read(range.start, self.len()).map(Cow::Owned),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::OnDisk(_, range) => (range.end - range.start) as usize,
        }
    }

    pub fn memory(&self) -> usize {
        if let Self::Held(bytes) = self { bytes.capacity() } else { 0 }
    }
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if blocks::set_aside(self) {
            return serializer.serialize_bytes(&[]);
        }
        serializer.serialize_bytes(&self.bytes().map_err(serde::ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        Ok(blocks::take_back().unwrap_or_else(|| Self::Held(bytes.to_vec())))
    }
}
