//! Fitting as a sequence of passes.
//!
//! A pass runs every analyzer that waits on no other, in one scan of only the columns that they
//! need. Its results replace those analyzers in the graph, which may free more. How rows reach
//! the analyzers is the runner's business.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::explain::{AnalyzerSummary, PassSummary};
use crate::graph::{Analysis, AnyAccumulator, Merging, NodeId, NodeKind, inputs_first};
use crate::program::blame;
use crate::{Error, FittedTransform, Node, Pipeline, Program, Result, Tensor};

/// A pipeline on its way to being fitted.
pub struct Fit {
    pipeline: Pipeline,
    finished: Vec<PassSummary>,
}

/// One scan of the data.
pub struct Pass {
    /// Computes the inputs of all the analyzers from raw columns.
    pub program: Program,
    /// The analyzers, each run once however many times it was asked for.
    pub analyzers: Vec<PlannedAnalyzer>,
}

/// One analyzer within a pass.
pub struct PlannedAnalyzer {
    node: Node,
    analysis: Analysis,
    operands: Range<usize>,
}

/// What one analyzer found.
pub struct Analyzed {
    id: NodeId,
    outputs: Vec<Node>,
    summary: AnalyzerSummary,
    /// What the user should be told, naming the columns.
    pub warning: Option<String>,
}

impl Fit {
    /// Begins to fit `pipeline`.
    pub fn new(pipeline: Pipeline) -> Result<Self> {
        Ok(Self { pipeline: pipeline.numbered()?, finished: Vec::new() })
    }

    /// The most passes that can still be needed.
    pub fn passes_left(&self) -> usize {
        self.pipeline.roots().iter().map(Node::depth).max().unwrap_or(0)
    }

    /// Plans the next pass, unless every analyzer has run.
    pub fn next_pass(&self) -> Result<Option<Pass>> {
        let (mut operands, mut analyzers) = (Vec::new(), Vec::new());
        for (node, analysis) in analyses(&self.pipeline.roots()) {
            if node.depth() == 1 {
                let start = operands.len();
                operands.extend_from_slice(node.inputs());
                let (node, analysis) = (node.clone(), analysis.clone());
                analyzers.push(PlannedAnalyzer { node, analysis, operands: start..operands.len() });
            }
        }
        if analyzers.is_empty() {
            return Ok(None);
        }
        Ok(Some(Pass { program: Program::compile(&operands)?, analyzers }))
    }

    /// Puts the results of a pass in place of its analyzers.
    pub fn end_pass(&mut self, results: Vec<Analyzed>) -> Result<()> {
        let by_id: HashMap<NodeId, &Analyzed> = results.iter().map(|r| (r.id, r)).collect();
        self.pipeline.substitute(|node| match node.kind() {
            NodeKind::Analyze(analysis) => {
                by_id.get(&analysis.id).map(|result| result.outputs[analysis.output].clone())
            }
            _ => None,
        })?;
        self.finished.push(PassSummary::of(results.into_iter().map(|result| result.summary)));
        Ok(())
    }

    /// What the user should be told of the vocabularies' ids, once no pass is left.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.pipeline.numbering.warnings()
    }

    /// The fitted transform, once no pass is left. See [`FittedTransform::raw_schema`].
    pub fn finish(self, raw_schema: crate::RawSchema) -> Result<FittedTransform> {
        FittedTransform::in_both_forms(self.pipeline, self.finished, raw_schema)
    }
}

/// One node for each distinct analysis that `roots` reach.
pub(crate) fn analyses(roots: &[Node]) -> impl Iterator<Item = (&Node, &Analysis)> {
    let mut seen = HashSet::default();
    inputs_first(roots).into_iter().filter_map(move |node| match node.kind() {
        NodeKind::Analyze(analysis) if seen.insert(analysis.id) => Some((node, analysis)),
        _ => None,
    })
}

impl Pass {
    /// The analyzers at `positions` alone, with a program that computes only what they need.
    pub fn only(&self, positions: &[usize]) -> Result<Self> {
        let (mut operands, mut analyzers) = (Vec::new(), Vec::new());
        for PlannedAnalyzer { node, analysis, .. } in
            positions.iter().map(|&at| &self.analyzers[at])
        {
            let (start, node, analysis) = (operands.len(), node.clone(), analysis.clone());
            operands.extend_from_slice(node.inputs());
            analyzers.push(PlannedAnalyzer { node, analysis, operands: start..operands.len() });
        }
        Ok(Self { program: Program::compile(&operands)?, analyzers })
    }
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

    fn blame(&self, error: Error) -> Error {
        blame(error, &self.node)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analyzers::{max, mean, var};
    use crate::ops::math::{add, subtract};
    use crate::testing::Table;

    #[test]
    fn a_pass_shares_equal_work_and_reads_only_what_it_needs() -> Result<()> {
        let mut table = Table::default();
        let [x, y, unused] = [(); 3].map(|()| table.column("float32", json!([1])));
        let mut pipeline = Pipeline::default();
        pipeline.output("a", &add(&mean(&x)?, &var(&x)?)?)?.output("unused", &unused)?;
        pipeline.output("b", &max(&subtract(&y, &mean(&x)?)?)?)?;

        let mut fit = Fit::new(pipeline)?;
        assert_eq!(fit.passes_left(), 2);
        for column in ["c0", "c1"] {
            let pass = fit.next_pass()?.unwrap();
            assert_eq!(pass.analyzers.len(), 1);
            assert_eq!(pass.program.inputs().iter().map(|f| &f.name).collect::<Vec<_>>(), [column]);
            fit.end_pass(vec![pass.analyzers[0].finish(pass.analyzers[0].start()?)?])?;
        }
        assert!(fit.next_pass()?.is_none());
        Ok(())
    }

    #[test]
    fn a_very_long_chain_needs_no_stack() -> Result<()> {
        let x = Table::default().column("float32", json!([1]));
        let total = (0..50_000).try_fold(mean(&x)?, |total, _| add(&total, &x))?;
        let mut fit = Fit::new(Pipeline::default().output("total", &total)?.clone())?;
        let analyzer = fit.next_pass()?.unwrap().analyzers.remove(0);
        fit.end_pass(vec![analyzer.finish(analyzer.start()?)?])?;
        assert_eq!(fit.passes_left(), 0);
        Ok(())
    }
}
