//! Running the passes of a fit.

use std::collections::BTreeSet;
use std::ops::Range;

use fullpass_core::plan::{Analyzed, Fit, PlannedAnalyzer};
use fullpass_core::{FittedTransform, Pipeline, Program, RawSchema, Result, bail};
use fullpass_io::Schema;

use crate::analyzing::Analyzing;
use crate::cache::CachedFit;
use crate::reading::{Afterwards, Reading};
use crate::runner::Runner;
use crate::source::Source;
use crate::{CacheUse, Dataset, Engine, Preprocessing};

/// What to fit, and on what.
#[derive(Clone, Copy)]
pub struct Fitting<'a> {
    pub pipeline: &'a Pipeline,
    pub schema: &'a Schema,
    pub reading: &'a Reading<'a>,
    /// The number of files in each split that is analyzed. They are the reading's first.
    pub splits: &'a [usize],
    pub afterwards: Afterwards,
}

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
            let (splits, afterwards) = (&[data.inputs.len()], Afterwards::Done);
            let fitting = Fitting { pipeline: &pipeline, schema, reading, splits, afterwards };
            self.submit(data, Some(fitting), None)?.fit(fitting)
        })?;
        fitted.warnings.iter().try_for_each(|warning| self.monitor.warn(warning))?;
        Ok(fitted.transform)
    }

    pub(crate) fn fit(&self, fitting: Fitting<'_>) -> Result<Fitted> {
        let Fitting { schema, reading, afterwards, .. } = fitting;
        let (mut files, mut splits) = (0..0, Vec::new());
        for size in fitting.splits {
            splits.push(Source::Raw(reading, files.end..files.end + size));
            files.end += size;
        }
        let pipeline = self.keeping_ids(fitting.pipeline);
        let cached = CachedFit::new(self, &pipeline)?;
        let (mut fit, mut warnings) = (Fit::new(pipeline)?, BTreeSet::new());
        let passes = fit.passes_left();
        if passes == 0 && reading.is_guess() && afterwards == Afterwards::Done {
            self.check_types(reading, files.clone())?;
        }
        for number in 1.. {
            let Some(pass) = self.pool.install(|| fit.next_pass())? else { break };
            let is_last = number >= passes && pass.of_datasets.is_empty();
            let afterwards = if is_last { afterwards } else { Afterwards::ReadAgain };
            let stage = format!("fitting, pass {number} of {passes}");
            let mut results = match &cached {
                _ if pass.analyzers.is_empty() => Ok(Vec::new()),
                Some(cached) => cached.run_pass(&stage, &pass, reading, files.clone(), afterwards),
                None => {
                    let runner =
                        Runner::filtered(&pass.program, &pass.filters)?.within(self.memory_limit);
                    let source = Source::Raw(reading, files.clone());
                    self.run_pass(&stage, &pass.analyzers, runner, &source, afterwards)
                }
            }?;
            // What one file gives these depends on the other files, so they are never cached.
            for analyses in &pass.of_datasets {
                let (rows, more) = self.analyze_datasets(&stage, analyses, &splits)?;
                require_rows(rows)?;
                cached.iter().for_each(|cached| cached.count_uncached(files.clone(), more.len()));
                results.extend(more);
            }
            warnings.extend(results.iter().filter_map(|result| result.warning.clone()));
            fit.end_pass(results)?;
            self.session.iter().for_each(|session| session.agree_on(fit.digest()));
        }
        warnings.extend(fit.warnings());
        let cache = cached.map(|cached| cached.finish(files.len(), &mut warnings));
        let raw_schema = RawSchema { columns: schema.column_names(), text: schema.to_text() };
        Ok(Fitted { transform: self.pool.install(|| fit.finish(raw_schema))?, warnings, cache })
    }

    /// `pipeline`, made to keep the ids of the previous fit if there is one.
    pub(crate) fn keeping_ids(&self, pipeline: &Pipeline) -> Pipeline {
        let mut pipeline = pipeline.clone();
        if let Some(previous) = &self.previous {
            pipeline.keep_ids(previous);
        }
        pipeline
    }

    /// Reads every column of a `reading` by guessed types, only to see that its values fit.
    pub(crate) fn check_types(&self, reading: &Reading<'_>, files: Range<usize>) -> Result<()> {
        let (nothing, source) = (Program::compile(&[])?, Source::Raw(reading, files));
        self.run_pass("checking types", &[], Runner::new(&nothing), &source, Afterwards::Done)?;
        Ok(())
    }

    fn run_pass(
        &self,
        stage: &str,
        analyzers: &[PlannedAnalyzer],
        runner: Runner<'_>,
        source: &Source<'_>,
        afterwards: Afterwards,
    ) -> Result<Vec<Analyzed>> {
        let budget = self.state_budget();
        let mut analyzing = Analyzing::new(self, analyzers, &budget)?;
        require_rows(analyzing.scan(stage, &runner, source, afterwards)?)?;
        drop(runner);
        analyzing.finish()
    }
}

pub fn require_rows(count: u64) -> Result<()> {
    if count == 0 {
        bail!(Data, "there are no rows to fit on");
    }
    Ok(())
}
