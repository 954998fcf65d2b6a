//! Estimating the number of distinct values, by HyperLogLog.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Distinct;

const INDEX_BITS: u32 = 14;
const REGISTERS: usize = 1 << INDEX_BITS;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct DistinctCounter {
    /// Hashes that wait until they would take more room than the registers.
    few: Vec<u64>,
    /// For each bucket of hashes, one more than the longest run of zeros that ended one.
    registers: Vec<u8>,
}

impl DistinctCounter {
    #[inline]
    pub fn add(&mut self, value: &[u8]) {
        self.add_hash(xxh3_64(value));
    }

    #[inline]
    fn add_hash(&mut self, hash: u64) {
        if let Some(register) = self.registers.get_mut((hash >> (u64::BITS - INDEX_BITS)) as usize)
        {
            *register =
                (*register).max(hash.trailing_zeros().min(u64::BITS - INDEX_BITS) as u8 + 1);
        } else {
            self.few.push(hash);
            if size_of_val(&*self.few) >= REGISTERS {
                self.use_registers();
            }
        }
    }

    fn use_registers(&mut self) {
        self.registers.resize(REGISTERS, 0);
        std::mem::take(&mut self.few).into_iter().for_each(|hash| self.add_hash(hash));
    }

    pub fn merge(&mut self, later: Self) {
        if !later.registers.is_empty() {
            self.use_registers();
        }
        let pairs = self.registers.iter_mut().zip(later.registers);
        pairs.for_each(|(mine, later)| *mine = later.max(*mine));
        later.few.into_iter().for_each(|hash| self.add_hash(hash));
    }

    pub fn is_empty(&self) -> bool {
        self.few.is_empty() && self.registers.is_empty()
    }

    /// Ertl's estimator (arXiv:1702.01284), which has no bias to correct at any size. There cannot
    /// be more distinct values than the `total` of values.
    pub fn estimate(mut self, total: u64) -> Distinct {
        self.use_registers();
        let registers = REGISTERS as f64;
        let used = || self.registers.iter().filter(|&&register| register > 0);
        let unused = 1.0 - used().count() as f64 / registers;
        let powers: f64 = used().map(|&register| libm::scalbn(1.0, -i32::from(register))).sum();
        let estimate = registers * registers
            / (2.0 * std::f64::consts::LN_2)
            / (registers * sigma(unused) + powers);
        Distinct { count: (estimate.round() as u64).min(total), is_exact: false }
    }

    pub fn memory(&self) -> usize {
        self.registers.capacity() + self.few.capacity() * size_of::<u64>()
    }
}

/// `x + x² + 2x⁴ + 4x⁸ + ...`, which stands in for the registers that are unused.
fn sigma(x: f64) -> f64 {
    let powers = std::iter::successors(Some((x * x, 1.0)), |(x, k)| Some((x * x, 2.0 * k)));
    x + powers.take(64).map(|(power, factor)| power * factor).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn estimates_the_union_of_overlapping_sets_at_every_size() {
        for size in [3_000_u64, 40_000, 400_000] {
            let [mut first, second] = [0..size * 2 / 3, size / 3..size].map(|values| {
                let mut counter = DistinctCounter::default();
                values.for_each(|value| counter.add(&value.to_le_bytes()));
                counter
            });
            first.merge(second);
            assert!(first.estimate(u64::MAX).count.abs_diff(size) < size / 40, "{size}");
        }
    }
}
