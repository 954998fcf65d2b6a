//! A pass that reads only the files, and runs only the analyzers, that the cache lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use fullpass_core::graph::Merging;
use fullpass_core::plan::{Analyzed, Pass};
use fullpass_core::{Error, ErrorKind, Pipeline, Result, catch_panic, lock};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::columns::Columns;
use super::key::Key;
use super::scan::{CachedScan, Part, Source};
use super::shelf::Shelf;
use super::{Cache, CacheUse};
use crate::cluster::Spread;
use crate::fit::require_rows;
use crate::merge_tree::{MergeTree, States};
use crate::reading::{Afterwards, Reading};
use crate::state::{FileStates, StateBudget};
use crate::{Engine, source};

/// One fit's dealings with the cache.
pub struct CachedFit<'a> {
    engine: &'a Engine,
    cache: &'a Cache,
    /// What the passes after the first read.
    pub(super) later: Columns,
    pub(super) tally: Arc<Mutex<Tally>>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub files_read: BTreeSet<usize>,
    pub states_reused: usize,
    pub states_computed: usize,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.files_read.extend(other.files_read);
        self.states_reused += other.states_reused;
        self.states_computed += other.states_computed;
    }
}

/// What the cache lacks for one pass over some files.
struct Lacking<'a> {
    pass: &'a Pass,
    reading: &'a Reading<'a>,
    shelves: Vec<Option<Arc<Shelf>>>,
    keys: Vec<Option<Key>>,
    sources: Vec<Source>,
    /// For the positions that some file lacks, the pass with only those analyzers.
    narrowed: BTreeMap<Vec<usize>, Pass>,
}

impl<'a> CachedFit<'a> {
    /// `None` if the engine has no cache.
    pub fn new(engine: &'a Engine, pipeline: &Pipeline) -> Result<Option<Self>> {
        let Some(cache) = &engine.cache else { return Ok(None) };
        let passes = pipeline.explain()?.passes.into_iter();
        let names: BTreeSet<String> = passes.skip(1).flat_map(|pass| pass.columns).collect();
        let fields = pipeline.inputs().into_iter().filter(|field| names.contains(&field.name));
        let later = Columns::new(fields.collect());
        Ok(Some(Self { engine, cache, later, tally: Arc::default() }))
    }

    /// Gives the same results as a pass with no cache.
    pub fn run_pass(
        &self,
        stage: &str,
        pass: &Pass,
        reading: &Reading<'_>,
        files: Range<usize>,
        afterwards: Afterwards,
    ) -> Result<Vec<Analyzed>> {
        if let Some(mut spread) = Spread::new(self.engine, &pass.analyzers) {
            let (all, so_far) = (source::Source::Raw(reading, files.clone()), self.take_tally());
            let (rows, tallies) = spread.scan(stage, &all, |engine, own, collect| {
                let own = files.start + own.start..files.start + own.end;
                let (lacking, budget) = (self.lacking(pass, reading, own)?, engine.state_budget());
                self.each_file(stage, &lacking, afterwards, &budget, collect)?;
                engine.close_cache().map(|()| self.take_tally())
            })?;
            tallies.into_iter().chain([so_far]).for_each(|tally| lock(&self.tally).add(tally));
            return require_rows(rows).and_then(|()| spread.finish());
        }
        let (lacking, budget) = (self.lacking(pass, reading, files)?, self.engine.state_budget());
        let (pool, mut totals) = (&self.engine.pool, Totals::new(pass));
        let collect = |states| pool.install(|| totals.add(states));
        self.each_file(stage, &lacking, afterwards, &budget, collect)?;
        catch_panic(|| pool.install(|| totals.finish()))
    }

