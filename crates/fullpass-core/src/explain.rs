//! What a pipeline reads, fits and gives, for people to look at.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::dataset::GroupFold;
use crate::graph::{Analysis, NodeId, input_fields, inputs_first_within};
use crate::plan::{analyses, fitted_analyses};
use crate::{Field, Node, Origin, Output, Pipeline, Result, Value};

/// The passes of a fit and the columns of the transform. It displays as `fullpass explain`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The scans that fitting takes, in order.
    pub passes: Vec<PassSummary>,
    /// The filters, groups and values that each dataset is given anew, and that are never saved.
    pub per_dataset: Vec<AnalyzerSummary>,
    /// The raw columns that transforming reads.
    pub inputs: Vec<Field>,
    /// The transformed columns.
    pub outputs: Vec<Output>,
}

/// One scan of the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PassSummary {
    /// The raw columns that it reads.
    pub columns: BTreeSet<String>,
    /// The analyzers that it runs.
    pub analyzers: Vec<AnalyzerSummary>,
}

/// One analyzer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AnalyzerSummary {
    /// What kind of analyzer it is.
    pub name: String,
    /// The raw columns that it reads.
    pub columns: Vec<String>,
    /// The user's line that asked for it.
    pub origin: Option<Origin>,
    /// What it found, as text with long lists cut short. Empty until it has run.
    pub results: Vec<String>,
}

impl Pipeline {
    /// Describes the fit that this pipeline will take.
    pub fn explain(&self) -> Result<Explanation> {
        let mut passes = Vec::new();
        for (filters, roots) in self.stages() {
            let mut by_depth: Vec<Vec<AnalyzerSummary>> = Vec::new();
            for (node, analysis) in fitted_analyses(&roots) {
                by_depth.resize_with(by_depth.len().max(node.depth()), Vec::new);
                by_depth[node.depth() - 1].push(AnalyzerSummary::of(node, analysis));
            }
            passes.extend(by_depth.into_iter().map(|pass| PassSummary::of(pass, filters)));
        }
        let Pipeline { outputs, filters, .. } = self.clone().for_serving()?;
        let served: Vec<Node> = outputs.into_iter().map(|output| output.node).collect();
        Ok(Explanation {
            passes,
            per_dataset: per_dataset_work(&filters, &served),
            inputs: row_inputs(served.iter().chain(&filters)),
            outputs: self.outputs.iter().map(|output| output.describe()).collect::<Result<_>>()?,
        })
    }
}

/// The raw columns that `nodes` will read once the analyzers before them have run.
pub(crate) fn row_inputs<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<Field> {
    let mut pending: Vec<&Node> = nodes.into_iter().collect();
    let (mut seen, mut leaves) = (foldhash::HashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        if (!node.is_constant() || node.needs_dataset()) && seen.insert(node.id()) {
            pending.extend(node.inputs());
            leaves.extend(node.inputs().is_empty().then_some(node));
        }
    }
    input_fields(leaves)
}

/// Describes `filters`, and the groups and per-dataset values behind them and `outputs`.
pub(crate) fn per_dataset_work(filters: &[Node], outputs: &[Node]) -> Vec<AnalyzerSummary> {
    let behind = inputs_first_within(filters.iter().chain(outputs), Node::needs_dataset);
    let mut seen = foldhash::HashSet::default();
    let folds = behind.iter().filter(|node| GroupFold::of(node).is_some());
    let groupings = folds.filter_map(|node| {
        let keys = GroupFold::keys(node.inputs());
        seen.insert(NodeId::of_list(keys)).then(|| AnalyzerSummary::new("group_by", node, keys))
    });
    let filters = filters.iter().map(|node| AnalyzerSummary::new("filter", node, [node]));
    let mut work: Vec<_> = filters.chain(groupings).collect();
    let values = analyses(behind).filter(|(_, analysis)| analysis.is_per_dataset);
    work.extend(values.map(|(node, analysis)| AnalyzerSummary::of(node, analysis)));
    work
}

impl PassSummary {
    pub(crate) fn of(
        analyzers: impl IntoIterator<Item = AnalyzerSummary>,
        filters: &[Node],
    ) -> Self {
        let mut analyzers: Vec<_> = analyzers.into_iter().collect();
        analyzers.sort_by(|a, b| (&a.columns, &a.name).cmp(&(&b.columns, &b.name)));
        let analyzed = analyzers.iter().flat_map(|analyzer| analyzer.columns.clone());
        let filtered = row_inputs(filters).into_iter().map(|field| field.name);
        Self { columns: analyzed.chain(filtered).collect(), analyzers }
    }
}

impl AnalyzerSummary {
    pub(crate) fn of(node: &Node, analysis: &Analysis) -> Self {
        Self::new(analysis.analyzer.typetag_name(), node, node.inputs())
    }

    fn new<'a>(name: &str, node: &Node, read: impl IntoIterator<Item = &'a Node>) -> Self {
        Self {
            name: name.to_owned(),
            columns: row_inputs(read).into_iter().map(|field| field.name).collect(),
            origin: node.origin().cloned(),
            results: Vec::new(),
        }
    }

    /// What a warning is about.
    pub(crate) fn subject(&self) -> String {
        format!("column '{}'", self.columns.join("', '"))
    }

    pub(crate) fn record(&mut self, names: &[&str], outputs: &[Node]) {
        let shown = outputs.iter().map(preview);
        self.results = match names {
            [] => shown.collect(),
            _ => names
                .iter()
                .zip(shown)
                .filter(|(name, _)| !name.is_empty())
                .map(|(name, value)| format!("{name} = {value}"))
                .collect(),
        };
    }
}

/// A constant as text, reading no more of a long list than is shown.
fn preview(constant: &Node) -> String {
    const SHOWN: usize = 10;
    let Some(value) = constant.value() else { return String::new() };
    match value.shape.axes.first().map(|axis| axis.range(0).len()) {
        Some(length) if length > SHOWN => {
            let items = (0..SHOWN).map(|item| value.item(constant.dtype(), 1, item));
            format!("{} of {length}", Value::List(items.collect()))
        }
        _ => value.row(constant.dtype(), 0).to_string(),
    }
}

impl fmt::Display for AnalyzerSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.name, self.columns.join(", "))?;
        self.origin.iter().try_for_each(|origin| write!(f, " at {origin}"))?;
        self.results.iter().try_for_each(|result| write!(f, "\n      {result}"))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, pass) in (1..).zip(&self.passes) {
            let columns: Vec<&str> = pass.columns.iter().map(String::as_str).collect();
            writeln!(f, "pass {number} reads {}", columns.join(", "))?;
            pass.analyzers.iter().try_for_each(|analyzer| writeln!(f, "  {analyzer}"))?;
        }
        if !self.per_dataset.is_empty() {
            writeln!(f, "each dataset has its own")?;
            self.per_dataset.iter().try_for_each(|work| writeln!(f, "  {work}"))?;
        }
        writeln!(f, "the transform reads")?;
        self.inputs.iter().try_for_each(|field| writeln!(f, "  {}: {}", field.name, field.ty))?;
        write!(f, "and gives")?;
        for output in &self.outputs {
            write!(f, "\n  {}: {}", output.field.name, output.field.ty)?;
            output.ids.iter().try_for_each(|[min, max]| write!(f, ", ids {min} to {max}"))?;
        }
        Ok(())
    }
}
