//! Columns that are wanted of one dataset, and the scans that must come before them.

use std::slice;

use foldhash::{HashMap, HashSet};

use super::{GroupFold, Rollup};
use crate::graph::{Grain, NodeId, input_fields, inputs_first, substitute};
use crate::plan::{Analyses, Analyzed, analyses, results_by_node};
use crate::{Node, Result};

/// Some fitted columns of one grain, over the rows that some conditions keep.
#[derive(Clone, Debug)]
pub struct Query {
    /// Each sees only the rows that those before it keep.
    pub filters: Vec<Node>,
    /// They see only the rows that all the filters keep.
    pub columns: Vec<Node>,
}

/// A scan of the dataset that a [`Query`] waits for. What it reads is another query.
pub enum Step {
    /// Its results go to [`Query::put_values`].
    Analyze(Analyses),
    /// Its columns join the data or replace it, which [`Query::put_columns`] is told.
    RollUp(Rollup),
}

impl Query {
    /// The next scan, unless every filter and column now works row by row.
    ///
    /// Values come first, since they may be of any grouping. Broadcasts come next, while the rows
    /// are still there, and last the folds that make one row of each group.
    pub fn next_step(&self) -> Result<Option<Step>> {
        let (filters, nodes) = match self.open_filter() {
            Some(at) => (&self.filters[..at], slice::from_ref(&self.filters[at])),
            None => (&self.filters[..], &self.columns[..]),
        };
        let values = innermost(nodes, Node::is_per_dataset);
        if let Some(first) = Analyses::by_grain(analyses(values), filters)?.into_iter().next() {
            return Ok(Some(Step::Analyze(first)));
        }
        let kind =
            |node: &Node| (node.grain(), GroupFold::grouping(GroupFold::keys(node.inputs())));
        let folds = innermost(nodes, |node| GroupFold::of(node).is_some());
        let Some(first) = folds.iter().min_by_key(|node| node.grain() != Grain::Rows) else {
            return Ok(None);
        };
        let folds = folds.iter().copied().filter(|node| kind(node) == kind(first));
        let read = input_fields(self.filters.iter().chain(&self.columns));
        let taken = read.into_iter().map(|field| field.name).collect();
        Ok(Some(Step::RollUp(Rollup::new(folds.cloned().collect(), filters, taken))))
    }

    /// Ends a [`Step::Analyze`].
    pub fn put_values(&mut self, results: &[Analyzed]) -> Result<()> {
        self.replace(results_by_node(results))
    }

    /// Ends a [`Step::RollUp`].
    pub fn put_columns(&mut self, rollup: &Rollup) -> Result<()> {
        let columns = rollup.folds.iter().zip(&rollup.fields);
        let columns = columns.map(|(fold, field)| Ok((fold.id(), Node::input(field)?)));
        let columns: HashMap<NodeId, Node> = columns.collect::<Result<_>>()?;
        self.replace(|node| columns.get(&node.id()).cloned())?;
        if !rollup.is_broadcast {
            self.filters.clear();
        }
        Ok(())
    }

    /// The first filter that waits for a step. Those after it, and the columns, see other rows than
    /// it does, so they share none of its results.
    fn open_filter(&self) -> Option<usize> {
        self.filters.iter().position(Node::needs_dataset)
    }

    fn replace(&mut self, replacement: impl FnMut(&Node) -> Option<Node>) -> Result<()> {
        let nodes = match self.open_filter() {
            Some(at) => slice::from_mut(&mut self.filters[at]),
            None => &mut self.columns[..],
        };
        let rebuilt = substitute(nodes, replacement)?;
        nodes.clone_from_slice(&rebuilt);
        Ok(())
    }
}

/// The nodes behind `roots` that are wanted, and that are computed from no other such node.
fn innermost(roots: &[Node], is_wanted: impl Fn(&Node) -> bool) -> Vec<&Node> {
    let (mut found, mut waiting) = (Vec::new(), HashSet::default());
    for node in inputs_first(roots) {
        let waits = node.inputs().iter().any(|input| waiting.contains(&input.id()));
        if waits || is_wanted(node) {
            waiting.insert(node.id());
            found.extend((!waits).then_some(node));
        }
    }
    found
}
