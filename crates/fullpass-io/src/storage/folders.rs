//! Whole folders, and many files at once.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fullpass_core::{Error, Result};

use super::cloud::Object;
use super::location::Place;
use super::{Location, Metadata, Scratch, local};

/// A request to a store spends its time waiting, so many are made at once.
const REQUESTS_AT_ONCE: usize = 16;

/// Folders.
#[doc(hidden)]
impl Location {
    /// Every file in this folder at any depth, hidden or not, in order. A folder that is not there
    /// has none.
    pub fn list(&self) -> Result<Vec<(Self, Metadata)>> {
        let mut files: Vec<_> = match &self.0 {
            Place::Local(path) => {
                let mut files = Vec::new();
                self.naming(local::list(path, &mut files))?;
                files.into_iter().map(|(path, about)| (Self(Place::Local(path)), about)).collect()
            }
            Place::Remote(url, _) => {
                let objects = Object::at(url)?.list()?.into_iter();
                objects.map(|(url, about)| (Self::remote(url), about)).collect()
            }
        };
        files.sort();
        Ok(files)
    }

    /// Does `work` on each of `files`, on several at once if any is in an object store. Gives the
    /// results in order, or the first error.
    pub fn map_each<T: Send>(
        files: &[Self],
        work: impl Fn(&Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if files.iter().all(|file| file.as_path().is_some()) {
            return files.iter().map(work).collect();
        }
        let next = AtomicUsize::new(0);
        let share = || {
            let take = || Some(next.fetch_add(1, Relaxed)).filter(|&at| at < files.len());
            let stop = |_: &Error| next.store(files.len(), Relaxed);
            let results =
                std::iter::from_fn(take).map(|at| (at, work(&files[at]).inspect_err(stop)));
            results.collect::<Vec<_>>()
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..REQUESTS_AT_ONCE.min(files.len())).map(|_| scope.spawn(share)).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .flat_map(|share| share.unwrap_or_else(|p| std::panic::resume_unwind(p)))
                .collect()
        });
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Copies every file in this folder to the same place in `target`, and gives the copies.
    pub fn copy_folder_to(&self, target: &Self) -> Result<Vec<Self>> {
        let pinned = self.list()?.into_iter().map(|(file, about)| file.pinned(about));
        let copy = |file: &Self| {
            let copy = target.join(file.relative_to(self).expect("it was listed in this folder"));
            file.copy_to(&copy).map(|()| copy)
        };
        Self::map_each(&pinned.collect::<Vec<_>>(), copy)
    }

    /// Runs `read` on this folder or, if it is in an object store, on a local copy of it.
    pub fn read_locally<T>(&self, read: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        match self.as_path() {
            Some(path) => read(path),
            None => self.with_scratch(|scratch| {
                self.copy_folder_to(&scratch.into()).and_then(|_| read(scratch))
            }),
        }
    }

    /// Has `write` fill this folder or, if it is in an object store, a local one to be uploaded.
    pub fn write_locally(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        match self.as_path() {
            Some(path) => write(path),
            None => self.with_scratch(|scratch| {
                write(scratch).and_then(|()| Self::from(scratch).copy_folder_to(self)).map(drop)
            }),
        }
    }

    /// Lends a local folder that stands for this one, even in errors.
    fn with_scratch<T>(&self, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let scratch = Scratch::temporary()?;
        let path = scratch.path();
        work(&path).map_err(|error| {
            match error.file().and_then(|file| Self::from(file).relative_to(&(&path).into())) {
                Some(file) => Error::new(error.kind(), error.message()).in_file(self.join(file)),
                None => error,
            }
        })
    }
}
