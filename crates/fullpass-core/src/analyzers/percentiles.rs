//! The values at given ranks, interpolated as NumPy, Polars and scikit-learn do.

use serde::{Deserialize, Serialize};

use super::number::{Number, push_float, push_key};
use super::operand::check_scale;
use super::quantiles::{add_keys, check_epsilon};
use super::restoring;
use super::result_dtype;
use super::sketch::Sketch;
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::Node;
use crate::ops::math::cast;
use crate::ops::shape::squeeze;
use crate::{DType, Dim, Expr, Result, Type, Values, bail};

const DEFAULT_EPSILON: f64 = 0.001;
const MAX_RANKS: usize = 1 << 20;

/// The middle of the finite elements of `x`, or the mean of the middle two.
pub fn median(x: &Expr) -> Result<Expr> {
    quantile_by(&Strata::whole(x)?, 0.5, None).map(Summary::value)
}

/// For each stratum, the value that lies a `share` of the way through its sorted finite elements,
/// on the line between its two neighbours: a timestamp or a `float32` if they are, else a `float64`.
///
/// Its rank is off by at most `epsilon` of their number, by default 0.001. Up to `64 / epsilon`
/// distinct values it is exact. With no values it is 0.
pub fn quantile_by(strata: &Strata, share: f64, epsilon: Option<f64>) -> Result<Summary<1>> {
    let Summary { values: [values, origins, ..], keys } =
        centred_percentiles(strata, Ranks::Shares(vec![share]), epsilon)?;
    let values = match strata.column().dtype() {
        DType::Timestamp => cast(&origins, DType::Timestamp)?,
        _ => cast(&values, result_dtype(strata.column(), None)?)?,
    };
    Ok(Summary { values: [squeeze(&values, -1)?], keys })
}

/// Which percentiles are wanted.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ranks {
    /// Those that lie these shares of the way from the smallest value to the largest.
    Shares(Vec<f64>),
    /// This many, evenly spaced. If the values are fewer, they are themselves the percentiles, and
    /// the largest is repeated.
    Even(usize),
}

/// Along a last axis, the `float64` percentiles, an `int64` origin for each, and their `float64`
/// offsets from those; and then the number of values. Origins are as in
/// [`centred_moments`](super::centred_moments).
pub(crate) fn centred_percentiles(
    strata: &Strata,
    ranks: Ranks,
    epsilon: Option<f64>,
) -> Result<Summary<4>> {
    strata.fit(Percentiles { ranks, epsilon: epsilon.unwrap_or(DEFAULT_EPSILON) }, None)
}

impl Ranks {
    fn len(&self) -> usize {
        match self {
            Self::Shares(shares) => shares.len(),
            Self::Even(count) => *count,
        }
    }

