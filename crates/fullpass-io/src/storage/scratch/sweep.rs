//! Removing scratch folders. What cannot be removed now is left for the next job to try.

use std::fs::{self, DirEntry, File, Metadata, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::name::Name;
use super::{ASIDE, INTACT, LOCK};
use crate::storage::local::present;

/// Clears the abandoned folders in `folder`, and says whether a live one has the purpose of `own`.
///
/// Not every network file system shows one machine the locks of another, so the folder of another
/// machine is left alone unless it is in the way.
pub fn sweep(folder: &Path, own: &Name, has_locks: bool) -> bool {
    // On a disk too full for a folder of our own, its parent's owner has to stand for us.
    let ours = folder.join(own.to_string()).metadata().or_else(|_| folder.metadata());
    let user = ours.ok().as_ref().and_then(user_of);
    let mut is_contested = false;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_str().and_then(Name::parse).filter(|name| name != own);
        let Some(name) = name else { continue };
        let (root, is_rival) = (entry.path(), name.purpose == own.purpose);
        if has_locks && (is_rival || name.machine == own.machine) {
            match owner(&root) {
                Owner::Alive => is_contested |= is_rival,
                Owner::Gone(lock) if is_own_folder(&entry, user) => drop(clear(&root, lock)),
                Owner::Gone(_) | Owner::Unknown => {}
            }
        } else if is_rival && is_own_folder(&entry, user) {
            // At worst this makes a live job fail, with the earlier output in place.
            drop(put_back(&root));
        }
    }
    is_contested
}

enum Owner {
    Alive,
    /// With a lock that stops an owner who has yet to lock the folder from using it.
    Gone(Option<File>),
    Unknown,
}

fn owner(root: &Path) -> Owner {
    // An empty folder is about to get its lock, or has just lost it. Either way it can go.
    if fs::remove_dir(root).is_ok() {
        return Owner::Unknown;
    }
    // Anyone may have made it, and opening a pipe would wait for ever.
    if root.join(LOCK).symlink_metadata().is_ok_and(|about| !about.is_file()) {
        return Owner::Unknown;
    }
    match File::open(root.join(LOCK)) {
        // The lock is shared, so that one sweep does not take another for the owner.
        Ok(lock) => match lock.try_lock_shared() {
            Ok(()) => Owner::Gone(Some(lock)),
            Err(TryLockError::WouldBlock) => Owner::Alive,
            Err(TryLockError::Error(_)) => Owner::Unknown,
        },
        // A cluster's worker that outlives its job makes the folder again.
        Err(cause) if cause.kind() == ErrorKind::NotFound => Owner::Gone(None),
        Err(_) => Owner::Unknown,
    }
}

/// A link, or a folder that another user has named like one of ours, must not steer a deletion.
fn is_own_folder(entry: &DirEntry, user: Option<u32>) -> bool {
    entry.metadata().is_ok_and(|about| about.is_dir() && user_of(&about) == user)
}

#[cfg(unix)]
fn user_of(file: &Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::uid(file))
}

#[cfg(not(unix))]
fn user_of(_: &Metadata) -> Option<u32> {
    None
}

/// Removes the folder `root`, whose `lock` is held.
pub fn clear(root: &Path, lock: Option<File>) -> io::Result<()> {
    present(fs::remove_file(root.join(INTACT)))?;
    put_back(root)?;
    // Half of a folder must never be put back.
    present(fs::rename(root.join(ASIDE), root.join("replaced")))?;
    for entry in root.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        }
    }
    present(fs::remove_file(root.join(LOCK)))?;
    // On NFS and Windows, a file keeps its place in the folder for as long as it is open.
    drop(lock);
    fs::remove_dir(root)
}

fn put_back(root: &Path) -> io::Result<()> {
    for entry in present(root.join(ASIDE).read_dir())?.into_iter().flatten() {
        let entry = entry?;
        let place = root.with_file_name(entry.file_name());
        if fs::remove_dir(&place).is_ok() || !place.try_exists()? {
            fs::rename(entry.path(), place)?;
        }
    }
    Ok(())
}
