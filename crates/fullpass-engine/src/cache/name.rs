//! The names of a cache's files, which say whose they are and how old.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use fullpass_core::Result;
use fullpass_io::files::CACHE_EXTENSION;
use fullpass_io::storage::{Location, unique};

use super::key::Key;

const JOB: &str = "job";

/// No two files ever get the same name, so none is replaced and jobs need no lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    /// The input file that a pack is for, or `None` for a job's list of the packs that it used.
    pub input: Option<Key>,
    milliseconds: u64,
    random: u64,
}

impl Name {
    pub fn new(input: Option<Key>) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { input, milliseconds: now.as_millis() as u64, random: unique() }
    }

    /// Accepts only the very text that a name displays as.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.strip_suffix(CACHE_EXTENSION)?.strip_suffix('.')?.split('-');
        let input = match parts.next()? {
            JOB => None,
            key => Some(Key(u128::from_str_radix(key, 16).ok()?)),
        };
        let mut number = || u64::from_str_radix(parts.next()?, 16).ok();
        let name = Self { input, milliseconds: number()?, random: number()? };
        (name.to_string() == text).then_some(name)
    }

    /// The cache's own files in `folder` with their sizes, oldest first for each input.
    pub fn list(folder: &Location) -> Result<Vec<(Self, u64)>> {
        let files = folder.list()?.into_iter();
        let named = |(file, about): (Location, fullpass_io::storage::Metadata)| {
            Some((Self::parse(&file.relative_to(folder)?)?, about.size))
        };
        Ok(files.filter_map(named).collect())
    }

    pub fn within(&self, folder: &Location) -> Location {
        folder.join(self.to_string())
    }

    pub fn age(&self) -> Duration {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        now.saturating_sub(Duration::from_millis(self.milliseconds))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.input {
            Some(Key(key)) => write!(f, "{key:032x}")?,
            None => f.write_str(JOB)?,
        }
        write!(f, "-{:012x}-{:016x}.{CACHE_EXTENSION}", self.milliseconds, self.random)
    }
}
