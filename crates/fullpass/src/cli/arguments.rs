//! The command line's grammar and help.

use std::path::PathBuf;

use clap::{Args, Parser};

use super::completions::Completions;
use super::export::Export;
use super::flags::{JobFlags, OutputFlags, Resources};
use super::read_flags::ReadFlags;
use super::refit::{CacheCommand, Diff};
use super::runner::RunnerFlags;
use super::verify::Verify;

/// Feature preprocessing that is fitted over a whole dataset, and applied identically in training
/// and serving.
#[derive(Parser)]
#[command(name = "fullpass", bin_name = "fullpass", version, no_binary_name = true)]
pub enum Command {
    /// Fit a preprocessing_fn, and write the fitted transform and the transformed rows
    Run(Run),
    /// Apply a fitted transform to more data
    Transform(Transform),
    /// Show the passes, analyzers and outputs of a fitted transform or a module file
    Explain(Explain),
    /// Add a SavedModel or an ONNX model to a fitted transform
    Export(Export),
    /// Compare two fits; the exit status is 0 if they are the same, 1 if not, and 2 for an error
    Diff(Diff),
    /// Compare a fit with tf.Transform's on sample rows; the exit status is as for diff
    Verify(Verify),
    /// Answer HTTP requests with a fitted transform
    #[cfg(feature = "http")]
    Serve(super::serve::Serve),
    /// Look after the folder given to --cache
    #[command(subcommand)]
    Cache(CacheCommand),
    /// Infer a schema as TFX would, and print it
    Schema {
        /// Files, folders or globs
        #[arg(value_name = "GLOB", required = true)]
        input: Vec<String>,
        #[command(flatten)]
        resources: Resources,
        #[command(flatten)]
        reading: ReadFlags,
    },
    /// Print the script with which a shell completes this command
    Completions(Completions),
}

#[derive(Args)]
pub struct Run {
    /// The Python file that defines preprocessing_fn
    #[arg(long, value_name = "FILE")]
    pub module_file: PathBuf,
    /// Passed to a preprocessing_fn that takes custom_config
    #[arg(long, value_name = "JSON")]
    pub custom_config: Option<String>,
    #[command(flatten)]
    pub job: JobFlags,
}

// The folder comes first, since after `--input` it would be taken for another glob.
#[derive(Args)]
#[command(
    override_usage = "fullpass transform <TRANSFORM_GRAPH> [OPTIONS] --input <[NAME=]GLOB>... --output <DIR>"
)]
pub struct Transform {
    /// The folder of a fitted transform
    pub transform_graph: PathBuf,
    /// A split to transform; NAME defaults to train
    #[arg(long, value_name = "[NAME=]GLOB", required = true, num_args = 1..)]
    pub input: Vec<String>,
    /// The module file that it was fitted from, if the transform calls Python functions
    #[arg(long, value_name = "FILE")]
    pub module_file: Option<PathBuf>,
    /// Passed to a preprocessing_fn that takes custom_config
    #[arg(long, value_name = "JSON", requires = "module_file")]
    pub custom_config: Option<String>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub runner: RunnerFlags,
    #[command(flatten)]
    pub reading: ReadFlags,
}

#[derive(Args)]
pub struct Explain {
    /// The folder of a fitted transform
    #[arg(required_unless_present = "module_file", conflicts_with_all = ["module_file", "schema"])]
    pub transform_graph: Option<PathBuf>,
    /// The Python file that defines preprocessing_fn
    #[arg(long, value_name = "FILE", requires = "schema")]
    pub module_file: Option<PathBuf>,
    /// A schema.pbtxt for the data
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// Passed to a preprocessing_fn that takes custom_config
    #[arg(long, value_name = "JSON")]
    pub custom_config: Option<String>,
}
