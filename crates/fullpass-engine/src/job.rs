//! The whole job: fit on some splits, transform them and others, and write the output folder.

use fullpass_core::{FittedTransform, Result, bail};
use fullpass_io::Schema;

use crate::fit::Fitting;
use crate::output::{Output, Writing, Written};
use crate::reading::{Afterwards, Reading};
use crate::staging::Staging;
use crate::{Dataset, Destination, Dialect, Engine, Preprocessing, Report};

/// With `Split-` before it, this is the longest name that a folder can have.
const MAX_NAME_BYTES: usize = 249;

/// A named part of the data, such as `train`.
#[derive(Clone)]
pub struct Split {
    pub(crate) name: String,
    pub(crate) data: Dataset,
}

impl Split {
    /// A split called `name`, which may hold only letters, digits, `_` and `-`.
    pub fn new(name: &str, data: Dataset) -> Result<Self> {
        if !Self::is_name(name) {
            bail!(Usage, "{name:?} cannot name a split; use only letters, digits, '_' and '-'");
        } else if name.len() > MAX_NAME_BYTES {
            bail!(Usage, "the name of a split is past the limit of {MAX_NAME_BYTES} bytes");
        }
        Ok(Self { name: name.to_owned(), data })
    }

    /// Whether `text` can name a split.
    #[doc(hidden)]
    pub fn is_name(text: &str) -> bool {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    }
}

/// What to fit on, what to transform, and where the results go.
#[derive(Clone)]
#[non_exhaustive]
pub struct Job {
    /// The splits that are analyzed together, and then transformed.
    pub analyze: Vec<Split>,
    /// The splits that are only transformed.
    pub transform: Vec<Split>,
    /// The schema of the data; by default, inferred.
    pub schema: Option<Schema>,
    /// Where the results go.
    pub destination: Destination,
}

impl Job {
    /// Fits on `analyze` and transforms it.
    pub fn new(analyze: Vec<Split>, destination: Destination) -> Self {
        Self { analyze, transform: Vec::new(), schema: None, destination }
    }
}

impl Engine {
    /// Fits `function`, applies it, and writes both the transform and the rows.
    pub fn run(&self, function: &dyn Preprocessing, job: &Job) -> Result<Report> {
        let job = &self.with_tfx_splits(job)?;
        let output = Output::new(&job.analyze, &job.transform, &job.destination)?;
        self.reporting(&job.destination, |engine, staging| {
            engine.fit_and_write(function, job, &output, staging)
        })
    }

    /// Applies a transform that is already fitted, and writes it beside the rows.
    pub fn transform(
        &self,
        transform: &FittedTransform,
        splits: &[Split],
        destination: &Destination,
    ) -> Result<Report> {
        let splits = &crate::tfx_splits::separated(splits);
        let output = Output::new(&[], splits, destination)?;
        self.reporting(destination, |engine, staging| {
            let Output { data, .. } = &output;
            let read = transform.dataset_inputs();
            let extra = engine.passthrough(&destination.passthrough, &read, None, data)?;
            let written = engine.with_schema_for_stats(data, destination, |schema| {
                let reading = Reading::once(&data.inputs);
                let writing = Writing {
                    output: &output,
                    passthrough: &extra,
                    root: &staging.restart(),
                    described: schema,
                    transform: Some(transform),
                };
                let engine = engine.submit(data, None, Some(writing))?;
                engine.write_output(writing, transform, &reading)
            })?;
            data.require_unchanged().map(|()| written)
        })
    }

    fn fit_and_write(
        &self,
        function: &dyn Preprocessing,
        job: &Job,
        output: &Output<'_>,
        staging: &Staging,
    ) -> Result<Written> {
        let Output { data, destination, .. } = output;
        let analyzed: Vec<_> = job.analyze.iter().map(|split| split.data.inputs.len()).collect();
        // The rows that a fit would keep lack the columns that pass through or are described.
        let is_kept =
            destination.materialize && destination.passthrough.is_empty() && !destination.stats;
        let afterwards = if is_kept { Afterwards::ReadAgain } else { Afterwards::Done };
        // The schema that TFX would infer narrows every float.
        let is_faithful = job.schema.is_some() || function.dialect() == Dialect::Native;

        let (mut written, fitted) =
            self.with_schema(function, data, job.schema.as_ref(), |schema, pipeline, reading| {
                let (read, faithful) = (reading.all_fields(), is_faithful.then_some(schema));
                let extra = self.passthrough(&destination.passthrough, read, faithful, data)?;
                pipeline.check_passthrough(&extra)?;
                destination.exporters.iter().try_for_each(|exporter| exporter.check(&pipeline))?;
                let (root, splits) = (&staging.restart(), &analyzed[..]);
                let described = destination.stats.then_some(schema);
                let fitting = Fitting { pipeline: &pipeline, schema, reading, splits, afterwards };
                let writing =
                    Writing { output, passthrough: &extra, root, described, transform: None };
                let engine = self.submit(data, Some(fitting), Some(writing))?;
                let fitted = engine.fit(fitting)?;
                Ok((engine.write_output(writing, &fitted.transform, reading)?, fitted))
            })?;
        written.report.passes = Some(fitted.transform.explain().passes.len());
        written.report.cache = fitted.cache;
        fitted.warnings.iter().try_for_each(|warning| self.monitor.warn(warning))?;
        Ok(written)
    }
}
