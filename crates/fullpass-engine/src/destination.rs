//! Where and how a job writes.

use std::sync::Arc;

use fullpass_core::{Result, error};
use fullpass_io::storage::{Location, UNFINISHED};
use fullpass_io::{GRAPH_FOLDER, GRAPH_MANIFEST};

use crate::{Dataset, Exporter, Format, ShardSize, staging};

/// Where and how a job writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Destination {
    /// The output folder. It appears whole or not at all.
    pub folder: Location,
    /// By default, gzipped TFRecord for TFRecord input and otherwise Parquet.
    pub format: Option<Format>,
    /// Whether to replace an earlier output. Any other folder is never replaced.
    pub overwrite: bool,
    /// Whether to write the transformed rows, as well as the transform.
    pub materialize: bool,
    /// Raw columns to write beside the outputs, as they are. They are no part of the transform.
    pub passthrough: Vec<String>,
    /// About how much input makes one shard.
    pub shard_size: ShardSize,
    /// Whether to write statistics of the raw columns and the outputs, and a report of them.
    pub stats: bool,
    #[doc(hidden)]
    pub exporters: Vec<Arc<dyn Exporter>>,
}

impl Destination {
    /// Writes to `folder`, which must not exist or be empty.
    pub fn new(folder: impl Into<Location>) -> Self {
        Self {
            folder: folder.into(),
            format: None,
            overwrite: false,
            materialize: true,
            passthrough: Vec::new(),
            shard_size: ShardSize::default(),
            stats: false,
            exporters: Vec::new(),
        }
    }

    /// Refuses, before any work is done on `data`, a folder that must not be written.
    pub(crate) fn check(&self, data: &Dataset) -> Result<()> {
        let entries = staging::entries(&self.folder)?;
        if entries.is_empty() {
            return Ok(());
        }
        let is_unfinished = entries.contains(UNFINISHED);
        let manifest = self.folder.join(GRAPH_FOLDER).join(GRAPH_MANIFEST);
        let problem = if !is_unfinished && !manifest.is_file()? {
            "already exists, and is not an output of fullpass; choose another folder"
        } else if !self.overwrite && is_unfinished {
            "holds an unfinished output; if no job is writing it, replace it with --overwrite"
        } else if !self.overwrite {
            "already exists; choose another folder, or replace it with --overwrite"
        } else if data.inputs.iter().filter_map(|input| input.location()).any(|at| self.holds(at)) {
            "holds this job's input, so it cannot be overwritten"
        } else {
            return Ok(());
        };
        Err(error!(Usage, "{problem}").in_file(&self.folder))
    }

    fn holds(&self, file: &Location) -> bool {
        let (file, folder) = (file.canonical(), self.folder.canonical());
        file.is_ok_and(|file| folder.is_ok_and(|folder| file.relative_to(&folder).is_some()))
    }
}
