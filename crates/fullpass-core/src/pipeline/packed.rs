//! A pipeline that is not fitted yet, as bytes for other processes of the same version.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Pipeline, TracedOutput, VocabularyFile};
use crate::graph::{Analyzer, NodeId, NodeKind, SavedNode, all_earlier, earlier, inputs_first};
use crate::numbering::Earlier;
use crate::ops::external;
use crate::plan::fitted_analyses;
use crate::{Layout, Node, Origin, Result, VocabularyFormat, bail, error};

/// Nodes are referred to by their position in `nodes`.
#[derive(Serialize, Deserialize)]
struct Packed {
    nodes: Vec<PackedNode>,
    /// The hash of all the nodes, which those that are unpacked must have too.
    digest: String,
    outputs: Vec<PackedOutput>,
    values: BTreeMap<String, usize>,
    vocabularies: BTreeMap<String, (usize, Option<usize>, VocabularyFormat)>,
    asset_keys: BTreeMap<String, String>,
    filters: Vec<usize>,
    /// As postcard's bytes, since JSON cannot tell one missing option from another.
    previous: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum PackedNode {
    Saved(SavedNode),
    Analyze {
        id: String,
        analyzer: Arc<dyn Analyzer>,
        output: usize,
        inputs: Vec<usize>,
        origin: Option<Origin>,
    },
}

#[derive(Serialize, Deserialize)]
struct PackedOutput {
    name: String,
    node: usize,
    layout: Layout,
    ids: Option<[usize; 2]>,
    sparse_sizes: Vec<Option<usize>>,
}

#[doc(hidden)]
impl Pipeline {
    /// Whether the user's own code has a part in it, which no bytes can hold.
    pub fn calls_functions(&self) -> bool {
        let roots = self.roots();
        external::calls(&roots).next().is_some()
            || fitted_analyses(&roots).any(|(_, analysis)| !analysis.analyzer.can_be_saved())
    }

    /// Whether fitting or transforming has groups or per-dataset values to find.
    pub fn needs_dataset(&self) -> bool {
        inputs_first(&self.roots()).into_iter().any(Node::needs_dataset)
    }

    /// Its graph and its constants.
    pub fn pack(&self) -> Result<(Vec<u8>, Vec<u8>)> {
        let (roots, previous) = (self.roots(), self.numbering.previous.as_ref());
        let earlier_tokens = previous.iter().flat_map(|of| of.0.iter()).map(|of| &of.tokens);
        let order = inputs_first(roots.iter().chain(earlier_tokens));
        let positions: HashMap<_, usize> = order.iter().map(|node| node.id()).zip(0..).collect();
        let position = |node: &Node| positions[&node.id()];

        let mut constants = Vec::new();
        let nodes = order.iter().map(|node| match node.kind() {
            NodeKind::Analyze(analysis) if !analysis.is_per_dataset => Ok(PackedNode::Analyze {
                id: analysis.id.to_string(),
                analyzer: analysis.analyzer.clone(),
                output: analysis.output,
                inputs: node.inputs().iter().map(position).collect(),
                origin: node.origin().cloned(),
            }),
            _ => SavedNode::of(node, position, &mut constants).map(PackedNode::Saved),
        });
        let outputs = self.outputs.iter().map(|output| PackedOutput {
            name: output.name.clone(),
            node: position(&output.node),
            layout: output.layout.clone(),
            ids: output.ids.as_ref().map(|ids| ids.each_ref().map(position)),
            sparse_sizes: output.sparse_sizes.iter().map(|of| of.as_ref().map(position)).collect(),
        });
        let vocabularies = self.vocabularies.iter().map(|(name, file)| {
            let scores = file.scores.as_ref().map(position);
            (name.clone(), (position(&file.tokens), scores, file.format))
        });
        let previous: Option<Vec<_>> = previous
            .map(|all| all.0.iter().map(|of| of.with_tokens(position(&of.tokens))).collect());
        let packed = Packed {
            nodes: nodes.collect::<Result<_>>()?,
            digest: NodeId::of_list(&Vec::from_iter(order.iter().copied().cloned())).to_string(),
            outputs: outputs.collect(),
            values: self.values.iter().map(|(name, of)| (name.clone(), position(of))).collect(),
            vocabularies: vocabularies.collect(),
            asset_keys: self.asset_keys.clone(),
            filters: self.filters.iter().map(position).collect(),
            previous: postcard::to_stdvec(&previous).map_err(damaged)?,
        };
        Ok((serde_json::to_vec(&packed).map_err(damaged)?, constants))
    }

