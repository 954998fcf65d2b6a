//! Keeping what a fit learns of each file, so that a refit reads only the files that are new.
//!
//! A cache is a flat folder of [packs](pack). A pack holds all that one pass found in one input
//! file, is written once under a [name](name) of its own, and is never changed. So there is no lock,
//! and the number of files does not grow with the number of analyzers.

mod columns;
mod folder;
pub(crate) mod key;
mod name;
pub(crate) mod pack;
mod pass;
mod prune;
mod scan;
mod shelf;
mod surveys;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex};

use folder::Folder;
use fullpass_core::{Result, error, lock};
use fullpass_io::Input;
use fullpass_io::storage::Location;
use key::Key;
use name::Name;
pub(crate) use pass::CachedFit;
pub use prune::Pruned;
use rayon::prelude::*;
use serde::Serialize;
use shelf::{Pack, Shelf};
pub(crate) use surveys::Surveys;

use crate::Engine;

/// Analyzers' states from earlier fits, for each input file. It changes no result.
///
/// Any number of jobs may share its folder. Cloning is cheap.
#[derive(Clone)]
pub struct Cache(Arc<Contents>);

struct Contents {
    folder: Arc<Folder>,
    earlier: Option<Location>,
    /// By input, the packs that were there at the start.
    listed: HashMap<Key, Vec<Pack>>,
    shelves: Mutex<HashMap<Key, Arc<Shelf>>>,
}

/// What the cache did for a fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CacheUse {
    /// The files that were fitted on.
    pub files: usize,
    /// Those of them that some pass had to read.
    pub files_read: usize,
    /// The states that came from the cache. There is one state for each file and analyzer.
    pub states_reused: usize,
    /// The states that did not.
    pub states_computed: usize,
}

impl Cache {
    /// The cache in `folder`, which need not exist yet.
    ///
    /// The cache in `earlier` is read as well, and never changed. Those of its entries that a fit
    /// uses are copied to `folder`, which therefore starts out with nothing stale.
    pub fn open(folder: Option<Location>, earlier: Option<Location>) -> Result<Self> {
        let (mut listed, mut warnings) = (HashMap::<Key, Vec<Pack>>::new(), BTreeSet::new());
        for (location, is_own) in [(&earlier, false), (&folder, true)] {
            let Some(location) = location else { continue };
            if location.is_file()? {
                return Err(error!(Usage, "is a file, and a cache is a folder").in_file(location));
            }
            let names = Name::list(location)?;
            if names.is_empty() && !is_own {
                warnings.insert(format!("{location}: there is no cache here to start from"));
            }
            for (name, input) in names.iter().filter_map(|(name, _)| Some((name, name.input?))) {
                listed
                    .entry(input)
                    .or_default()
                    .push(Pack { location: name.within(location), is_own });
            }
        }
        let folder = Arc::new(Folder::new(folder, warnings));
        Ok(Self(Arc::new(Contents { folder, earlier, listed, shelves: Mutex::default() })))
    }

    /// The arguments with which another machine [opens](Self::open) it.
    pub(crate) fn folders(&self) -> Result<[Option<Location>; 2]> {
        let absolute = |at: &Option<Location>| at.as_ref().map(Location::absolute).transpose();
        Ok([absolute(&self.0.folder.location)?, absolute(&self.0.earlier)?])
    }

    /// What there is for `input` as it is now, if it is a file.
    fn shelf(&self, input: &Arc<dyn Input>) -> Result<Option<Arc<Shelf>>> {
        let Some(key) = Key::of_input(&**input)? else { return Ok(None) };
        if let Some(shelf) = lock(&self.0.shelves).get(&key) {
            return Ok(Some(shelf.clone()));
        }
        let packs = self.0.listed.get(&key).cloned().unwrap_or_default();
        let shelf = Shelf::open(key, input.clone(), self.0.folder.clone(), packs);
        Ok(Some(lock(&self.0.shelves).entry(key).or_insert(Arc::new(shelf)).clone()))
    }

    /// Ends a fit: carries over what it used, and notes that for pruning. Gives the warnings.
    fn close(&self) -> BTreeSet<String> {
        let folder = &self.0.folder;
        if folder.location.is_some() {
            let shelves: Vec<_> = lock(&self.0.shelves).values().cloned().collect();
            let packs = shelves.par_iter().flat_map_iter(|shelf| shelf.close());
            let list: String =
                packs.filter_map(|pack| Some(format!("{}\n", pack.file_name()?))).collect();
            if !list.is_empty()
                && let Some(pending) = folder.begin(Name::new(None))
                && let Err(error) = pending
                    .and_then(|file| file.draft.write(list.as_bytes()).and_then(|()| file.keep()))
            {
                folder.warn_of_writing(&error);
            }
        }
        folder.close()
    }
}

impl Engine {
    /// The same engine, fitting with the help of `cache`.
    pub fn with_cache(self, cache: Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Ends a task's use of the cache, since a worker never learns when the job ends.
    pub(crate) fn close_cache(&self) -> Result<()> {
        let mut warnings = self.cache.iter().flat_map(|cache| self.pool.install(|| cache.close()));
        warnings.try_for_each(|warning| self.monitor.warn(&warning))
    }

    /// The shelf of each of `inputs` that has one.
    fn shelves(&self, inputs: &[Arc<dyn Input>]) -> Result<Vec<Option<Arc<Shelf>>>> {
        let Some(cache) = &self.cache else { return Ok(vec![None; inputs.len()]) };
        self.pool.install(|| inputs.par_iter().map(|input| cache.shelf(input)).collect())
    }
}

impl fmt::Display for CacheUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { files, files_read, states_reused, states_computed } = self;
        let states = states_reused + states_computed;
        write!(
            f,
            "reused {states_reused} of {states} states, and read {files_read} of {files} files"
        )
    }
}
