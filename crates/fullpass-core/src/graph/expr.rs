//! The user's handle on a node.

use std::ops::Deref;
use std::sync::Arc;

use super::{Analyzer, Node, Operator};
use crate::{Field, Result, error};

/// A column or constant in a preprocessing function.
///
/// Beside its node it carries what describes the result without deciding it, so that two
/// handles that differ only in these facts still share their work.
#[derive(Clone, Debug)]
pub struct Expr {
    node: Node,
    ids: Option<IdRange>,
    sparse: Option<Arc<Sparse>>,
    is_literal: bool,
}

/// The smallest and largest id that a mapper can return, each a constant integer.
#[derive(Clone, Debug)]
pub struct IdRange {
    /// The smallest id.
    pub min: Node,
    /// The largest id.
    pub max: Node,
}

/// Where a ragged list of values sits in a larger, mostly empty array.
///
/// Kernels know only dense and ragged tensors: a sparse one is its values with these beside it.
/// Elementwise functions pass them on, and analyzers see the values that are present.
#[derive(Clone, Debug)]
pub struct Sparse {
    /// For each axis, the position of each value: an `int64` list as long as the values.
    pub indices: Vec<Node>,
    /// For each axis, its length as a constant integer, if it has one.
    pub sizes: Vec<Option<Node>>,
}

impl Expr {
    /// The raw column `field`.
    #[doc(hidden)]
    pub fn input(field: &Field) -> Result<Self> {
        Ok(Node::input(field)?.into())
    }

    /// Applies a primitive operator.
    #[doc(hidden)]
    pub fn apply(operator: impl Operator + 'static, inputs: &[&Self]) -> Result<Self> {
        Ok(Node::apply(Arc::new(operator), &nodes(inputs))?.into())
    }

    /// Applies a primitive analyzer that has `N` outputs.
    pub fn analyze<const N: usize>(
        analyzer: impl Analyzer + 'static,
        inputs: &[&Self],
    ) -> Result<[Self; N]> {
        let outputs = Node::analyze(Arc::new(analyzer), &nodes(inputs))?;
        let outputs: Vec<Self> = outputs.into_iter().map(Self::from).collect();
        outputs.try_into().map_err(|_| error!(Internal, "the analyzer does not have {N} outputs"))
    }

    /// The node behind this handle.
    #[doc(hidden)]
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// The range of ids, if this is the very result of a mapper that declares one.
    #[doc(hidden)]
    pub fn ids(&self) -> Option<&IdRange> {
        self.ids.as_ref()
    }

    /// Declares that every element is an id from `min` to `max`.
    #[doc(hidden)]
    pub fn with_ids(self, min: &Self, max: &Self) -> Self {
        Self { ids: Some(IdRange { min: min.node.clone(), max: max.node.clone() }), ..self }
    }

    /// Declares the same range of ids as `other` does, if any.
    pub(crate) fn with_ids_of(self, other: &Self) -> Self {
        Self { ids: other.ids.clone(), ..self }
    }

    /// The same value, declaring no range of ids.
    #[doc(hidden)]
    pub fn without_ids(self) -> Self {
        Self { ids: None, ..self }
    }

    /// The positions of the values, if this is sparse.
    #[doc(hidden)]
    pub fn sparse(&self) -> Option<&Arc<Sparse>> {
        self.sparse.as_ref()
    }

    /// The same values at the given positions, or with `None` as a plain list.
    #[doc(hidden)]
    pub fn with_sparse(self, sparse: Option<Arc<Sparse>>) -> Self {
        Self { sparse, ..self }
    }

    /// Whether this was written as a plain value, and so takes the dtype of what it meets.
    #[doc(hidden)]
    pub fn is_literal(&self) -> bool {
        self.is_literal
    }

    pub(super) fn into_literal(self) -> Self {
        Self { is_literal: true, ..self }
    }
}

fn nodes(exprs: &[&Expr]) -> Vec<Node> {
    exprs.iter().map(|expr| expr.node.clone()).collect()
}

impl From<Node> for Expr {
    fn from(node: Node) -> Self {
        Self { node, ids: None, sparse: None, is_literal: false }
    }
}

impl Deref for Expr {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}
