//! The saved form of a fitted transform: `fullpass.json`, and its constants in a file beside it.
//!
//! A saved transform is data. Loading it runs no code from it, infers every type again, checks
//! each file against its checksum, and reads nothing outside its folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FittedTransform, Parts, RawSchema, checksum};
use crate::confined::read_confined;
use crate::explain::PassSummary;
use crate::graph::{SavedNode, all_earlier, earlier, inputs_first};
use crate::numbering::Learned;
use crate::ops::table::check_token_list;
use crate::saved_format::{RELEASE, check_format_version, read_all_of};
use crate::{Error, Node, Output, Result, VocabularyFile, VocabularyFormat, bail, error};

const FORMAT_VERSION: u32 = 1;
const MANIFEST: &str = "fullpass.json";
const CONSTANTS: &str = "fullpass.constants";

/// Room for some 800,000 nodes.
const MAX_MANIFEST_BYTES: u64 = 1 << 28;

/// Holds the place of the manifest's checksum while that is computed.
const UNSEALED: &str = "unsealed";

/// Where vocabulary files are, within a saved transform.
pub const ASSETS_FOLDER: &str = "transform_fn/assets";

/// Nodes refer to one another by their position in `nodes`, always to an earlier one.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format_version: u32,
    /// The release, so that a later one can tell whose faults it has to allow for.
    written_by: String,
    /// Of all the rest of the text.
    checksum: String,
    nodes: Vec<SavedNode>,
    outputs: Vec<SavedOutput>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    filters: Vec<usize>,
    values: BTreeMap<String, usize>,
    vocabularies: BTreeMap<String, SavedVocabulary>,
    asset_keys: BTreeMap<String, String>,
    constants_checksum: String,
    /// What a refit needs to keep the ids of every vocabulary, named or not.
    learned_vocabularies: Vec<Learned<usize>>,
    passes: Vec<PassSummary>,
    raw_columns: BTreeSet<String>,
    raw_schema: String,
}

#[derive(Serialize, Deserialize)]
struct SavedOutput {
    #[serde(flatten)]
    output: Output,
    node: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedVocabulary {
    tokens: usize,
    scores: Option<usize>,
    format: VocabularyFormat,
    file_checksum: String,
}

impl FittedTransform {
    /// Writes the transform's own files into `folder`, where its vocabulary files must already be.
    #[doc(hidden)]
    pub fn write_graph(&self, folder: &Path) -> Result<()> {
        let (manifest, constants) = self.encode(Some(folder))?;
        [(CONSTANTS, constants), (MANIFEST, manifest)].iter().try_for_each(|(name, bytes)| {
            fs::write(folder.join(name), bytes)
                .map_err(|cause| Error::io(&folder.join(name), cause))
        })
    }

    /// The manifest and the constants, which are all that another process needs.
    #[doc(hidden)]
    pub fn pack(&self) -> Result<(Vec<u8>, Vec<u8>)> {
        self.encode(None)
    }

    /// The transform that was [packed](Self::pack).
    #[doc(hidden)]
    pub fn unpack(manifest: &[u8], constants: &[u8]) -> Result<Self> {
        let manifest = parse(manifest)?;
        checksum::verify(&checksum::of_bytes(constants), &manifest.constants_checksum)?;
        manifest.constants_size()?;
        Self::compile(manifest.restore(constants, None)?)
    }

    /// The outputs that a manifest declares, without the cost of loading its transform.
    #[doc(hidden)]
    pub fn outputs_in(manifest: &[u8]) -> Result<Vec<Output>> {
        Ok(parse(manifest)?.outputs.into_iter().map(|saved| saved.output).collect())
    }

