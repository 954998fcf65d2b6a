//! Keeping a vocabulary's ids from one fit to the next.
//!
//! The mappers that learn and apply vocabularies leave [marks](Mark) in the graph. Before the first
//! pass, the marks are used to record every vocabulary for a later fit and, if there was an earlier
//! one, to put its ids in place: its tokens first, then its buckets for unknown tokens, and then
//! the tokens that are new. A list of tokens has a stand-in at each bucket that it reaches past, so
//! a token's position is always its id.

mod extend;
mod mark;
mod matching;
mod previous;
mod rewrite;
mod traced;

use serde::{Deserialize, Serialize};

pub(crate) use extend::{is_stand_in, texts};
pub use mark::Mark;
pub(crate) use mark::{first_bucket, id_lookup, learned};
pub(crate) use matching::is_generated;
pub use previous::{Earlier, Previous};

use crate::{Node, Pipeline, Result};

/// What a fit remembers of a vocabulary that it learned, with or without a name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Learned<Tokens = Node> {
    pub names: Vec<String>,
    /// The raw columns that its tokens come from.
    pub columns: Vec<String>,
    pub tokens: Tokens,
    pub buckets: Buckets,
}

/// The ids that are set aside for unknown tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Buckets {
    /// By default, the id after the last token's.
    pub first: Option<u32>,
    pub count: u32,
}

/// What a pipeline knows of its vocabularies' ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering {
    pub previous: Option<Previous>,
    pub learned: Vec<Learned>,
    /// For some of `learned`, by position, how long `top_k` would let its list be.
    limits: Vec<(usize, usize)>,
    warnings: Vec<String>,
}

impl<Tokens> Learned<Tokens> {
    pub fn with_tokens<Other>(&self, tokens: Other) -> Learned<Other> {
        let (names, columns) = (self.names.clone(), self.columns.clone());
        Learned { names, columns, tokens, buckets: self.buckets }
    }
}

impl Pipeline {
    /// Has every vocabulary keep the ids that it had in `previous`, and number new tokens after
    /// them.
    #[doc(hidden)]
    pub fn keep_ids(&mut self, previous: &Previous) -> &mut Self {
        self.numbering.previous = Some(previous.clone());
        self
    }

    /// Records the vocabularies, and gives each the ids of its earlier fit.
    pub(crate) fn numbered(mut self) -> Result<Self> {
        let roots = self.roots();
        let traced = traced::vocabularies(&self, &roots);
        self.numbering.learned = traced.iter().map(|traced| traced.learned.clone()).collect();
        let Some(previous) = self.numbering.previous.take() else { return Ok(self) };

        let mut extensions = Vec::new();
        let matches = matching::pair(&traced, &previous)?;
        for (at, (new, earlier)) in traced.iter().zip(matches).enumerate() {
            let Numbering { learned, limits, warnings, .. } = &mut self.numbering;
            let Some(earlier) = earlier else {
                warnings.push(format!("{new} is not in the previous fit, so its ids start afresh"));
                continue;
            };
            let extension = rewrite::Extension::of(new, &earlier, warnings)?;
            learned[at].buckets = extension.buckets;
            let buckets = extension.buckets.count as usize;
            limits
                .extend(new.top_k.map(|top_k| (at, top_k.saturating_add(new.reserved + buckets))));
            extensions.push(extension);
        }
        let changed = rewrite::apply(&roots, &extensions)?;
        self.substitute(|node| changed.get(&node.id()).cloned())?;
        Ok(self)
    }
}

impl Numbering {
    /// What the user should be told, once every vocabulary is known.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let outgrown = self.limits.iter().filter_map(|&(at, limit)| {
            let Learned { names, columns, tokens, .. } = &self.learned[at];
            let ids = tokens.value().map(|list| list.values.len()).filter(|&ids| ids > limit)?;
            Some(format!(
                "{} keeps its earlier tokens, and so has {ids} ids, more than top_k allows; size \
                 embeddings and one-hot depths by the range of ids",
                label(names, columns)
            ))
        });
        self.warnings.iter().cloned().chain(outgrown)
    }
}

/// What messages call a vocabulary.
pub(crate) fn label(names: &[String], columns: &[String]) -> String {
    match names.iter().find(|name| !is_generated(name) || columns.is_empty()) {
        Some(name) => format!("vocabulary '{name}'"),
        None => format!("the vocabulary of '{}'", columns.join("', '")),
    }
}
