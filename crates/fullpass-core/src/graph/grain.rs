//! What one row of a column stands for.

use super::{Node, NodeId};
use crate::{Result, bail};

/// What a column has one value for. Only columns of the same grain can be combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grain {
    /// A constant, even one that is repeated in every row, suits any grain.
    Any,
    /// Each row of the data.
    Rows,
    /// Each group, by the keys that have this hash.
    Groups(NodeId),
}

impl Grain {
    /// The grain that all of `nodes` share.
    pub fn of<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Result<Self> {
        nodes.into_iter().try_fold(Self::Any, |shared, node| shared.with(node.grain()))
    }

    /// The grain that suits both.
    pub fn with(self, other: Self) -> Result<Self> {
        match (self, other) {
            (Self::Any, grain) | (grain, Self::Any) => Ok(grain),
            _ if self == other => Ok(self),
            (Self::Groups(_), Self::Groups(_)) => bail!(
                Graph,
                "cannot mix the values of two different groupings; group by the same keys in the \
                 same order, or broadcast both back to their rows"
            ),
            _ => bail!(
                Graph,
                "cannot mix a value of each group with a value of each row; reduce the rows, as \
                 in groups.sum(x), or give each row its group's value with groups.broadcast(x)"
            ),
        }
    }

    /// Whether a row stands for a group.
    pub fn is_grouped(self) -> bool {
        matches!(self, Self::Groups(_))
    }
}
