//! The total of all values.

use serde::{Deserialize, Serialize};

use super::operand::{check_numbers, numbers, present, total};
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node, operands};
use crate::ops::math::cast;
use crate::{DType, Expr, Result, Tensor, Type, Values, error};

/// The total of `x` over the whole dataset. Integers give an exact `int64`, or an error if the
/// total does not fit. Floats are added in `float64` and keep their dtype.
pub fn sum(x: &Expr) -> Result<Expr> {
    let [total] = Expr::analyze(Sum, &[&numbers(x)?])?;
    if x.dtype().is_float() { cast(&total, x.dtype()) } else { Ok(total) }
}

#[derive(Debug, Serialize, Deserialize)]
struct Sum;

#[typetag::serde(name = "sum")]
impl Analyzer for Sum {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let [x] = operands(inputs)?;
        check_numbers("sum", x)?;
        Ok(vec![Type::scalar(if x.dtype().is_float() { DType::Float64 } else { DType::Int64 })])
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(if inputs[0].dtype().is_float() { Box::new(Floats(0.0)) } else { Box::new(Integers(0)) })
    }

    fn merging(&self, inputs: &[Node]) -> Merging {
        if inputs[0].dtype().is_float() { Merging::Ordered } else { Merging::Exact }
    }
}

#[derive(Serialize, Deserialize)]
struct Integers(i128);

impl Accumulator for Integers {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        self.0 += present::<i64>(inputs[0]).iter().map(|&value| i128::from(value)).sum::<i128>();
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.0 += later.0;
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let total = i64::try_from(self.0).map_err(|_| {
            error!(Data, "the sum is {}, which does not fit in int64; cast to float64", self.0)
        })?;
        Ok(vec![Tensor::scalars(vec![total])])
    }

    fn memory(&self) -> usize {
        size_of::<Self>()
    }
}

#[derive(Serialize, Deserialize)]
struct Floats(f64);

impl Accumulator for Floats {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        self.0 += match inputs[0].values {
            Values::F32(_) => total(&present::<f32>(inputs[0]), f64::from),
            _ => total(&present::<f64>(inputs[0]), |value| value),
        };
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.0 += later.0;
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        Ok(vec![Tensor::scalars(vec![self.0])])
    }

    fn memory(&self) -> usize {
        size_of::<Self>()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn small_terms_survive_and_overflow_is_an_error() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1 << 24, 1, 1, null]));
        let big = table.column("int64", json!(vec![1_i64 << 62; 4]));
        let cancelling = table.column("int64", json!([i64::MAX, i64::MAX, -i64::MAX, -7]));
        table.check(sum(&x), json!(16777218.0));
        table.check(sum(&cancelling), json!(i64::MAX - 7));
        table.check_error(sum(&big), "18446744073709551616, which does not fit");
    }
}
