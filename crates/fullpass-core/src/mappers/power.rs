//! Yeo-Johnson and Box-Cox transforms. `analyzers/power.rs` gives the formula that both follow.

use serde::Deserialize;

use super::scalers::{centred_integers, scale_to_z_score_by};
use crate::analyzers::{
    PowerMethod, Strata, Summary, likeliest_exponent, moments_by, result_dtype,
};
use crate::ops::math::{
    Comparison, FloatFunction, Overflow, Unary, add, cast, choose, compare, divide, float_function,
    logical_not, multiply, require, subtract, unary,
};
use crate::{DType, Expr, Result, bail};

/// The options of [`scale_by_power_by`].
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PowerScaling {
    /// The family of transforms.
    pub method: PowerMethod,
    /// Whether the result is then given a mean of 0 and a variance of 1, which takes another pass.
    pub standardize: bool,
    /// The float that the result is given in.
    pub dtype: DType,
}

impl Default for PowerScaling {
    fn default() -> Self {
        Self { method: PowerMethod::YeoJohnson, standardize: true, dtype: DType::Float32 }
    }
}

/// The `float64` exponent λ under which each stratum is likeliest to be normal. It is exact up to
/// 8,192 distinct values, and then comes from that many bins.
pub fn power_exponent_by(strata: &Strata, method: PowerMethod) -> Result<Summary<1>> {
    let logarithms = strata.with_column(logarithm(strata.column(), method)?);
    let Summary { values: [exponent, _], keys } = likeliest_exponent(&logarithms, method)?;
    Ok(Summary { values: [exponent], keys })
}

/// Each stratum under the power transform of its [exponent](power_exponent_by).
///
/// NaN and the infinities are left out of the fit, and pass through. For Box-Cox, a value that is
/// not positive is an error.
pub fn scale_by_power_by(strata: &Strata, options: &PowerScaling) -> Result<Expr> {
    let PowerScaling { method, standardize, dtype } = *options;
    let (u, zero) = (logarithm(strata.column(), method)?, Expr::literal(0)?);
    let ([exponent, centre], slots) =
        strata.with_column(u.clone()).tables(|strata| likeliest_exponent(strata, method))?;
    let below_zero = subtract(&exponent, &Expr::literal(method.fall())?)?;
    let is_negative = compare(&u, Comparison::Less, &zero)?;
    let by_sign =
        |negative, other| choose(&is_negative, &slots.pick(negative)?, &slots.pick(other)?);
    let power = by_sign(&below_zero, &exponent)?;
    let or_as_it_was = |y: &Expr| choose(&unary(&u, Unary::IsFinite, Overflow::Fail)?, y, &u);
    if !standardize {
        let transformed = or_as_it_was(&curve(&power, &u)?)?;
        return slots.settle(&cast(&transformed, result_dtype(&u, Some(dtype))?)?);
    }

    // A z-score undoes any shift and stretch, so the curve is taken from the centre, where the
    // plain formula would round a narrow range of large values to one.
    let own = choose(&compare(&centre, Comparison::Less, &zero)?, &below_zero, &exponent)?;
    let back = unary(&centre, Unary::Negative, Overflow::Fail)?;
    let factor = float_function(&multiply(&own, &back)?, FloatFunction::Exp)?;
    let is_own = compare(&power, Comparison::Equal, &slots.pick(&own)?)?;
    let bent = curve(&power, &choose(&is_own, &add(&u, &slots.pick(&back)?)?, &u)?)?;
    let across = add(&multiply(&bent, &slots.pick(&factor)?)?, &slots.pick(&curve(&own, &back)?)?)?;
    let mut transformed = or_as_it_was(&choose(&is_own, &bent, &across)?)?;
    if strata.column().dtype().is_integer() {
        transformed = choose(&is_narrow(strata)?, &centred_integers(strata)?, &transformed)?;
    }
    scale_to_z_score_by(&strata.with_column(transformed), dtype)
}

/// Whether the values are so close, for their size, that every curve is straight across them and
/// their logarithms would run together.
fn is_narrow(strata: &Strata) -> Result<Expr> {
    let ([mean, variance], slots) = strata.tables(|strata| moments_by(strata, None))?;
    let least = multiply(&multiply(&mean, &mean)?, &Expr::literal(1e-16)?)?;
    slots.pick(&compare(&variance, Comparison::Less, &least)?)
}

fn logarithm(x: &Expr, method: PowerMethod) -> Result<Expr> {
    if !x.dtype().is_numeric() {
        bail!(Graph, "a power transform takes a column of numbers, not {}", x.ty());
    }
    let x = cast(x, DType::Float64)?;
    if method == PowerMethod::BoxCox {
        let is_outside = compare(&x, Comparison::LessEqual, &Expr::literal(0)?)?;
        let message = "Box-Cox takes only positive values; Yeo-Johnson takes any".to_owned();
        return float_function(
            &require(&x, &logical_not(&is_outside)?, message)?,
            FloatFunction::Log,
        );
    }
    let size = float_function(&unary(&x, Unary::Abs, Overflow::Fail)?, FloatFunction::Log1p)?;
    multiply(&size, &unary(&x, Unary::Sign, Overflow::Fail)?)
}

/// `(exp(power u) - 1) / power`, which tends to `u` as the power tends to 0.
fn curve(power: &Expr, u: &Expr) -> Result<Expr> {
    let grown = divide(&float_function(&multiply(power, u)?, FloatFunction::Expm1)?, power)?;
    choose(&compare(power, Comparison::Equal, &Expr::literal(0)?)?, u, &grown)
}
