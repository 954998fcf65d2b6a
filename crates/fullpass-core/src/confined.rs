//! Reading the files of a folder that may have come from anyone.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result, error};

/// The path of the file `name` in `folder`, if it is an ordinary file of at most `limit` bytes that
/// does lie there. A link may lead elsewhere within the folder, as those of a mounted volume do.
pub fn confined_file(folder: &Path, name: impl AsRef<Path>, limit: u64) -> Result<PathBuf> {
    let path = folder.join(name);
    let resolve = |path: &Path| path.canonicalize().map_err(|cause| Error::io(path, cause));
    let target = resolve(&path)?;
    let about = fs::metadata(&target).map_err(|cause| Error::io(&path, cause))?;
    let refusal = if !target.starts_with(resolve(folder)?) {
        error!(Data, "leads outside the transform's folder; copy the file itself there")
    } else if !about.is_file() {
        error!(Data, "not an ordinary file")
    } else if about.len() > limit {
        error!(Data, "changed or damaged: it has {} bytes, and may have {limit}", about.len())
    } else {
        return Ok(path);
    };
    Err(refusal.in_file(path.display()))
}

/// The bytes of a [`confined_file`].
pub fn read_confined(folder: &Path, name: impl AsRef<Path>, limit: u64) -> Result<Vec<u8>> {
    let path = confined_file(folder, name, limit)?;
    fs::read(&path).map_err(|cause| Error::io(&path, cause))
}