    fn lacking<'p>(
        &self,
        pass: &'p Pass,
        reading: &'p Reading<'p>,
        files: Range<usize>,
    ) -> Result<Lacking<'p>> {
        let shelves = self.engine.shelves(&reading.inputs()[files.clone()])?;
        Contradiction::of(reading, &shelves).iter().try_for_each(Contradiction::recall)?;

        let keys = Key::of_states(pass);
        let sources = files.zip(&shelves).map(|(file, shelf)| Source::new(file, shelf, &keys));
        let sources: Vec<Source> = sources.collect();
        let lacking: BTreeSet<&[usize]> =
            sources.iter().map(|source| &source.missing[..]).collect();
        let narrowed = lacking.into_iter().filter(|missing| missing.len() < keys.len());
        let narrowed = narrowed.map(|missing| Ok((missing.to_vec(), pass.only(missing)?)));
        let narrowed = self.engine.pool.install(|| narrowed.collect::<Result<_>>())?;
        Ok(Lacking { pass, reading, shelves, keys, sources, narrowed })
    }

    /// Hands `collect` the states of each file, in order.
    fn each_file<'s>(
        &self,
        stage: &str,
        Lacking { pass, reading, shelves, keys, sources, narrowed }: &'s Lacking<'_>,
        afterwards: Afterwards,
        budget: &'s StateBudget,
        mut collect: impl FnMut(FileStates<'s>) -> Result<()>,
    ) -> Result<()> {
        let contradiction = Contradiction::of(reading, shelves);
        // Were a cached file in the same scan as an earlier one that must be read, its states
        // would wait in memory, and so would those of every cached file after it.
        for sources in sources.chunk_by(|a, b| a.missing.is_empty() || !b.missing.is_empty()) {
            let parts = narrowed.iter().map(|(missing, pass)| {
                Ok((&missing[..], Part::new(pass, missing, self.engine.memory_limit)?))
            });
            let every: Vec<usize> = (0..keys.len()).collect();
            let scan = CachedScan {
                fit: self,
                whole: Part::new(pass, &every, self.engine.memory_limit)?,
                parts: parts.collect::<Result<_>>()?,
                keys,
                sources,
                reading,
                afterwards,
                budget,
                open: Mutex::default(),
            };
            let inputs = &reading.inputs()[sources[0].file..][..sources.len()];
            let scanned = self.engine.scan(stage, inputs, &scan, &mut collect);
            scanned.inspect_err(|error| contradiction.iter().for_each(|of| of.remember(error)))?;
        }
        Ok(())
    }

    fn take_tally(&self) -> Tally {
        std::mem::take(&mut lock(&self.tally))
    }

    /// Notes that so many `analyzers` read all of `files`, with no help from the cache.
    pub fn count_uncached(&self, files: Range<usize>, analyzers: usize) {
        let mut tally = lock(&self.tally);
        tally.states_computed += files.len() * analyzers;
        tally.files_read.extend(files);
    }

    /// Ends a fit on so many `files`. Gives what the cache did, and adds to `warnings`.
    pub fn finish(self, files: usize, warnings: &mut BTreeSet<String>) -> CacheUse {
        warnings.extend(self.engine.pool.install(|| self.cache.close()));
        let Tally { files_read, states_reused, states_computed } = &*lock(&self.tally);
        let (states_reused, states_computed) = (*states_reused, *states_computed);
        CacheUse { files, files_read: files_read.len(), states_reused, states_computed }
    }
}

/// The states of the files so far, merged as a pass with no cache merges them.
struct Totals<'a> {
    is_exact: Vec<bool>,
    exact: States<'a>,
    ordered: MergeTree<'a>,
    rows: u64,
}

impl<'a> Totals<'a> {
    fn new(pass: &Pass) -> Self {
        let is_exact = pass.analyzers.iter().map(|of| of.merging() == Merging::Exact).collect();
        Self { is_exact, exact: Vec::new(), ordered: MergeTree::default(), rows: 0 }
    }

    fn add(&mut self, file: FileStates<'a>) -> Result<()> {
        self.rows += file.rows;
        let (mut exact, mut ordered) = (Vec::new(), Vec::new());
        for (state, &is_exact) in file.states.into_iter().zip(&self.is_exact) {
            if is_exact { &mut exact } else { &mut ordered }.extend(state);
        }
        // A file with no pieces has no place in the tree.
        if !ordered.is_empty() {
            self.ordered.push(ordered)?;
        }
        if self.exact.is_empty() {
            self.exact = exact;
            return Ok(());
        }
        self.exact.par_iter_mut().zip(exact).try_for_each(|(total, state)| total.merge(state))
    }

    fn finish(self) -> Result<Vec<Analyzed>> {
        require_rows(self.rows)?;
        let all: States<'_> =
            self.ordered.finish()?.into_iter().flatten().chain(self.exact).collect();
        all.into_par_iter().map(|state| state.finish()).collect()
    }
}

/// The value that showed a guess at the types to be wrong. Remembering it spares the next fit,
/// which will guess the same, from reading up to that value again.
struct Contradiction<'a> {
    key: Key,
    shelves: &'a [Option<Arc<Shelf>>],
}

impl<'a> Contradiction<'a> {
    fn of(reading: &Reading<'_>, shelves: &'a [Option<Arc<Shelf>>]) -> Option<Self> {
        let key = || Key::of(&("contradiction", reading.all_fields()));
        reading.is_guess().then(|| Self { key: key(), shelves })
    }

    fn remember(&self, error: &Error) {
        let mut shelves = self.shelves.iter().flatten();
        if error.kind() == ErrorKind::Mismatch
            && let Some(shelf) = shelves.find(|shelf| shelf.input.name() == error.file())
            && let Some(mut recorder) = shelf.record()
        {
            recorder.value(self.key, &(error.message(), error.record(), error.column()));
            recorder.finish();
        }
    }

    fn recall(&self) -> Result<()> {
        for shelf in self.shelves.iter().flatten() {
            let value = shelf.value::<(String, Option<usize>, Option<String>)>(self.key);
            if let Some((message, record, column)) = value {
                let error = Error::new(ErrorKind::Mismatch, message);
                let error =
                    record.iter().fold(error, |error, at| error.at_row(at.saturating_sub(1)));
                let error = column.iter().fold(error, Error::in_column);
                return Err(shelf.input.name().iter().fold(error, Error::in_file));
            }
        }
        Ok(())
    }
}
