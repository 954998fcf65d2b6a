//! The values that cut a column into buckets of equal weight.

use serde::{Deserialize, Serialize};

use super::number::{Number, push_key};
use super::operand::check_scale;
use super::radix::SortKey;
use super::sketch::{Point, Sketch};
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::Node;
use crate::{DType, Dim, Expr, Result, Type, Values, bail};

/// The `num_buckets - 1` values that cut `x` into buckets of equal weight, in the dtype of `x`.
///
/// Boundary `k` is the smallest value whose cumulative weight exceeds `k / num_buckets` of the
/// total, to within `epsilon` of that total; by default, the smaller of 0.01 and one bucket. Up
/// to `64 / epsilon` distinct values it is exact. NaN is left out, as is a value whose weight is
/// not positive. With no values, every boundary is 0.
pub fn quantiles(
    x: &Expr,
    num_buckets: usize,
    epsilon: Option<f64>,
    weights: Option<&Expr>,
) -> Result<Expr> {
    quantiles_by(&Strata::whole(x)?, num_buckets, epsilon, weights).map(Summary::value)
}

/// The [`quantiles`] of each stratum, along a last axis.
pub fn quantiles_by(
    strata: &Strata,
    num_buckets: usize,
    epsilon: Option<f64>,
    weights: Option<&Expr>,
) -> Result<Summary<1>> {
    let epsilon = epsilon.unwrap_or((1.0 / num_buckets as f64).min(0.01));
    strata.fit(Quantiles { num_buckets, epsilon }, weights)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Quantiles {
    num_buckets: usize,
    epsilon: f64,
}

stratified!(Quantiles, "quantiles");

impl Statistic for Quantiles {
    type Cell = Sketch;

    fn check(&self, x: &Node) -> Result<()> {
        if self.num_buckets == 0 {
            bail!(Graph, "num_buckets must be at least 1");
        }
        check_epsilon(self.epsilon)?;
        check_scale("a quantile", x)
    }

    fn outputs(&self, dtype: DType) -> Vec<Type> {
        vec![Type::new(dtype, [Dim::Fixed(self.num_buckets - 1)])]
    }

    fn empty(&self) -> Sketch {
        Sketch::new(self.epsilon)
    }

    fn add<T: Number>(&self, sketch: &mut Sketch, values: &[T], weights: Option<&[f64]>) {
        let Some(weights) = weights else {
            return add_keys::<T>(sketch, values.iter().filter_map(|value| value.key()).collect());
        };
        let weighted = values.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
        let mut points: Vec<Point> = weighted
            .filter_map(|(value, &weight)| Some(Point { key: value.key()?.into(), weight }))
            .collect();
        points.sort_by_key(|point| point.key);
        sketch.add_sorted(points.into_iter());
    }

    fn merge(&self, sketch: &mut Sketch, later: Sketch) {
        sketch.merge(later);
    }

    fn finish(&self, sketch: Sketch, _: DType, outputs: &mut [Values]) -> Result<()> {
        let (points, buckets) = (sketch.into_points(), self.num_buckets as f64);
        let total: f64 = points.iter().map(|point| point.weight).sum();
        let (mut below, mut next) = (0.0, 0);
        for k in 1..self.num_buckets {
            // Multiplying out the fraction keeps the comparison exact for whole weights.
            while next + 1 < points.len()
                && (below + points[next].weight) * buckets <= k as f64 * total
            {
                below += points[next].weight;
                next += 1;
            }
            push_key(&mut outputs[0], points.get(next).map_or(0, |point| point.key));
        }
        Ok(())
    }

    fn is_unfitted(&self, sketch: &Sketch) -> bool {
        sketch.is_empty()
    }

    fn allocated(&self, sketch: &Sketch) -> usize {
        sketch.memory()
    }
}

pub(super) fn check_epsilon(epsilon: f64) -> Result<()> {
    if !(0.0..=1.0).contains(&epsilon) {
        bail!(Graph, "epsilon must be from 0 to 1, not {epsilon}");
    }
    Ok(())
}

/// Adds the numbers that have these `keys`, each with a weight of 1.
pub(super) fn add_keys<T: Number>(sketch: &mut Sketch, mut keys: Vec<T::Key>) {
    SortKey::sort(&mut keys);
    sketch.add_sorted(keys.iter().map(|&key| Point { key: key.into(), weight: 1.0 }));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn a_boundary_is_the_first_value_past_its_share() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([4, "-inf", "NaN", -2, 3, null]));
        let times = table.column("int64", (0..6).map(|i| (1_i64 << 60) + i).collect());
        let weights = table.column("float32", json!([1, 0, 9, 5, -1, 9]));
        table.check(quantiles(&x, 4, None, None), json!([-2.0, 3.0, 4.0]));
        table.check(quantiles(&x, 1, None, None), json!([]));
        table.check(quantiles(&x, 6, None, Some(&weights)), json!([-2.0, -2.0, -2.0, -2.0, 4.0]));
        table.check(quantiles(&times, 2, None, None), json!([(1_i64 << 60) + 3]));
    }
}
