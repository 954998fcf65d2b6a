//! The state of a vocabulary: how often, or with what weight, each token was seen.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ranking::Ranking;
use crate::analyzers::operand::{check_paired, warning};
use crate::analyzers::restoring;
use crate::graph::Accumulator;
use crate::tokens::{Partitioned, Parts, for_each_element, probe_each_entry, uses_of_entries};
use crate::{Result, Tensor, Values, error};

/// What is added up for each token: a count (`u64`) or a weight (`f64`).
pub(super) trait Total: Copy + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Adds a batch to `totals`.
    fn update(totals: &mut Partitioned<Self>, inputs: &[&Tensor]) -> Result<()>;

    /// Adds the total of the rows that follow.
    fn add(&mut self, later: Self);

    /// What tokens are ranked by.
    fn score(self) -> f64;

    /// The analyzer's second output.
    fn output(scores: Vec<f64>) -> Values;
}

impl Total for u64 {
    fn update(counts: &mut Partitioned<Self>, inputs: &[&Tensor]) -> Result<()> {
        let x = inputs[0];
        if let Some(uses) = uses_of_entries(x) {
            count(counts, &x.values, |entry| uses[entry]);
        } else {
            count(counts, &x.values, |index| u64::from(!x.nulls.get(index)));
        }
        Ok(())
    }

    fn add(&mut self, later: Self) {
        restoring::add_count(self, later);
    }

    fn score(self) -> f64 {
        self as f64
    }

    fn output(scores: Vec<f64>) -> Values {
        Values::Int(scores.iter().map(|&count| count as i64).collect())
    }
}

#[inline(always)]
fn count(counts: &mut Partitioned<u64>, values: &Values, uses_of_entry: impl Fn(usize) -> u64) {
    probe_each_entry(
        values,
        counts,
        #[inline(always)]
        |counts, token| counts.prefetch(token),
        #[inline(always)]
        |counts, entry, token| match uses_of_entry(entry) {
            0 => {}
            uses => *counts.entry(token, || 0) += uses,
        },
    );
}

impl Total for f64 {
    fn update(totals: &mut Partitioned<Self>, inputs: &[&Tensor]) -> Result<()> {
        let (x, weights) = (inputs[0], inputs[1]);
        check_paired(x, weights)?;
        let mut first_nan = None;
        for_each_element(x, |index, token| match weights.slice::<f64>()[index] {
            _ if weights.nulls.get(index) => {}
            weight if weight.is_nan() => first_nan = first_nan.or(Some(index)),
            weight => *totals.entry(token, || 0.0) += weight,
        });
        first_nan.map_or(Ok(()), |index| {
            Err(error!(Data, "a token's weight is NaN").at_row(x.shape.row_of_element(index)))
        })
    }

    fn add(&mut self, later: Self) {
        *self += later;
    }

    fn score(self) -> f64 {
        self
    }

    fn output(scores: Vec<f64>) -> Values {
        Values::F64(scores)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Totals<T> {
    ranking: Ranking,
    totals: Partitioned<T>,
}

impl<T> Totals<T> {
    pub fn new(ranking: Ranking) -> Self {
        Self { ranking, totals: Partitioned::default() }
    }
}

impl<T: Total> Accumulator for Totals<T> {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        T::update(&mut self.totals, inputs)
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.totals.merge(later.totals, &T::add)
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let (tokens, scores) =
            self.ranking.rank(self.totals, &T::add, |_, total| Ok(total.score()))?;
        let length = scores.len();
        Ok(vec![tokens, Tensor::constant(T::output(scores), &[length])])
    }

    fn memory(&self) -> usize {
        self.totals.memory()
    }

    fn admits(&self, saved: &Self) -> bool {
        restoring::same(&self.ranking, &saved.ranking)
    }

    fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.totals)
    }

    fn prune(&mut self) -> Result<()> {
        self.ranking.prune(&mut self.totals, &T::add, |_, total| Ok(total.score()))
    }

    fn warning(&self) -> Option<String> {
        warning(u64::from(!self.totals.is_empty()), 0)
    }
}
