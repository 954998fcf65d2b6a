//! What code that reads a graph may ask of an operator, so that none has to match on names.

use super::{Node, NodeKind};
use crate::ops::lookup::Unknown;

/// A part that an operator plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// It gives the elements of its first input, repeated if the others have a larger shape.
    Stretches,
    /// It gives its second input where the first holds, and its third elsewhere.
    Chooses,
    /// It tells ordinary values from those that are null, NaN or infinite.
    Flags {
        /// What it gives for the latter.
        missing: bool,
    },
    /// It finds each token of its first input in the constant list that is its second.
    LooksUp(Unknown),
}

impl Property {
    /// The property of the operator that gives `node`.
    pub fn of(node: &Node) -> Option<Self> {
        match node.kind() {
            NodeKind::Apply(operator) => operator.property(),
            _ => None,
        }
    }
}
