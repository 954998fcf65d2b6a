//! The flags and commands for fitting again.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use fullpass_core::Result;
use fullpass_engine::{Cache, Engine, recover_output};
use fullpass_io::read_previous;
use fullpass_io::storage::Location;
use indicatif::BinaryBytes;

use super::{print, tell};
use crate::load;

const SECONDS_A_DAY: f64 = 86_400.0;

#[derive(Args)]
pub struct RefitFlags {
    /// A folder or URL in which to keep what each file gave, so that a refit reads only new files
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// An earlier cache, which is only read; what is still in use is copied to --cache
    #[arg(long, value_name = "DIR")]
    cache_from: Option<PathBuf>,
    /// An earlier fit, by fullpass or tf.Transform, whose vocabulary ids are kept
    #[arg(long, value_name = "TRANSFORM_GRAPH")]
    previous: Option<PathBuf>,
}

impl RefitFlags {
    /// Prepares `engine` for a job that writes `output`.
    pub fn apply(&self, mut engine: Engine, output: &Location) -> Result<Engine> {
        let [cache, earlier] =
            [&self.cache, &self.cache_from].map(|at| at.as_ref().map(Location::from));
        if cache.is_some() || earlier.is_some() {
            engine = engine.with_cache(Cache::open(cache, earlier)?);
        }
        if let Some(previous) = &self.previous {
            // It is often the output that this job replaces.
            recover_output(output);
            engine = engine.with_previous(read_previous(previous)?);
        }
        Ok(engine)
    }
}

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Delete the entries that no recent job has used, and nothing else
    Prune {
        /// The cache's folder or URL
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Keep what was written or used within this many days; 0 empties the cache
        #[arg(long, value_name = "DAYS", default_value = "7", value_parser = days)]
        keep_days: Duration,
    },
}

fn days(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().map(|days| days * SECONDS_A_DAY).ok();
    let period = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    period.ok_or("expected a number of days, such as 7 or 0.5")
}

impl CacheCommand {
    pub fn execute(self) -> Result<()> {
        let Self::Prune { folder, keep_days } = self;
        let pruned = Cache::prune(folder, keep_days)?;
        let (bytes, left) = (BinaryBytes(pruned.bytes), BinaryBytes(pruned.bytes_left));
        let plural = if pruned.files == 1 { "" } else { "s" };
        tell(&format!("deleted {} file{plural} ({bytes}); {left} left", pruned.files));
        Ok(())
    }
}

#[derive(Args)]
pub struct Diff {
    /// The folder of the earlier fit
    old: PathBuf,
    /// The folder of the later fit
    new: PathBuf,
    /// Exit with 1 only for a change that breaks a model trained on OLD
    #[arg(long)]
    breaking: bool,
}

impl Diff {
    /// As for `diff` itself, an error must not pass for a difference.
    pub const FAILED: u8 = 2;

    /// Gives the exit status.
    pub fn execute(self) -> Result<u8> {
        let difference = load(self.old)?.diff(&load(self.new)?);
        print(&difference.to_string());
        Ok(u8::from(if self.breaking { difference.is_breaking() } else { !difference.is_empty() }))
    }
}
