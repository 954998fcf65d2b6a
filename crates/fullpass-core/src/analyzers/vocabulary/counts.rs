//! The states of a vocabulary: how often, or with what weight, each token was seen.

use serde::{Deserialize, Serialize};

use super::ranking::Ranking;
use crate::analyzers::operand::{check_paired, warning};
use crate::graph::Accumulator;
use crate::tokens::{Partitioned, for_each_element, for_each_entry};
use crate::{Result, Tensor, Values, error};

#[derive(Serialize, Deserialize)]
pub(super) struct Counts {
    ranking: Ranking,
    counts: Partitioned<u64>,
}

impl Counts {
    pub fn new(ranking: Ranking) -> Self {
        Self { ranking, counts: Partitioned::default() }
    }
}

impl Accumulator for Counts {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let x = inputs[0];
        if let Values::Bytes(strings) = &x.values
            && let Some(codes) = strings.codes()
        {
            let mut uses = vec![0_u64; strings.entry_count()];
            codes.iter().for_each(|&code| uses[code as usize] += 1);
            x.nulls.positions().for_each(|index| uses[codes[index] as usize] -= 1);
            for_each_entry(&x.values, |entry, token| {
                if uses[entry] > 0 {
                    *self.counts.entry(token, || 0) += uses[entry];
                }
            });
        } else {
            for_each_element(x, |_, token| *self.counts.entry(token, || 0) += 1);
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.counts.merge(later.counts, |count, later| {
            *count += later;
            Ok(())
        })
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let (tokens, scores) = self.ranking.rank(&self.counts, |&count| count as f64)?;
        let counts: Vec<i64> = scores.iter().map(|&count| count as i64).collect();
        Ok(vec![tokens, Tensor::constant(counts, &[scores.len()])])
    }

    fn memory(&self) -> usize {
        self.counts.memory()
    }

    fn warning(&self) -> Option<String> {
        warning(self.counts.len() as u64, 0)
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
        self.weights.merge(later.weights, |weight, later| {
            *weight += later;
            Ok(())
        })
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let (tokens, scores) = self.ranking.rank(&self.weights, |&weight| weight)?;
        let length = scores.len();
        Ok(vec![tokens, Tensor::constant(scores, &[length])])
    }

    fn memory(&self) -> usize {
        self.weights.memory()
    }

    fn warning(&self) -> Option<String> {
        warning(self.weights.len() as u64, 0)
    }
}
