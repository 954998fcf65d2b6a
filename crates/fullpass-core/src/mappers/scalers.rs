//! Bringing numbers to a common scale.

use super::headroom::Headroom;
use crate::analyzers::{NonFinite, Strata, centred_moments, extrema_by, result_dtype};
use crate::ops::math::{
    Comparison, FloatFunction, add, cast, choose, compare, difference, divide, float_function,
    multiply, subtract,
};
use crate::ops::time::as_number;
use crate::{DType, Expr, Result, bail};

/// `x` less its mean, over its standard deviation, as a `float32`. With no variance it is only
/// centred. NaN and the infinities are left out of the fit, and pass through.
pub fn scale_to_z_score(x: &Expr) -> Result<Expr> {
    scale_to_z_score_by(&Strata::whole(x)?, DType::Float32)
}

/// [`scale_to_z_score`] within each stratum, as a float of `dtype`.
pub fn scale_to_z_score_by(strata: &Strata, dtype: DType) -> Result<Expr> {
    let ([mean, variance, ..], slots) = strata.tables(centred_moments)?;
    let x = &as_number(strata.column())?;
    let dtype = result_dtype(x, Some(dtype))?;
    let (centred, deviation) = if x.dtype().is_float() {
        let x = cast(x, x.dtype().promote(dtype).unwrap_or(dtype))?;
        let mean = cast(&mean, x.dtype())?;
        let headroom = Headroom::around(&mean)?;
        let centred = subtract(&headroom.shrink(&x)?, &slots.pick(&headroom.shrink(&mean)?)?)?;
        (centred, headroom.shrink(&deviation_or_one(&variance, x.dtype())?)?)
    } else {
        (centred_integers(strata)?, deviation_or_one(&variance, DType::Float64)?)
    };
    slots.settle(&cast(&divide(&centred, &slots.pick(&deviation)?)?, dtype)?)
}

/// Integers less the mean of their stratum, as a `float64` that keeps the gaps between large ones.
pub(super) fn centred_integers(strata: &Strata) -> Result<Expr> {
    let ([_, _, origin, offset, _], slots) = strata.tables(centred_moments)?;
    subtract(
        &difference(&as_number(strata.column())?, &slots.pick(&origin)?)?,
        &slots.pick(&offset)?,
    )
}

/// What a z-score divides by, in `dtype`.
pub(super) fn deviation_or_one(variance: &Expr, dtype: DType) -> Result<Expr> {
    positive_or(&cast(&float_function(variance, FloatFunction::Sqrt)?, dtype)?, &Expr::literal(1)?)
}

pub(super) fn positive_or(spread: &Expr, otherwise: &Expr) -> Result<Expr> {
    choose(&compare(spread, Comparison::Greater, &Expr::literal(0)?)?, spread, otherwise)
}

/// `x` moved and stretched so that its fitted range becomes 0 to 1. See [`scale_by_min_max`].
pub fn scale_to_0_1(x: &Expr) -> Result<Expr> {
    scale_by_min_max(x, 0.0, 1.0)
}

/// `x` moved and stretched so that the range of its finite values becomes the one given, as a
/// `float32`. Later values are not clipped. If there is no range to stretch, as in a constant
/// column, the sigmoid of `x` stands for its place in it.
pub fn scale_by_min_max(x: &Expr, output_min: f64, output_max: f64) -> Result<Expr> {
    scale_by_min_max_by(&Strata::whole(x)?, output_min, output_max)
}

/// [`scale_by_min_max`] within each stratum.
pub fn scale_by_min_max_by(strata: &Strata, output_min: f64, output_max: f64) -> Result<Expr> {
    let (x, low, high) = (strata.column(), output_min, output_max);
    if !(low < high && (high - low).is_finite()) {
        bail!(Graph, "output_min must be below output_max, but they are {low} and {high}");
    }
    let ([min, max], slots) = strata.tables(|strata| extrema_by(strata, NonFinite::Skip))?;
    let has_range = slots.pick(&compare(&min, Comparison::Less, &max)?)?;
    let headroom = Headroom::around(&min)?;
    let (min, max) = (headroom.shrink(&min)?, headroom.shrink(&max)?);
    let range = slots.pick(&difference(&max, &min)?)?;
    let fraction = divide(&difference(&headroom.shrink(x)?, &slots.pick(&min)?)?, &range)?;
    let squashed = float_function(&as_number(x)?, FloatFunction::Sigmoid)?;
    let mut scaled = choose(&has_range, &fraction, &squashed)?;
    if [low, high] != [0.0, 1.0] {
        scaled = add(&multiply(&scaled, &Expr::literal(high - low)?)?, &Expr::literal(low)?)?;
    }
    slots.settle(&cast(&scaled, DType::Float32)?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analyzers::{StrataOptions, Unseen};
    use crate::testing::Table;

    #[test]
    fn non_finite_values_pass_through_without_spoiling_the_fit() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, "NaN", 3, "inf", null]));
        table.check(scale_to_z_score(&x), json!([-1.0, "NaN", 1.0, "inf", null]));
        table.check(scale_by_min_max(&x, -2.0, 6.0), json!([-2.0, "NaN", 6.0, "inf", null]));
    }

    #[test]
    fn large_integers_keep_their_gaps() {
        let mut table = Table::default();
        let times = table.column("int64", json!([1_i64 << 60, (1_i64 << 60) + 1]));
        table.check(scale_to_z_score(&times), json!([-1.0, 1.0]));
        table.check(scale_to_0_1(&times), json!([0.0, 1.0]));
    }

    #[test]
    fn a_constant_column_is_centred_or_squashed() {
        let mut table = Table::default();
        let zeros = table.column("int64", json!([0, 0]));
        table.check(scale_to_z_score(&zeros), json!([0.0, 0.0]));
        table.check(scale_to_0_1(&zeros), json!([0.5, 0.5]));
    }

    #[test]
    fn a_key_with_nothing_finite_is_unseen_and_a_null_key_gives_null() {
        let mut table = Table::default();
        let x = table.column("float32[*]", json!([[0, 2], [4], ["inf"], [8]]));
        let key = table.column("string?", json!(["a", "a", "b", null]));
        let scaled = |unseen| {
            let strata = Strata::new(&x, Some(&key), StrataOptions::default())?;
            scale_by_min_max_by(&strata.with_unseen(unseen), 0.0, 1.0)
        };
        table.check(scaled(Unseen::Global), json!([[0.0, 0.5], [1.0], ["inf"], [null]]));
        table.check(scaled(Unseen::Blank), json!([[0.0, 0.5], [1.0], [1.0], [null]]));
    }
}
