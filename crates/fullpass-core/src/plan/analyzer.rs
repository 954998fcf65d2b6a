//! One analyzer of a pass, from its first state to the constants that take its place.

use std::ops::Range;

use foldhash::HashMap;

use crate::explain::AnalyzerSummary;
use crate::graph::{Analysis, AnyAccumulator, Merging, NodeId, NodeKind};
use crate::program::blame;
use crate::{Error, Node, Result, Tensor, Type, error};

/// One analyzer within a pass.
pub struct PlannedAnalyzer {
    pub(super) node: Node,
    pub(super) analysis: Analysis,
    pub(super) operands: Range<usize>,
}

/// What one analyzer found.
pub struct Analyzed {
    id: NodeId,
    outputs: Vec<Node>,
    pub(super) summary: AnalyzerSummary,
    /// What the user should be told, naming the columns.
    pub warning: Option<String>,
}

impl PlannedAnalyzer {
    /// One of the analyzer's outputs.
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// What a runner must do for the result to be the same on every run.
    pub fn merging(&self) -> Merging {
        self.analysis.analyzer.merging(self.node.inputs())
    }

    /// The state after no rows.
    pub fn start(&self) -> Result<Box<dyn AnyAccumulator>> {
        self.analysis.analyzer.accumulator(self.node.inputs()).map_err(|error| self.blame(error))
    }

    /// Adds a batch to `state`, given all the outputs of the pass's program.
    pub fn update(&self, state: &mut dyn AnyAccumulator, computed: &[&Tensor]) -> Result<()> {
        state.update_any(&computed[self.operands.clone()]).map_err(|error| self.blame(error))
    }

    /// Turns the state after all the rows into constants.
    pub fn finish(&self, state: Box<dyn AnyAccumulator>) -> Result<Analyzed> {
        let mut summary = AnalyzerSummary::of(&self.node, &self.analysis);
        let warning = state.warning_any().map(|warning| format!("{} {warning}", summary.subject()));
        let types = self.analysis.analyzer.output_types(self.node.inputs())?;
        let values = state.finish_any().map_err(|error| self.blame(error))?;
        let outputs = types.iter().zip(values).map(|(ty, value)| Node::constant(ty.dtype, value));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        summary.record(self.analysis.analyzer.output_names(), &outputs);
        Ok(Analyzed { id: self.analysis.id, outputs, summary, warning })
    }

    /// See [`Accumulator::prune`](crate::graph::Accumulator::prune).
    pub fn prune(&self, state: &mut dyn AnyAccumulator) -> Result<()> {
        state.prune_any().map_err(|error| self.blame(error))
    }

    /// This analyzer's result, as another process [packed](Analyzed::pack) it.
    pub fn unpack(&self, bytes: &[u8]) -> Result<Analyzed> {
        let damaged = || error!(Data, "an analyzer's result is damaged");
        let (json, mut rest) = postcard::take_from_bytes(bytes).map_err(|_| damaged())?;
        let (summary, warning, types): (_, _, Vec<(Type, usize)>) =
            serde_json::from_str(json).map_err(|_| damaged())?;
        let outputs = types.into_iter().map(|(ty, length)| {
            let bytes = rest.split_off(..length).ok_or_else(damaged)?;
            Node::constant(ty.dtype, Tensor::decode_constant(&ty, bytes)?)
        });
        let outputs = outputs.collect::<Result<_>>()?;
        Ok(Analyzed { id: self.analysis.id, outputs, summary, warning })
    }

    fn blame(&self, error: Error) -> Error {
        blame(error, &self.node)
    }
}

impl Analyzed {
    /// The result as bytes, for another process that runs the same pass.
    pub fn pack(&self) -> Result<Vec<u8>> {
        let (mut types, mut constants) = (Vec::new(), Vec::new());
        for output in &self.outputs {
            let start = constants.len();
            output.fitted_value()?.encode_constant(output.ty(), &mut constants);
            types.push((output.ty(), constants.len() - start));
        }
        let json = serde_json::json!([self.summary, self.warning, types]).to_string();
        let head = postcard::to_stdvec(&json).map_err(|cause| error!(Internal, "{cause}"))?;
        Ok([head, constants].concat())
    }
}

/// Gives the constant that takes the place of a node, if it is among `results`.
pub(crate) fn results_by_node(results: &[Analyzed]) -> impl Fn(&Node) -> Option<Node> {
    let by_id: HashMap<NodeId, &Analyzed> = results.iter().map(|r| (r.id, r)).collect();
    move |node| match node.kind() {
        NodeKind::Analyze(analysis) => {
            by_id.get(&analysis.id).map(|result| result.outputs[analysis.output].clone())
        }
        _ => None,
    }
}
