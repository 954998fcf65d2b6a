//! Reading the files of a folder that may have come from anyone.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result, error};

/// The path of the file `name` in `folder`, if it is an ordinary file of at most `limit` bytes that
/// does lie there. A link may lead elsewhere within the folder, as those of a mounted volume do.
pub fn confined_file(folder: &Path, name: impl AsRef<Path>, limit: u64) -> Result<PathBuf> {
    let path = folder.join(name);
    check_within(folder, &path)?;
    let about = fs::metadata(&path).map_err(|cause| Error::io(&path, cause))?;
    let refusal = if !about.is_file() {
        error!(Data, "not an ordinary file")
    } else if about.len() > limit {
        error!(Data, "changed or damaged: it has {} bytes, and may have {limit}", about.len())
    } else {
        return Ok(path);
    };
    Err(refusal.in_file(path.display()))
}

/// Refuses a `path` that a link takes out of `folder`. It need not exist yet.
pub fn check_within(folder: &Path, path: &Path) -> Result<()> {
    // The empty path, which is the working folder, cannot be resolved by itself.
    let resolve = |path: &Path| Path::new(".").join(path).canonicalize();
    let folder = resolve(folder).map_err(|cause| Error::io(folder, cause))?;
    let nearest = path.ancestors().find(|known| resolve(known).is_ok() || known.is_symlink());
    if nearest.is_some_and(|known| resolve(known).is_ok_and(|to| to.starts_with(folder))) {
        return Ok(());
    }
    let error = error!(Data, "leads outside the transform's folder; put a copy there, not a link");
    Err(error.in_file(path.display()))
}

/// The bytes of a [`confined_file`].
pub fn read_confined(folder: &Path, name: impl AsRef<Path>, limit: u64) -> Result<Vec<u8>> {
    let path = confined_file(folder, name, limit)?;
    fs::read(&path).map_err(|cause| Error::io(&path, cause))
}
