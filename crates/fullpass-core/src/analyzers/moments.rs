//! The mean and variance.

use serde::{Deserialize, Serialize};

use super::operand::{check_numbers, numbers, present, total, warning};
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Node, operands};
use crate::ops::math::cast;
use crate::{DType, Element, Expr, Result, Tensor, Type, Values};

/// The mean and variance of the finite elements of a column. With none, all are 0.
#[derive(Clone, Debug)]
pub struct Moments {
    /// The mean, a `float64`.
    pub mean: Expr,
    /// The mean squared distance from the mean, a `float64`.
    pub variance: Expr,
    /// For a column of integers, the `int64` nearest the mean. Subtracting it first keeps the
    /// gaps between integers that are too large for a float. For floats it is 0.
    pub origin: Expr,
    /// `mean - origin`, a `float64` that has lost no digits to the origin.
    pub offset: Expr,
}

/// The moments of `x` over the whole dataset.
pub fn moments(x: &Expr) -> Result<Moments> {
    let [mean, variance, origin, offset] = Expr::analyze(MeanAndVariance, &[&numbers(x)?])?;
    Ok(Moments { mean, variance, origin, offset })
}

/// The mean of the finite elements of `x`: a `float32` if `x` is, else a `float64`.
pub fn mean(x: &Expr) -> Result<Expr> {
    cast(&moments(x)?.mean, float_dtype(x.dtype()))
}

/// The variance of the finite elements of `x`, dividing by their number.
pub fn var(x: &Expr) -> Result<Expr> {
    cast(&moments(x)?.variance, float_dtype(x.dtype()))
}

/// The float that statistics of `dtype` are given in.
pub fn float_dtype(dtype: DType) -> DType {
    if dtype == DType::Float32 { dtype } else { DType::Float64 }
}

#[derive(Debug, Serialize, Deserialize)]
struct MeanAndVariance;

#[typetag::serde(name = "moments")]
impl Analyzer for MeanAndVariance {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let [x] = operands(inputs)?;
        check_numbers("a mean or variance", x)?;
        Ok([DType::Float64, DType::Float64, DType::Int64, DType::Float64].map(Type::scalar).into())
    }

    fn output_names(&self) -> &'static [&'static str] {
        &["mean", "variance"]
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(Box::new(State { is_integer: inputs[0].dtype().is_integer(), ..State::default() }))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    is_integer: bool,
    count: u64,
    skipped: u64,
    origin: i64,
    /// The mean, less the origin.
    offset: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

fn distance(value: i64, origin: i64) -> f64 {
    value.checked_sub(origin).map_or(value as f64 - origin as f64, |distance| distance as f64)
}

impl State {
    /// Two passes over a batch are as stable as a running update, and vectorize. Measuring from
    /// the first value gives a constant column a variance of exactly 0.
    fn of<T: Copy>(values: &[T], origin: i64, position: impl Fn(T) -> f64) -> Self {
        let Some(first) = values.first().map(|&first| position(first)) else {
            return Self::default();
        };
        let offset = first + total(values, |value| position(value) - first) / values.len() as f64;
        let squares =
            total(values, |value| (position(value) - offset) * (position(value) - offset));
        Self { count: values.len() as u64, origin, offset, squares, ..Self::default() }
    }

    fn of_floats<T: Element + Into<f64>>(x: &Tensor) -> Self {
        let values = present::<T>(x);
        let state = Self::of(&values, 0, T::into);
        if state.offset.is_finite() {
            return state;
        }
        let finite: Vec<T> = values.iter().copied().filter(|&x| x.into().is_finite()).collect();
        Self { skipped: (values.len() - finite.len()) as u64, ..Self::of(&finite, 0, T::into) }
    }
}

impl Accumulator for State {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        self.merge(match inputs[0].values {
            Values::F32(_) => Self::of_floats::<f32>(inputs[0]),
            Values::F64(_) => Self::of_floats::<f64>(inputs[0]),
            _ => {
                let values = present::<i64>(inputs[0]);
                let origin = values.first().copied().unwrap_or(0);
                Self::of(&values, origin, |value| distance(value, origin))
            }
        })
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.skipped += later.skipped;
        if self.count == 0 {
            *self = Self { is_integer: self.is_integer, skipped: self.skipped, ..later };
        } else if later.count > 0 {
            let gap = distance(later.origin, self.origin) + (later.offset - self.offset);
            let share = later.count as f64 / (self.count + later.count) as f64;
            self.offset += gap * share;
            self.squares += later.squares + gap * gap * share * self.count as f64;
            self.count += later.count;
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let whole = if self.is_integer { self.offset.round() as i64 } else { 0 };
        let origin = self.origin.saturating_add(whole);
        let offset = self.offset - distance(origin, self.origin);
        let [mean, variance, offset] =
            [origin as f64 + offset, self.squares / self.count.max(1) as f64, offset]
                .map(|value| Tensor::scalars(vec![value]));
        Ok(vec![mean, variance, Tensor::scalars(vec![origin]), offset])
    }

    fn memory(&self) -> usize {
        size_of::<Self>()
    }

    fn warning(&self) -> Option<String> {
        warning(self.count, self.skipped)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn skips_what_is_null_or_not_finite() {
        let mut table = Table::default();
        let x = table.column("float32?", json!(["inf", 1, "NaN", 3, null]));
        let none = table.column("int64?", json!([null, null, null, null, null]));
        table.check(mean(&x), json!(2.0));
        table.check(var(&x), json!(1.0));
        table.check(mean(&none), json!(0.0));
    }

    #[test]
    fn large_and_constant_values_do_not_cancel() {
        let mut table = Table::default();
        let nanoseconds =
            table.column("int64", (0..6).map(|i| (1_i64 << 60) + 3 * (i % 2)).collect());
        let constant = table.column("float64", json!(vec![0.1; 6]));
        table.check(var(&nanoseconds), json!(2.25));
        table.check(var(&constant), json!(0.0));
    }
}
