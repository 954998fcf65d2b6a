//! Saying which constants are vocabularies, and which lookups give ids.

use serde::{Deserialize, Serialize};

use crate::analyzers::RankedTokens;
use crate::explain::row_inputs;
use crate::graph::{Kernel, NodeKind, Operator, kernel};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::shape::lengths;
use crate::{Expr, Node, Result, Type, bail};

/// An operator that gives its first input, a constant, and so is gone once that is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "marks", rename_all = "snake_case")]
pub enum Mark {
    /// The tokens of a vocabulary.
    Tokens {
        /// The raw columns that they come from.
        columns: Vec<String>,
        /// How many lead the list whatever the data holds.
        reserved: usize,
        /// The most that can follow those.
        top_k: Option<usize>,
    },
    /// Their scores. The further inputs are the tokens, without and with their mark.
    Scores,
    /// The keys of a lookup whose positions are ids.
    Keys {
        /// What that lookup does with other tokens.
        unknown: Unknown,
    },
    /// Where the buckets for unknown tokens begin. The further input is the keys.
    FirstBucket {
        /// The number of buckets.
        count: u32,
    },
}

/// Marks the vocabulary that is learned from `x`.
pub fn learned(
    ranked: &RankedTokens,
    x: &Expr,
    reserved: Option<&Expr>,
    top_k: Option<usize>,
) -> Result<RankedTokens> {
    let columns = row_inputs([x.node()]).into_iter().map(|field| field.name).collect();
    let reserved = reserved.and_then(|list| list.value()).map_or(0, |list| list.values.len());
    let tokens = Expr::apply(Mark::Tokens { columns, reserved, top_k }, &[&ranked.tokens])?;
    let scores = Expr::apply(Mark::Scores, &[&ranked.scores, &ranked.tokens, &tokens])?;
    Ok(RankedTokens { tokens, scores })
}

/// A [`lookup`] whose positions are ids, which a refit may be asked to keep.
pub fn id_lookup(x: &Expr, keys: &Expr, unknown: Unknown) -> Result<Expr> {
    // The plain lookup comes first for the sake of its errors.
    lookup(x, keys, unknown)?;
    lookup(x, &Expr::apply(Mark::Keys { unknown }, &[keys])?, unknown)
}

/// The first of `count` ids for tokens that are not among `keys`.
pub fn first_bucket(keys: &Expr, count: u32) -> Result<Expr> {
    Expr::apply(Mark::FirstBucket { count }, &[&lengths(keys, 0)?, keys])
}

impl Mark {
    /// The mark that gives `node`.
    pub(super) fn of(node: &Node) -> Option<&Self> {
        match node.kind() {
            NodeKind::Apply(operator) => operator.as_mark(),
            _ => None,
        }
    }
}

#[typetag::serde(name = "vocabulary_mark")]
impl Operator for Mark {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        match inputs {
            [marked, ..] if inputs.iter().all(Node::is_constant) => Ok(marked.ty().clone()),
            _ => bail!(Graph, "a vocabulary must be the same for every row"),
        }
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            out.clone_from(inputs[0]);
            Ok(())
        })
    }

    /// A large list is neither copied nor hashed again.
    fn shortcut(&self, inputs: &[Node], _: &Type) -> Option<Node> {
        inputs.iter().all(|input| input.value().is_some()).then(|| inputs[0].clone())
    }

    fn as_mark(&self) -> Option<&Mark> {
        Some(self)
    }
}
