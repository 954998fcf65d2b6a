//! On a disk, a rename puts a whole folder in place.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fullpass_core::{Error, Result, error};
use fullpass_io::storage::{Location, Scratch};

use super::{OVERTAKEN, disk};

/// What a file manager leaves in a folder that it has shown, even once that is emptied.
pub const DESKTOP_FILES: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// Two jobs that start together each see the other. Both step back, and one returns first.
const CLAIMS: usize = 8;
const LONGEST_PAUSE_MICROS: u64 = 40_000;

/// A folder being written beside its target.
pub struct LocalStaging {
    scratch: Scratch,
    /// With every link followed, which keeps the link and keeps the rename on one file system.
    target: PathBuf,
    /// The target as the user spells it.
    given: PathBuf,
}

impl LocalStaging {
    pub fn new(given: &Path) -> Result<Self> {
        let failed = |cause| Error::io(given, cause);
        let target = disk::resolve(given).map_err(failed)?;
        let (parent, name) = (target.parent().unwrap_or(&target), target.file_name());
        fs::create_dir_all(parent).map_err(failed)?;
        let scratch = Scratch::within(parent, &name.unwrap_or_default().to_string_lossy());
        let scratch = scratch.map_err(|cause| match cause.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem if target.is_dir() => {
                let (parent, given) = (parent.display(), given.display());
                failed(cause).with_note(&format!(
                    "an output is made beside its place, so the job needs to write in {parent}; \
                     name a folder within {given}, or another"
                ))
            }
            _ => failed(cause),
        })?;
        drop(disk::copy_access(&target, &scratch.path()));
        Ok(Self { scratch, target, given: given.to_owned() })
    }

    pub fn claim(given: &Path) -> Result<Self> {
        require_replaceable(given)?;
        for _ in 0..CLAIMS {
            if let Some(staging) = Some(Self::new(given)?).filter(|it| !it.scratch.is_contested()) {
                return Ok(staging);
            }
            let random = fastrand::Rng::with_seed(fullpass_io::storage::unique())
                .u64(..LONGEST_PAUSE_MICROS);
            std::thread::sleep(Duration::from_micros(random));
        }
        let problem = "another job is writing this folder; wait for it, or choose another";
        Err(error!(Io, "{problem}").in_file(given.display()))
    }

    pub fn scratch(&self) -> Location {
        self.scratch.path().into()
    }

    /// Names the target in an error about a hidden file, which will be gone when it is read.
    pub fn explain(&self, error: Error) -> Error {
        if !error.file().is_some_and(|file| Path::new(file).starts_with(self.scratch.path())) {
            return error;
        }
        Error::new(error.kind(), error.message()).in_file(self.given.display())
    }

    pub fn commit(&self, new: &Path, replace: bool) -> Result<()> {
        self.put_in_place(new, replace).map_err(|cause| match cause.kind() {
            ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists => {
                error!(Io, "{OVERTAKEN}").in_file(self.given.display())
            }
            _ => Error::io(&self.given, cause),
        })
    }

    fn put_in_place(&self, new: &Path, replace: bool) -> io::Result<()> {
        self.scratch.require_intact()?;
        drop(disk::copy_access(&self.target, new));
        // Not every system renames onto an empty folder. If it is not empty, the rename says so.
        drop(remove_if_empty(&self.target));
        if replace && self.target.exists() {
            if disk::exchange(new, &self.target).is_ok() {
                return Ok(());
            }
            self.scratch.set_aside(&self.target)?;
        }
        fs::rename(new, &self.target)
    }
}

/// Refuses a place that a rename cannot or should not fill, however empty it is.
fn require_replaceable(given: &Path) -> Result<()> {
    let target = disk::resolve(given).map_err(|cause| Error::io(given, cause))?;
    let working = std::env::current_dir().and_then(|folder| folder.canonicalize());
    let problem = if working.is_ok_and(|working| working == target) {
        "is the working folder, which cannot be replaced; name a folder within it"
    } else if disk::is_mount_point(&target) {
        "is a mount point, which cannot be replaced; name a folder within it"
    } else {
        return Ok(());
    };
    Err(error!(Usage, "{problem}").in_file(given.display()))
}

fn remove_if_empty(folder: &Path) -> io::Result<()> {
    if entries(folder).is_empty() {
        let mut present =
            DESKTOP_FILES.iter().map(|name| folder.join(name)).filter(|at| at.exists());
        present.try_for_each(fs::remove_file)?;
    }
    fs::remove_dir(folder)
}

/// The names in the folder `path`, less a file manager's. A file or a broken link is its own one
/// entry, so that it is never taken for empty.
pub fn entries(path: &Path) -> BTreeSet<String> {
    match fs::read_dir(path) {
        Ok(entries) => {
            let names = entries.flatten().map(|entry| entry.file_name().display().to_string());
            names.filter(|name| !DESKTOP_FILES.contains(&name.as_str())).collect()
        }
        Err(_) => path.symlink_metadata().iter().map(|_| path.display().to_string()).collect(),
    }
}
