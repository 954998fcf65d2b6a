//! Analyzers whose states are spread over a cluster.
//!
//! One round reads, and leaves each file's states with their keyed parts cut out. In the next, each
//! task merges its share of every file, in the tree that one machine would use, and prunes it. So
//! whoever finishes the analyzers sees only the tokens that are still in the running.

use std::ops::Range;

use fullpass_core::graph::Merging;
use fullpass_core::plan::{Analyzed, PlannedAnalyzer};
use fullpass_core::tokens::PARTITIONS;
use fullpass_core::{Result, catch_panic};
use fullpass_io::storage::Location;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::session::{Round, Task};
use super::{Parcel, Session};
use crate::cache::key::Key;
use crate::cache::pack::PackWriter;
use crate::merge_tree::MergeTree;
use crate::source::Source;
use crate::state::{FileStates, State, StateBudget};
use crate::{Engine, sharding};

/// About how many bytes of states one task merges, and the fewest and most tasks to aim for.
const BYTES_PER_TASK: u64 = 64 << 20;
const FEWEST_TASKS: u64 = 2;
const MOST_TASKS: u64 = 1024;

/// Some analyzers by position, each with some of its parts. A state without keys counts as one.
type Share = Vec<(usize, Range<usize>)>;

/// Takes the states of each file of a task, in order.
pub type Collect<'a> = &'a mut dyn FnMut(FileStates<'_>) -> Result<()>;

pub struct Spread<'a> {
    engine: &'a Engine,
    session: &'a Session,
    analyzers: &'a [PlannedAnalyzer],
    /// What the scans so far have left, each with the number of its files.
    parcels: Vec<(Location, usize)>,
    /// For each analyzer, the size of its states there.
    bytes: Vec<u64>,
}

impl<'a> Spread<'a> {
    /// `None` if the engine does its scans itself.
    pub fn new(engine: &'a Engine, analyzers: &'a [PlannedAnalyzer]) -> Option<Self> {
        let (session, bytes) = (engine.session.as_deref()?, vec![0; analyzers.len()]);
        Some(Self { engine, session, analyzers, parcels: Vec::new(), bytes })
    }

    /// Has `read` find the states of some files of `source` in each task. Gives the number of rows,
    /// and whatever else each `read` gave.
    pub fn scan<T: Serialize + DeserializeOwned>(
        &mut self,
        stage: &str,
        source: &Source<'_>,
        read: impl Fn(&Engine, Range<usize>, Collect<'_>) -> Result<T>,
    ) -> Result<(u64, Vec<T>)> {
        let (tasks, count) = (sharding::tasks(source.inputs()), self.analyzers.len());
        let work = |task: &mut Task<'_>| {
            let mut parcel = PackWriter::create(&task.round.parcel(task.index))?;
            let (mut rows, mut bytes) = (Vec::new(), vec![0; count]);
            let more = read(&task.engine, tasks[task.index].clone(), &mut |file| {
                for (at, state) in file.states.into_iter().enumerate() {
                    let Some(state) = state else { continue };
                    bytes[at] += send(state, &mut parcel, rows.len(), at)?;
                }
                rows.push(file.rows);
                Ok(())
            })?;
            task.rows = rows.iter().sum();
            parcel.finish().map(|_| (rows, bytes, more))
        };
        let gather = |_: &Round, receipts: Vec<(Vec<u64>, Vec<u64>, T)>| {
            let (mut all_rows, mut all_bytes, mut all) = (Vec::new(), vec![0; count], Vec::new());
            for (rows, bytes, more) in receipts {
                all_rows.extend(rows);
                add(&mut all_bytes, &bytes);
                all.push(more);
            }
            Ok((all_rows, all_bytes, all))
        };
        let (round, (rows, bytes, more)) =
            self.session.round(self.engine, stage, tasks.len(), work, gather)?;
        for (file, &rows) in rows.iter().enumerate() {
            self.session.reconcile(source, file..file + 1, rows)?;
        }
        add(&mut self.bytes, &bytes);
        self.parcels.extend((0..).zip(&tasks).map(|(at, files)| (round.parcel(at), files.len())));
        Ok((rows.iter().sum(), more))
    }

