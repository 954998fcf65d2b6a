//! Where and how a job writes.

use std::sync::Arc;

use fullpass_core::{Result, error};
use fullpass_io::storage::{Location, UNFINISHED};
use fullpass_io::{GRAPH_FOLDER, GRAPH_MANIFEST};

use crate::staging::{self, Staging};
use crate::{Dataset, Exporter, Format, ShardSize, layout};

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
    /// What the job reads besides its data, such as a schema, which it must not replace.
    #[doc(hidden)]
    pub sources: Vec<Location>,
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
            sources: Vec::new(),
        }
    }

    /// Refuses, before any work is done on `data`, a folder that must not be written.
    pub(crate) fn check(&self, data: &Dataset) -> Result<()> {
        let inputs = data.inputs.iter().filter_map(|input| input.location());
        self.check_beside(inputs.chain(&self.sources))
    }

    /// Keeps other jobs from the folder, and gives the place to write to meanwhile.
    pub(crate) fn claim(&self, caches: impl Iterator<Item = Location>) -> Result<Staging> {
        let folder = staging::resolve(&self.folder)?;
        for cache in caches {
            if staging::resolve(&cache)?.relative_to(&folder).is_some() {
                let problem = "a cache cannot be within the output, which is replaced whole";
                return Err(error!(Usage, "{problem}; choose a folder beside it").in_file(cache));
            }
        }
        let staging = Staging::claim(&self.folder)?;
        // Another job may just have finished, or a killed one's earlier output been put back.
        self.check_beside([]).map(|()| staging)
    }

    /// Puts a complete output in place.
    pub(crate) fn commit(&self, staging: Staging) -> Result<()> {
        let replace = self.overwrite && !staging::entries(&self.folder)?.is_empty();
        if replace {
            // Files may have been added while the job ran.
            self.check_beside([])?;
            // Rows can be written again, but the ids that a model was trained on cannot.
            let synced = staging::sync(&staging.location().join(GRAPH_FOLDER));
            synced.map_err(|error| staging.explain(error))?;
        }
        staging.commit(replace)
    }

    fn check_beside<'a>(&self, inputs: impl IntoIterator<Item = &'a Location>) -> Result<()> {
        let entries = staging::entries(&self.folder)?;
        if entries.is_empty() {
            return Ok(());
        }
        let (folder, is_unfinished) =
            (staging::resolve(&self.folder)?, entries.contains(UNFINISHED));
        let manifest = folder.join(GRAPH_FOLDER).join(GRAPH_MANIFEST);
        let is_held =
            |file: &&Location| file.canonical().is_ok_and(|at| at.relative_to(&folder).is_some());
        let problem = if !is_unfinished && !manifest.is_file()? {
            "already exists, and is not an output of fullpass; choose another folder".into()
        } else if !self.overwrite && is_unfinished {
            "holds an unfinished output; if no job is writing it, replace it with --overwrite"
                .into()
        } else if !self.overwrite {
            "already exists; choose another folder, or replace it with --overwrite".into()
        } else if let Some(input) = inputs.into_iter().find(is_held) {
            format!("holds this job's input {input}, so it cannot be overwritten")
        } else if let Some(name) = layout::stranger(&folder, layout::output)? {
            format!(
                "holds {name:?}, which fullpass did not write; move it or choose another folder"
            )
        } else {
            return Ok(());
        };
        Err(error!(Usage, "{problem}").in_file(&self.folder))
    }
}
