//! Running the passes of a fit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use fullpass_core::graph::{AnyAccumulator, Merging};
use fullpass_core::plan::{Analyzed, Fit, Pass, PlannedAnalyzer};
use fullpass_core::{FittedTransform, Pipeline, Program, RawSchema, Result, bail, catch_panic};
use fullpass_io::{Pieces, Schema};
use rayon::prelude::*;

use crate::merge_tree::{MergeTree, States};
use crate::reading::{Afterwards, Reading, Rows, lock};
use crate::scan::Scan;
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
            let nothing = Pass { program: Program::compile(&[])?, analyzers: Vec::new() };
            self.run_pass("checking types", &nothing, reading, files.clone(), afterwards)?;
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

    fn run_pass(
        &self,
        stage: &str,
        pass: &Pass,
        reading: &Reading<'_>,
        files: Range<usize>,
        afterwards: Afterwards,
    ) -> Result<Vec<Analyzed>> {
        let (exact, ordered): (Vec<_>, Vec<_>) =
            pass.analyzers.iter().partition(|analyzer| analyzer.merging() == Merging::Exact);
        let exact = exact.into_iter().map(|analyzer| (analyzer, Mutex::default())).collect();
        let scan = FitScan {
            program: &pass.program,
            exact,
            ordered,
            reading,
            first: files.start,
            afterwards,
        };

        let mut tree = MergeTree::default();
        let collect = |states: Option<States>| states.map_or(Ok(()), |states| tree.push(states));
        if self.scan(stage, &reading.inputs()[files], &scan, collect)? == 0 {
            bail!(Data, "there are no rows to fit on");
        }
        let ordered = scan.ordered.into_iter().zip(tree.finish()?.unwrap_or_default());
        let ordered = ordered.map(|(analyzer, state)| (analyzer, vec![state]));
        let exact =
            scan.exact.iter().map(|(analyzer, idle)| (*analyzer, std::mem::take(&mut *lock(idle))));
        let all: Vec<_> = ordered.chain(exact).collect();
        catch_panic(|| self.pool.install(|| all.into_par_iter().map(finish).collect()))
    }
}

fn finish((analyzer, mut states): (&PlannedAnalyzer, States)) -> Result<Analyzed> {
    states.sort_by_key(|state| state.memory_any());
    let mut largest = states.pop().map_or_else(|| analyzer.start(), Ok)?;
    states.into_iter().try_for_each(|state| largest.merge_any(state))?;
    analyzer.finish(largest)
}

struct FitScan<'a> {
    program: &'a Program,
    /// Each with its states that no worker is using. A second state is made only when two workers
    /// want the same analyzer at once, so a vocabulary is seldom held many times over.
    exact: Vec<(&'a PlannedAnalyzer, Mutex<States>)>,
    /// These get a new state for every piece.
    ordered: Vec<&'a PlannedAnalyzer>,
    reading: &'a Reading<'a>,
    first: usize,
    afterwards: Afterwards,
}

impl Scan for FitScan<'_> {
    type Piece = Rows;
    type Item = States;
    type Sink = MergeTree;
    type Done = Option<States>;

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.reading.open(self.first + file, self.program.inputs(), self.afterwards)
    }

    fn process(&self, rows: Rows) -> Result<(u64, States)> {
        let states = rows.compute(self.program, |computed| {
            let updated = |analyzer: &PlannedAnalyzer, state: Option<Box<dyn AnyAccumulator>>| {
                let mut state = state.map_or_else(|| analyzer.start(), Ok)?;
                analyzer.update(&mut *state, computed).map(|()| state)
            };
            for (analyzer, idle) in &self.exact {
                let state = lock(idle).pop();
                let state = updated(analyzer, state)?;
                lock(idle).push(state);
            }
            self.ordered.iter().map(|analyzer| updated(analyzer, None)).collect()
        })?;
        Ok((rows.count() as u64, states))
    }

    fn begin(&self, _: usize) -> Result<MergeTree> {
        Ok(MergeTree::default())
    }

    fn consume(&self, tree: &mut MergeTree, states: States) -> Result<()> {
        tree.push(states)
    }

    fn end(&self, tree: MergeTree) -> Result<Option<States>> {
        tree.finish()
    }
}
