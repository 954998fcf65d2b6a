//! Which of the nodes behind an output vary with the one that is sought.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::Node;
use crate::graph::{NodeId, Property, inputs_first};

pub struct Varying<'a> {
    /// Each after its inputs.
    nodes: Vec<&'a Node>,
    positions: HashMap<NodeId, usize>,
}

impl<'a> Varying<'a> {
    /// The nodes between `goal` and `root`. To take a shape from one is not to vary with it.
    pub fn between(goal: &Node, root: &'a Node) -> Self {
        let mut varying = Self { nodes: Vec::new(), positions: HashMap::default() };
        for node in inputs_first([root]) {
            if node.id() == goal.id() || varying.operands(node).next().is_some() {
                varying.positions.insert(node.id(), varying.nodes.len());
                varying.nodes.push(node);
            }
        }
        varying
    }

    pub fn contains(&self, node: &Node) -> bool {
        self.positions.contains_key(&node.id())
    }

    /// The positions of the inputs through which `node` varies.
    pub fn operands(&self, node: &Node) -> impl Iterator<Item = usize> {
        let count = match Property::of(node) {
            Some(Property::Stretches) => 1,
            _ => node.inputs().len(),
        };
        (0..count).filter(|&at| self.contains(&node.inputs()[at]))
    }

    /// The last node that every path from the goal to `node` passes through, and then the nodes
    /// on those paths from there to `node`, each after its inputs.
    pub fn region(&self, node: &'a Node) -> (&'a Node, Vec<&'a Node>) {
        let (mut paths, mut region, mut last) = (BTreeSet::new(), Vec::new(), node);
        while region.is_empty() || !paths.is_empty() {
            region.push(last);
            paths.extend(self.operands(last).map(|at| self.positions[&last.inputs()[at].id()]));
            last = self.nodes[paths.pop_last().unwrap_or(0)];
        }
        region.reverse();
        (last, region)
    }
}

/// The raw columns behind `root`, not looking past any node for which `stop` holds.
pub fn raw_columns(root: &Node, stop: impl Fn(&Node) -> bool) -> Vec<&str> {
    let (mut pending, mut seen, mut names) = (vec![root], HashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        if !stop(node) && seen.insert(node.id()) {
            pending.extend(node.inputs());
            names.extend(node.input_name());
        }
    }
    names
}
