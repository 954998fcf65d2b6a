//! Choosing and ordering the tokens to keep.

use std::cmp::Ordering;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::analyzers::operand::parse_integer;
use crate::tokens::{Combine, Partitioned, TokenMap};
use crate::{DType, Result, Strings, Tensor, Values, bail};

/// Which tokens a vocabulary keeps. By default, all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pruning {
    /// Keeps at most this many of the best.
    pub top_k: Option<usize>,
    /// Keeps only those whose score is at least this.
    pub min_score: Option<f64>,
    /// Keeps only those that can be a line of a text file: not empty, and with no line break.
    pub lines_only: bool,
}

impl Pruning {
    pub(super) fn check(&self) -> Result<()> {
        if self.top_k == Some(0) {
            bail!(Graph, "top_k must be at least 1");
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ranking {
    pub dtype: DType,
    pub pruning: Pruning,
}

struct Candidate<'a> {
    score: f64,
    /// The token's first bytes, which settle most ties without a visit to the table.
    prefix: u64,
    token: &'a [u8],
}

impl<'a> Candidate<'a> {
    fn new(score: f64, token: &'a [u8]) -> Self {
        let prefix = std::array::from_fn(|index| token.get(index).copied().unwrap_or(0));
        Self { score: score + 0.0, prefix: u64::from_be_bytes(prefix), token }
    }

    fn best_first(&self, other: &Self) -> Ordering {
        let by_bytes = || (other.prefix, other.token).cmp(&(self.prefix, self.token));
        other.score.total_cmp(&self.score).then_with(by_bytes)
    }
}

/// The tokens that are still in the running, copied so that their table can be freed.
#[derive(Default)]
struct Shortlist {
    tokens: Strings,
    scores: Vec<f64>,
}

impl Shortlist {
    fn of(candidates: &[Candidate<'_>]) -> Self {
        let tokens = candidates.iter().map(|candidate| candidate.token).collect();
        Self { tokens, scores: candidates.iter().map(|candidate| candidate.score).collect() }
    }

    fn candidates(&self) -> Vec<Candidate<'_>> {
        let scored = self.scores.iter().zip(self.tokens.iter());
        scored.map(|(&score, token)| Candidate::new(score, token)).collect()
    }
}

impl Ranking {
    /// The tokens to keep as a constant list, and their scores.
    pub fn rank<V: Serialize + DeserializeOwned + Send + Sync>(
        &self,
        state: Partitioned<V>,
        combine: Combine<'_, V>,
        score: impl Fn(&[u8], &V) -> Result<f64> + Sync,
    ) -> Result<(Tensor, Vec<f64>)> {
        let all = state.reduce(
            combine,
            |table| self.shortlist(&table, &score),
            |a, b| self.join(a, b),
        )?;
        let mut kept = self.best(all.candidates());
        kept.par_sort_unstable_by(Candidate::best_first);

        let Shortlist { tokens, scores } = Shortlist::of(&kept);
        let tokens: Values = if self.dtype.is_integer() {
            tokens.iter().map(parse_integer).collect::<Result<Vec<i64>>>()?.into()
        } else {
            tokens.into()
        };
        Ok((Tensor::constant(tokens, &[scores.len()]), scores))
    }

    /// Drops from `state` what [`rank`](Self::rank) would not keep even of its own table.
    pub fn prune<V: Serialize + DeserializeOwned + Send + Sync>(
        &self,
        state: &mut Partitioned<V>,
        combine: Combine<'_, V>,
        score: impl Fn(&[u8], &V) -> Result<f64> + Sync,
    ) -> Result<()> {
        state.prune(combine, |table| Ok(self.shortlist(table, &score)?.tokens))
    }

    fn shortlist<V>(
        &self,
        table: &TokenMap<V>,
        score: impl Fn(&[u8], &V) -> Result<f64>,
    ) -> Result<Shortlist> {
        let Pruning { min_score, lines_only, .. } = self.pruning;
        let is_line =
            |token: &[u8]| !token.is_empty() && !token.iter().any(|b| b"\n\r".contains(b));
        let mut candidates = Vec::new();
        for (token, value) in table.iter() {
            let score = score(token, value)?;
            if min_score.is_none_or(|min| score >= min) && (!lines_only || is_line(token)) {
                candidates.push(Candidate::new(score, token));
            }
        }
        Ok(Shortlist::of(&self.best(candidates)))
    }

    fn join(&self, mut list: Shortlist, other: Shortlist) -> Shortlist {
        list.tokens.extend_from(&other.tokens, 0..other.scores.len());
        list.scores.extend(other.scores);
        // Waiting for twice the number keeps the cost of pruning linear.
        match self.pruning.top_k {
            Some(top_k) if list.scores.len() / 2 > top_k => {
                Shortlist::of(&self.best(list.candidates()))
            }
            _ => list,
        }
    }

    fn best<'a>(&self, mut candidates: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
        if let Some(top_k) = self.pruning.top_k.filter(|&top_k| top_k < candidates.len()) {
            candidates.select_nth_unstable_by(top_k, Candidate::best_first);
            candidates.truncate(top_k);
        }
        candidates
    }
}
