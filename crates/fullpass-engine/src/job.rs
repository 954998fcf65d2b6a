//! The whole job: fit on some splits, transform them and others, and write the output folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fullpass_core::{FittedTransform, Result, bail, error};
use fullpass_io::{InputFormat, Schema, write_graph_folder};

use crate::reading::{Afterwards, Reading};
use crate::staging::{Staging, is_occupied};
use crate::write::Shards;
use crate::{Dataset, Engine, Format, Preprocessing};

const GRAPH_FOLDER: &str = "transform_graph";
const EXAMPLES_FOLDER: &str = "transformed_examples";

/// All that a saved transform holds.
const GRAPH_ENTRIES: [&str; 5] =
    ["fullpass.json", "fullpass.constants", "metadata", "transformed_metadata", "transform_fn"];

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

/// Where and how a job writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Destination {
    /// The output folder. It appears whole or not at all.
    pub folder: PathBuf,
    /// By default, gzipped TFRecord for TFRecord input and otherwise Parquet.
    pub format: Option<Format>,
    /// Whether to replace an earlier output. Any other folder is never replaced.
    pub overwrite: bool,
}

impl Destination {
    /// Writes to `folder`, which must not exist or be empty.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), format: None, overwrite: false }
    }

    /// Refuses, before any work is done, what could not or must not be written.
    fn check(&self, splits: &[&Split], data: &Dataset) -> Result<()> {
        let mut names = BTreeSet::new();
        if let Some(Split { name, .. }) = splits.iter().find(|split| !names.insert(&split.name)) {
            bail!(Usage, "two splits are named '{name}'; give each its own name, as in eval=FILES");
        }
        if !is_occupied(&self.folder) {
            return Ok(());
        }
        let is_inside = |path: PathBuf| {
            let (path, folder) = (path.canonicalize(), self.folder.canonicalize());
            path.is_ok_and(|path| folder.is_ok_and(|folder| path.starts_with(folder)))
        };
        let problem = if !FittedTransform::is_saved_in(&self.folder.join(GRAPH_FOLDER)) {
            "already exists, and is not an output of fullpass; choose another folder"
        } else if !self.overwrite {
            "already exists; choose another folder, or replace it with --overwrite"
        } else if data.paths().any(is_inside) {
            "holds this job's input, so it cannot be overwritten"
        } else {
            return Ok(());
        };
        Err(error!(Usage, "{problem}").in_file(self.folder.display()))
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

/// What a job did.
#[derive(Clone)]
#[non_exhaustive]
pub struct Report {
    /// The transform that was applied.
    pub transform: FittedTransform,
    /// The name of each split, and the number of rows written.
    pub rows: Vec<(String, u64)>,
}

impl Engine {
    /// Fits `function`, applies it, and writes both the transform and the rows.
    pub fn run(&self, function: &dyn Preprocessing, job: &Job) -> Result<Report> {
        let splits: Vec<&Split> = job.analyze.iter().chain(&job.transform).collect();
        let data = Dataset::chain(splits.iter().map(|split| &split.data));
        job.destination.check(&splits, &data)?;
        let analyzed = 0..job.analyze.iter().map(|split| split.data.inputs.len()).sum();

        let (staging, report, warnings) =
            self.with_schema(function, &data, job.schema.as_ref(), |schema, pipeline, reading| {
                let staging = Staging::new(&job.destination.folder)?;
                let fitted =
                    self.fit(pipeline, schema, reading, analyzed.clone(), Afterwards::ReadAgain)?;
                let report = self.write_output(
                    fitted.transform,
                    &splits,
                    reading,
                    &job.destination,
                    &staging,
                )?;
                Ok((staging, report, fitted.warnings))
            })?;
        warnings.iter().try_for_each(|warning| self.monitor.warn(warning))?;
        staging.commit(job.destination.overwrite).map(|()| report)
    }

    /// Applies a transform that is already fitted, and writes it beside the rows.
    pub fn transform(
        &self,
        transform: &FittedTransform,
        splits: &[Split],
        destination: &Destination,
    ) -> Result<Report> {
        let splits: Vec<&Split> = splits.iter().collect();
        let data = Dataset::chain(splits.iter().map(|split| &split.data));
        destination.check(&splits, &data)?;
        let (staging, reading) = (Staging::new(&destination.folder)?, Reading::once(&data.inputs));
        let report =
            self.write_output(transform.clone(), &splits, &reading, destination, &staging)?;
        staging.commit(destination.overwrite).map(|()| report)
    }

    fn write_output(
        &self,
        transform: FittedTransform,
        splits: &[&Split],
        reading: &Reading<'_>,
        destination: &Destination,
        staging: &Staging,
    ) -> Result<Report> {
        let from_records =
            reading.inputs().iter().any(|input| input.format() == InputFormat::TfRecord);
        let default = if from_records { Format::TfRecordGzip } else { Format::Parquet };
        let format = destination.format.unwrap_or(default);
        write_graph_folder(&transform, &staging.path().join(GRAPH_FOLDER))?;

        let (mut rows, mut files) = (Vec::new(), 0..0);
        for Split { name, data } in splits {
            files = files.end..files.end + data.inputs.len();
            let folder = staging.path().join(EXAMPLES_FOLDER).join(format!("Split-{name}"));
            let shards = Shards {
                transform: &transform,
                reading,
                files: files.clone(),
                folder: &folder,
                format,
            };
            rows.push((name.clone(), self.write(&format!("transforming {name}"), &shards)?));
        }
        Ok(Report { transform, rows })
    }
}

/// Saves `transform` as the folder `folder`, replacing an earlier transform but nothing else.
pub fn save(transform: &FittedTransform, folder: impl AsRef<Path>) -> Result<()> {
    let folder = folder.as_ref();
    let replace = FittedTransform::is_saved_in(folder);
    if is_occupied(folder) && !replace {
        let error =
            error!(Usage, "already exists, and is not a saved transform; choose another folder");
        return Err(error.in_file(folder.display()));
    }
    let mut names =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    if let Some(name) = names.find(|name| !GRAPH_ENTRIES.iter().any(|ours| name == ours)) {
        let error = error!(
            Usage,
            "holds {name:?}, which saving would delete; move it or choose another folder"
        );
        return Err(error.in_file(folder.display()));
    }
    let staging = Staging::new(folder)?;
    write_graph_folder(transform, &staging.path())?;
    staging.commit(replace)
}
