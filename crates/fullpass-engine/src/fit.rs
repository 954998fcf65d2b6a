//! Running the passes of a fit.

use std::collections::BTreeSet;
use std::ops::Range;

use fullpass_core::plan::{Analyzed, Fit, Pass};
use fullpass_core::{FittedTransform, Pipeline, Program, RawSchema, Result, bail, catch_panic};
use fullpass_io::{Pieces, Schema};
use rayon::prelude::*;

use crate::cache::CachedFit;
use crate::merge_tree::{MergeTree, States};
use crate::reading::{Afterwards, Reading, Rows};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::state::StateBudget;
use crate::updates::{Updates, merge_exact};
use crate::{CacheUse, Dataset, Engine, Preprocessing};

/// A fit, with what the user should hear of it once it is known to be the final one.
pub struct Fitted {
    pub transform: FittedTransform,
    pub warnings: BTreeSet<String>,
    pub cache: Option<CacheUse>,
}

impl Engine {
    /// Fits `function` on `data`. Without a schema, one is inferred.
    pub fn analyze(
        &self,
        function: &dyn Preprocessing,
        data: &Dataset,
        schema: Option<&Schema>,
    ) -> Result<FittedTransform> {
        let data = &self.to_analyze(data)?;
        let fitted = self.with_schema(function, data, schema, |schema, pipeline, reading| {
            self.fit(pipeline, schema, reading, 0..data.inputs.len(), Afterwards::Done)
        })?;
        fitted.warnings.iter().try_for_each(|warning| self.monitor.warn(warning))?;
        Ok(fitted.transform)
    }

    /// Fits `pipeline` on the inputs `files` of `reading`.
    pub(crate) fn fit(
        &self,
        mut pipeline: Pipeline,
        schema: &Schema,
        reading: &Reading<'_>,
        files: Range<usize>,
        afterwards: Afterwards,
    ) -> Result<Fitted> {
        if let Some(previous) = &self.previous {
            pipeline.keep_ids(previous);
        }
        let cached = CachedFit::new(self, &pipeline)?;
        let (mut fit, mut warnings) = (Fit::new(pipeline)?, BTreeSet::new());
        let passes = fit.passes_left();
        if passes == 0 && reading.is_guess() && afterwards == Afterwards::Done {
            self.check_types(reading, files.clone())?;
        }
        for number in 1.. {
            let Some(pass) = self.pool.install(|| fit.next_pass())? else { break };
            let afterwards = if number < passes { Afterwards::ReadAgain } else { afterwards };
            let stage = format!("fitting, pass {number} of {passes}");
            let results = match &cached {
                Some(cached) => cached.run_pass(&stage, &pass, reading, files.clone(), afterwards),
                None => self.run_pass(&stage, &pass, reading, files.clone(), afterwards),
            }?;
            warnings.extend(results.iter().filter_map(|result| result.warning.clone()));
            fit.end_pass(results)?;
        }
        warnings.extend(fit.warnings());
        let cache = cached.map(|cached| cached.finish(files.len(), &mut warnings));
        let raw_schema = RawSchema { columns: schema.column_names(), text: schema.to_text() };
        Ok(Fitted { transform: self.pool.install(|| fit.finish(raw_schema))?, warnings, cache })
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
        let updates = Updates::new(&pass.analyzers, &budget)?;
        let (runner, first) = (Runner::new(&pass.program), files.start);
        let scan = FitScan { runner, updates, reading, first, afterwards };

        let mut tree = MergeTree::default();
        let collect = |states| match states {
            // A keyed merge is parallel, and must not stray onto rayon's global pool.
            Some(states) if !Vec::is_empty(&states) => self.pool.install(|| tree.push(states)),
            _ => Ok(()),
        };
        if self.scan(stage, &reading.inputs()[files], &scan, collect)? == 0 {
            bail!(Data, "there are no rows to fit on");
        }
        drop(scan.runner);
        let finish = || {
            let ordered = tree.finish()?.into_iter().flatten().map(|state| vec![state]);
            let all: Vec<States<'_>> = ordered.chain(scan.updates.take_exact()).collect();
            all.into_par_iter().map(|states| merge_exact(states)?.finish()).collect()
        };
        catch_panic(|| self.pool.install(finish))
    }
}

struct FitScan<'a> {
    runner: Runner<'a>,
    updates: Updates<'a>,
    reading: &'a Reading<'a>,
    first: usize,
    afterwards: Afterwards,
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
