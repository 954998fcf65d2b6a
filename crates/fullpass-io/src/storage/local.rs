//! The calls to a local file system that take more than a line.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::{Metadata, TEMPORARY};

/// `None` in place of the error that there is no such file.
pub fn present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The path in what follows `file://`. On Windows, the slash before a drive is no part of it.
pub fn path_in_url(rest: &str) -> &str {
    match rest.as_bytes() {
        [b'/', drive, b':', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => &rest[1..],
        _ => rest,
    }
}

pub fn find(path: &Path) -> io::Result<Option<Metadata>> {
    let Some(file) = present(path.metadata())?.filter(|found| !found.is_dir()) else {
        return Ok(None);
    };
    Ok(Some(Metadata { size: file.len(), modified: file.modified()?, etag: None }))
}

/// Adds the files beneath `folder` to `files`. A link to a folder is not followed.
pub fn list(folder: &Path, files: &mut Vec<(PathBuf, Metadata)>) -> io::Result<()> {
    for entry in present(folder.read_dir())?.into_iter().flatten() {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            list(&entry.path(), files)?;
        } else if let Some(metadata) = find(&entry.path())? {
            files.push((entry.path(), metadata));
        }
    }
    Ok(())
}

/// A hidden file that a rename can turn into `path`.
pub fn create_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // The library's own way of making it would let only its owner read it.
    tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |path| File::create_new(path))
}

/// On Windows, the library's own `persist` fails for a long path, or if a reader has `path` open.
pub fn put_in_place(mut hidden: TempPath, path: &Path) -> io::Result<()> {
    fs::rename(&hidden, path).map(|()| hidden.disable_cleanup(true))
}

pub fn claim(path: &Path) -> io::Result<bool> {
    match create_beside(path)?.persist_noclobber(path) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        other => other.map(|_| true).map_err(io::Error::from),
    }
}

/// NFS may report a full disk only as a file is closed, which nothing can hear. Closing waits for
/// the server in any case, so asking first costs nothing.
#[cfg(target_os = "linux")]
pub fn check_written(file: &File) -> io::Result<()> {
    match rustix::fs::fstatfs(file) {
        Ok(system) if system.f_type == rustix::fs::NFS_SUPER_MAGIC => file.sync_data(),
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
pub fn check_written(_: &File) -> io::Result<()> {
    Ok(())
}

pub fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, position);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, position);
}
