//! On a disk, a rename puts a whole folder in place.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fullpass_core::{Error, Result};
use tempfile::TempDir;

/// A folder being written beside its target.
pub struct LocalStaging {
    scratch: TempDir,
    target: PathBuf,
}

impl LocalStaging {
    pub fn new(target: &Path) -> Result<Self> {
        let failed = |cause| Error::io(target, cause);
        // Following a link keeps the link, and keeps the rename on one file system.
        let target =
            target.canonicalize().or_else(|_| std::path::absolute(target)).map_err(failed)?;
        let parent = target.parent().unwrap_or(&target);
        fs::create_dir_all(parent).map_err(failed)?;
        let scratch =
            tempfile::Builder::new().prefix(".fullpass-").tempdir_in(parent).map_err(failed)?;
        let staging = Self { scratch, target };
        fs::create_dir(staging.path()).map_err(failed)?;
        Ok(staging)
    }

    /// Where to write. It is a folder within the scratch one, which only its owner may enter.
    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    pub fn commit(self, replace: bool) -> Result<()> {
        let failed = |cause| Error::io(&self.target, cause);
        let old = self.scratch.path().join("old");
        let had_old = replace && self.target.exists();
        if had_old {
            fs::rename(&self.target, &old).map_err(failed)?;
        } else {
            // Not every system renames onto an empty folder. If it is not empty, the rename says so.
            drop(fs::remove_dir(&self.target));
        }
        fs::rename(self.path(), &self.target).map_err(|cause| {
            if had_old {
                drop(fs::rename(&old, &self.target));
            }
            failed(cause)
        })
    }
}

/// The names in the folder `path`. A file is its own one entry, so that it is never taken for empty.
pub fn entries(path: &Path) -> BTreeSet<String> {
    match fs::read_dir(path) {
        Ok(entries) => {
            entries.flatten().map(|entry| entry.file_name().display().to_string()).collect()
        }
        Err(_) => path.exists().then(|| path.display().to_string()).into_iter().collect(),
    }
}
