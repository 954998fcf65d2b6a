//! Visiting and rewriting all that some nodes reach, without recursion.

use foldhash::{HashMap, HashSet};

use super::{Node, NodeId};
use crate::{Field, Result};

/// Every distinct node that `roots` reach, each after its inputs.
///
/// The order is depth-first, so the steps of one feature stay together, and its data in cache.
pub fn inputs_first<'a>(roots: impl IntoIterator<Item = &'a Node>) -> Vec<&'a Node> {
    inputs_first_within(roots, |_| true)
}

/// [`inputs_first`], going on to the inputs only of the nodes that are `within` some region.
pub(crate) fn inputs_first_within<'a>(
    roots: impl IntoIterator<Item = &'a Node>,
    within: impl Fn(&Node) -> bool,
) -> Vec<&'a Node> {
    let (mut order, mut seen, mut stack) = (Vec::new(), HashSet::default(), Vec::new());
    let visit = |node: &'a Node| (node, if within(node) { node.inputs() } else { &[] }.iter());
    for root in roots {
        if seen.insert(root.id()) {
            stack.push(visit(root));
        }
        while let Some((node, remaining)) = stack.last_mut() {
            match remaining.find(|input| seen.insert(input.id())) {
                Some(input) => stack.push(visit(input)),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order
}

/// The raw columns that `roots` depend on, by name.
pub fn input_fields<'a>(roots: impl IntoIterator<Item = &'a Node>) -> Vec<Field> {
    let field = |node: &Node| Some(Field::new(node.input_name()?, node.ty().clone()));
    let mut fields: Vec<Field> = inputs_first(roots).into_iter().filter_map(field).collect();
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    fields
}

/// Replaces some nodes and rebuilds all that depends on them, which infers types again and folds
/// constants. Returns the new form of each of `roots`.
pub fn substitute(
    roots: &[Node],
    mut replacement: impl FnMut(&Node) -> Option<Node>,
) -> Result<Vec<Node>> {
    let mut changed: HashMap<NodeId, Node> = HashMap::default();
    let current = |changed: &HashMap<NodeId, Node>, nodes: &[Node]| -> Vec<Node> {
        nodes.iter().map(|node| changed.get(&node.id()).unwrap_or(node).clone()).collect()
    };
    for node in inputs_first(roots) {
        if let Some(new) = replacement(node) {
            changed.insert(node.id(), new);
        } else if node.inputs().iter().any(|input| changed.contains_key(&input.id())) {
            let rebuilt = node.with_inputs(&current(&changed, node.inputs()))?;
            changed.insert(node.id(), rebuilt);
        }
    }
    Ok(current(&changed, roots))
}

/// The new form of `root`, where `rebuild` makes each node from its inputs. Those `within` a region
/// get their new inputs, and those at its edge their old ones; nothing beyond is visited.
pub(crate) fn rebuild_within(
    root: &Node,
    within: impl Fn(&Node) -> bool,
    rebuild: impl Fn(&Node, &[Node]) -> Result<Node>,
) -> Result<Node> {
    let mut rebuilt: HashMap<NodeId, Node> = HashMap::default();
    for node in inputs_first_within([root], &within) {
        let current = |old: &Node| if within(node) { &rebuilt[&old.id()] } else { old }.clone();
        let inputs: Vec<Node> = node.inputs().iter().map(current).collect();
        rebuilt.insert(node.id(), rebuild(node, &inputs)?);
    }
    Ok(rebuilt[&root.id()].clone())
}
