//! What a pipeline reads, fits and gives, for people to look at.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::graph::{Analysis, input_fields};
use crate::plan::analyses;
use crate::{Field, Node, Origin, Output, Pipeline, Result, Value};

/// The passes of a fit and the columns of the transform. It displays as `fullpass explain`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The scans that fitting takes, in order.
    pub passes: Vec<PassSummary>,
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
        let roots = self.roots();
        let mut passes: Vec<Vec<AnalyzerSummary>> = Vec::new();
        for (node, analysis) in analyses(&roots) {
            passes.resize_with(passes.len().max(node.depth()), Vec::new);
            passes[node.depth() - 1].push(AnalyzerSummary::of(node, analysis));
        }
        let served = self.clone().for_serving()?;
        Ok(Explanation {
            passes: passes.into_iter().map(PassSummary::of).collect(),
            inputs: row_inputs(served.outputs.iter().map(|output| &output.node)),
            outputs: self.outputs.iter().map(|output| output.describe()).collect::<Result<_>>()?,
        })
    }
}

/// The raw columns that `nodes` will read once the analyzers before them have run.
pub(crate) fn row_inputs<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<Field> {
    let mut pending: Vec<&Node> = nodes.into_iter().collect();
    let (mut seen, mut leaves) = (foldhash::HashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        if !node.is_constant() && seen.insert(node.id()) {
            pending.extend(node.inputs());
            leaves.extend(node.inputs().is_empty().then_some(node));
        }
    }
    input_fields(leaves)
}

impl PassSummary {
    pub(crate) fn of(analyzers: impl IntoIterator<Item = AnalyzerSummary>) -> Self {
        let mut analyzers: Vec<_> = analyzers.into_iter().collect();
        analyzers.sort_by(|a, b| (&a.columns, &a.name).cmp(&(&b.columns, &b.name)));
        let columns = analyzers.iter().flat_map(|analyzer| analyzer.columns.clone()).collect();
        Self { columns, analyzers }
    }
}

impl AnalyzerSummary {
    pub(crate) fn of(node: &Node, analysis: &Analysis) -> Self {
        Self {
            name: analysis.analyzer.typetag_name().to_owned(),
            columns: row_inputs(node.inputs()).into_iter().map(|field| field.name).collect(),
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

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, pass) in (1..).zip(&self.passes) {
            let columns: Vec<&str> = pass.columns.iter().map(String::as_str).collect();
            writeln!(f, "pass {number} reads {}", columns.join(", "))?;
            for analyzer in &pass.analyzers {
                write!(f, "  {}({})", analyzer.name, analyzer.columns.join(", "))?;
                analyzer.origin.iter().try_for_each(|origin| write!(f, " at {origin}"))?;
                writeln!(f)?;
                analyzer.results.iter().try_for_each(|result| writeln!(f, "      {result}"))?;
            }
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
