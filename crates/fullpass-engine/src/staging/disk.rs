//! What is asked of a local file system beyond a rename, some of which not every system has.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

/// Where `path` leads, or would once its folders were made, with no links and no `..`.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                resolved.push(name);
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
            root => resolved.push(root),
        }
    }
    Ok(resolved)
}

/// Swaps two folders in one step. NFS, among others, cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(unix)]
pub fn is_mount_point(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    // A folder that is mounted from elsewhere on the same disk has the device of its parent.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
        let about = statx(CWD, path, AtFlags::empty(), StatxFlags::empty());
        if about.is_ok_and(|about| about.stx_attributes.contains(StatxAttributes::MOUNT_ROOT)) {
            return true;
        }
    }
    let device = |path: &Path| Some(path.metadata().ok()?.dev());
    device(path).zip(path.parent().and_then(device)).is_some_and(|(own, above)| own != above)
}

#[cfg(not(unix))]
pub fn is_mount_point(_: &Path) -> bool {
    false
}

/// Gives the folder `new` the group and permissions of `old`, if one user owns both. Otherwise what
/// that user had made private, or had shared with a team, would no longer be so once replaced.
#[cfg(unix)]
pub fn copy_access(old: &Path, new: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    const ALL_FOR_THE_OWNER: u32 = 0o700;
    let (wanted, given) = (old.metadata()?, new.metadata()?);
    if !wanted.is_dir() || wanted.uid() != given.uid() {
        return Ok(());
    }
    if wanted.gid() != given.gid() {
        chown(new, None, Some(wanted.gid()))?;
    }
    std::fs::set_permissions(new, PermissionsExt::from_mode(wanted.mode() | ALL_FOR_THE_OWNER))
}

#[cfg(not(unix))]
pub fn copy_access(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}

/// Waits until the file `path` would survive a power cut, if its file system can tell.
pub fn sync(path: &Path) -> io::Result<()> {
    // Windows flushes only what is open for writing.
    match File::options().read(true).write(cfg!(windows)).open(path)?.sync_all() {
        Err(cause) if matches!(cause.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => {
            Ok(())
        }
        other => other,
    }
}
