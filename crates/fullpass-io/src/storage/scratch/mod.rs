//! Temporary folders that a later job can tell to be abandoned, and remove.
//!
//! The owner of one holds a lock on a file in it, which the system releases however the process
//! ends. That file is made first and removed last, so a kill at any moment leaves a folder that
//! the next sweep understands.

mod name;
mod sweep;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fullpass_core::{Error, ProcessLocal, Result};
use name::Name;
use sweep::{clear, sweep};

use super::local::present;

/// How the name of every temporary file and folder on a disk begins.
pub const TEMPORARY: &str = ".fullpass-";

const LOCK: &str = "lock";
/// A file that is removed before any other.
const INTACT: &str = "intact";
/// The folder that is the owner's to fill.
const FILES: &str = "files";
/// The folder for what was [set aside](Scratch::set_aside).
const ASIDE: &str = "aside";

/// Only a sweep within microseconds of its making can take a new folder away.
const ATTEMPTS: usize = 100;

/// A hidden folder, which is removed when this is dropped or else by a later job.
pub struct Scratch {
    root: PathBuf,
    is_contested: bool,
    _held: ProcessLocal<Held>,
}

impl Scratch {
    /// Makes one in `folder`, and removes those there that killed jobs have left. Jobs that would
    /// get in each other's way give the same `purpose`.
    pub fn within(folder: &Path, purpose: &str) -> io::Result<Self> {
        Self::make(folder, purpose, &DirBuilder::new(), true)
    }

    /// Makes one without listing `folder`, so it clears nothing and is never contested.
    pub fn unswept(folder: &Path, purpose: &str) -> io::Result<Self> {
        Self::make(folder, purpose, &DirBuilder::new(), false)
    }

    fn make(folder: &Path, purpose: &str, builder: &DirBuilder, sweeps: bool) -> io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        for _ in 0..ATTEMPTS {
            let name = Name::new(purpose);
            let root = folder.join(name.to_string());
            let held = match Held::create(&root, builder) {
                // What is abandoned may be what has filled the disk.
                Err(cause) if is_full(&cause) => {
                    sweep(&folder, &name, true);
                    Held::create(&root, builder)
                }
                other => other,
            };
            let Some(held) = held? else { continue };
            let is_contested = sweeps && sweep(&folder, &name, held.excludes_others());
            let scratch = Self { root, is_contested, _held: ProcessLocal::new(held) };
            File::create_new(scratch.root.join(INTACT))?;
            return fs::create_dir(scratch.path()).map(|()| scratch);
        }
        Err(io::Error::other("another program keeps deleting the temporary folders here"))
    }

    /// Makes one in the system's folder for temporary files, for this user's eyes only.
    pub fn temporary() -> Result<Self> {
        let folder = std::env::temp_dir();
        let builder = &mut DirBuilder::new();
        // A later change of permissions would leave a gap, and some file systems refuse one.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        // Other machines may share that folder, and their jobs have nothing to do with this one.
        Self::make(&folder, &name::machine(), builder, true)
            .map_err(|cause| Error::io(&folder, cause))
    }

    /// The folder to fill.
    pub fn path(&self) -> PathBuf {
        self.root.join(FILES)
    }

    /// Whether a live job had one beside it for the same purpose. Of two that are made at once, at
    /// least one says so.
    pub fn is_contested(&self) -> bool {
        self.is_contested
    }

    /// Fails if files may be missing from it, as they may where machines do not see each other's
    /// locks.
    pub fn require_intact(&self) -> io::Result<()> {
        let lost = "this job's files were deleted before it could put them in place";
        present(self.root.join(INTACT).metadata())?.map(drop).ok_or_else(|| io::Error::other(lost))
    }

    /// Moves `neighbour`, a folder beside this one, into it. Whoever removes this one puts that
    /// back, unless something else has taken its place.
    pub fn set_aside(&self, neighbour: &Path) -> io::Result<()> {
        let (aside, name) = (self.root.join(ASIDE), neighbour.file_name().unwrap_or_default());
        fs::create_dir(&aside).and_then(|()| fs::rename(neighbour, aside.join(name)))
    }
}

fn is_full(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

/// A folder whose lock is held. Dropping it removes the folder.
struct Held {
    root: PathBuf,
    lock: Option<File>,
}

impl Held {
    /// Gives `None` if a sweep found the folder before it was locked.
    fn create(root: &Path, builder: &DirBuilder) -> io::Result<Option<Self>> {
        builder.create(root)?;
        let mut held = Self { root: root.to_owned(), lock: None };
        let lock = match File::create_new(root.join(LOCK)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            other => held.lock.insert(other?),
        };
        // Any other failure means a file system without locks, on which jobs must still run.
        let is_swept = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_swept && root.join(LOCK).try_exists()?).then_some(held))
    }

    /// Some file systems refuse every lock, and some grant every one.
    fn excludes_others(&self) -> bool {
        let again = File::open(self.root.join(LOCK));
        again.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        drop(clear(&self.root, self.lock.take()));
    }
}
