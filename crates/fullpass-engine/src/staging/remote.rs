//! An object store cannot rename, so files are copied into place while a mark warns readers off.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use fullpass_core::{Error, ProcessLocal, Result, error};
use fullpass_io::storage::{Location, Metadata, UNFINISHED, unique};

use super::OVERTAKEN;

/// The file that says to other tools that an output is whole, as Hadoop and Spark have it.
pub const FINISHED: &str = "_SUCCESS";

/// How the name of a scratch folder begins. Globs pass over it for its underscore.
pub const SCRATCH: &str = "_fullpass-";

/// A store has no locks, so a job is taken to be dead once it has written nothing for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// A folder being written within its target, since a job may have no rights beside it.
pub struct RemoteStaging {
    scratch: Location,
    target: Location,
    /// The mark that was there from the start, which a job that was killed may have left.
    old_mark: Option<Metadata>,
    _cleanup: ProcessLocal<Cleanup>,
}

impl RemoteStaging {
    pub fn new(target: &Location) -> Result<Self> {
        let scratch = target.join(format!("{SCRATCH}{:016x}", unique()));
        // Not being allowed to write is better learnt before a fit than after it.
        scratch
            .join(UNFINISHED)
            .write(&[])
            .map_err(|e| Error::new(e.kind(), e.message()).in_file(target))?;
        let _cleanup = ProcessLocal::new(Cleanup(scratch.clone()));
        let old_mark = target.join(UNFINISHED).find()?;
        Ok(Self { scratch, target: target.clone(), old_mark, _cleanup })
    }

    pub fn scratch(&self) -> Location {
        self.scratch.clone()
    }

    pub fn commit(&self, new: &Location, replace: bool) -> Result<()> {
        let refused = |problem: &str| Err(error!(Io, "{problem}").in_file(&self.target));
        if !self.scratch.join(UNFINISHED).is_file()? {
            return refused("this job's files were deleted before it could put them in place");
        }
        let mark = self.target.join(UNFINISHED);
        if replace && self.old_mark.is_some() && mark.find()? == self.old_mark {
            mark.delete()?;
        }
        if !mark.claim()? {
            return refused("another job is putting its output here");
        }
        let mut old = files(&self.target)?;
        old.retain(|file| *file != mark);
        if !replace && !old.is_empty() {
            mark.delete()?;
            return refused(OVERTAKEN);
        }
        self.swap(new, old).and_then(|()| mark.delete()).map_err(|error| {
            error.with_note("the output is left marked as unfinished; run again with --overwrite")
        })?;
        drop(self.clear_abandoned());
        Ok(())
    }

    fn clear_abandoned(&self) -> Result<()> {
        let mut last_written = BTreeMap::new();
        for (file, Metadata { modified, .. }) in self.target.list()? {
            let last = last_written.entry(entry(&file, &self.target)).or_insert(modified);
            *last = modified.max(*last);
        }
        for (name, last) in last_written {
            if name.starts_with(SCRATCH) && last.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                // Without its mark, a job that is alive after all will not commit what is left.
                let scratch = self.target.join(name);
                scratch.join(UNFINISHED).delete()?;
                drop(Cleanup(scratch));
            }
        }
        Ok(())
    }

    fn swap(&self, new: &Location, mut old: Vec<Location>) -> Result<()> {
        let finished = self.target.join(FINISHED);
        if old.contains(&finished) {
            finished.delete()?;
        }
        let new: HashSet<_> = new.copy_folder_to(&self.target)?.into_iter().collect();
        old.retain(|file| !new.contains(file));
        Location::map_each(&old, Location::delete)?;
        finished.write(&[])
    }
}

/// Deletes a folder when it is dropped.
struct Cleanup(Location);

impl Drop for Cleanup {
    fn drop(&mut self) {
        let files: Vec<_> = self.0.list().into_iter().flatten().map(|(file, _)| file).collect();
        drop(Location::map_each(&files, Location::delete));
    }
}

/// The files in `target`, less those in the scratch folders of jobs that may still be running.
fn files(target: &Location) -> Result<Vec<Location>> {
    let files = target.list()?.into_iter().map(|(file, _)| file);
    Ok(files.filter(|file| !entry(file, target).starts_with(SCRATCH)).collect())
}

pub fn entries(target: &Location) -> Result<BTreeSet<String>> {
    let itself = target.is_file()?.then(|| target.to_string());
    Ok(files(target)?.iter().map(|file| entry(file, target)).chain(itself).collect())
}

/// The name in `folder` that `file` is, or lies beneath.
fn entry(file: &Location, folder: &Location) -> String {
    let path = file.relative_to(folder).unwrap_or_default();
    path.split('/').next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_commit_clears_the_folders_of_jobs_that_have_long_been_silent() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let target = Location::from(folder.path());
        let long_ago = SystemTime::now() - 2 * ABANDONED_AFTER;
        for name in ["_fullpass-dead/a", "_fullpass-slow/a"] {
            target.join(name).write(b"")?;
            let file = File::options().write(true).open(folder.path().join(name));
            file.unwrap().set_modified(long_ago).unwrap();
        }
        target.join("_fullpass-slow/b").write(b"")?;

        let staging = RemoteStaging::new(&target)?;
        let new = staging.scratch().join("new");
        new.join("file").write(b"")?;
        staging.commit(&new, false)?;
        drop(staging);
        let left = target.list()?.into_iter().filter_map(|(file, _)| file.relative_to(&target));
        let expected = [FINISHED, "_fullpass-slow/a", "_fullpass-slow/b", "file"];
        assert_eq!(Vec::from_iter(left), expected);
        Ok(())
    }
}
