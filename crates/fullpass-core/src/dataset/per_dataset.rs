//! Analyzers that run again on each dataset that is transformed.

use crate::graph::{Analysis, NodeKind, rebuild_within};
use crate::{Expr, Node, Result, bail};

/// The constant `x`, as its analyzers find it in each dataset that is transformed. It is never
/// saved.
///
/// What those analyzers read stays as it was fitted. In the sum of a scaled column, the sum is the
/// dataset's own and the scaling is the fit's.
pub fn per_dataset(x: &Expr) -> Result<Expr> {
    if !x.is_constant() || x.value().is_some() {
        bail!(
            Graph,
            "per_dataset takes the result of an analyzer, as in x / per_dataset(sum(x)), not {}",
            if x.is_constant() { "a known value" } else { "a column" }
        );
    }
    let is_computed = |node: &Node| node.is_constant() && matches!(node.kind(), NodeKind::Apply(_));
    let rebuilt = rebuild_within(x, is_computed, |node, inputs| match node.kind() {
        NodeKind::Analyze(Analysis { analyzer, output, .. }) => {
            Node::analyze_per_dataset(analyzer.clone(), inputs, *output)
        }
        // A mark would have the vocabulary remembered for the next fit.
        NodeKind::Apply(operator) if operator.as_mark().is_some() => Ok(inputs[0].clone()),
        _ => node.with_inputs(inputs),
    });
    rebuilt.map(Expr::from)
}
