//! The whole job: fit on some splits, transform them and others, and write the output folder.

use std::collections::BTreeSet;

use fullpass_core::{FittedTransform, Result, bail};
use fullpass_io::files::EXAMPLES_FOLDER;
use fullpass_io::{GRAPH_FOLDER, InputFormat, Schema, write_graph_folder};

use crate::reading::{Afterwards, Reading};
use crate::staging::Staging;
use crate::write::Shards;
use crate::{Dataset, Destination, Engine, Format, Preprocessing, Report};

/// A named part of the data, such as `train`.
#[derive(Clone)]
pub struct Split {
    name: String,
    data: Dataset,
}

impl Split {
    /// A split called `name`, which may hold only letters, digits, `_` and `-`.
    pub fn new(name: &str, data: Dataset) -> Result<Self> {
        if !Self::is_name(name) {
            bail!(Usage, "{name:?} cannot name a split; use only letters, digits, '_' and '-'");
        }
        Ok(Self { name: name.to_owned(), data })
    }

    /// Whether `text` can name a split.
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
        self.reporting(|engine| engine.fit_and_write(function, job))
    }

    /// Applies a transform that is already fitted, and writes it beside the rows.
    pub fn transform(
        &self,
        transform: &FittedTransform,
        splits: &[Split],
        destination: &Destination,
    ) -> Result<Report> {
        let splits: Vec<&Split> = splits.iter().collect();
        let data = all_data(&splits)?;
        destination.check(&data)?;
        self.reporting(|engine| {
            let staging = Staging::new(&destination.folder)?;
            let reading = Reading::once(&data.inputs);
            let report =
                engine.write_output(transform, &splits, &reading, destination, &staging)?;
            staging.commit(destination.overwrite).map(|()| report)
        })
    }

    fn fit_and_write(&self, function: &dyn Preprocessing, job: &Job) -> Result<Report> {
        let destination = &job.destination;
        let splits: Vec<&Split> = job.analyze.iter().chain(&job.transform).collect();
        let data = all_data(&splits)?;
        destination.check(&data)?;
        let analyzed = 0..job.analyze.iter().map(|split| split.data.inputs.len()).sum();
        let afterwards =
            if destination.materialize { Afterwards::ReadAgain } else { Afterwards::Done };

        let (staging, mut report, fitted) =
            self.with_schema(function, &data, job.schema.as_ref(), |schema, pipeline, reading| {
                let staging = Staging::new(&destination.folder)?;
                let fitted = self.fit(pipeline, schema, reading, analyzed.clone(), afterwards)?;
                let report =
                    self.write_output(&fitted.transform, &splits, reading, destination, &staging)?;
                Ok((staging, report, fitted))
            })?;
        report.passes = Some(fitted.transform.explain().passes.len());
        fitted.warnings.iter().try_for_each(|warning| self.monitor.warn(warning))?;
        staging.commit(destination.overwrite).map(|()| report)
    }

    fn write_output(
        &self,
        transform: &FittedTransform,
        splits: &[&Split],
        reading: &Reading<'_>,
        destination: &Destination,
        staging: &Staging,
    ) -> Result<Report> {
        let mut report = Report::new(transform.clone(), &destination.folder);
        write_graph_folder(transform, &staging.location().join(GRAPH_FOLDER))?;
        if !destination.materialize {
            return Ok(report);
        }

        let from_records =
            reading.inputs().iter().any(|input| input.format() == InputFormat::TfRecord);
        let default = if from_records { Format::TfRecordGzip } else { Format::Parquet };
        let format = destination.format.unwrap_or(default);
        let mut files = 0..0;
        for Split { name, data } in splits {
            files = files.end..files.end + data.inputs.len();
            let folder = staging.location().join(EXAMPLES_FOLDER).join(format!("Split-{name}"));
            let shards =
                Shards { transform, reading, files: files.clone(), folder: &folder, format };
            report.rows.push((name.clone(), self.write(&format!("transforming {name}"), &shards)?));
        }
        Ok(report)
    }
}

/// The data of `splits`, one after another.
fn all_data(splits: &[&Split]) -> Result<Dataset> {
    let mut names = BTreeSet::new();
    if let Some(Split { name, .. }) = splits.iter().find(|split| !names.insert(&split.name)) {
        bail!(Usage, "two splits are named '{name}'; give each its own name, as in eval=FILES");
    }
    Ok(Dataset::chain(splits.iter().map(|split| &split.data)))
}
