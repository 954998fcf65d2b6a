//! Feeding some analyzers from one scan or several.

use fullpass_core::graph::Merging;
use fullpass_core::plan::{Analyzed, PlannedAnalyzer};
use fullpass_core::{Result, catch_panic};
use fullpass_io::Pieces;
use rayon::prelude::*;

use crate::Engine;
use crate::cluster::Spread;
use crate::merge_tree::{MergeTree, States};
use crate::reading::{Afterwards, Rows};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::source::Source;
use crate::state::{FileStates, StateBudget};
use crate::updates::{Updates, merge_exact};

/// The states of some analyzers, after the scans so far.
pub struct Analyzing<'a> {
    engine: &'a Engine,
    analyzers: &'a [PlannedAnalyzer],
    updates: Updates<'a>,
    /// The states to which order matters, for each file.
    ordered: MergeTree<'a>,
    /// Where the states are instead, if the scans run on a cluster.
    spread: Option<Spread<'a>>,
}

impl Engine {
    /// The memory for all the states of one pass.
    pub(crate) fn state_budget(&self) -> StateBudget {
        StateBudget::new(self.memory_limit, self.pool.current_num_threads())
    }
}

impl<'a> Analyzing<'a> {
    pub fn new(
        engine: &'a Engine,
        analyzers: &'a [PlannedAnalyzer],
        budget: &'a StateBudget,
    ) -> Result<Self> {
        Ok(Self {
            engine,
            analyzers,
            updates: Updates::new(analyzers, budget)?,
            ordered: MergeTree::default(),
            spread: Spread::new(engine, analyzers),
        })
    }

    /// Takes in what `runner` computes from `source`. Gives the number of rows that were read.
    pub fn scan(
        &mut self,
        stage: &str,
        runner: &Runner<'_>,
        source: &Source<'_>,
        afterwards: Afterwards,
    ) -> Result<u64> {
        let Self { engine, analyzers, updates, ordered, spread } = self;
        if let Some(spread) = spread {
            let scanned = spread.scan(stage, source, |engine, mut files, collect| {
                let budget = engine.state_budget();
                files.try_for_each(|file| {
                    let mut alone = Analyzing::new(engine, analyzers, &budget)?;
                    let rows = alone.scan(stage, runner, &source.only(file), afterwards)?;
                    collect(alone.into_file_states(rows)?)
                })
            });
            return Ok(scanned?.0);
        }
        let collect = |states| match states {
            // A keyed merge is parallel, and must not stray onto rayon's global pool.
            Some(states) if !Vec::is_empty(&states) => engine.pool.install(|| ordered.push(states)),
            _ => Ok(()),
        };
        let scan = FitScan { runner, updates, source, afterwards };
        engine.scan(stage, source.inputs(), &scan, collect)
    }

    pub fn finish(self) -> Result<Vec<Analyzed>> {
        let Self { engine, updates, ordered, spread, .. } = self;
        if let Some(spread) = spread {
            return spread.finish();
        }
        let finish = || {
            let ordered = ordered.finish()?.map_or_else(|| updates.start_ordered(), Ok)?;
            let ordered = ordered.into_iter().map(|state| vec![state]);
            let all: Vec<States<'_>> = ordered.chain(updates.take_exact()).collect();
            all.into_par_iter().map(|states| merge_exact(states)?.finish()).collect()
        };
        catch_panic(|| engine.pool.install(finish))
    }

    /// The states after one file of so many `rows`.
    fn into_file_states(self, rows: u64) -> Result<FileStates<'a>> {
        let Self { engine, analyzers, updates, ordered, .. } = self;
        engine.pool.install(|| {
            let mut ordered = ordered.finish()?.into_iter().flatten();
            let mut exact = updates.take_exact();
            let states = analyzers.iter().map(|analyzer| match analyzer.merging() {
                Merging::Exact => exact.next().map(merge_exact).transpose(),
                _ => Ok(ordered.next()),
            });
            Ok(FileStates { states: states.collect::<Result<_>>()?, rows })
        })
    }
}

struct FitScan<'a, 'scan> {
    runner: &'scan Runner<'scan>,
    updates: &'scan Updates<'a>,
    source: &'scan Source<'scan>,
    afterwards: Afterwards,
}

impl<'a> Scan for FitScan<'a, '_> {
    type Piece = Rows;
    type Item = States<'a>;
    type Sink = MergeTree<'a>;
    type Done = Option<States<'a>>;

    fn constants(&self) -> usize {
        self.runner.constants()
    }

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.source.open(file, self.runner.inputs(), self.afterwards)
    }

    fn process(&self, rows: Rows) -> Result<Processed<States<'a>>> {
        self.runner.run(&rows, |computed| self.updates.add(computed))
    }

    fn begin(&self, _: usize) -> Result<MergeTree<'a>> {
        Ok(MergeTree::default())
    }

    fn consume(&self, tree: &mut MergeTree<'a>, states: States<'a>) -> Result<()> {
        tree.push(states)
    }

    fn end(&self, tree: MergeTree<'a>) -> Result<Option<States<'a>>> {
        tree.finish()
    }
}
