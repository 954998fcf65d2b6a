//! Where a column's numbers lie, from which its quantiles and any histogram follow.

use serde::{Deserialize, Serialize};

use crate::analyzers::sketch::{Point, Sketch};

/// Gives a sketch that is exact up to 2,048 distinct values. A wide table has thousands of them.
const EPSILON: f64 = 1.0 / 32.0;

/// Finite numbers with their counts. If there were too many to keep, each stands for some of its
/// neighbours; the extremes and the total are always exact.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Distribution {
    /// Rising numbers, each with the count of those up to and including it.
    steps: Vec<(f64, u64)>,
}

impl Distribution {
    /// The distribution of rising `numbers`, each given with its count.
    pub fn new(numbers: impl IntoIterator<Item = (f64, u64)>) -> Self {
        let running = |total: &mut u64, (number, count)| {
            *total += count;
            Some((number, *total))
        };
        Self { steps: numbers.into_iter().scan(0, running).collect() }
    }

    /// How many numbers there are.
    pub fn count(&self) -> u64 {
        self.steps.last().map_or(0, |&(_, total)| total)
    }

    /// The smallest and the largest.
    pub fn range(&self) -> Option<[f64; 2]> {
        Some([self.steps.first()?.0, self.steps.last()?.0])
    }

    /// The numbers that were kept, rising.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().map(|&(number, _)| number)
    }

    /// How many numbers are less than `bound`.
    pub fn count_below(&self, bound: f64) -> u64 {
        let below = self.steps.partition_point(|&(number, _)| number < bound);
        below.checked_sub(1).map_or(0, |last| self.steps[last].1)
    }

    /// The number that `share` of them are below, between its two neighbours as NumPy has it.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let rank = share * self.count().checked_sub(1)? as f64;
        let [low, high] = [rank.floor(), rank.ceil()].map(|rank| {
            let step = self.steps.partition_point(|&(_, total)| total <= rank as u64);
            self.steps[step.min(self.steps.len() - 1)].0
        });
        Some(if low == high { low } else { low * (1.0 - rank.fract()) + high * rank.fract() })
    }
}

/// A [`Distribution`] being gathered, of integers that sort as its numbers do.
#[derive(Serialize, Deserialize)]
pub(super) struct Ranks {
    sketch: Sketch,
    extremes: Option<[i64; 2]>,
}

impl Default for Ranks {
    fn default() -> Self {
        Self { sketch: Sketch::new(EPSILON), extremes: None }
    }
}

impl Ranks {
    /// Adds rising keys, each with its count.
    pub fn add(&mut self, runs: &[Point]) {
        self.widen(runs.first().zip(runs.last()).map(|(first, last)| [first.key, last.key]));
        self.sketch.add_sorted(runs.iter().copied());
    }

    pub fn merge(&mut self, later: Self) {
        self.widen(later.extremes);
        self.sketch.merge(later.sketch);
    }

    fn widen(&mut self, other: Option<[i64; 2]>) {
        let both = self.extremes.into_iter().chain(other);
        self.extremes = both.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
    }

    /// The distribution, given the `number` of each key, and whether it holds every one of them.
    pub fn finish(mut self, number: impl Fn(i64) -> f64) -> (Distribution, bool) {
        // Thinning all the levels together keeps the result as small as one of them.
        let (was_exact, mut compact) = (self.sketch.is_exact(), Sketch::new(EPSILON));
        compact.add_sorted(self.sketch.into_points().into_iter());
        let is_exact = was_exact && compact.is_exact();
        let mut counts: Vec<(i64, u64)> =
            compact.into_points().iter().map(|point| (point.key, point.weight as u64)).collect();
        // An extreme that was thinned away takes its count back from the point that stood for it.
        if let Some([min, max]) = self.extremes {
            if let Some((_, count)) = counts.first_mut().filter(|(key, _)| *key > min) {
                *count -= 1;
                counts.insert(0, (min, 1));
            }
            if let Some((_, count)) = counts.last_mut().filter(|(key, _)| *key < max) {
                *count -= 1;
                counts.push((max, 1));
            }
        }
        (Distribution::new(counts.into_iter().map(|(key, count)| (number(key), count))), is_exact)
    }

    pub fn memory(&self) -> usize {
        self.sketch.memory()
    }
}

/// Each distinct one of some sorted keys, with its count.
pub(super) fn runs<K: Copy + PartialEq + Into<i64>>(sorted: &[K]) -> Vec<Point> {
    let point = |run: &[K]| Point { key: run[0].into(), weight: run.len() as f64 };
    sorted.chunk_by(|a, b| a == b).map(point).collect()
}
