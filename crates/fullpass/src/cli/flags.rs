//! The groups of flags that commands share. Each flag of `run` is also a keyword of `fp.run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use fullpass_core::Result;
use fullpass_engine::{Destination, Engine, Format, Job, MemoryLimit, Monitor, ShardSize};
use fullpass_io::Schema;

use super::Host;
use super::export::EXPORTS;
use super::read_flags::ReadFlags;
use super::refit::RefitFlags;
use super::runner::RunnerFlags;
use super::splits::splits;
use crate::ProgressBar;

/// All that `run` takes but the function.
#[derive(Args)]
pub struct JobFlags {
    /// A schema.pbtxt for the data [default: inferred]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// A split to fit on and transform; NAME defaults to train
    #[arg(long, value_name = "[NAME=]GLOB", required = true, num_args = 1..)]
    analyze: Vec<String>,
    /// A split that is only transformed
    #[arg(long, value_name = "NAME=GLOB", num_args = 1..)]
    transform: Vec<String>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    refit: RefitFlags,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    runner: RunnerFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl JobFlags {
    pub fn job(&self, host: &dyn Host) -> Result<Job> {
        let mut job =
            Job::new(splits(&self.analyze, &self.reading)?, self.output.destination(host)?);
        job.transform = splits(&self.transform, &self.reading)?;
        job.schema = self.schema.as_ref().map(Schema::read).transpose()?;
        job.destination.sources.extend(self.schema.iter().map(Into::into));
        Ok(job)
    }

    pub fn engine(&self, host: &dyn Host, monitor: impl Monitor + 'static) -> Result<Engine> {
        let output = (&self.output.output).into();
        let engine = self.refit.apply(self.resources.engine(monitor)?, &output)?;
        self.runner.apply(engine, host, output, &self.resources)
    }
}

#[derive(Args)]
pub struct OutputFlags {
    /// The folder or URL to write; it appears whole or not at all
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// [default: tfrecord-gzip for TFRecord input, else parquet]
    #[arg(long, value_parser = PossibleValuesParser::new(Format::names()))]
    format: Option<String>,
    /// Raw columns to write beside the outputs, as they are
    #[arg(long, value_name = "COLUMN", num_args = 1..)]
    passthrough: Vec<String>,
    /// About how much input makes one shard [default: 128MB]
    #[arg(long, value_name = "SIZE")]
    shard_size: Option<ShardSize>,
    /// Write the transform, but no rows
    #[arg(long)]
    no_materialize: bool,
    /// Write statistics of the data before and after the transform, and report.html
    #[arg(long)]
    stats: bool,
    /// Also write the transform for TensorFlow or for ONNX Runtime
    #[arg(long, value_name = "FORMAT", value_parser = EXPORTS)]
    export: Vec<String>,
    /// Replace an earlier output in that folder
    #[arg(long)]
    overwrite: bool,
}

impl OutputFlags {
    pub fn destination(&self, host: &dyn Host) -> Result<Destination> {
        let mut destination = Destination::new(&self.output);
        destination.format = self.format.as_deref().map(str::parse).transpose()?;
        destination.passthrough.clone_from(&self.passthrough);
        destination.shard_size = self.shard_size.unwrap_or_default();
        destination.materialize = !self.no_materialize;
        destination.stats = self.stats;
        destination.overwrite = self.overwrite;
        let exporters = self.export.iter().map(|format| host.exporter(format));
        destination.exporters = exporters.collect::<Result<_>>()?;
        Ok(destination)
    }
}

#[derive(Args)]
pub struct Resources {
    /// How many threads to use; it changes no result [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// The memory that data may take, such as 512MB; it changes no result [default: half of all]
    #[arg(long, value_name = "SIZE")]
    pub memory_limit: Option<MemoryLimit>,
}

impl Resources {
    pub fn engine(&self, monitor: impl Monitor + 'static) -> Result<Engine> {
        let mut engine = Engine::new(self.threads)?;
        if let Some(limit) = self.memory_limit {
            engine = engine.with_memory_limit(limit);
        }
        Ok(engine.with_monitor(ProgressBar::around(monitor)))
    }
}
