//! A number's place among boundaries, as a fraction.

use super::buckets::boundary_list;
use super::headroom::Headroom;
use crate::analyzers::result_dtype;
use crate::ops::bucket::{NanBucket, bucket};
use crate::ops::elementwise::promote;
use crate::ops::math::{
    Comparison, Overflow, Unary, add, cast, choose, compare, difference, divide, maximum, minimum,
    subtract, unary,
};
use crate::ops::shape::{boolean_mask, gather, lengths};
use crate::{DType, Expr, Result, bail};

/// Maps the finite `boundaries`, a rising constant list, to even steps from 0 to 1, and each
/// element of `x` to the line between its two neighbours, as a float of `dtype`.
///
/// A value outside them gives 0 or 1, and one on a repeated boundary takes the last copy. A single
/// boundary is a step from 0 to 1. [`NanBucket::Last`] gives NaN 0.5, or 1 at such a step.
pub fn apply_buckets_with_interpolation(
    x: &Expr,
    boundaries: &Expr,
    nan: NanBucket,
    dtype: DType,
) -> Result<Expr> {
    let dtype = result_dtype(x, Some(dtype))?;
    let [x, mut boundaries] = promote([x, &boundary_list(boundaries)?])?;
    if x.dtype().is_float() {
        let is_finite = unary(&boundaries, Unary::IsFinite, Overflow::Fail)?;
        boundaries = boolean_mask(&boundaries, &is_finite, None)?;
    }
    let passed = bucket(&x, &boundaries, nan)?;
    if boundaries.value().is_some_and(|known| known.values.is_empty()) {
        bail!(Graph, "interpolation needs at least one finite boundary");
    }
    let (zero, one) = (Expr::literal(0)?, Expr::literal(1)?);
    let steps = subtract(&lengths(&boundaries, 0)?, &one)?;
    let (lower, upper) = (maximum(&subtract(&passed, &one)?, &zero)?, minimum(&passed, &steps)?);
    let headroom = Headroom::around(&boundaries)?;
    let (value, edges) = (headroom.shrink(&x)?, headroom.shrink(&boundaries)?);
    let (low, high) = (gather(&edges, &lower)?, gather(&edges, &upper)?);
    let fraction = cast(&divide(&difference(&value, &low)?, &difference(&high, &low)?)?, dtype)?;
    let fraction = choose(&compare(&lower, Comparison::Less, &upper)?, &fraction, &zero)?;
    let mut place = divide(&add(&cast(&lower, dtype)?, &fraction)?, &cast(&steps, dtype)?)?;
    if nan == NanBucket::Last && x.dtype().is_float() {
        place = choose(&unary(&x, Unary::IsNan, Overflow::Fail)?, &Expr::literal(0.5)?, &place)?;
    }
    choose(&compare(&steps, Comparison::Equal, &zero)?, &cast(&passed, dtype)?, &place)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn interpolates_between_the_finite_boundaries() {
        let mut table = Table::default();
        let x = table.column("float32?", json!(["-inf", 1, 2, 9, "NaN", null]));
        let place = |boundaries, nan| {
            apply_buckets_with_interpolation(&x, &literal(boundaries), nan, DType::Float32)
        };
        let boundaries = json!([0, 2, 2, 4, 6, "inf"]);
        table.check(
            place(boundaries.clone(), NanBucket::Null),
            json!([0.0, 0.125, 0.5, 1.0, null, null]),
        );
        table.check(place(boundaries, NanBucket::Last), json!([0.0, 0.125, 0.5, 1.0, 0.5, null]));
        table.check(place(json!([2]), NanBucket::Last), json!([0.0, 0.0, 1.0, 1.0, 1.0, null]));
        table.check_error(place(json!(["inf"]), NanBucket::Last), "one finite boundary");
    }
}
