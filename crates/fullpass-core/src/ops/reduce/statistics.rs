//! Statistics and normalizations within a row, built from [`reduce`].

use super::Reduction::{Max, Mean, Min, Sum};
use super::fold::reduce_with;
use super::{ReduceOptions, reduce};
use crate::ops::lists::require_plain;
use crate::ops::math::FloatFunction::{Exp, Log, Sqrt};
use crate::ops::math::{
    Binary, Comparison, Overflow, Unary, add, binary, cast, choose, compare, divide,
    float_function, maximum, multiply, subtract, unary,
};
use crate::ops::shape::{along_last_axis, expand_dims};
use crate::{DType, Expr, Result, bail};

/// Whether any of the bools of `x` is true.
pub fn reduce_any(x: &Expr, options: &ReduceOptions) -> Result<Expr> {
    reduce(bools(x)?, Max, options)
}

/// Whether all of the bools of `x` are true.
pub fn reduce_all(x: &Expr, options: &ReduceOptions) -> Result<Expr> {
    reduce(bools(x)?, Min, options)
}

/// How many elements are other than zero, false or the empty string.
pub fn count_nonzero(x: &Expr, options: &ReduceOptions) -> Result<Expr> {
    reduce(&is_nonzero(x)?, Sum, options)
}

/// Whether each element is other than zero, false or the empty string.
pub(crate) fn is_nonzero(x: &Expr) -> Result<Expr> {
    match x.dtype().is_text() {
        true => compare(x, Comparison::NotEqual, &Expr::literal("")?),
        false => cast(x, DType::Bool),
    }
}

/// The mean squared distance from the mean.
pub fn reduce_variance(x: &Expr, options: &ReduceOptions) -> Result<Expr> {
    reduce_with(&floats(x)?, options, |x| {
        let distance = subtract(x, &reduce(x, Mean, &last().keeping_dims())?)?;
        reduce(&multiply(&distance, &distance)?, Mean, &last())
    })
}

/// The square root of [`reduce_variance`].
pub fn reduce_std(x: &Expr, options: &ReduceOptions) -> Result<Expr> {
    float_function(&reduce_variance(x, options)?, Sqrt)
}

/// `log(sum(exp(x)))`, without overflowing on the way.
pub fn reduce_logsumexp(x: &Expr, options: &ReduceOptions) -> Result<Expr> {
    reduce_with(&floats(x)?, options, |x| {
        let largest = reduce(x, Max, &last())?;
        let is_finite = unary(&largest, Unary::IsFinite, Overflow::Fail)?;
        let shift = choose(&is_finite, &largest, &Expr::literal(0)?)?;
        let terms = float_function(&subtract(x, &expand_dims(&shift, -1)?)?, Exp)?;
        add(&float_function(&reduce(&terms, Sum, &last())?, Log)?, &shift)
    })
}

/// The vector norm of the given positive `order`, which may be infinite.
pub fn norm(x: &Expr, order: f64, options: &ReduceOptions) -> Result<Expr> {
    let size = unary(&floats(x)?, Unary::Abs, Overflow::Fail)?;
    let power = |x: &Expr, by: f64| binary(x, Binary::Power, &Expr::literal(by)?, Overflow::Fail);
    match order {
        1.0 => reduce(&size, Sum, options),
        2.0 => float_function(&reduce(&multiply(&size, &size)?, Sum, options)?, Sqrt),
        f64::INFINITY => maximum(&reduce(&size, Max, options)?, &Expr::literal(0)?),
        _ if order > 0.0 => power(&reduce(&power(&size, order)?, Sum, options)?, order.recip()),
        _ => bail!(Graph, "the order of a norm must be positive, not {order}"),
    }
}

/// `x` over its Euclidean norm along `axes`, or over the root of `epsilon` if that is larger.
pub fn l2_normalize(x: &Expr, axes: Option<Vec<i64>>, epsilon: f64) -> Result<Expr> {
    let (x, options) = (floats(x)?, ReduceOptions { axes, keepdims: true, ..Default::default() });
    let squares = reduce(&multiply(&x, &x)?, Sum, &options)?;
    divide(&x, &float_function(&maximum(&squares, &Expr::literal(epsilon)?)?, Sqrt)?)
}

/// Each list along `axis` as probabilities in proportion to `exp(x)`.
pub fn softmax(x: &Expr, axis: i64) -> Result<Expr> {
    along_last_axis(&floats(x)?, axis, |x| {
        let terms = float_function(&below_largest(x)?, Exp)?;
        divide(&terms, &reduce(&terms, Sum, &last().keeping_dims())?)
    })
}

/// The logarithm of [`softmax`], which stays finite where that rounds to 0.
pub fn log_softmax(x: &Expr, axis: i64) -> Result<Expr> {
    along_last_axis(&floats(x)?, axis, |x| {
        let shifted = below_largest(x)?;
        let total = reduce(&float_function(&shifted, Exp)?, Sum, &last().keeping_dims())?;
        subtract(&shifted, &float_function(&total, Log)?)
    })
}

fn below_largest(x: &Expr) -> Result<Expr> {
    subtract(x, &reduce(x, Max, &last().keeping_dims())?)
}

fn last() -> ReduceOptions {
    ReduceOptions::along(-1)
}

fn bools(x: &Expr) -> Result<&Expr> {
    if x.dtype() != DType::Bool {
        bail!(Graph, "expected bools, not {}; compare them with something", x.dtype());
    }
    Ok(x)
}

fn floats(x: &Expr) -> Result<Expr> {
    require_plain(x, "take this statistic of")?;
    if x.dtype().is_float() { Ok(x.clone()) } else { cast(x, DType::Float64) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn summarizes_ragged_lists() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[3, null, -4], [0], [], null]));
        let (all, flags) = (ReduceOptions::default(), is_nonzero(&x).unwrap());
        table.check(count_nonzero(&x, &all), json!([2, 0, 0, null]));
        table.check(reduce_any(&flags, &all), json!([true, false, false, null]));
        table.check(reduce_all(&flags, &all), json!([true, false, true, null]));
        table.check(reduce_std(&x, &all), json!([3.5, 0.0, "NaN", null]));
        table.check(norm(&x, 2.0, &all), json!([5.0, 0.0, 0.0, null]));
        table.check(norm(&x, f64::INFINITY, &all), json!([4.0, 0.0, 0.0, null]));
        table.check(l2_normalize(&x, None, 1e-12), json!([[0.6, null, -0.8], [0.0], [], null]));
        table.check_error(reduce_any(&x, &all), "expected bools");
    }

    #[test]
    fn large_exponents_do_not_overflow() {
        let mut table = Table::default();
        let x = table.column("float32[2]", json!([[1000, 0], [1000, "-inf"]]));
        table.check(softmax(&x, 0), json!([[1.0, 0.0], [1.0, 0.0]]));
        table.check(log_softmax(&x, 0), json!([[0.0, -1000.0], [0.0, "-inf"]]));
        table.check(reduce_logsumexp(&x, &last()), json!([1000.0, 1000.0]));
    }
}