    /// Gives the results in the order in which one machine does.
    pub fn finish(self) -> Result<Vec<Analyzed>> {
        let (shares, budget, pool) =
            (self.shares()?, self.engine.state_budget(), &self.engine.pool);
        let (analyzers, parcels) = (self.analyzers, &self.parcels);
        let work = |task: &mut Task<'_>| {
            let (share, target) = (&shares[task.index], task.round.parcel(task.index));
            pool.install(|| merge(analyzers, &budget, share, parcels, &target))
        };
        let gather = |round: &Round, _| {
            catch_panic(|| pool.install(|| finish(analyzers, &budget, &shares, round)))
        };
        let (_, packed) = self.session.round(self.engine, "merging", shares.len(), work, gather)?;
        let mut results: Vec<_> = analyzers.iter().zip(packed).collect();
        results.sort_by_key(|(analyzer, _)| analyzer.merging() == Merging::Exact);
        results.into_iter().map(|(analyzer, bytes)| analyzer.unpack(&bytes)).collect()
    }

    /// Cuts the list of every analyzer's parts into stretches of about equal size.
    fn shares(&self) -> Result<Vec<Share>> {
        let total: u64 = self.bytes.iter().sum();
        let size = total.div_ceil((total / BYTES_PER_TASK).clamp(FEWEST_TASKS, MOST_TASKS)).max(1);
        let (mut shares, mut before, mut filled) = (Vec::<Share>::new(), 0, None);
        for (at, (analyzer, &bytes)) in self.analyzers.iter().zip(&self.bytes).enumerate() {
            let parts = if analyzer.start()?.parts_any().is_some() { PARTITIONS } else { 1 };
            for part in 0..parts {
                if filled.replace(before / size) != Some(before / size) {
                    shares.push(Share::new());
                }
                let share = shares.last_mut().expect("the first part starts a share");
                match share.last_mut() {
                    Some((last, parts)) if *last == at => parts.end += 1,
                    _ => share.push((at, part..part + 1)),
                }
                before += bytes / parts as u64;
            }
        }
        Ok(shares)
    }
}

/// Writes to `target` the merged and pruned states of one `share` of all the `parcels`.
fn merge(
    analyzers: &[PlannedAnalyzer],
    budget: &StateBudget,
    share: &Share,
    parcels: &[(Location, usize)],
    target: &Location,
) -> Result<()> {
    let mut trees: Vec<_> = share.iter().map(|_| MergeTree::default()).collect();
    for (location, files) in parcels {
        let mut parcel = Parcel::open(location.clone())?;
        for file in 0..*files {
            for ((at, parts), tree) in share.iter().zip(&mut trees) {
                let Some(rest) = parcel.block(key(file, *at, None))? else { continue };
                let mut state = State::restore(&analyzers[*at], budget, [Ok(rest)].into_iter())?;
                receive(&mut state, &mut parcel, file, *at, parts.clone())?;
                tree.push(vec![state])?;
            }
        }
    }
    let mut parcel = PackWriter::create(target)?;
    for ((at, _), tree) in share.iter().zip(trees) {
        if let Some(mut state) = tree.finish()?.and_then(|mut states| states.pop()) {
            state.prune()?;
            send(state, &mut parcel, 0, *at)?;
        }
    }
    parcel.finish().map(drop)
}

/// Puts together the `shares` that a `round` merged, and gives each analyzer's packed result.
fn finish(
    analyzers: &[PlannedAnalyzer],
    budget: &StateBudget,
    shares: &[Share],
    round: &Round,
) -> Result<Vec<Vec<u8>>> {
    let mut states: Vec<Option<State<'_>>> = analyzers.iter().map(|_| None).collect();
    for (task, share) in shares.iter().enumerate() {
        let mut parcel = Parcel::open(round.parcel(task))?;
        for (at, parts) in share {
            // All but the parts is the same in every share.
            let Some(rest) = parcel.block(key(0, *at, None))? else { continue };
            let state = match &mut states[*at] {
                Some(state) => state,
                none => {
                    none.insert(State::restore(&analyzers[*at], budget, [Ok(rest)].into_iter())?)
                }
            };
            receive(state, &mut parcel, 0, *at, parts.clone())?;
        }
    }
    let finished = states.into_par_iter().zip(analyzers).map(|(state, analyzer)| {
        state.map_or_else(|| State::new(analyzer, budget), Ok)?.finish()?.pack()
    });
    finished.collect()
}

/// Adds the `state` of the analyzer `at` for one `file` to `parcel`, and gives its size there.
fn send(state: State<'_>, parcel: &mut PackWriter, file: usize, at: usize) -> Result<u64> {
    let mut size = 0;
    state.take_apart(|part, bytes| {
        size += bytes.len() as u64;
        parcel.append(key(file, at, part), bytes)
    })?;
    Ok(size)
}

fn receive(
    state: &mut State<'_>,
    parcel: &mut Parcel,
    file: usize,
    at: usize,
    mut parts: Range<usize>,
) -> Result<()> {
    parts.try_for_each(|part| match parcel.block(key(file, at, Some(part)))? {
        Some(bytes) => state.put_part(part, &bytes),
        None => Ok(()),
    })
}

/// The entry for one `part` of a state, or for all the rest of it.
fn key(file: usize, analyzer: usize, part: Option<usize>) -> Key {
    Key((file as u128) << 64 | (analyzer * (PARTITIONS + 1) + part.unwrap_or(PARTITIONS)) as u128)
}

fn add(totals: &mut [u64], more: &[u64]) {
    totals.iter_mut().zip(more).for_each(|(total, more)| *total += more);
}
