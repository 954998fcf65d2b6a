//! A mergeable summary, of bounded size, of the shape of a distribution.
//!
//! Heavy tails decide L-moments and the exponent of a power transform, so a summary must keep the
//! far values where they are. A quantile sketch does not. Here values share a bin only if their
//! floats begin with the same bits, and as few bits are dropped as leave [`CAPACITY`] bins. A bin
//! keeps its exact mean, so the error is of second order in its width. The bins depend only on
//! the set of values, never on their order.

use serde::{Deserialize, Deserializer, Serialize};

use super::number::Number;
use super::restoring;

/// Up to this many distinct values, the summary is exact.
const CAPACITY: usize = 1 << 13;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bin {
    /// The [key](Number::key) of any of its values.
    key: i64,
    count: u64,
    mean: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Bins {
    dropped_bits: u32,
    /// In rising order.
    #[serde(deserialize_with = "sound_bins")]
    bins: Vec<Bin>,
}

fn sound_bins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Bin>, D::Error> {
    let is_sound =
        |bin: &Bin| bin.count > 0 && restoring::is_count(bin.count) && bin.mean.is_finite();
    restoring::sound(deserializer, |bins: &Vec<Bin>| {
        bins.len() <= CAPACITY && bins.iter().all(is_sound)
    })
}

impl Bins {
    /// Takes in those of `values` that are finite, and gives the number of the others.
    pub fn add_finite<T: Number>(&mut self, values: &[T]) -> u64 {
        let finite = values.iter().filter(|value| value.is_finite()).map(|value| value.distance(0));
        let alone = |mean: f64| Some(Bin { key: mean.key()?, count: 1, mean });
        let bins: Vec<Bin> = finite.filter_map(alone).collect();
        let skipped = values.len() - bins.len();
        self.merge(Self { dropped_bits: 0, bins });
        skipped as u64
    }

    pub fn merge(&mut self, later: Self) {
        self.dropped_bits = self.dropped_bits.max(later.dropped_bits);
        self.bins.extend(later.bins);
        self.bins.sort_by_key(|bin| bin.key);
        self.join_neighbours();
        while self.bins.len() > CAPACITY {
            self.dropped_bits += 1;
            self.join_neighbours();
        }
    }

    fn join_neighbours(&mut self) {
        self.bins.dedup_by(|next, bin| {
            let is_shared = (next.key ^ bin.key).unbounded_shr(self.dropped_bits) == 0;
            if is_shared {
                bin.count += next.count;
                bin.mean += (next.mean - bin.mean) * (next.count as f64 / bin.count as f64);
            }
            is_shared
        });
    }

    /// The mean of each bin, in rising order, and its share of the values.
    pub fn shares(&self) -> Vec<(f64, f64)> {
        let total = self.total();
        self.bins.iter().map(|bin| (bin.mean, bin.count as f64 / total)).collect()
    }

    fn total(&self) -> f64 {
        self.bins.iter().map(|bin| bin.count).sum::<u64>() as f64
    }

    /// The unbiased estimates of the first four L-moments. One that needs more values than there
    /// are is 0, and so is the third if the fourth is.
    pub fn l_moments(&self) -> [f64; 4] {
        let Some(middle) = self.bins.get(self.bins.len() / 2) else { return [0.0; 4] };
        let total = self.total();
        // The chance that 1, 2, 3 or 4 values, drawn without replacement, are among the `lowest`.
        let chances = |lowest: f64| {
            let mut chance = 1.0;
            [0.0, 1.0, 2.0, 3.0].map(|drawn| {
                chance *= (lowest - drawn) / (total - drawn).max(1.0);
                chance
            })
        };
        // The expected largest of that many, measured from the middle so that nothing cancels.
        let (mut largest, mut below) = ([0.0; 4], 0.0);
        for bin in &self.bins {
            let (before, after) = (chances(below), chances(below + bin.count as f64));
            for draws in 0..4 {
                largest[draws] += (bin.mean - middle.mean) * (after[draws] - before[draws]);
            }
            below += bin.count as f64;
        }
        let [one, two, three, four] = largest;
        let (third, fourth) =
            (2.0 * three - 3.0 * two + one, 5.0 * four - 10.0 * three + 6.0 * two - one);
        let [third, fourth] = if total < 4.0 { [0.0; 2] } else { [third, fourth] };
        [middle.mean + one, two - one, third, fourth]
    }

    pub fn is_empty(&self) -> bool {
        self.bins.is_empty()
    }

    pub fn memory(&self) -> usize {
        self.bins.capacity() * size_of::<Bin>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_tail_survives_the_bound_on_memory() {
        const COUNT: u32 = 100_000;
        let pareto = |i: u32| (f64::from(COUNT) / f64::from(i * 7919 % COUNT + 1)).powf(0.9);
        for shift in [-2.0, 1e9] {
            let mut values: Vec<f64> = (0..COUNT).map(|i| pareto(i) + shift).collect();
            let mut bounded = Bins::default();
            assert!(values.chunks(5000).all(|batch| bounded.add_finite(batch) == 0));
            assert!(bounded.bins.len() <= CAPACITY);

            values.sort_by(f64::total_cmp);
            let bins = values.iter().map(|&mean| Bin { key: 0, count: 1, mean }).collect();
            let exact = Bins { dropped_bits: 0, bins }.l_moments();
            for (found, wanted) in bounded.l_moments().into_iter().zip(exact) {
                assert!((found - wanted).abs() < 1e-5 * exact[1], "{found} is not {wanted}");
            }
        }
    }
}
