//! Filling a job's output folder.

use std::collections::BTreeSet;

use fullpass_core::{FittedTransform, Pipeline, Result, bail};
use fullpass_io::files::EXAMPLES_FOLDER;
use fullpass_io::storage::Location;
use fullpass_io::{GRAPH_FOLDER, InputFormat, Schema, write_passthrough};

use crate::export::write_with_exports;
use crate::reading::Reading;
use crate::source::Source;
use crate::statistics::{Gathering, Subjects};
use crate::watch::Watch;
use crate::write::Shards;
use crate::{Dataset, Destination, Engine, Format, Report, Split};

/// The splits of a job, and a destination that may take them.
pub struct Output<'a> {
    pub splits: Vec<&'a Split>,
    /// How many of the splits, from the first, are fitted on.
    pub analyzed: usize,
    /// The data of every split, one after another.
    pub data: Dataset,
    pub destination: &'a Destination,
}

impl<'a> Output<'a> {
    /// Refuses, before any work is done, what could not or must not be written.
    pub fn new(
        analyze: &'a [Split],
        others: &'a [Split],
        destination: &'a Destination,
    ) -> Result<Self> {
        // On macOS and Windows, names that differ only in case would be one folder.
        let (output, mut names) = (Self::unchecked(analyze, others, destination), BTreeSet::new());
        if let Some(Split { name, .. }) =
            output.splits.iter().find(|split| !names.insert(split.name.to_lowercase()))
        {
            bail!(Usage, "two splits are named '{name}'; give each its own name, as in eval=FILES");
        }
        destination.check(&output.data).map(|()| output)
    }

    pub fn unchecked(
        analyze: &'a [Split],
        others: &'a [Split],
        destination: &'a Destination,
    ) -> Self {
        let splits = Vec::from_iter(analyze.iter().chain(others));
        let data = Dataset::chain(splits.iter().map(|split| &split.data));
        Self { splits, analyzed: analyze.len(), data, destination }
    }

    pub fn format(&self) -> Format {
        let from_records =
            self.data.inputs.iter().any(|input| input.format() == InputFormat::TfRecord);
        self.destination.format.unwrap_or(if from_records {
            Format::TfRecordGzip
        } else {
            Format::Parquet
        })
    }
}

/// What to write, and where.
#[derive(Clone, Copy)]
pub struct Writing<'a> {
    pub output: &'a Output<'a>,
    /// The raw columns that are written beside the outputs.
    pub passthrough: &'a Pipeline,
    /// The output folder, while it is out of sight.
    pub root: &'a Location,
    /// The raw columns that have statistics taken, as the outputs then do.
    pub described: Option<&'a Schema>,
    /// The transform to send to a cluster, unless a fit comes first.
    pub transform: Option<&'a FittedTransform>,
}

/// An output that is complete, and not yet in place.
pub struct Written {
    pub report: Report,
    pub noticed: Noticed,
}

/// What the rows showed as they were written.
pub struct Noticed {
    /// The columns with no value in the analyzed splits, and those with the same one throughout.
    pub missing: Vec<String>,
    pub constant: Vec<String>,
    /// Each other split, and its columns with no value.
    pub missing_elsewhere: Vec<(String, Vec<String>)>,
}

/// Splits that have been written.
pub struct Splits {
    rows: Vec<(String, u64)>,
    /// The transform, with the columns that pass through it.
    applied: FittedTransform,
    stats: Option<Gathering>,
    noticed: Noticed,
}

impl Engine {
    /// Writes `transform`, each split's rows, and any statistics.
    pub(crate) fn write_output(
        &self,
        writing: Writing<'_>,
        transform: &FittedTransform,
        reading: &Reading<'_>,
    ) -> Result<Written> {
        let Writing { output, root, .. } = writing;
        let destination = output.destination;
        let saved = write_with_exports(transform, &root.join(GRAPH_FOLDER), &destination.exporters);
        if let (Err(error), 1..) = (&saved, output.analyzed) {
            self.keep_if_refused(transform, error);
        }
        saved?;
        let Splits { rows, applied, stats, noticed } =
            self.write_splits(writing, transform, reading)?;
        let as_examples = matches!(output.format(), Format::TfRecord | Format::TfRecordGzip);
        if as_examples && destination.materialize && !destination.passthrough.is_empty() {
            write_passthrough(&applied.outputs()[transform.outputs().len()..], root)?;
        }
        if let Some(stats) = stats {
            self.pool.install(|| stats.finish(transform))?.write(root)?;
        }
        let report = Report { rows, ..Report::new(transform.clone(), &destination.folder) };
        Ok(Written { report, noticed })
    }

    /// The part of [`write_output`](Self::write_output) that reads rows.
    pub(crate) fn write_splits(
        &self,
        Writing { output, passthrough, root, described, .. }: Writing<'_>,
        transform: &FittedTransform,
        reading: &Reading<'_>,
    ) -> Result<Splits> {
        let (destination, mut written) = (output.destination, Vec::new());
        let (examples, applied) =
            (root.join(EXAMPLES_FOLDER), transform.with_passthrough(passthrough)?);
        let training = if output.analyzed > 0 { &transform.training_form()? } else { transform };
        let training = training.with_passthrough(passthrough)?;

        // A split that is only transformed need not have what only the fit reads, such as a label.
        let [wider, served] = [&training, &applied].map(|transform| {
            Reading::new(&output.data.inputs, transform.dataset_inputs(), reading.is_guess(), 0)
        });
        let reading = if destination.passthrough.is_empty() { reading } else { &wider };

        let (analyzed, mut missing_elsewhere, mut files) =
            (Watch::new(transform.inputs()), Vec::new(), 0..0);
        let subjects = |schema| {
            Subjects::new(transform, &applied.dataset_inputs(), schema, reading.is_guess())
        };
        let mut stats = described.map(subjects).transpose()?.map(Gathering::new);
        let splits = output
            .splits
            .iter()
            .enumerate()
            .filter(|_| destination.materialize || described.is_some());
        for (at, Split { name, data }) in splits {
            files = files.end..files.end + data.inputs.len();
            let alone = Watch::new(transform.inputs());
            let (form, reading) =
                if at < output.analyzed { (&training, reading) } else { (&applied, &served) };
            let raw = Source::Raw(reading, files.clone());
            let (row_wise, source) =
                self.on_dataset(&format!("reading {name}"), form, raw.clone())?;
            let shards = Shards {
                transform: &row_wise,
                source: &source,
                folder: &examples.join(format!("Split-{name}")),
                format: output.format(),
                size: destination.shard_size,
                watch: if at < output.analyzed { &analyzed } else { &alone },
                stats: stats.as_ref().map(|stats| &stats.subjects),
            };
            let mut tally = match shards.stats {
                Some(stats) if !destination.materialize => {
                    self.describe(&format!("describing {name}"), &shards, stats)?
                }
                _ => {
                    let (rows, tally) = self.write(&format!("transforming {name}"), &shards)?;
                    written.push((name.clone(), rows));
                    tally
                }
            };
            missing_elsewhere.push((name.clone(), alone.missing()));
            if let Some(stats) = &mut stats {
                if !source.is_raw() {
                    let stage = format!("describing {name}");
                    tally = self.describe_raw(&stage, form, &raw, &stats.subjects, tally)?;
                }
                self.pool.install(|| stats.end_split(name, tally))?;
            }
        }
        let (missing, constant) = (analyzed.missing(), analyzed.constant());
        Ok(Splits {
            rows: written,
            applied,
            stats,
            noticed: Noticed { missing, constant, missing_elsewhere },
        })
    }
}
