//! The values that cut a column into buckets of equal weight.

use serde::{Deserialize, Serialize};

use super::operand::{
    check_numbers, check_paired, numbers, present, warning, weighted_operands, with_weights,
};
use super::sketch::{Point, Sketch};
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Node};
use crate::{DType, Dim, Expr, Result, Storage, Tensor, Type, Values, bail};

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
    let epsilon = epsilon.unwrap_or((1.0 / num_buckets as f64).min(0.01));
    let inputs = with_weights(numbers(x)?, weights)?;
    let inputs: Vec<&Expr> = inputs.iter().collect();
    let [boundaries] = Expr::analyze(Quantiles { num_buckets, epsilon }, &inputs)?;
    Ok(boundaries)
}

#[derive(Debug, Serialize, Deserialize)]
struct Quantiles {
    num_buckets: usize,
    epsilon: f64,
}

#[typetag::serde(name = "quantiles")]
impl Analyzer for Quantiles {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let (x, _) = weighted_operands(inputs)?;
        check_numbers("a quantile", x)?;
        if self.num_buckets == 0 {
            bail!(Graph, "num_buckets must be at least 1");
        }
        if !(0.0..=1.0).contains(&self.epsilon) {
            bail!(Graph, "epsilon must be from 0 to 1, not {}", self.epsilon);
        }
        Ok(vec![Type::new(x.dtype(), [Dim::Fixed(self.num_buckets - 1)])])
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        let (dtype, sketch) = (inputs[0].dtype(), Sketch::new(self.epsilon));
        Ok(Box::new(State { dtype, num_buckets: self.num_buckets, sketch }))
    }
}

#[derive(Serialize, Deserialize)]
struct State {
    dtype: DType,
    num_buckets: usize,
    sketch: Sketch,
}

/// Turns a float's bits into an integer that sorts as the float does, and back again.
macro_rules! flip {
    ($bits:expr, $signed:ty) => {{
        let bits = $bits as $signed;
        if bits < 0 { bits ^ <$signed>::MAX } else { bits }
    }};
}

/// Adding 0 makes -0 equal to it.
fn key32(value: f32) -> Option<i32> {
    (!value.is_nan()).then_some(flip!((value + 0.0).to_bits(), i32))
}

fn key64(value: f64) -> Option<i64> {
    (!value.is_nan()).then_some(flip!((value + 0.0).to_bits(), i64))
}

impl State {
    fn add_keys<K: Ord + Copy + Into<i64>>(&mut self, keys: impl Iterator<Item = K>) {
        let mut keys: Vec<K> = keys.collect();
        keys.sort_unstable();
        self.sketch.add_sorted(keys.iter().map(|&key| Point { key: key.into(), weight: 1.0 }));
    }

    fn add_weighted(&mut self, x: &Tensor, weights: &Tensor) -> Result<()> {
        check_paired(x, weights)?;
        let mut points = Vec::with_capacity(x.values.len());
        for (index, &weight) in weights.slice::<f64>().iter().enumerate() {
            let key = match &x.values {
                _ if x.nulls.get(index) || weights.nulls.get(index) => None,
                Values::F32(values) => key32(values[index]).map(i64::from),
                Values::F64(values) => key64(values[index]),
                _ => Some(x.slice::<i64>()[index]),
            };
            if key.is_some() && weight == f64::INFINITY {
                let error = crate::error!(Data, "a weight cannot be infinite");
                return Err(error.at_row(x.shape.row_of_element(index)));
            }
            points.extend(key.filter(|_| weight > 0.0).map(|key| Point { key, weight }));
        }
        points.sort_by_key(|point| point.key);
        self.sketch.add_sorted(points.into_iter());
        Ok(())
    }
}

impl Accumulator for State {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        match (inputs, self.dtype.storage()) {
            ([x, weights], _) => self.add_weighted(x, weights)?,
            (_, Storage::F32) => self.add_keys(present(inputs[0]).iter().filter_map(|&x| key32(x))),
            (_, Storage::F64) => self.add_keys(present(inputs[0]).iter().filter_map(|&x| key64(x))),
            _ => self.add_keys(present::<i64>(inputs[0]).iter().copied()),
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.sketch.merge(later.sketch);
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let (points, buckets) = (self.sketch.into_points(), self.num_buckets as f64);
        let total: f64 = points.iter().map(|point| point.weight).sum();
        let (mut below, mut next) = (0.0, 0);
        let keys = (1..self.num_buckets).map(|k| {
            // Multiplying out the fraction keeps the comparison exact for whole weights.
            while next + 1 < points.len()
                && (below + points[next].weight) * buckets <= k as f64 * total
            {
                below += points[next].weight;
                next += 1;
            }
            points.get(next).map_or(0, |point| point.key)
        });
        let boundaries = match self.dtype.storage() {
            Storage::F32 => {
                Values::F32(keys.map(|key| f32::from_bits(flip!(key, i32) as u32)).collect())
            }
            Storage::F64 => {
                Values::F64(keys.map(|key| f64::from_bits(flip!(key, i64) as u64)).collect())
            }
            _ => Values::Int(keys.collect()),
        };
        Ok(vec![Tensor::constant(boundaries, &[self.num_buckets - 1])])
    }

    fn memory(&self) -> usize {
        size_of::<Self>() + self.sketch.memory()
    }

    fn warning(&self) -> Option<String> {
        warning(u64::from(!self.sketch.is_empty()), 0)
    }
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
