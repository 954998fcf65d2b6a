//! Getting each file's own states: from the cache, or by reading it and filling the cache.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use fullpass_core::graph::Merging;
use fullpass_core::plan::{Pass, PlannedAnalyzer};
use fullpass_core::{Field, Result, lock};
use fullpass_io::{Piece, Pieces};
use rayon::prelude::*;

use super::key::Key;
use super::pass::CachedFit;
use super::shelf::{Recorder, Shelf};
use crate::MemoryLimit;
use crate::merge_tree::{MergeTree, States};
use crate::reading::{Afterwards, Reading, Rows};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::state::{FileStates, State, StateBudget};
use crate::updates::{Updates, merge_exact};

/// One input of a pass.
pub struct Source {
    /// Its position in the job's reading.
    pub file: usize,
    shelf: Option<Arc<Shelf>>,
    /// The positions of the analyzers whose states the cache lacks.
    pub missing: Vec<usize>,
}

impl Source {
    pub fn new(file: usize, shelf: &Option<Arc<Shelf>>, keys: &[Option<Key>]) -> Self {
        let is_cached =
            |at: usize| shelf.as_ref().zip(keys[at]).is_some_and(|(of, key)| of.has(key));
        Self {
            file,
            shelf: shelf.clone(),
            missing: (0..keys.len()).filter(|&at| !is_cached(at)).collect(),
        }
    }
}

/// Some of the analyzers of a pass, with a program that computes only what they need.
pub struct Part<'a> {
    analyzers: &'a [PlannedAnalyzer],
    /// Where each is in the whole pass.
    positions: Vec<usize>,
    runner: Runner<'a>,
}

impl<'a> Part<'a> {
    pub fn new(pass: &'a Pass, positions: &[usize], limit: MemoryLimit) -> Result<Self> {
        let runner = Runner::filtered(&pass.program, &pass.filters)?.within(limit);
        Ok(Self { analyzers: &pass.analyzers, positions: positions.into(), runner })
    }

    fn positions_of(&self, merging: Merging) -> impl Iterator<Item = usize> {
        let all = self.analyzers.iter().zip(&self.positions);
        all.filter(move |(analyzer, _)| analyzer.merging() == merging).map(|(_, &at)| at)
    }
}

pub struct CachedScan<'a, 'fit> {
    pub fit: &'fit CachedFit<'fit>,
    pub whole: Part<'a>,
    /// By their positions.
    pub parts: BTreeMap<&'a [usize], Part<'a>>,
    pub keys: &'fit [Option<Key>],
    pub sources: &'a [Source],
    pub reading: &'fit Reading<'fit>,
    pub afterwards: Afterwards,
    pub budget: &'a StateBudget,
    pub open: Mutex<HashMap<usize, Arc<Work<'a>>>>,
}

/// What is being done for one file.
pub struct Work<'a> {
    /// What came from the cache, unless everything is computed.
    restored: Mutex<Option<FileStates<'a>>>,
    is_whole: bool,
    updates: Updates<'a>,
    origin: Origin,
}

/// Where the rows come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Nowhere,
    CachedColumns,
    File { keeps_columns: bool },
}

pub struct Sink<'a> {
    file: usize,
    rows: u64,
    ordered: MergeTree<'a>,
    recorder: Option<Recorder<'a>>,
}

fn rows_key() -> Key {
    Key::of(&"rows")
}

impl<'a> CachedScan<'a, '_> {
    fn work(&self, file: usize) -> Arc<Work<'a>> {
        lock(&self.open)[&file].clone()
    }

    fn part(&self, file: usize, is_whole: bool) -> &Part<'a> {
        let narrowed = self.parts.get(&self.sources[file].missing[..]);
        narrowed.filter(|_| !is_whole).unwrap_or(&self.whole)
    }

    /// An empty entry for each column says that all its values fit the type guessed for it.
    fn check_keys(&self) -> impl Iterator<Item = Key> {
        let guessed = if self.reading.is_guess() { self.reading.all_fields() } else { &[] };
        guessed.iter().map(|field| Key::of(&("fits", field)))
    }

    /// The states that the cache has, if it has any and all can be read.
    fn restore(&self, Source { shelf, missing, .. }: &Source) -> Option<FileStates<'a>> {
        let shelf = shelf.as_ref().filter(|_| missing.len() < self.keys.len())?;
        let rows = shelf.value(rows_key())?;
        let mut states: Vec<_> = self.keys.iter().map(|_| None).collect();
        let cached = (0..self.keys.len()).filter(|at| missing.binary_search(at).is_err());
        shelf.read(cached.filter_map(|at| Some((at, self.keys[at]?))), |at, blocks| {
            if blocks.len() > 0 {
                states[at] = Some(State::restore(&self.whole.analyzers[at], self.budget, blocks)?);
            }
            Ok(())
        })?;
        Some(FileStates { states, rows })
    }

    fn pieces(&self, source: &Source, part: &Part<'_>) -> Result<(Origin, Pieces<Rows>)> {
        let (later, needed) = (&self.fit.later, part.runner.inputs());
        let (tally, file) = (self.fit.tally.clone(), source.file);
        let on_read = Box::new(move || lock(&tally).files_read.extend([file]));
        let mut keeps_columns = false;
        if let Some(shelf) = &source.shelf {
            let has_columns = shelf.has(later.key);
            if self.check_keys().all(|key| shelf.has(key)) {
                if part.analyzers.is_empty() {
                    return Ok((Origin::Nowhere, Box::new(std::iter::empty())));
                }
                let suffice = needed.iter().all(|field| later.fields.contains(field));
                if let Some(pieces) =
                    suffice.then(|| later.replay(shelf, on_read.clone())).flatten()
                {
                    return Ok((Origin::CachedColumns, pieces));
                }
            }
            let is_worth_keeping = shelf.input.format().is_parsed() && !later.fields.is_empty();
            keeps_columns = is_worth_keeping && !has_columns && shelf.is_writable();
        }
        let mut fields: Vec<Field> = needed.to_vec();
        if keeps_columns {
            fields.extend(later.fields.iter().filter(|field| !needed.contains(field)).cloned());
            fields.sort_by(|a, b| a.name.cmp(&b.name));
        }
        on_read();
        Ok((
            Origin::File { keeps_columns },
            self.reading.open(source.file, &fields, self.afterwards)?,
        ))
    }

    /// Writes the states at `positions`, and what else reading the file has shown.
    fn record(&self, mut recorder: Recorder<'_>, file: &FileStates<'a>, part: &Part<'_>) {
        recorder.value(rows_key(), &file.rows);
        self.check_keys().for_each(|key| recorder.begin(key));
        for &at in &part.positions {
            self.keys[at].iter().for_each(|&key| recorder.begin(key));
            if let Some((key, state)) = self.keys[at].zip(file.states[at].as_ref()) {
                recorder.write(|pack| state.save(|block| pack.append(key, block)));
            }
        }
        recorder.finish();
    }
}