    /// The pipeline that was [packed](Self::pack). If it [calls functions](Self::calls_functions),
    /// they are taken from `traced`, a new trace of the same preprocessing function.
    pub fn unpack(graph: &[u8], constants: &[u8], traced: &Self) -> Result<Self> {
        let (packed, traced): (Packed, _) =
            (serde_json::from_slice(graph).map_err(damaged)?, traced.roots());
        let nodes = restore(packed.nodes, constants, &traced)?;
        if NodeId::of_list(&nodes).to_string() != packed.digest {
            return Err(damaged("its nodes have other hashes"));
        }
        external::bind(&nodes, &traced)?;

        let node = |position| earlier(&nodes, position);
        let optional = |position: Option<usize>| position.map(node).transpose();
        let mut pipeline = Self::default();
        for PackedOutput { name, node: at, layout, ids, sparse_sizes } in packed.outputs {
            let ids = ids.map(|[min, max]| node(min).and_then(|min| Ok([min, node(max)?])));
            let sparse_sizes = sparse_sizes.into_iter().map(optional).collect::<Result<_>>()?;
            let (node, ids) = (node(at)?, ids.transpose()?);
            pipeline.output_names.insert(name.clone());
            pipeline.outputs.push(TracedOutput { name, node, layout, ids, sparse_sizes });
        }
        for (name, at) in packed.values {
            pipeline.values.insert(name, node(at)?);
        }
        for (name, (tokens, scores, format)) in packed.vocabularies {
            let file = VocabularyFile { tokens: node(tokens)?, scores: optional(scores)?, format };
            pipeline.vocabularies.insert(name, file);
        }
        pipeline.asset_keys = packed.asset_keys;
        pipeline.filters = all_earlier(&nodes, &packed.filters)?;
        let previous: Option<Vec<Earlier<usize>>> =
            postcard::from_bytes(&packed.previous).map_err(damaged)?;
        let with_nodes = |of: &Earlier<usize>| node(of.tokens).map(|tokens| of.with_tokens(tokens));
        pipeline.numbering.previous =
            previous.map(|all| all.iter().map(with_nodes).collect()).transpose()?;
        Ok(pipeline)
    }
}

fn restore(packed: Vec<PackedNode>, constants: &[u8], traced: &[Node]) -> Result<Vec<Node>> {
    let live = fitted_analyses(traced).map(|(_, of)| (of.id.to_string(), &of.analyzer));
    let (live, mut nodes) = (live.collect::<HashMap<_, _>>(), Vec::with_capacity(packed.len()));
    for node in packed {
        let node = match node {
            PackedNode::Saved(saved) => saved.restore(&nodes, constants)?,
            PackedNode::Analyze { id, mut analyzer, output, inputs, origin } => {
                if !analyzer.can_be_saved() {
                    let Some(&own) = live.get(&id) else {
                        bail!(Usage, "the function gave a worker other analyzers than the driver");
                    };
                    analyzer = own.clone();
                }
                let inputs = all_earlier(&nodes, &inputs)?;
                earlier(&Origin::scope(origin, || Node::analyze(analyzer, &inputs))?, output)?
            }
        };
        nodes.push(node);
    }
    Ok(nodes)
}

fn damaged(cause: impl std::fmt::Display) -> crate::Error {
    error!(Internal, "a pipeline cannot be sent to another process: {cause}")
}
