//! The mutual information of one token and the labels.
//!
//! With `n` the weight of all examples, `x` the token's, `y` a label's and `c` that of both
//! together, the score is the sum over labels of `c * log2(c * n / (x * y))`.

use serde::{Deserialize, Deserializer, Serialize};

use crate::analyzers::restoring;
use crate::{Result, bail};

/// Above this mean, a series gives the expected score to within 1e-8.
const SERIES_FROM: f64 = 1e7;

/// Counts this much less likely than the likeliest cannot change an expected score.
const NEGLIGIBLE: f64 = 1e-20;

/// How tokens are scored against labels.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InformationOptions {
    /// Takes from each label's term what chance alone would give.
    pub adjusted: bool,
    /// How far from its expected count a token must be for a label to add to its score.
    pub min_difference: MinDifference,
    /// How many leading axes of a row list its examples. With 0, a row is one example.
    pub example_axes: usize,
}

/// See [`InformationOptions::min_difference`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MinDifference {
    /// Every label adds to the score.
    #[default]
    None,
    /// This far.
    Fixed(f64),
    /// 2 up to 10,000 examples, rising evenly to 25 at a million, and rounded down.
    BySize,
}

/// The weight of some examples, in all and under each label.
#[derive(Default, Serialize)]
pub(super) struct LabelWeights {
    pub total: f64,
    /// Sorted by label. Most tokens meet few labels, for which a map would take more room.
    by_label: Vec<(i64, f64)>,
}

impl<'de> Deserialize<'de> for LabelWeights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_sound = |(total, by_label): &(f64, Vec<(i64, f64)>)| {
            *total >= 0.0
                && by_label.is_sorted_by(|a, b| a.0 < b.0)
                && by_label.iter().all(|(_, weight)| (0.0..=*total).contains(weight))
        };
        restoring::sound(deserializer, is_sound).map(|(total, by_label)| Self { total, by_label })
    }
}

impl LabelWeights {
    pub fn add(&mut self, labels: &[i64], weight: f64) {
        self.total += weight;
        labels.iter().for_each(|&label| self.add_to_label(label, weight));
    }

    pub fn merge(&mut self, later: Self) {
        self.total += later.total;
        later.by_label.into_iter().for_each(|(label, weight)| self.add_to_label(label, weight));
    }

    pub fn labels(&self) -> usize {
        self.by_label.len()
    }

    fn add_to_label(&mut self, label: i64, weight: f64) {
        match self.find(label) {
            Ok(at) => self.by_label[at].1 += weight,
            Err(at) => self.by_label.insert(at, (label, weight)),
        }
    }

    fn of(&self, label: i64) -> f64 {
        self.find(label).map_or(0.0, |at| self.by_label[at].1)
    }

    fn find(&self, label: i64) -> Result<usize, usize> {
        self.by_label.binary_search_by_key(&label, |&(label, _)| label)
    }
}

pub(super) struct Scorer<'a> {
    examples: &'a LabelWeights,
    adjusted: bool,
    min_difference: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(examples: &'a LabelWeights, options: InformationOptions) -> Result<Self> {
        let n = examples.total;
        if !(n * n).is_finite() {
            bail!(Data, "the weights add up to {n:e}, which is too much to score; scale them down");
        }
        let min_difference = match options.min_difference {
            MinDifference::None => 0.0,
            MinDifference::Fixed(difference) => difference,
            MinDifference::BySize => ((n - 1e4) / 99e4 * 23.0 + 2.0).clamp(2.0, 25.0).floor(),
        };
        Ok(Self { examples, adjusted: options.adjusted, min_difference })
    }

    pub fn score(&self, token: &LabelWeights) -> f64 {
        let (n, x) = (self.examples.total, token.total);
        if x == 0.0 || x == n {
            return 0.0;
        }
        let term = |&(label, _): &(i64, f64)| {
            let (y, c) = (self.examples.of(label), token.of(label));
            let mean = x * y / n;
            if mean == 0.0 || (c - mean).abs() < self.min_difference {
                return 0.0;
            }
            information(c, mean) - if self.adjusted { expected_information(n, x, y) } else { 0.0 }
        };
        // A label that the token never met adds nothing, but chance might have had them meet.
        let labels = if self.adjusted { self.examples } else { token };
        let mut terms: Vec<f64> = labels.by_label.iter().map(term).collect();
        // Tokens that differ only by an exchange of labels must tie to the last bit.
        terms.sort_unstable_by(f64::total_cmp);
        terms.iter().sum()
    }
}

fn information(count: f64, mean: f64) -> f64 {
    if count > 0.0 { count * libm::log2(count / mean) } else { 0.0 }
}

/// The average [`information`] of a hypergeometric count: `x` draws from `n`, of which `y` are hits.
///
/// It walks out from the likeliest count by ratios of probabilities, so it needs no factorials,
/// and its steps grow only with the count's standard deviation.
fn expected_information(n: f64, x: f64, y: f64) -> f64 {
    let mean = x * y / n;
    if mean > SERIES_FROM {
        let variance_over_mean = (1.0 - y / n) * (n - x) / (n - 1.0);
        return variance_over_mean / 2.0 * std::f64::consts::LOG2_E;
    }
    let lowest = (x + y - n).max(0.0).round_ties_even();
    let highest = x.min(y).round_ties_even().max(lowest);
    let likeliest = ((x + 1.0) * (y + 1.0) / (n + 2.0)).floor().clamp(lowest, highest);
    let rise = |c: f64| (x - c) * (y - c) / ((c + 1.0) * (n - x - y + c + 1.0));

    let (mut total, mut total_odds) = (information(likeliest, mean), 1.0);
    for (step, last) in [(1.0, highest), (-1.0, lowest)] {
        let (mut count, mut odds) = (likeliest, 1.0);
        while count != last && odds > NEGLIGIBLE {
            odds = if step > 0.0 { odds * rise(count) } else { odds / rise(count - 1.0) };
            count += step;
            total += odds * information(count, mean);
            total_odds += odds;
        }
    }
    total / total_odds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_expectation_agrees_with_its_definition() {
        let choose = |n: u32, k: u32| -> f64 {
            (0..k).map(|i| (f64::from(n) - f64::from(i)) / f64::from(i + 1)).product()
        };
        for (n, x, y) in [(2, 1, 1), (10, 3, 9), (40, 40, 7), (300, 120, 150)] {
            let mean = f64::from(x * y) / f64::from(n);
            let odds = |c| choose(y, c) * choose(n - y, x - c) / choose(n, x);
            let expected: f64 = (0..=x).map(|c| odds(c) * information(c.into(), mean)).sum();
            assert!((expected_information(n.into(), x.into(), y.into()) - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn the_series_takes_over_smoothly() {
        let [below, above] = [-4.0, 4.0].map(|more| expected_information(4e8, 4e7 + more, 1e8));
        assert!((below - above).abs() < 1e-7, "{below} and {above}");
    }

    #[test]
    fn the_least_difference_grows_with_the_dataset() {
        let options =
            InformationOptions { min_difference: MinDifference::BySize, ..Default::default() };
        for (total, expected) in [(5.0, 2.0), (1e4, 2.0), (5e5, 13.0), (1e6, 25.0), (1e9, 25.0)] {
            let examples = LabelWeights { total, ..Default::default() };
            assert_eq!(Scorer::new(&examples, options).unwrap().min_difference, expected);
        }
    }
}
