//! A folder that appears whole or not at all.

mod local;
mod remote;

use std::collections::BTreeSet;

use fullpass_core::Result;
use fullpass_io::storage::Location;
use local::LocalStaging;
pub use remote::FINISHED;
use remote::RemoteStaging;

/// A folder being written out of sight. Dropped before it is committed, it leaves nothing.
pub enum Staging {
    Local(LocalStaging),
    Remote(RemoteStaging),
}

impl Staging {
    pub fn new(target: &Location) -> Result<Self> {
        match target.as_path() {
            Some(path) => LocalStaging::new(path).map(Self::Local),
            None => RemoteStaging::new(target).map(Self::Remote),
        }
    }

    /// Where to write.
    pub fn location(&self) -> Location {
        match self {
            Self::Local(staging) => staging.path().into(),
            Self::Remote(staging) => staging.location(),
        }
    }

    /// Puts the folder in place. With `replace`, what was there is removed; without, the target
    /// must not exist or be empty.
    pub fn commit(self, replace: bool) -> Result<()> {
        match self {
            Self::Local(staging) => staging.commit(replace),
            Self::Remote(staging) => staging.commit(replace),
        }
    }
}

/// The names of the files and folders that committing to `target` would replace.
pub fn entries(target: &Location) -> Result<BTreeSet<String>> {
    target.as_path().map_or_else(|| remote::entries(target), |path| Ok(local::entries(path)))
}
