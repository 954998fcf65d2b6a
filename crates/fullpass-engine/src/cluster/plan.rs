//! What a worker must know to follow the driver.
//!
//! A plan's folder holds `plan.json`, any graphs and their constants, the user's own code if a
//! graph calls it, and a folder for each round.

use std::num::NonZeroUsize;

use bytes::Bytes;
use fullpass_core::{Result, bail, error};
use fullpass_io::PackedSchema;
use fullpass_io::files::Recipe;
use fullpass_io::storage::Location;
use serde::{Deserialize, Serialize};

use crate::Format;

const FILE: &str = "plan.json";
pub const CODE: &str = "code";
pub const GRAPH: &str = "graph";
pub const PASSTHROUGH: &str = "passthrough";

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// That of the driver. States and graphs pass only between equal versions.
    pub version: String,
    pub threads: Option<NonZeroUsize>,
    pub memory_limit: Option<usize>,
    /// The cache, and the earlier one.
    pub caches: [Option<Location>; 2],
    pub inputs: Vec<Recipe>,
    pub calls_functions: bool,
    /// With neither, the inputs are surveyed. Without a fit, the graph is a fitted transform.
    pub fit: Option<FitPlan>,
    pub output: Option<OutputPlan>,
}

#[derive(Serialize, Deserialize)]
pub struct FitPlan {
    pub schema: PackedSchema,
    pub is_guess: bool,
    /// The number of files in each split that is analyzed.
    pub splits: Vec<usize>,
    pub is_read_again: bool,
}

#[derive(Serialize, Deserialize)]
pub struct OutputPlan {
    /// The name of each split, and its number of files.
    pub splits: Vec<(String, usize)>,
    pub analyzed: usize,
    /// The output folder, while it is out of sight.
    pub root: Location,
    pub format: Format,
    pub materialize: bool,
    pub passthrough: Vec<String>,
    pub shard_size: u64,
    pub described: Option<PackedSchema>,
}

impl Plan {
    pub fn write(mut self, folder: &Location) -> Result<()> {
        env!("CARGO_PKG_VERSION").clone_into(&mut self.version);
        let json = serde_json::to_vec(&self);
        folder
            .join(FILE)
            .write(&json.map_err(|cause| error!(Usage, "cannot send the job: {cause}"))?)
    }

    pub fn read(folder: &Location) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: String,
        }
        let note = "every worker must be able to read and write this folder";
        let json = folder.join(FILE).read().map_err(|error| error.with_note(note))?;
        let damaged = |cause| error!(Data, "the plan is damaged: {cause}").in_file(folder);
        let Header { version } = serde_json::from_slice(&json).map_err(damaged)?;
        let own = env!("CARGO_PKG_VERSION");
        if version != own {
            bail!(
                Usage,
                "a worker has fullpass {own}, and the driver has {version}; install the same \
                 version on both"
            );
        }
        serde_json::from_slice(&json).map_err(damaged)
    }
}

pub fn write_graph(folder: &Location, name: &str, packed: (Vec<u8>, Vec<u8>)) -> Result<()> {
    folder.join(format!("{name}.json")).write(&packed.0)?;
    folder.join(format!("{name}.constants")).write(&packed.1)
}

pub fn read_graph(folder: &Location, name: &str) -> Result<(Bytes, Bytes)> {
    let read = |extension| folder.join(format!("{name}.{extension}")).read();
    Ok((read("json")?, read("constants")?))
}
