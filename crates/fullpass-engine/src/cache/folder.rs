//! The folder that a cache's new files go to. No fault of the cache's ever fails a job.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fullpass_core::{Error, Result, lock};
use fullpass_io::storage::{Location, Scratch};

use super::name::Name;

const PURPOSE: &str = "cache";

pub struct Folder {
    pub location: Option<Location>,
    pub warnings: Mutex<BTreeSet<String>>,
    /// On a disk, files are written here first, so that a later job can clear what a kill leaves.
    scratch: Mutex<Option<Arc<Scratch>>>,
    /// A worker closes the folder after each task, and must not list all of it for each.
    is_swept: AtomicBool,
}

/// A file of the cache that is yet to be written.
pub struct Pending {
    /// Where to write it.
    pub draft: Location,
    place: Location,
    _scratch: Option<Arc<Scratch>>,
}

impl Folder {
    pub fn new(location: Option<Location>, warnings: BTreeSet<String>) -> Self {
        Self {
            location,
            warnings: warnings.into(),
            scratch: Mutex::default(),
            is_swept: false.into(),
        }
    }

    /// Starts the file `name`, unless the cache is only read.
    pub fn begin(&self, name: Name) -> Option<Result<Pending>> {
        let folder = self.location.as_ref()?;
        let scratch = folder.as_path().map(|path| self.scratch(path)).transpose();
        Some(scratch.map(|scratch| {
            let drafts = scratch.as_ref().map_or_else(|| folder.clone(), |at| at.path().into());
            Pending { draft: name.within(&drafts), place: name.within(folder), _scratch: scratch }
        }))
    }

    fn scratch(&self, path: &Path) -> Result<Arc<Scratch>> {
        let mut held = lock(&self.scratch);
        if let Some(scratch) = &*held {
            return Ok(scratch.clone());
        }
        let make =
            if self.is_swept.swap(true, Relaxed) { Scratch::unswept } else { Scratch::within };
        let made = fs::create_dir_all(path).and_then(|()| make(path, PURPOSE));
        Ok(held.insert(Arc::new(made.map_err(|cause| Error::io(path, cause))?)).clone())
    }

    /// Ends a fit's writing, and gives the warnings.
    pub fn close(&self) -> BTreeSet<String> {
        *lock(&self.scratch) = None;
        std::mem::take(&mut *lock(&self.warnings))
    }

    pub fn warn_of_writing(&self, error: &Error) {
        let folder = self.location.iter().map(Location::to_string).collect::<String>();
        let problem = error.message();
        lock(&self.warnings).insert(format!("{folder}: cannot write to the cache: {problem}"));
    }
}

/// Making one clears those that killed jobs have left in the cache `folder`.
pub fn scratch_within(folder: &Path) -> std::io::Result<Scratch> {
    Scratch::within(folder, PURPOSE)
}

impl Pending {
    /// Puts the finished draft in its place, and gives that.
    pub fn keep(self) -> Result<Location> {
        if let Some((draft, place)) = self.draft.as_path().zip(self.place.as_path()) {
            fs::rename(draft, place).map_err(|cause| Error::io(place, cause))?;
        }
        Ok(self.place)
    }
}
