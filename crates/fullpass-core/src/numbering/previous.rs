//! The vocabularies of an earlier fit.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Buckets, label};
use crate::graph::inputs_first;
use crate::{FittedTransform, Node};

/// The vocabularies of an earlier fit, whose ids a new one can keep. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Previous(pub(crate) Arc<[Earlier]>);

/// One vocabulary of an earlier fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Earlier<Tokens = Node> {
    pub(crate) names: Vec<String>,
    /// Empty if they are not known.
    pub(crate) columns: Vec<String>,
    /// The outputs that are computed from it.
    pub(crate) outputs: Vec<String>,
    pub(crate) tokens: Tokens,
    pub(crate) buckets: Buckets,
    /// For a file of tf.Transform's, whether each entry is known to begin with a score.
    pub(super) file: Option<Option<bool>>,
}

impl<Tokens> Earlier<Tokens> {
    pub(crate) fn with_tokens<Other>(&self, tokens: Other) -> Earlier<Other> {
        let Self { names, columns, outputs, buckets, file, .. } = self;
        let (names, columns, outputs) = (names.clone(), columns.clone(), outputs.clone());
        Earlier { names, columns, outputs, tokens, buckets: *buckets, file: *file }
    }
}

impl Earlier {
    /// A file that tf.Transform wrote, as the constant list of its `entries`.
    ///
    /// Only its tables say more of it: the `columns` that they look up, their number of `buckets`,
    /// and whether an entry `has_score` before its token.
    pub fn of_file(
        name: String,
        entries: Node,
        columns: Vec<String>,
        buckets: u32,
        has_score: Option<bool>,
    ) -> Self {
        let (buckets, file) = (Buckets { first: None, count: buckets }, Some(has_score));
        Self { names: vec![name], columns, outputs: Vec::new(), tokens: entries, buckets, file }
    }
}

impl fmt::Display for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&label(&self.names, &self.columns))
    }
}

#[doc(hidden)]
impl FromIterator<Earlier> for Previous {
    fn from_iter<I: IntoIterator<Item = Earlier>>(vocabularies: I) -> Self {
        Self(vocabularies.into_iter().collect())
    }
}

impl From<&FittedTransform> for Previous {
    fn from(transform: &FittedTransform) -> Self {
        let earlier = transform.learned().iter().map(|learned| Earlier {
            names: learned.names.clone(),
            columns: learned.columns.clone(),
            outputs: Vec::new(),
            tokens: learned.tokens.clone(),
            buckets: learned.buckets,
            file: None,
        });
        let mut earlier: Vec<Earlier> = earlier.collect();
        for (output, root) in transform.outputs().iter().zip(transform.output_nodes()) {
            for list in inputs_first([root]).into_iter().filter(|node| node.ty().rank() == 1) {
                let users = earlier.iter_mut().filter(|earlier| earlier.tokens.id() == list.id());
                users.for_each(|earlier| earlier.outputs.push(output.field.name.clone()));
            }
        }
        earlier.into_iter().collect()
    }
}
