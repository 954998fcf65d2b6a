//! Finding the groups and per-dataset values of one split, so that the rest works row by row.

use fullpass_core::dataset::{Query, Step};
use fullpass_core::plan::{Analyses, Analyzed};
use fullpass_core::{FittedTransform, Program, Result};

use crate::Engine;
use crate::analyzing::Analyzing;
use crate::reading::Afterwards;
use crate::runner::Runner;
use crate::source::Source;

impl Engine {
    /// A transform that works row by row, and rows for it, which together give what `transform`
    /// gives for all of `source`.
    pub(crate) fn on_dataset<'a>(
        &self,
        stage: &str,
        transform: &FittedTransform,
        source: Source<'a>,
    ) -> Result<(FittedTransform, Source<'a>)> {
        let query = transform.query();
        if query.next_step()?.is_none() {
            return Ok((transform.clone(), source));
        }
        let (query, source) = self.resolve(stage, query, source)?;
        Ok((self.pool.install(|| transform.answering(query))?, source))
    }

    /// Runs some analyzers over all of `splits`, each of which is a dataset of its own. Gives the
    /// number of rows or groups that they were offered, and their results.
    pub(crate) fn analyze_datasets(
        &self,
        stage: &str,
        analyses: &Analyses,
        splits: &[Source<'_>],
    ) -> Result<(u64, Vec<Analyzed>)> {
        let budget = self.state_budget();
        let (mut analyzing, mut rows) = (Analyzing::new(self, &analyses.analyzers, &budget)?, 0);
        for split in splits {
            rows += self.with_runner(stage, &analyses.operands, split, |runner, source| {
                analyzing.scan(stage, runner, source, Afterwards::ReadAgain)
            })?;
        }
        Ok((rows, analyzing.finish()?))
    }

    /// Takes every step of `query`. Gives what is left of it, and the rows that this reads.
    fn resolve<'a>(
        &self,
        stage: &str,
        mut query: Query,
        mut source: Source<'a>,
    ) -> Result<(Query, Source<'a>)> {
        while let Some(step) = query.next_step()? {
            match step {
                Step::Analyze(analyses) => {
                    let (rows, results) =
                        self.analyze_datasets(stage, &analyses, std::slice::from_ref(&source))?;
                    let warnings = results.iter().filter_map(|result| result.warning.as_ref());
                    // With no rows, no output shows the value.
                    warnings
                        .filter(|_| rows > 0)
                        .try_for_each(|warning| self.monitor.warn(warning))?;
                    query.put_values(&results)?;
                }
                Step::RollUp(rollup) => {
                    source =
                        self.with_runner(stage, &rollup.operands, &source, |runner, rows| {
                            self.roll_up(
                                &format!("{stage}, {}", rollup.label()),
                                &rollup,
                                runner,
                                rows,
                            )
                        })?;
                    query.put_columns(&rollup)?;
                }
            }
        }
        Ok((query, source))
    }

    /// Hands `scan` a runner of `query`, and the rows of `source` in the form that it reads.
    fn with_runner<T>(
        &self,
        stage: &str,
        query: &Query,
        source: &Source<'_>,
        scan: impl FnOnce(&Runner<'_>, &Source<'_>) -> Result<T>,
    ) -> Result<T> {
        let (query, source) = self.resolve(stage, query.clone(), source.clone())?;
        let program = self.pool.install(|| Program::compile(&query.columns))?;
        scan(&Runner::filtered(&program, &query.filters)?.within(self.memory_limit), &source)
    }
}
