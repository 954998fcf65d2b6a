//! The total of all values.

use serde::{Deserialize, Serialize};

use super::number::{Number, push_float};
use super::operand::{check_numbers, total};
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::{Merging, Node};
use crate::{DType, Element, Expr, Result, Type, Values, error};

/// The total of `x` over the whole dataset. Integers give an exact `int64`, or an error if the
/// total does not fit. Floats are added in `float64` and keep their dtype.
pub fn sum(x: &Expr) -> Result<Expr> {
    sum_by(&Strata::whole(x)?).map(Summary::value)
}

/// The [`sum`] of each stratum.
pub fn sum_by(strata: &Strata) -> Result<Summary<1>> {
    strata.fit(Sum, None)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sum;

stratified!(Sum, "sum");

/// A column uses one of the two totals.
#[derive(Default, Serialize, Deserialize)]
struct Total {
    integers: i128,
    floats: f64,
    has_values: bool,
}

impl Statistic for Sum {
    type Cell = Total;

    fn check(&self, x: &Node) -> Result<()> {
        check_numbers("sum", x)
    }

    fn outputs(&self, dtype: DType) -> Vec<Type> {
        vec![Type::scalar(if dtype.is_float() { dtype } else { DType::Int64 })]
    }

    fn merging(&self, dtype: DType) -> Merging {
        if dtype.is_float() { Merging::Ordered } else { Merging::Exact }
    }

    fn empty(&self) -> Total {
        Total::default()
    }

    fn add<T: Number>(&self, cell: &mut Total, values: &[T], _: Option<&[f64]>) {
        cell.has_values |= !values.is_empty();
        if T::IS_INTEGER {
            cell.integers += values.iter().map(|value| i128::from(value.origin())).sum::<i128>();
        } else {
            cell.floats += total(values, |value| value.distance(0));
        }
    }

    fn merge(&self, cell: &mut Total, later: Total) {
        cell.integers = cell.integers.saturating_add(later.integers);
        cell.floats += later.floats;
        cell.has_values |= later.has_values;
    }

    fn finish(&self, cell: Total, dtype: DType, outputs: &mut [Values]) -> Result<()> {
        let Total { integers, floats, .. } = cell;
        if dtype.is_float() {
            push_float(&mut outputs[0], floats);
        } else {
            i64::buffer(&mut outputs[0]).push(i64::try_from(integers).map_err(|_| {
                error!(Data, "the sum is {integers}, which does not fit in int64; cast to float64")
            })?);
        }
        Ok(())
    }

    fn is_empty(&self, cell: &Total) -> bool {
        !cell.has_values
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
