//! Bringing numbers to a common scale.

use crate::analyzers::{Moments, NonFinite, extrema, float_dtype, moments};
use crate::ops::math::{
    Comparison, FloatFunction, add, cast, choose, compare, difference, divide, float_function,
    multiply, subtract,
};
use crate::{DType, Expr, Result, bail};

/// `x` less its mean, over its standard deviation, as a `float32`. With no variance it is only
/// centred. NaN and the infinities are left out of the fit, and pass through.
pub fn scale_to_z_score(x: &Expr) -> Result<Expr> {
    standardize(x, &moments(x)?, DType::Float32)
}

/// `x` moved and stretched so that its fitted range becomes 0 to 1. See [`scale_by_min_max`].
pub fn scale_to_0_1(x: &Expr) -> Result<Expr> {
    scale_by_min_max(x, 0.0, 1.0)
}

/// `x` moved and stretched so that the range of its finite values becomes the one given, as a
/// `float32`. Later values are not clipped. If there is no range to stretch, as in a constant
/// column, the sigmoid of `x` stands for its place in it.
pub fn scale_by_min_max(x: &Expr, output_min: f64, output_max: f64) -> Result<Expr> {
    let [min, max] = extrema(x, NonFinite::Skip)?;
    rescale(x, &min, &max, [output_min, output_max])
}

/// The z-score of `x` under `moments`, which may differ from element to element.
pub fn standardize(x: &Expr, moments: &Moments, dtype: DType) -> Result<Expr> {
    if !dtype.is_float() {
        bail!(Graph, "a z-score is a float, not {dtype}");
    }
    let centred = if x.dtype().is_float() {
        let x = cast(x, x.dtype().promote(dtype).unwrap_or(dtype))?;
        subtract(&x, &cast(&moments.mean, x.dtype())?)?
    } else {
        subtract(&difference(x, &moments.origin)?, &moments.offset)?
    };
    let deviation = float_function(FloatFunction::Sqrt, &moments.variance)?;
    let deviation = cast(&deviation, centred.dtype())?;
    let varies = compare(&deviation, Comparison::Greater, &Expr::literal(0)?)?;
    cast(&divide(&centred, &choose(&varies, &deviation, &Expr::literal(1)?)?)?, dtype)
}

/// The place of `x` from `min` to `max`, which may differ from element to element, in `range`.
pub fn rescale(x: &Expr, min: &Expr, max: &Expr, range: [f64; 2]) -> Result<Expr> {
    let [low, high] = range;
    if !(low < high && (high - low).is_finite()) {
        bail!(Graph, "output_min must be below output_max, but they are {low} and {high}");
    }
    let fraction = divide(&difference(x, min)?, &difference(max, min)?)?;
    let squashed = float_function(FloatFunction::Sigmoid, &cast(x, float_dtype(x.dtype()))?)?;
    let mut scaled = choose(&compare(min, Comparison::Less, max)?, &fraction, &squashed)?;
    if range != [0.0, 1.0] {
        scaled = add(&multiply(&scaled, &Expr::literal(high - low)?)?, &Expr::literal(low)?)?;
    }
    cast(&scaled, DType::Float32)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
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
}
