//! The command line's grammar and help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser};
use fullpass_core::Result;
use fullpass_engine::{Dataset, Destination, Format, MemoryLimit, Split};

use super::read_flags::ReadFlags;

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
}

#[derive(Args)]
pub struct Run {
    /// The Python file that defines preprocessing_fn
    #[arg(long, value_name = "FILE")]
    pub module_file: PathBuf,
    /// A schema.pbtxt for the data [default: inferred]
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// A split to fit on and transform; NAME defaults to train
    #[arg(long, value_name = "[NAME=]GLOB", required = true, num_args = 1..)]
    pub analyze: Vec<String>,
    /// A split that is only transformed
    #[arg(long, value_name = "NAME=GLOB", num_args = 1..)]
    pub transform: Vec<String>,
    /// Passed to a preprocessing_fn that takes custom_config
    #[arg(long, value_name = "JSON")]
    pub custom_config: Option<String>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reading: ReadFlags,
}

#[derive(Args)]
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

#[derive(Args)]
pub struct OutputFlags {
    /// The folder to write; it appears whole or not at all
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// [default: tfrecord-gzip for TFRecord input, else parquet]
    #[arg(long, value_parser = PossibleValuesParser::new(Format::names()))]
    format: Option<String>,
    /// Replace an earlier output in that folder
    #[arg(long)]
    overwrite: bool,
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

impl OutputFlags {
    pub fn destination(&self) -> Result<Destination> {
        let mut destination = Destination::new(&self.output);
        destination.format = self.format.as_deref().map(str::parse).transpose()?;
        destination.overwrite = self.overwrite;
        Ok(destination)
    }
}

/// Opens each `[NAME=]GLOB`. Globs with the same name make one split.
pub fn splits(arguments: &[String], reading: &ReadFlags) -> Result<Vec<Split>> {
    let named = group_by_name(arguments).into_iter();
    named
        .map(|(name, globs)| Split::new(name, Dataset::open_with(globs, &reading.options())?))
        .collect()
}

fn group_by_name(arguments: &[String]) -> Vec<(&str, Vec<&str>)> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for argument in arguments {
        let named = argument.split_once('=').filter(|(name, _)| Split::is_name(name));
        let (name, glob) = named.unwrap_or(("train", argument));
        match groups.iter_mut().find(|(known, _)| *known == name) {
            Some((_, globs)) => globs.push(glob),
            None => groups.push((name, vec![glob])),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_word_before_the_sign_is_a_name() {
        let arguments = ["data/day=1/*", "eval=a=b", "./day=1/*"].map(String::from);
        let expected = [("train", vec!["data/day=1/*", "./day=1/*"]), ("eval", vec!["a=b"])];
        assert_eq!(group_by_name(&arguments), expected);
    }
}