impl<'a> Scan for CachedScan<'a, '_> {
    type Piece = (usize, Rows);
    /// A piece's states to which order matters, its number of rows, and its columns to keep.
    type Item = (States<'a>, usize, Option<Vec<u8>>);
    type Sink = Sink<'a>;
    type Done = FileStates<'a>;

    fn constants(&self) -> usize {
        self.whole.runner.constants()
    }

    fn open(&self, file: usize) -> Result<Pieces<(usize, Rows)>> {
        let source = &self.sources[file];
        let restored = self.restore(source);
        let is_whole = restored.is_none();
        let part = self.part(file, is_whole);
        let (origin, pieces) = self.pieces(source, part)?;
        let updates = Updates::new(part.analyzers, self.budget)?;
        let work = Work { restored: restored.into(), is_whole, updates, origin };
        lock(&self.open).insert(file, Arc::new(work));
        Ok(Box::new(pieces.map(move |piece| {
            let Piece { size, decode } = piece?;
            Ok(Piece { size, decode: Box::new(move || Ok((file, decode()?))) })
        })))
    }

    fn process(&self, (file, rows): (usize, Rows)) -> Result<Processed<Self::Item>> {
        let work = self.work(file);
        let keeps_columns = work.origin == Origin::File { keeps_columns: true };
        self.part(file, work.is_whole).runner.run(&rows, |computed| {
            let columns = keeps_columns.then(|| self.fit.later.encode(&rows)).transpose()?;
            Ok((work.updates.add(computed)?, rows.count(), columns))
        })
    }

    fn begin(&self, file: usize) -> Result<Sink<'a>> {
        let (work, shelf) = (self.work(file), self.sources[file].shelf.as_ref());
        let positions = &self.part(file, work.is_whole).positions;
        let has_news = |shelf: &&Arc<Shelf>| {
            work.origin == Origin::File { keeps_columns: true }
                || positions.iter().any(|&at| self.keys[at].is_some())
                || !self.check_keys().all(|key| shelf.has(key))
        };
        let recorder = shelf.filter(has_news).and_then(|shelf| shelf.record());
        Ok(Sink { file, rows: 0, ordered: MergeTree::default(), recorder })
    }

    fn consume(&self, sink: &mut Sink<'a>, (states, rows, columns): Self::Item) -> Result<()> {
        sink.rows += rows as u64;
        if let Some((recorder, columns)) = sink.recorder.as_mut().zip(columns) {
            recorder.write(|pack| pack.append(self.fit.later.key, &columns));
        }
        sink.ordered.push(states)
    }

    fn end(&self, Sink { file, rows, ordered, recorder }: Sink<'a>) -> Result<FileStates<'a>> {
        let work = lock(&self.open).remove(&file).expect("a file is open until its end");
        let part = self.part(file, work.is_whole);
        let none = || FileStates { states: self.keys.iter().map(|_| None).collect(), rows };
        let mut all = lock(&work.restored).take().unwrap_or_else(none);

        let ordered =
            part.positions_of(Merging::Ordered).zip(ordered.finish()?.into_iter().flatten());
        let exact = part.positions_of(Merging::Exact).zip(work.updates.take_exact());
        let fresh: Vec<_> = ordered.map(|(at, state)| (at, vec![state])).chain(exact).collect();
        let is_recorded = recorder.is_some();
        let settle = |(at, states)| {
            let mut state = merge_exact(states)?;
            if is_recorded {
                state.spill_if_large()?;
            }
            Ok((at, state))
        };
        for (at, state) in fresh.into_par_iter().map(settle).collect::<Result<Vec<(usize, _)>>>()? {
            all.states[at] = Some(state);
        }
        if let Some(recorder) = recorder {
            self.record(recorder, &all, part);
        }
        let mut tally = lock(&self.fit.tally);
        tally.states_computed += part.positions.len();
        tally.states_reused += self.keys.len() - part.positions.len();
        Ok(all)
    }
}
