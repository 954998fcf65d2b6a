//! Replacing each number by its rank in the dataset.

use std::f64::consts::SQRT_2;

use serde::Deserialize;

use super::apply_buckets_with_interpolation;
use crate::analyzers::{Ranks, Strata, centred_percentiles, result_dtype};
use crate::ops::bucket::NanBucket;
use crate::ops::math::{
    Comparison, Overflow, Special, Unary, add, cast, choose, compare, difference, maximum, minimum,
    multiply, special, subtract, unary,
};
use crate::ops::shape::{index, reverse, slice, stack, unstack};
use crate::ops::time::as_number;
use crate::{DType, Expr, Result};

/// The least share that a normal score stands for, which bounds the scores at about 5.2.
const THINNEST_TAIL: f64 = 1e-7;

/// The distribution that [`scale_to_quantile`] gives a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Distribution {
    /// Even, from 0 to 1.
    #[default]
    Uniform,
    /// The standard normal.
    Normal,
}

/// The options of [`scale_to_quantile`].
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct QuantileScaling {
    /// What the result is spread like.
    pub distribution: Distribution,
    /// How many evenly spaced quantiles are kept, to interpolate between.
    pub num_quantiles: usize,
    /// See [`quantile_by`](crate::analyzers::quantile_by).
    pub epsilon: Option<f64>,
    /// Whether each position within a row of fixed shape is fitted on its own.
    pub elementwise: bool,
    /// The float that the result is given in.
    pub dtype: DType,
}

impl Default for QuantileScaling {
    fn default() -> Self {
        Self {
            distribution: Distribution::Uniform,
            num_quantiles: 1000,
            epsilon: None,
            elementwise: false,
            dtype: DType::Float32,
        }
    }
}

/// Each element's rank among the finite values of the dataset, as a share from 0 to 1 or as the
/// normal score of that share.
///
/// Equal values share the middle of their ranks, except that the smallest give 0 and the largest
/// 1, as does whatever lies beyond them. A constant column gives 0.5. NaN passes through.
pub fn scale_to_quantile(x: &Expr, options: &QuantileScaling) -> Result<Expr> {
    if options.elementwise && x.ty().rank() > 0 {
        // A table for each position would otherwise be copied into every row to be searched.
        let scale = |item: &Expr| scale_to_quantile(item, options);
        let items = unstack(x, 0)?.iter().map(scale).collect::<Result<Vec<_>>>()?;
        return stack(&items.iter().collect::<Vec<_>>(), 0);
    }
    let (x, marks) = against_quantiles(&Strata::whole(x)?, options)?;
    let mut scaled = share_below(&x, &marks)?;
    if options.distribution == Distribution::Normal {
        scaled = normal_score(&scaled)?;
    }
    let scaled = choose(&unary(&x, Unary::IsNan, Overflow::Fail)?, &x, &scaled)?;
    cast(&scaled, result_dtype(&x, Some(options.dtype))?)
}

/// The column and its quantiles as `float64`, both measured from the middle one if it is integers.
fn against_quantiles(strata: &Strata, options: &QuantileScaling) -> Result<(Expr, Expr)> {
    let ranks = Ranks::Even(options.num_quantiles);
    let [_, origins, offsets, count] = centred_percentiles(strata, ranks, options.epsilon)?.values;
    let middle = index(&origins, 0, &Expr::literal(options.num_quantiles as i64 / 2)?)?;
    let marks = add(&difference(&origins, &middle)?, &offsets)?;
    let marks = slice(&marks, 0, None, Some(&maximum(&count, &Expr::literal(1)?)?), 1)?;
    let x = &as_number(strata.column())?;
    Ok((
        if x.dtype().is_float() { cast(x, DType::Float64)? } else { difference(x, &middle)? },
        marks,
    ))
}

fn share_below(x: &Expr, marks: &Expr) -> Result<Expr> {
    let place = |x: &Expr, marks: &Expr| {
        apply_buckets_with_interpolation(x, marks, NanBucket::Last, DType::Float64)
    };
    let negated = |x: &Expr| unary(x, Unary::Negative, Overflow::Fail);
    // A value on repeated marks takes the last of them from either side.
    let from_below = place(x, marks)?;
    let from_above = place(&negated(x)?, &negated(&reverse(marks, 0)?)?)?;
    let (half, one) = (Expr::literal(0.5)?, Expr::literal(1)?);
    let middle = multiply(&add(&from_below, &subtract(&one, &from_above)?)?, &half)?;

    let [lowest, highest] = [0, -1].map(|end| index(marks, 0, &Expr::literal(end)?));
    let (lowest, highest) = (lowest?, highest?);
    let is_highest = compare(x, Comparison::Equal, &highest)?;
    let is_lowest = compare(x, Comparison::Equal, &lowest)?;
    let inner = choose(&is_lowest, &Expr::literal(0)?, &choose(&is_highest, &one, &middle)?)?;
    choose(&compare(&lowest, Comparison::Less, &highest)?, &inner, &middle)
}

fn normal_score(share: &Expr) -> Result<Expr> {
    let share = maximum(share, &Expr::literal(THINNEST_TAIL)?)?;
    let share = minimum(&share, &Expr::literal(1.0 - THINNEST_TAIL)?)?;
    let signed = subtract(&add(&share, &share)?, &Expr::literal(1)?)?;
    multiply(&special(Special::Erfinv, &[&signed])?, &Expr::literal(SQRT_2)?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn ties_share_their_middle_rank_except_at_the_ends() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, 1, 5, 5, 9, "NaN", "inf", null]));
        let constant = table.column("int64", json!(vec![7; 8]));
        let shares = |x| scale_to_quantile(x, &QuantileScaling::default());
        table.check(shares(&x), json!([0.0, 0.0, 0.625, 0.625, 1.0, "NaN", 1.0, null]));
        table.check(shares(&constant), json!(vec![0.5; 8]));
    }
}
