//! Comparing how two fits compute an output, which finds the fitted values that have no name.

use foldhash::HashSet;
use serde_json::Value as Json;

use super::{Difference, changed};
use crate::graph::{Analysis, NodeId, NodeKind, Operator, inputs_first, inputs_first_within};
use crate::{FittedTransform, Node};

impl Difference {
    /// Walks both graphs side by side for as long as they take the same steps.
    pub(super) fn steps(&mut self, subject: &str, roots: [&Node; 2], fits: [&FittedTransform; 2]) {
        let (mut pending, mut seen, mut found) = (vec![roots], HashSet::default(), Vec::new());
        let positions = table_positions(roots[1]);
        while let Some([old, new]) = pending.pop() {
            if old.id() == new.id() || !seen.insert((old.id(), new.id())) {
                continue;
            }
            let step = match (old.kind(), new.kind()) {
                (NodeKind::Input(old), NodeKind::Input(new)) if old == new => continue,
                (NodeKind::Analyze(a), NodeKind::Analyze(b))
                    if description(a) == description(b) =>
                {
                    pending.extend(old.inputs().iter().zip(new.inputs()).map(|(a, b)| [a, b]));
                    continue;
                }
                (NodeKind::Apply(a), NodeKind::Apply(b))
                    if old.inputs().len() == new.inputs().len()
                        && parameters(&**a) == parameters(&**b) =>
                {
                    &**b
                }
                _ => {
                    let description =
                        format!("computed differently: {} -> {}", name(old), name(new));
                    return self.note(subject, description, true);
                }
            };
            let gives_ids = new.id() == roots[1].id() || !positions.contains(&new.id());
            for (a, b) in old.inputs().iter().zip(new.inputs()).filter(|(a, b)| a.id() != b.id()) {
                let is_keys = step.typetag_name() == "lookup" && b.id() == new.inputs()[1].id();
                if a.value().is_none() || b.value().is_none() {
                    pending.push([a, b]);
                } else if is_keys && is_learned(a, fits[0]) && is_learned(b, fits[1]) {
                    // It is reported with the vocabularies.
                } else if is_keys && gives_ids {
                    self.tokens(subject, a, b);
                    if a.ty().dims != b.ty().dims && has_buckets(step) {
                        self.note(subject, "OOV buckets moved".into(), true);
                    }
                } else if seen.insert((a.id(), b.id())) {
                    let renumbers = match step.typetag_name() {
                        "hash_bucket" => true,
                        "bucket" => gives_ids && a.ty().dims != b.ty().dims,
                        _ => false,
                    };
                    found.push((format!("{} {}", role(step, is_keys), changed(a, b)), renumbers));
                }
            }
        }
        for (description, is_breaking) in found.into_iter().rev() {
            self.note(subject, description, is_breaking);
        }
    }
}

/// The nodes behind `root` that only find a place in a table. A model never sees those as ids.
fn table_positions(root: &Node) -> HashSet<NodeId> {
    let is = |node: &Node, names: &[&str]| match node.kind() {
        NodeKind::Apply(step) => names.contains(&step.typetag_name()),
        _ => false,
    };
    let gathers = inputs_first([root]).into_iter().filter(|node| is(node, &["gather"]));
    let indices = gathers.map(|gather| &gather.inputs()[1]);
    let behind = inputs_first_within(indices, |node| !is(node, &["lookup", "bucket"]));
    behind.into_iter().map(Node::id).collect()
}

fn has_buckets(lookup: &dyn Operator) -> bool {
    parameters(lookup).is_some_and(|step| step.pointer("/unknown/buckets").is_some())
}

fn is_learned(tokens: &Node, fit: &FittedTransform) -> bool {
    fit.learned().iter().any(|learned| learned.tokens.id() == tokens.id())
}

/// An operator and its parameters, but for where its buckets begin: that goes with a vocabulary.
fn parameters(operator: &dyn Operator) -> Option<Json> {
    let mut step = serde_json::to_value(operator).ok()?;
    if let Some(count) = step.pointer("/unknown/buckets_from/count").cloned() {
        step["unknown"] = serde_json::json!({ "buckets": count });
    }
    Some(step)
}

/// A per-dataset analyzer with its parameters, and which of its outputs is meant.
fn description(analysis: &Analysis) -> (Option<Json>, usize) {
    (serde_json::to_value(&analysis.analyzer).ok(), analysis.output)
}

/// What an operator's constant is to the reader.
fn role(operator: &dyn Operator, is_keys: bool) -> String {
    match operator.typetag_name() {
        _ if is_keys => "keys".into(),
        "bucket" => "bucket edges".into(),
        "gather" => "table".into(),
        name => {
            let step = parameters(operator);
            let function = step.as_ref().and_then(|step| step.get("function")?.as_str());
            function.unwrap_or(name).replace('_', " ")
        }
    }
}

fn name(node: &Node) -> String {
    match node.kind() {
        NodeKind::Input(name) => format!("input '{name}'"),
        NodeKind::Apply(operator) => parameters(&**operator).unwrap_or_default().to_string(),
        NodeKind::Analyze(analysis) => format!("per_dataset {}", analysis.analyzer.typetag_name()),
        NodeKind::Constant(_) => "a constant".into(),
    }
}