    /// The manifest and the constants. `folder` has the vocabulary files, if they are written.
    fn encode(&self, folder: Option<&Path>) -> Result<(Vec<u8>, Vec<u8>)> {
        let parts = &self.0.parts;
        let files =
            parts.vocabularies.values().flat_map(|f| [&f.tokens].into_iter().chain(&f.scores));
        let files = files.chain(parts.learned.iter().map(|learned| &learned.tokens));
        let columns = parts.nodes.iter().chain(&parts.filters);
        let order = inputs_first(columns.chain(parts.values.values()).chain(files));
        let positions: foldhash::HashMap<_, usize> =
            order.iter().map(|n| n.id()).zip(0..).collect();
        let position = |node: &Node| positions[&node.id()];

        let mut constants = Vec::new();
        let nodes = order.iter().map(|node| SavedNode::of(node, position, &mut constants));
        let nodes = nodes.collect::<Result<_>>()?;
        let vocabularies = parts.vocabularies.iter().map(|(name, file)| {
            let (tokens, scores) = (position(&file.tokens), file.scores.as_ref().map(position));
            let written = folder.map(|folder| read_confined(folder, asset(name, file), u64::MAX));
            let file_checksum = checksum::of_bytes(&written.transpose()?.unwrap_or_default());
            Ok((
                name.clone(),
                SavedVocabulary { tokens, scores, format: file.format, file_checksum },
            ))
        });
        let outputs = parts.outputs.iter().cloned().zip(parts.nodes.iter().map(position));
        let learned = parts.learned.iter().map(|of| of.with_tokens(position(&of.tokens)));
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            written_by: RELEASE.to_owned(),
            checksum: UNSEALED.to_owned(),
            nodes,
            outputs: outputs.map(|(output, node)| SavedOutput { output, node }).collect(),
            filters: parts.filters.iter().map(position).collect(),
            values: parts
                .values
                .iter()
                .map(|(name, node)| (name.clone(), position(node)))
                .collect(),
            vocabularies: vocabularies.collect::<Result<_>>()?,
            asset_keys: parts.asset_keys.clone(),
            constants_checksum: checksum::of_bytes(&constants),
            learned_vocabularies: learned.collect(),
            passes: parts.passes.clone(),
            raw_columns: parts.raw_schema.columns.clone(),
            raw_schema: parts.raw_schema.text.clone(),
        };
        Ok((manifest.to_sealed_json()?, constants))
    }

    /// Whether `folder` holds a saved transform.
    #[doc(hidden)]
    pub fn is_saved_in(folder: &Path) -> bool {
        folder.join(MANIFEST).is_file()
    }

    /// Loads the transform saved in `folder`, or in its `transform_graph`.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let given = folder.as_ref();
        let candidates = [given.to_owned(), given.join("transform_graph")];
        let Some(folder) = candidates.iter().find(|folder| Self::is_saved_in(folder)) else {
            let error = error!(Io, "not a fitted transform: there is no {MANIFEST} in it");
            return Err(error.in_file(given.display()));
        };
        let path = folder.join(MANIFEST);
        let json = read_confined(folder, MANIFEST, MAX_MANIFEST_BYTES)?;
        let parts = parse(&json).and_then(|manifest| {
            let (size, saved) = (manifest.constants_size()?, &manifest.constants_checksum);
            let constants = read_checked(folder, CONSTANTS.as_ref(), size, saved)?;
            manifest.restore(&constants, Some(folder))
        });
        parts.and_then(Self::compile).map_err(|error| error.in_file(path.display()))
    }
}

fn parse(json: &[u8]) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Header {
        format_version: u32,
        #[serde(default)]
        written_by: serde_json::Value,
        #[serde(default)]
        checksum: serde_json::Value,
    }
    let damaged = |cause| error!(Data, "not a valid fitted transform: {cause}");
    let Header { format_version, written_by, checksum } =
        serde_json::from_slice(json).map_err(damaged)?;
    check_format_version("this transform", format_version, FORMAT_VERSION)?;
    let saved = checksum.as_str().unwrap_or_default();
    checksum::verify(&checksum::of_json(json, saved), saved)?;
    read_all_of(json).map_err(|cause| match written_by.as_str() {
        Some(other) if other != RELEASE => error!(
            Data,
            "fullpass {other:.32} wrote this transform, and fullpass {RELEASE} cannot read it; \
             upgrade fullpass: {cause}"
        ),
        _ => damaged(cause),
    })
}

