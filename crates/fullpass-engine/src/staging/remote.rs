//! An object store cannot rename, so files are copied into place while a mark warns readers off.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use fullpass_core::{Error, Result, error};
use fullpass_io::storage::{Location, Metadata, UNFINISHED};

/// The file that says to other tools that an output is whole, as Hadoop and Spark have it.
pub const FINISHED: &str = "_SUCCESS";

/// How the name of a scratch folder begins. Globs pass over it for its underscore.
const SCRATCH: &str = "_fullpass-";

/// A folder being written within its target, since a job may have no rights beside it.
pub struct RemoteStaging {
    scratch: Location,
    target: Location,
    /// The mark that was there from the start, which a job that was killed may have left.
    old_mark: Option<Metadata>,
}

impl RemoteStaging {
    pub fn new(target: &Location) -> Result<Self> {
        let unique = RandomState::new().hash_one((std::process::id(), SystemTime::now()));
        let scratch = target.join(format!("{SCRATCH}{unique:016x}"));
        // Not being allowed to write is better learnt before a fit than after it.
        scratch
            .join(UNFINISHED)
            .write(&[])
            .map_err(|e| Error::new(e.kind(), e.message()).in_file(target))?;
        let mut staging = Self { scratch, target: target.clone(), old_mark: None };
        staging.old_mark = target.join(UNFINISHED).find()?;
        Ok(staging)
    }

    pub fn location(&self) -> Location {
        self.scratch.join("new")
    }

    pub fn commit(self, replace: bool) -> Result<()> {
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
            return refused("something else was written here while this job ran");
        }
        self.swap(old).and_then(|()| mark.delete()).map_err(|error| {
            error.with_note("the output is left marked as unfinished; run again with --overwrite")
        })
    }

    fn swap(&self, mut old: Vec<Location>) -> Result<()> {
        let finished = self.target.join(FINISHED);
        if old.contains(&finished) {
            finished.delete()?;
        }
        let new: HashSet<_> = self.location().copy_folder_to(&self.target)?.into_iter().collect();
        old.retain(|file| !new.contains(file));
        Location::map_each(&old, Location::delete)?;
        finished.write(&[])
    }
}

impl Drop for RemoteStaging {
    fn drop(&mut self) {
        let files: Vec<_> =
            self.scratch.list().into_iter().flatten().map(|(file, _)| file).collect();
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
