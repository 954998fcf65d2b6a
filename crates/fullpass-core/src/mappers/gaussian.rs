//! Pulling in heavy tails, so that a column is close to a standard normal.

use super::scalers::{centred_integers, deviation_or_one};
use crate::analyzers::{Strata, TailSearch, moments_by, result_dtype, tukey_parameters_by};
use crate::ops::math::{
    Comparison, FloatFunction, Overflow, Unary, add, cast, choose, compare, divide, float_function,
    multiply, subtract, unary,
};
use crate::{DType, Expr, Result};

/// The standard normal value that the fitted Tukey HH distribution would turn into each element,
/// as a `float32`. If neither tail is heavier than a normal's, that is the z-score.
///
/// See [`tukey_parameters`](crate::analyzers::tukey_parameters). NaN and the infinities are left
/// out of the fit, and pass through.
pub fn scale_to_gaussian(x: &Expr) -> Result<Expr> {
    scale_to_gaussian_by(&Strata::whole(x)?, TailSearch::Exact, DType::Float32)
}

/// [`scale_to_gaussian`] within each stratum, as a float of `dtype`.
pub fn scale_to_gaussian_by(strata: &Strata, search: TailSearch, dtype: DType) -> Result<Expr> {
    let (wide, zero) = (DType::Float64, Expr::literal(0)?);
    let ([location, scale, left, right], slots) =
        strata.tables(|strata| tukey_parameters_by(strata, search, Some(wide)))?;
    // Both fits leave out the same values, so their tables have the same strata.
    let ([mean, variance], _) = strata.tables(|strata| moments_by(strata, Some(wide)))?;
    let has_tails = compare(&add(&left, &right)?, Comparison::Greater, &zero)?;
    let divisor = choose(&has_tails, &scale, &deviation_or_one(&variance, wide)?)?;

    let centred = if strata.column().dtype().is_float() {
        subtract(&cast(strata.column(), wide)?, &slots.pick(&location)?)?
    } else {
        let past_mean = choose(&has_tails, &subtract(&location, &mean)?, &zero)?;
        subtract(&centred_integers(strata)?, &slots.pick(&past_mean)?)?
    };
    let y = divide(&centred, &slots.pick(&divisor)?)?;
    let is_left = compare(&y, Comparison::Less, &zero)?;
    let tail = choose(&is_left, &slots.pick(&left)?, &slots.pick(&right)?)?;
    // If y = z exp(h z² / 2), then h z² = W(h y²).
    let exponent =
        multiply(&lambert_w(&multiply(&multiply(&tail, &y)?, &y)?)?, &Expr::literal(-0.5)?)?;
    let z = multiply(&y, &float_function(&exponent, FloatFunction::Exp)?)?;
    let z = choose(&unary(&y, Unary::IsFinite, Overflow::Fail)?, &z, &y)?;
    slots.settle(&cast(&z, result_dtype(&z, Some(dtype))?)?)
}

/// The `w` for which `w exp(w)` is `x`, which is not negative. Winitzki's estimate is within 2%,
/// and four steps of Newton's method take that to the last digit.
fn lambert_w(x: &Expr) -> Result<Expr> {
    let (one, two) = (Expr::literal(1)?, Expr::literal(2)?);
    let log = float_function(x, FloatFunction::Log1p)?;
    let excess = divide(&float_function(&log, FloatFunction::Log1p)?, &add(&two, &log)?)?;
    (0..4).try_fold(multiply(&log, &subtract(&one, &excess)?)?, |w, _| {
        let implied = divide(x, &float_function(&w, FloatFunction::Exp)?)?;
        divide(&multiply(&implied, &add(&one, &w)?)?, &add(&one, &implied)?)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn lambert_w_inverts_w_exp_w_over_its_whole_range() {
        for w in [0.0, 1e-12, 0.3, 1.0, 7.0, 60.0, 700.0] {
            let found = lambert_w(&Expr::literal(w * f64::exp(w)).unwrap()).unwrap();
            assert!((found.value().unwrap().slice::<f64>()[0] - w).abs() <= 1e-14 * w, "{w}");
        }
    }

    #[test]
    fn light_tails_give_the_z_score() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, 3, 1, 3, "-inf", "NaN", null]));
        table.check(scale_to_gaussian(&x), json!([-1.0, 1.0, -1.0, 1.0, "-inf", "NaN", null]));
    }
}