fn asset(name: &str, file: &VocabularyFile) -> PathBuf {
    Path::new(ASSETS_FOLDER).join(file.file_name(name))
}

impl Manifest {
    fn to_sealed_json(&self) -> Result<Vec<u8>> {
        let mut json =
            serde_json::to_vec_pretty(self).map_err(|cause| error!(Internal, "{cause}"))?;
        checksum::seal(&mut json, UNSEALED);
        if json.len() as u64 > MAX_MANIFEST_BYTES {
            bail!(Graph, "the graph is past the limit of {MAX_MANIFEST_BYTES} bytes when saved");
        }
        Ok(json)
    }

    /// The constants lie end to end, so that together they take no more memory than their file.
    fn constants_size(&self) -> Result<usize> {
        self.nodes.iter().try_fold(0, |size, node| match *node {
            SavedNode::Constant { bytes: [start, end], .. } if start == size => Ok(end),
            SavedNode::Constant { .. } => bail!(Data, "the constants overlap or have a gap"),
            _ => Ok(size),
        })
    }

    fn restore(self, constants: &[u8], folder: Option<&Path>) -> Result<Parts> {
        let mut nodes: Vec<Node> = Vec::with_capacity(self.nodes.len());
        for saved in self.nodes {
            nodes.push(saved.restore(&nodes, constants)?);
        }
        let constant = |position| match earlier(&nodes, position)? {
            node if node.value().is_some() => Ok(node),
            node => bail!(Data, "{node:?} should be a constant"),
        };

        let mut names = foldhash::HashSet::default();
        let outputs = self.outputs.into_iter().map(|SavedOutput { output, node }| {
            if !names.insert(output.field.name.clone()) {
                bail!(Data, "two outputs are named '{}'", output.field.name);
            }
            match earlier(&nodes, node)? {
                node if *node.ty() == output.field.ty && !node.is_constant() => Ok((output, node)),
                node => bail!(Data, "output '{}' does not match {node:?}", output.field.name),
            }
        });
        let (outputs, output_nodes) = outputs.collect::<Result<_>>()?;
        let values = self.values.into_iter().map(|(name, node)| Ok((name, constant(node)?)));
        let vocabularies = self.vocabularies.into_iter().map(|(name, saved)| {
            let (tokens, scores) =
                (constant(saved.tokens)?, saved.scores.map(constant).transpose()?);
            let file = VocabularyFile { tokens, scores, format: saved.format };
            file.check(&name)?;
            if let Some(folder) = folder {
                // No entry is written in eight times the bytes that it has as a constant.
                let limit = constants.len().saturating_add(64).saturating_mul(8);
                read_checked(folder, &asset(&name, &file), limit, &saved.file_checksum)?;
            }
            Ok((name, file))
        });
        let learned = self.learned_vocabularies.iter().map(|saved| {
            let tokens = constant(saved.tokens)?;
            check_token_list(&tokens, "a vocabulary").map(|()| saved.with_tokens(tokens))
        });
        Ok(Parts {
            outputs,
            nodes: output_nodes,
            filters: all_earlier(&nodes, &self.filters)?,
            values: values.collect::<Result<_>>()?,
            vocabularies: vocabularies.collect::<Result<_>>()?,
            asset_keys: self.asset_keys,
            learned: learned.collect::<Result<_>>()?,
            passes: self.passes,
            raw_schema: RawSchema { columns: self.raw_columns, text: self.raw_schema },
        })
    }
}

fn read_checked(folder: &Path, name: &Path, limit: usize, saved: &str) -> Result<Vec<u8>> {
    let bytes = read_confined(folder, name, limit as u64)?;
    let verified = checksum::verify(&checksum::of_bytes(&bytes), saved);
    verified.map(|()| bytes).map_err(|error| error.in_file(folder.join(name).display()))
}
