//! The states of a vocabulary: how often, or with what weight, each token was seen.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ranking::Ranking;
use crate::analyzers::operand::{check_paired, warning};
use crate::graph::Accumulator;
use crate::tokens::{
    Partitioned, Parts, SpillFile, for_each_element, probe_each_entry, uses_of_entries,
};
use crate::{Result, Tensor, Values, error};

fn add<T: AddAssign>(total: &mut T, later: T) {
    *total += later;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Counts {
    ranking: Ranking,
    counts: Partitioned<u64>,
}

impl Counts {
    pub fn new(ranking: Ranking) -> Self {
        Self { ranking, counts: Partitioned::default() }
    }

    #[inline(always)]
    fn count(&mut self, values: &Values, uses_of_entry: impl Fn(usize) -> u64) {
        probe_each_entry(
            values,
            &mut self.counts,
            #[inline(always)]
            |counts, token| counts.prefetch(token),
            #[inline(always)]
            |counts, entry, token| match uses_of_entry(entry) {
                0 => {}
                uses => *counts.entry(token, || 0) += uses,
            },
        );
    }
}

impl Accumulator for Counts {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let x = inputs[0];
        if let Some(uses) = uses_of_entries(x) {
            self.count(&x.values, |entry| uses[entry]);
        } else {
            self.count(&x.values, |index| u64::from(!x.nulls.get(index)));
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.counts.merge(later.counts, &add)
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let (tokens, scores) =
            self.ranking.rank(self.counts, &add, |_, &count| Ok(count as f64))?;
        let counts: Vec<i64> = scores.iter().map(|&count| count as i64).collect();
        Ok(vec![tokens, Tensor::constant(counts, &[scores.len()])])
    }

    fn memory(&self) -> usize {
        self.counts.memory()
    }

    fn spill(&mut self, file: &Arc<SpillFile>) -> Result<()> {
        self.counts.spill(file)
    }

    fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.counts)
    }

    fn prune(&mut self) -> Result<()> {
        self.ranking.prune(&mut self.counts, &add, |_, &count| Ok(count as f64))
    }

    fn warning(&self) -> Option<String> {
        warning(u64::from(!self.counts.is_empty()), 0)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Weights {
    ranking: Ranking,
    weights: Partitioned<f64>,
}

impl Weights {
    pub fn new(ranking: Ranking) -> Self {
        Self { ranking, weights: Partitioned::default() }
    }
}

impl Accumulator for Weights {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let (x, weights) = (inputs[0], inputs[1]);
        check_paired(x, weights)?;
        let mut first_nan = None;
        for_each_element(x, |index, token| match weights.slice::<f64>()[index] {
            _ if weights.nulls.get(index) => {}
            weight if weight.is_nan() => first_nan = first_nan.or(Some(index)),
            weight => *self.weights.entry(token, || 0.0) += weight,
        });
        first_nan.map_or(Ok(()), |index| {
            Err(error!(Data, "a token's weight is NaN").at_row(x.shape.row_of_element(index)))
        })
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.weights.merge(later.weights, &add)
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let (tokens, scores) = self.ranking.rank(self.weights, &add, |_, &weight| Ok(weight))?;
        let length = scores.len();
        Ok(vec![tokens, Tensor::constant(scores, &[length])])
    }

    fn memory(&self) -> usize {
        self.weights.memory()
    }

    fn spill(&mut self, file: &Arc<SpillFile>) -> Result<()> {
        self.weights.spill(file)
    }

    fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.weights)
    }

    fn prune(&mut self) -> Result<()> {
        self.ranking.prune(&mut self.weights, &add, |_, &weight| Ok(weight))
    }

    fn warning(&self) -> Option<String> {
        warning(u64::from(!self.weights.is_empty()), 0)
    }
}
