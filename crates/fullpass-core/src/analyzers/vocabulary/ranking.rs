//! Choosing and ordering the tokens to keep.

use std::cmp::Ordering;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::tokens::{Partitioned, TokenMap};
use crate::{DType, Result, Strings, Tensor, Values, bail, error};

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

impl Ranking {
    /// The tokens to keep as a constant list, and their scores.
    pub fn rank<V: Send + Sync>(
        &self,
        state: &Partitioned<V>,
        score: impl Fn(&V) -> f64 + Sync,
    ) -> Result<(Tensor, Vec<f64>)> {
        let parts = state.parts().par_iter();
        let mut kept: Vec<Candidate<'_>> =
            parts.flat_map_iter(|part| self.best_of(part, &score)).collect();
        self.keep_best(&mut kept);
        kept.par_sort_unstable_by(Candidate::best_first);

        let tokens = kept.iter().map(|candidate| candidate.token);
        let tokens: Values = if self.dtype.is_integer() {
            tokens.map(parse_integer).collect::<Result<Vec<i64>>>()?.into()
        } else {
            tokens.collect::<Strings>().into()
        };
        let scores = kept.iter().map(|candidate| candidate.score).collect();
        Ok((Tensor::constant(tokens, &[kept.len()]), scores))
    }

    fn best_of<'a, V>(
        &self,
        part: &'a TokenMap<V>,
        score: impl Fn(&V) -> f64,
    ) -> Vec<Candidate<'a>> {
        let Pruning { min_score, lines_only, .. } = self.pruning;
        let is_line =
            |token: &[u8]| !token.is_empty() && !token.iter().any(|b| b"\n\r".contains(b));
        let mut kept: Vec<Candidate<'_>> = (part.iter())
            .map(|(token, value)| (token, score(value)))
            .filter(|&(_, score)| min_score.is_none_or(|min| score >= min))
            .filter(|&(token, _)| !lines_only || is_line(token))
            .map(|(token, score)| Candidate::new(score, token))
            .collect();
        self.keep_best(&mut kept);
        kept
    }

    fn keep_best(&self, candidates: &mut Vec<Candidate<'_>>) {
        if let Some(top_k) = self.pruning.top_k.filter(|&top_k| top_k < candidates.len()) {
            candidates.select_nth_unstable_by(top_k, Candidate::best_first);
            candidates.truncate(top_k);
            candidates.shrink_to_fit();
        }
    }
}

fn parse_integer(digits: &[u8]) -> Result<i64> {
    let integer = std::str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    integer.ok_or_else(|| error!(Data, "the state of an integer vocabulary holds other text"))
}
