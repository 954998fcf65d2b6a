//! Fitting as a sequence of passes.
//!
//! A pass runs every analyzer that waits on no other, in one scan of only the columns that they
//! need. Its results replace those analyzers in the graph, which may free more. How rows reach
//! the analyzers is the runner's business.
//!
//! The analyzers of a filter's condition see more rows than those after it, so each condition is
//! fitted on its own, before all the rest.

mod analyzer;

use foldhash::HashSet;

use crate::dataset::Query;
use crate::explain::PassSummary;
use crate::graph::{Analysis, Grain, NodeId, NodeKind, inputs_first, substitute};
use crate::program::blame;
use crate::{Dim, FittedTransform, Node, Pipeline, Program, Result, error};
pub(crate) use analyzer::results_by_node;
pub use analyzer::{Analyzed, PlannedAnalyzer};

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
    /// The conditions that a row must meet before the program sees it, in order.
    pub filters: Vec<Node>,
    /// Further analyzers, whose inputs or filters need each split as a whole.
    pub of_datasets: Vec<Analyses>,
}

/// Analyzers that read the same rows, or the same groups.
pub struct Analyses {
    /// The inputs of all the analyzers.
    pub operands: Query,
    /// The analyzers, each run once.
    pub analyzers: Vec<PlannedAnalyzer>,
}

impl Fit {
    /// Begins to fit `pipeline`.
    pub fn new(pipeline: Pipeline) -> Result<Self> {
        Ok(Self { pipeline: pipeline.numbered()?, finished: Vec::new() })
    }

    /// The most passes that can still be needed.
    pub fn passes_left(&self) -> usize {
        self.pipeline.stages().filter_map(|(_, roots)| roots.iter().map(Node::depth).max()).sum()
    }

    /// A hash of all that is known so far, and of all that is left to do.
    pub fn digest(&self) -> NodeId {
        NodeId::of_list(&self.pipeline.roots())
    }

    /// Plans the next pass, unless every analyzer has run.
    pub fn next_pass(&self) -> Result<Option<Pass>> {
        let is_open = |roots: &[Node]| roots.iter().any(|root| root.depth() > 0);
        let Some((filters, roots)) = self.pipeline.stages().find(|(_, roots)| is_open(roots))
        else {
            return Ok(None);
        };
        let ready = fitted_analyses(&roots).filter(|(node, _)| node.depth() == 1);
        let (of_datasets, of_rows): (Vec<_>, Vec<_>) = ready
            .partition(|(node, _)| filters.iter().chain(node.inputs()).any(Node::needs_dataset));
        of_datasets.iter().try_for_each(|(node, _)| check_startable(node))?;
        let of_datasets = Analyses::by_grain(of_datasets, filters)?;
        Ok(Some(Pass { of_datasets, ..Analyses::new(of_rows, filters).compile()? }))
    }

    /// Puts the results of a pass in place of its analyzers.
    pub fn end_pass(&mut self, results: Vec<Analyzed>) -> Result<()> {
        let filters = &mut self.pipeline.filters;
        let fitted = filters.iter().take_while(|filter| filter.depth() == 0).count();
        match filters.get_mut(fitted..=fitted) {
            Some(open) => open[0] = substitute(open, results_by_node(&results))?.remove(0),
            None => self.pipeline.substitute(results_by_node(&results))?,
        }
        let analyzers = results.into_iter().map(|result| result.summary);
        self.finished.push(PassSummary::of(analyzers, &self.pipeline.filters[..fitted]));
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

/// One of `nodes` for each distinct analysis among them.
pub(crate) fn analyses(nodes: Vec<&Node>) -> impl Iterator<Item = (&Node, &Analysis)> {
    let mut seen = HashSet::default();
    nodes.into_iter().filter_map(move |node| match node.kind() {
        NodeKind::Analyze(analysis) if seen.insert(analysis.id) => Some((node, analysis)),
        _ => None,
    })
}

/// One node for each distinct analysis that the fit of `roots` runs.
pub(crate) fn fitted_analyses(roots: &[Node]) -> impl Iterator<Item = (&Node, &Analysis)> {
    analyses(inputs_first(roots)).filter(|(_, analysis)| !analysis.is_per_dataset)
}

/// One state covers every split, so its sizes and parameters cannot be those of any one.
fn check_startable(node: &Node) -> Result<()> {
    let varies = |input: &Node| {
        input.needs_dataset() && (input.is_constant() || input.ty().dims.contains(&Dim::Fitted))
    };
    if node.inputs().iter().any(varies) {
        let error =
            error!(Graph, "a fitted analyzer cannot take a size or option from per_dataset");
        return Err(blame(error, node));
    }
    Ok(())
}

impl Analyses {
    fn new<'a>(
        analyses: impl IntoIterator<Item = (&'a Node, &'a Analysis)>,
        filters: &[Node],
    ) -> Self {
        let (mut columns, mut analyzers) = (Vec::new(), Vec::new());
        for (node, analysis) in analyses {
            let (start, node, analysis) = (columns.len(), node.clone(), analysis.clone());
            columns.extend_from_slice(node.inputs());
            analyzers.push(PlannedAnalyzer { node, analysis, operands: start..columns.len() });
        }
        Self { operands: Query { filters: filters.to_vec(), columns }, analyzers }
    }

    /// All of `analyses`, in as few scans as their grains allow.
    pub(crate) fn by_grain<'a>(
        analyses: impl IntoIterator<Item = (&'a Node, &'a Analysis)>,
        filters: &[Node],
    ) -> Result<Vec<Self>> {
        let mut scans: Vec<(Grain, Vec<_>)> = Vec::new();
        for (node, analysis) in analyses {
            let grain = Grain::of(node.inputs())?;
            match scans.iter_mut().find(|(known, _)| *known == grain) {
                Some((_, members)) => members.push((node, analysis)),
                None => scans.push((grain, vec![(node, analysis)])),
            }
        }
        Ok(scans.into_iter().map(|(_, members)| Self::new(members, filters)).collect())
    }

    fn compile(self) -> Result<Pass> {
        let Self { operands: Query { filters, columns }, analyzers } = self;
        Ok(Pass {
            program: Program::compile(&columns)?,
            analyzers,
            filters,
            of_datasets: Vec::new(),
        })
    }
}

impl Pass {
    /// The analyzers at `positions` alone, with a program that computes only what they need.
    pub fn only(&self, positions: &[usize]) -> Result<Self> {
        let chosen = positions.iter().map(|&at| &self.analyzers[at]);
        Analyses::new(chosen.map(|of| (&of.node, &of.analysis)), &self.filters).compile()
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
