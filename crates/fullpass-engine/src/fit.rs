//! Running the passes of a fit.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Mutex;

use fullpass_core::graph::Merging;
use fullpass_core::plan::{Analyzed, Fit, Pass, PlannedAnalyzer};
use fullpass_core::{
    FittedTransform, Pipeline, Program, RawSchema, Result, Tensor, bail, catch_panic,
};
use fullpass_io::{Pieces, Schema};
use rayon::prelude::*;

use crate::merge_tree::{MergeTree, States};
use crate::reading::{Afterwards, Reading, Rows, lock};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::state::{State, StateBudget};
use crate::{Dataset, Engine, Preprocessing};

/// A fit, with what the user should hear of it once it is known to be the final one.
pub struct Fitted {
    pub transform: FittedTransform,
    pub warnings: BTreeSet<String>,
}

impl Engine {
    /// Fits `function` on `data`. Without a schema, one is inferred.
    pub fn analyze(
        &self,
        function: &dyn Preprocessing,
        data: &Dataset,
        schema: Option<&Schema>,
    ) -> Result<FittedTransform> {
        let fitted = self.with_schema(function, data, schema, |schema, pipeline, reading| {
            self.fit(pipeline, schema, reading, 0..data.inputs.len(), Afterwards::Done)
        })?;
        fitted.warnings.iter().try_for_each(|warning| self.monitor.warn(warning))?;
        Ok(fitted.transform)
    }

    /// Fits `pipeline` on the inputs `files` of `reading`.
    pub(crate) fn fit(
        &self,
        pipeline: Pipeline,
        schema: &Schema,
        reading: &Reading<'_>,
        files: Range<usize>,
        afterwards: Afterwards,
    ) -> Result<Fitted> {
        let (mut fit, mut warnings) = (Fit::new(pipeline), BTreeSet::new());
        let passes = fit.passes_left();
        if passes == 0 && reading.is_guess() && afterwards == Afterwards::Done {
            self.check_types(reading, files.clone())?;
        }
        for number in 1.. {
            let Some(pass) = self.pool.install(|| fit.next_pass())? else { break };
            let afterwards = if number < passes { Afterwards::ReadAgain } else { afterwards };
            let stage = format!("fitting, pass {number} of {passes}");
            let results = self.run_pass(&stage, &pass, reading, files.clone(), afterwards)?;
            warnings.extend(results.iter().filter_map(|result| result.warning.clone()));
            fit.end_pass(results)?;
        }
        let raw_schema = RawSchema { columns: schema.column_names(), text: schema.to_text() };
        Ok(Fitted { transform: self.pool.install(|| fit.finish(raw_schema))?, warnings })
    }

    /// Reads every column of a `reading` by guessed types, only to see that its values fit.
    pub(crate) fn check_types(&self, reading: &Reading<'_>, files: Range<usize>) -> Result<()> {
        let nothing = Pass { program: Program::compile(&[])?, analyzers: Vec::new() };
        self.run_pass("checking types", &nothing, reading, files, Afterwards::Done).map(drop)
    }

    fn run_pass(
        &self,
        stage: &str,
        pass: &Pass,
        reading: &Reading<'_>,
        files: Range<usize>,
        afterwards: Afterwards,
    ) -> Result<Vec<Analyzed>> {
        let budget = StateBudget::new(self.memory_limit, self.pool.current_num_threads());
        let (exact, ordered): (Vec<_>, Vec<_>) =
            pass.analyzers.iter().partition(|analyzer| analyzer.merging() == Merging::Exact);
        let first_state =
            |analyzer| Ok((analyzer, Mutex::new(vec![State::new(analyzer, &budget)?])));
        let exact = exact.into_iter().map(first_state).collect::<Result<_>>()?;
        let (runner, first) = (Runner::new(&pass.program), files.start);
        let scan = FitScan { runner, exact, ordered, budget: &budget, reading, first, afterwards };

        let mut tree = MergeTree::default();
        let collect = |states| Option::map_or(states, Ok(()), |states| tree.push(states));
        if self.scan(stage, &reading.inputs()[files], &scan, collect)? == 0 {
            bail!(Data, "there are no rows to fit on");
        }
        drop(scan.runner);
        let ordered = tree.finish()?.into_iter().flatten().map(|state| vec![state]);
        let exact = scan.exact.iter().map(|(_, idle)| std::mem::take(&mut *lock(idle)));
        let all: Vec<States<'_>> = ordered.chain(exact).collect();
        catch_panic(|| self.pool.install(|| all.into_par_iter().map(finish).collect()))
    }
}

/// Finishes one analyzer, given states that may merge in any order.
fn finish(mut states: States<'_>) -> Result<Analyzed> {
    states.sort_by_key(State::memory);
    let mut largest = states.pop().expect("every analyzer has a state");
    states.into_iter().try_for_each(|state| largest.merge(state))?;
    largest.finish()
}

struct FitScan<'a> {
    runner: Runner<'a>,
    /// Each with its states that no worker is using.
    exact: Vec<(&'a PlannedAnalyzer, Mutex<States<'a>>)>,
    /// These get a new state for every piece.
    ordered: Vec<&'a PlannedAnalyzer>,
    budget: &'a StateBudget,
    reading: &'a Reading<'a>,
    first: usize,
    afterwards: Afterwards,
}

impl<'a> FitScan<'a> {
    /// A busy analyzer is put off until the others are done, and only if it is busy still does it
    /// get another state. So a vocabulary is seldom held twice.
    fn update_exact(&self, computed: &[&Tensor]) -> Result<()> {
        let mut waiting: VecDeque<_> = self.exact.iter().collect();
        let mut passed_over = 0;
        while let Some(entry @ (analyzer, idle)) = waiting.pop_front() {
            let state = lock(idle).pop();
            if state.is_none() && passed_over < waiting.len() {
                waiting.push_back(entry);
                passed_over += 1;
                continue;
            }
            let mut state = state.map_or_else(|| State::new(analyzer, self.budget), Ok)?;
            state.update(computed)?;
            lock(idle).push(state);
            passed_over = 0;
        }
        Ok(())
    }
}

impl<'a> Scan for FitScan<'a> {
    type Piece = Rows;
    type Item = States<'a>;
    type Sink = MergeTree<'a>;
    type Done = Option<States<'a>>;

    fn constants(&self) -> usize {
        self.runner.program.memory()
    }

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.reading.open(self.first + file, self.runner.program.inputs(), self.afterwards)
    }

    fn process(&self, rows: Rows) -> Result<Processed<States<'a>>> {
        self.runner.run(&rows, |computed| {
            self.update_exact(computed)?;
            let fresh = self.ordered.iter().map(|analyzer| {
                let mut state = State::new(analyzer, self.budget)?;
                state.update(computed).map(|()| state)
            });
            fresh.collect()
        })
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
