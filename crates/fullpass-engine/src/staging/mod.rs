//! A folder that appears whole or not at all.

mod disk;
mod local;
mod remote;

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fullpass_core::{Error, Result};
use fullpass_io::storage::Location;
pub use local::DESKTOP_FILES;
use local::LocalStaging;
use remote::RemoteStaging;
pub use remote::{FINISHED, SCRATCH};

const OVERTAKEN: &str = "something else was written here while this job ran";

/// A folder being written out of sight. Dropped before it is committed, it leaves nothing.
pub struct Staging {
    place: Place,
    restarts: AtomicUsize,
}

enum Place {
    Local(LocalStaging),
    Remote(RemoteStaging),
}

impl Staging {
    /// A folder to become `target`. On a disk, no other job can claim that until this is dropped.
    pub fn claim(target: &Location) -> Result<Self> {
        Self::at(target, LocalStaging::claim)
    }

    /// A folder near `target` for files that are only temporary.
    pub fn new(target: &Location) -> Result<Self> {
        Self::at(target, LocalStaging::new)
    }

    fn at(target: &Location, local: fn(&std::path::Path) -> Result<LocalStaging>) -> Result<Self> {
        let place = match target.as_path() {
            Some(path) => Place::Local(local(path)?),
            None => Place::Remote(RemoteStaging::new(target)?),
        };
        Ok(Self { place, restarts: AtomicUsize::new(0) })
    }

    /// Where to write.
    pub fn location(&self) -> Location {
        let scratch = match &self.place {
            Place::Local(staging) => staging.scratch(),
            Place::Remote(staging) => staging.scratch(),
        };
        scratch.join(format!("new-{}", self.restarts.load(Relaxed)))
    }

    /// Gives up whatever has been written, and gives where to write from now on. It is another
    /// place, since a cluster's workers may still be writing to the last.
    pub fn restart(&self) -> Location {
        self.location().as_path().iter().for_each(|path| drop(fs::remove_dir_all(path)));
        self.restarts.fetch_add(1, Relaxed);
        self.location()
    }

    /// An error in filling the folder, as the user should see it.
    pub fn explain(&self, error: Error) -> Error {
        match &self.place {
            Place::Local(staging) => staging.explain(error),
            Place::Remote(_) => error,
        }
    }

    /// Puts the folder in place. With `replace`, what was there is removed; without, the target
    /// must not exist or be empty.
    pub fn commit(self, replace: bool) -> Result<()> {
        let new = self.location();
        match &self.place {
            Place::Local(staging) => {
                staging.commit(new.as_path().expect("it is in a local folder"), replace)
            }
            Place::Remote(staging) => staging.commit(&new, replace),
        }
    }
}

/// Puts back the output at `target`, if a job was killed between moving it away and replacing it.
/// Every job does so before it writes; this is for reading that output first.
pub fn recover_output(target: &Location) {
    let is_absent = |path: &&std::path::Path| local::entries(path).is_empty();
    drop(target.as_path().filter(is_absent).map(LocalStaging::new));
}

/// The place that `location` names, however it is spelled and whether or not it exists.
pub fn resolve(location: &Location) -> Result<Location> {
    let Some(path) = location.as_path() else { return location.canonical() };
    disk::resolve(path).map(Location::from).map_err(|cause| Error::io(path, cause))
}

/// The names of the files and folders that committing to `target` would replace.
pub fn entries(target: &Location) -> Result<BTreeSet<String>> {
    let target = resolve(target)?;
    target.as_path().map_or_else(|| remote::entries(&target), |path| Ok(local::entries(path)))
}

/// Waits until the files in `folder` would survive a power cut. Those in a store already would.
pub fn sync(folder: &Location) -> Result<()> {
    let files = if folder.as_path().is_some() { folder.list()? } else { Vec::new() };
    let mut paths = files.iter().filter_map(|(file, _)| file.as_path());
    paths.try_for_each(|path| disk::sync(path).map_err(|cause| Error::io(path, cause)))
}
