//! The schema of transformed rows, found beside them in their output folder.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use fullpass_core::confined::confined_file;
use fullpass_core::{FittedTransform, Output, Result, check_format_version, error, read_all_of};
use serde::{Deserialize, Serialize};

use crate::files::EXAMPLES_FOLDER;
use crate::storage::Location;
use crate::{GRAPH_FOLDER, GRAPH_MANIFEST, Input, InputFormat, Schema};

const TRANSFORMED_SCHEMA: &str = "transformed_metadata/schema.pbtxt";
/// The file of an output folder that [`write_passthrough`] writes.
pub const PASSTHROUGH: &str = "passthrough.json";
const PASSTHROUGH_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Passthrough {
    format_version: u32,
    columns: Vec<Output>,
}

impl Passthrough {
    fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u32,
        }
        let damaged = |cause| error!(Schema, "not a list of columns: {cause}");
        let Header { format_version } = serde_json::from_slice(json).map_err(damaged)?;
        check_format_version("this list of columns", format_version, PASSTHROUGH_VERSION)?;
        read_all_of(json).map_err(damaged)
    }
}

/// A schema, and its features in their order.
type Written = (Schema, Vec<String>);

/// Lists in an output folder the raw `columns` that its tf.Examples hold beside the outputs. A
/// record leaves out what is null, so only reading all of them could find these again.
pub fn write_passthrough(columns: &[Output], folder: &Location) -> Result<()> {
    let list = Passthrough { format_version: PASSTHROUGH_VERSION, columns: columns.to_vec() };
    let json = serde_json::to_vec_pretty(&list).map_err(|cause| error!(Internal, "{cause}"))?;
    folder.join(PASSTHROUGH).write(&json)
}

fn passthrough_beside(graph: &Location) -> Result<Vec<Output>> {
    match graph.parent().map(|folder| folder.join(PASSTHROUGH)) {
        Some(file) if file.is_file()? => {
            Ok(Passthrough::parse(&file.read()?).map_err(|error| error.in_file(file))?.columns)
        }
        _ => Ok(Vec::new()),
    }
}

/// The schema that `inputs` were written with, and its features in their order, if they are all
/// shards of output folders that agree on it.
pub fn schema_beside(inputs: &[Arc<dyn Input>]) -> Result<Option<Written>> {
    // A file with no bytes has neither a place nor a format.
    let shards = inputs.iter().filter_map(|input| Some((input.location()?, input.format())));
    let graphs: BTreeSet<_> =
        shards.map(|(shard, format)| (graph_of(shard), format == InputFormat::TfRecord)).collect();
    // Jobs that passed other columns through may still agree on their outputs.
    match agreed(&graphs, true)? {
        None if graphs.len() > 1 => agreed(&graphs, false),
        agreed => Ok(agreed),
    }
}

fn agreed(
    graphs: &BTreeSet<(Option<Location>, bool)>,
    with_passthrough: bool,
) -> Result<Option<Written>> {
    let mut agreed = None;
    for (graph, as_examples) in graphs {
        let Some(graph) = graph else { return Ok(None) };
        let found = schema_in(graph, *as_examples, with_passthrough)?;
        if found.is_none() || agreed.is_some() && agreed != found {
            return Ok(None);
        }
        agreed = found;
    }
    Ok(agreed)
}

/// Where the transform that wrote `shard` would be.
fn graph_of(shard: &Location) -> Option<Location> {
    let is_examples = |folder: &Location| folder.file_name().is_some_and(|n| n == EXAMPLES_FOLDER);
    let splits = shard.ancestors().nth(2)?;
    let above = splits.parent()?;
    if is_examples(&splits) {
        Some(above.join(GRAPH_FOLDER))
    } else if is_examples(&above) {
        // A TFX pipeline has a numbered folder within each, for every run.
        Some(above.parent()?.join(GRAPH_FOLDER).join(splits.file_name()?))
    } else {
        None
    }
}

fn schema_in(
    graph: &Location,
    as_examples: bool,
    with_passthrough: bool,
) -> Result<Option<Written>> {
    let (manifest, text) = (graph.join(GRAPH_MANIFEST), graph.join(TRANSFORMED_SCHEMA));
    if manifest.is_file()? {
        // The text knows only three dtypes, and cannot tell an optional value from a list.
        let outputs = FittedTransform::outputs_in(&read_manifest(graph)?);
        let mut outputs = outputs.map_err(|error| error.in_file(manifest))?;
        if as_examples && with_passthrough {
            outputs.extend(passthrough_beside(graph)?);
        }
        let mut names: Vec<_> = outputs.iter().map(|output| output.feature().to_owned()).collect();
        names.dedup();
        Ok(Some((Schema::of_written(&outputs, as_examples), names)))
    } else if as_examples && text.is_file()? {
        let schema = Schema::read(text)?;
        let names = schema.features().into_iter().map(|(name, _)| name).collect();
        Ok(Some((schema, names)))
    } else {
        Ok(None)
    }
}

fn read_manifest(graph: &Location) -> Result<Bytes> {
    if let Some(folder) = graph.as_path() {
        confined_file(folder, GRAPH_MANIFEST, u64::MAX)?;
    }
    graph.join(GRAPH_MANIFEST).read()
}
