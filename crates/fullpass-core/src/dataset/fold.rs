//! The one primitive that reduces the rows of each group.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::reduction::Reduction;
use crate::graph::{Grain, Kernel, NodeId, NodeKind, Operator};
use crate::{Node, Result, Type, bail};

/// Reduces its first input over the rows that agree in all its other inputs, which are the keys.
///
/// It has no kernel: a [`Rollup`](super::Rollup) computes it, and a column takes its place.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupFold {
    pub(super) reduction: Reduction,
    /// Whether each row gets its group's result, rather than each group becoming one row.
    pub(super) is_broadcast: bool,
}

impl GroupFold {
    /// The fold that gives `node`.
    pub(crate) fn of(node: &Node) -> Option<&Self> {
        match node.kind() {
            NodeKind::Apply(operator) => operator.as_group_fold(),
            _ => None,
        }
    }

    /// The keys among the `inputs` of a fold.
    pub(crate) fn keys(inputs: &[Node]) -> &[Node] {
        &inputs[1..]
    }

    /// The grain of the groups that `keys` make.
    pub(crate) fn grouping(keys: &[Node]) -> Grain {
        Grain::Groups(NodeId::of_list(keys))
    }

    /// The grain of the result, if it is not that of the `inputs`.
    pub(crate) fn grain(&self, inputs: &[Node]) -> Option<Grain> {
        (!self.is_broadcast).then(|| Self::grouping(Self::keys(inputs)))
    }

    pub(super) fn apply(self, inputs: &[Node]) -> Result<Node> {
        Node::apply(Arc::new(self), inputs)
    }
}

#[typetag::serde(name = "group_fold")]
impl Operator for GroupFold {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let Some((x, keys @ [_, ..])) = inputs.split_first() else {
            bail!(Graph, "a group needs a column to reduce, and at least one key");
        };
        if inputs.iter().any(Node::is_constant) {
            bail!(Graph, "a constant must be repeated in every row before it is grouped");
        }
        if let Some(key) = keys.iter().find(|key| key.ty().values_per_row() != Some(1)) {
            bail!(Graph, "a key must be one value for each row, not {}", key.ty());
        }
        self.reduction.output_type(x.ty())
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        bail!(Internal, "the groups of the dataset have not been found")
    }

    fn as_group_fold(&self) -> Option<&GroupFold> {
        Some(self)
    }
}