    /// The rank of percentile `index` among values whose ranks run from 0 to `last`.
    fn rank(&self, index: usize, last: f64) -> f64 {
        match self {
            Self::Shares(shares) => shares[index] * last,
            Self::Even(count) => {
                let steps = last.min(*count as f64 - 1.0).max(1.0);
                (index as f64 * last / steps).min(last)
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Percentiles {
    ranks: Ranks,
    epsilon: f64,
}

stratified!(Percentiles, "percentiles");

#[derive(Serialize, Deserialize)]
struct Ranked {
    sketch: Sketch,
    #[serde(deserialize_with = "restoring::count")]
    skipped: u64,
}

impl Statistic for Percentiles {
    type Cell = Ranked;

    const OUTPUT_NAMES: &'static [&'static str] = &["percentiles"];

    fn check(&self, x: &Node) -> Result<()> {
        match &self.ranks {
            Ranks::Shares(shares) => {
                if let Some(share) = shares.iter().find(|share| !(0.0..=1.0).contains(*share)) {
                    bail!(Graph, "a quantile must be from 0 to 1, not {share}");
                }
            }
            Ranks::Even(2..=MAX_RANKS) => {}
            Ranks::Even(count) => {
                bail!(Graph, "num_quantiles must be from 2 to {MAX_RANKS}, not {count}")
            }
        }
        check_epsilon(self.epsilon)?;
        check_scale("a median or quantile", x)
    }

    fn outputs(&self, _: DType) -> Vec<Type> {
        let list = |dtype| Type::new(dtype, [Dim::Fixed(self.ranks.len())]);
        let lists = [DType::Float64, DType::Int64, DType::Float64].map(list);
        lists.into_iter().chain([Type::scalar(DType::Int64)]).collect()
    }

    fn empty(&self) -> Ranked {
        Ranked { sketch: Sketch::new(self.epsilon), skipped: 0 }
    }

    fn add<T: Number>(&self, cell: &mut Ranked, values: &[T], _: Option<&[f64]>) {
        let finite = values.iter().filter(|value| value.is_finite());
        let keys: Vec<T::Key> = finite.filter_map(|value| value.key()).collect();
        cell.skipped += (values.len() - keys.len()) as u64;
        add_keys::<T>(&mut cell.sketch, keys);
    }

    fn merge(&self, cell: &mut Ranked, later: Ranked) {
        cell.sketch.merge(later.sketch);
        cell.skipped += later.skipped;
    }

    fn finish(&self, cell: Ranked, dtype: DType, outputs: &mut [Values]) -> Result<()> {
        let (mut points, mut count) = (cell.sketch.into_points(), 0.0);
        for point in &mut points {
            count += point.weight;
            point.weight = count;
        }
        let key_at = |rank: f64| {
            points.get(points.partition_point(|point| point.weight <= rank)).map_or(0, |at| at.key)
        };
        for index in 0..self.ranks.len() {
            let rank = self.ranks.rank(index, (count - 1.0).max(0.0));
            let (origin, offset) =
                between([key_at(rank.floor()), key_at(rank.ceil())], rank.fract(), dtype);
            push_float(&mut outputs[0], origin as f64 + offset);
            push_key(&mut outputs[1], origin);
            push_float(&mut outputs[2], offset);
        }
        push_key(&mut outputs[3], count as i64);
        Ok(())
    }

    fn is_unfitted(&self, cell: &Ranked) -> bool {
        cell.sketch.is_empty()
    }

    fn skipped(&self, cell: &Ranked) -> u64 {
        cell.skipped
    }

    fn allocated(&self, cell: &Ranked) -> usize {
        cell.sketch.memory()
    }
}

/// The origin and offset of the number a `share` of the way between those that have these `keys`.
fn between(keys: [i64; 2], share: f64, dtype: DType) -> (i64, f64) {
    let mut numbers = Values::new(dtype.storage());
    keys.into_iter().for_each(|key| push_key(&mut numbers, key));
    let [low, high] = match numbers {
        Values::F32(floats) => [floats[0].into(), floats[1].into()],
        Values::F64(floats) => [floats[0], floats[1]],
        _ => {
            let gap = keys[0].abs_diff(keys[1]) as f64 * share;
            return (keys[0].saturating_add_unsigned(gap.round() as u64), gap - gap.round());
        }
    };
    // The gap between two floats may itself be too large for one.
    let half_step = (high / 2.0 - low / 2.0) * share;
    let value = if half_step < 1e300 { low + 2.0 * half_step } else { low + half_step + half_step };
    (0, value.min(high))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn interpolates_between_finite_neighbours() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([4, "-inf", "NaN", 1, null]));
        let far = table.column("float64?", json!([-f64::MAX, f64::MAX, null, null, null]));
        table.check(median(&x), json!(2.5));
        table.check(median(&far), json!(0.0));
        let quantile = |share| quantile_by(&Strata::whole(&x)?, share, None).map(Summary::value);
        table.check(quantile(1.0), json!(4.0));
        table.check_error(quantile(50.0), "from 0 to 1, not 50");
    }
}
