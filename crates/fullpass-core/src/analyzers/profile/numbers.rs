//! The moments, ranks and special values of a column of numbers.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Distinct;
use super::distinct::DistinctCounter;
use super::distribution::{Distribution, Ranks, runs};
use crate::analyzers::moments::{MeanAndVariance, Moments};
use crate::analyzers::number::{Number, number_of_key};
use crate::analyzers::operand::present;
use crate::analyzers::radix::SortKey;
use crate::analyzers::strata::Statistic;
use crate::{DType, Storage, Tensor};

/// The statistics of some numbers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Numbers {
    /// Those that are finite.
    pub distribution: Distribution,
    /// Their mean, or 0 if there are none.
    pub mean: f64,
    /// Their standard deviation, dividing by their number.
    pub deviation: f64,
    /// How many are 0.
    pub zeros: u64,
    /// How many are NaN.
    pub nans: u64,
    /// How many are negative infinity, and how many positive.
    pub infinities: [u64; 2],
    /// How many differ. If this is exact, so is the distribution.
    pub distinct: Distinct,
}

#[derive(Serialize, Deserialize)]
pub(super) struct NumberState {
    dtype: DType,
    moments: Moments,
    ranks: Ranks,
    distinct: DistinctCounter,
    zeros: u64,
    nans: u64,
    infinities: [u64; 2],
}

impl NumberState {
    pub fn new(dtype: DType) -> Self {
        let (moments, ranks, distinct) = Default::default();
        Self { dtype, moments, ranks, distinct, zeros: 0, nans: 0, infinities: [0; 2] }
    }

    pub fn update(&mut self, x: &Tensor) {
        match self.dtype.storage() {
            Storage::Bool => {
                self.add::<i64>(present::<bool>(x).iter().map(|&b| b.into()).collect())
            }
            Storage::F32 => self.add(present::<f32>(x)),
            Storage::F64 => self.add(present::<f64>(x)),
            _ => self.add(present::<i64>(x)),
        }
    }

    fn add<T: Number>(&mut self, mut values: Cow<'_, [T]>) {
        if !values.iter().all(|value| value.is_finite()) {
            values.to_mut().retain(|&value| {
                self.nans += u64::from(value.key().is_none());
                self.infinities[0] += u64::from(value.distance(0) == f64::NEG_INFINITY);
                self.infinities[1] += u64::from(value.distance(0) == f64::INFINITY);
                value.is_finite()
            });
        }
        MeanAndVariance::<false>.add(&mut self.moments, &values, None);
        let mut keys: Vec<T::Key> = values.iter().filter_map(|value| value.key()).collect();
        SortKey::sort(&mut keys);
        let runs = runs(&keys);
        if let Ok(zero) = runs.binary_search_by_key(&0, |run| run.key) {
            self.zeros += runs[zero].weight as u64;
        }
        runs.iter().for_each(|run| self.distinct.add(&run.key.to_le_bytes()));
        self.ranks.add(&runs);
    }

    pub fn merge(&mut self, later: Self) {
        MeanAndVariance::<false>.merge(&mut self.moments, later.moments);
        self.ranks.merge(later.ranks);
        self.distinct.merge(later.distinct);
        self.zeros += later.zeros;
        self.nans += later.nans;
        self.infinities = [0, 1].map(|sign| self.infinities[sign] + later.infinities[sign]);
    }

    pub fn finish(self) -> Numbers {
        let Self { dtype, moments, ranks, distinct, zeros, nans, infinities } = self;
        let (distribution, is_exact) = ranks.finish(|key| number_of_key(dtype.storage(), key));
        let mut distinct = match is_exact {
            true => Distinct { count: distribution.numbers().count() as u64, is_exact },
            false => distinct.estimate(distribution.count()),
        };
        distinct.count += infinities.iter().filter(|&&count| count > 0).count() as u64;
        let [mean, variance] = moments.mean_and_variance();
        Numbers {
            distribution,
            mean,
            deviation: variance.sqrt(),
            zeros,
            nans,
            infinities,
            distinct,
        }
    }

    pub fn memory(&self) -> usize {
        self.ranks.memory() + self.distinct.memory()
    }
}
