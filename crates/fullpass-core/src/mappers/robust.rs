//! Scaling and clipping by percentiles, which outliers hardly move.

use super::headroom::Headroom;
use super::scalers::positive_or;
use crate::analyzers::{Ranks, Strata, centred_percentiles, result_dtype};
use crate::ops::math::{
    Comparison, add, cast, choose, compare, difference, divide, maximum, minimum, subtract,
};
use crate::ops::shape::unstack;
use crate::ops::time::as_number;
use crate::{DType, Expr, Result, bail};

/// Within each stratum, `x` less its median, over the distance between two of its quantiles, as a
/// float of `dtype`. Where they are equal it is only centred.
///
/// See [`quantile_by`](crate::analyzers::quantile_by) for `epsilon`. NaN and the infinities are
/// left out of the fit, and pass through.
pub fn scale_robust_by(
    strata: &Strata,
    [lower, upper]: [f64; 2],
    epsilon: Option<f64>,
    dtype: DType,
) -> Result<Expr> {
    check_order(lower, upper)?;
    let ranks = Ranks::Shares(vec![lower, 0.5, upper]);
    let ([_, origins, offsets, _], slots) =
        strata.tables(|strata| centred_percentiles(strata, ranks.clone(), epsilon))?;
    let (x, headroom) = (&as_number(strata.column())?, Headroom::around(&offsets)?);
    let (origins, offsets) = (unstack(&origins, -1)?, unstack(&headroom.shrink(&offsets)?, -1)?);

    let whole_spread = difference(&origins[2], &origins[0])?;
    let spread = add(&whole_spread, &subtract(&offsets[2], &offsets[0])?)?;
    let one = headroom.shrink(&Expr::constant(1.0, DType::Float64)?)?;
    let centred = match x.dtype().is_float() {
        true => headroom.shrink(&cast(x, DType::Float64)?)?,
        false => difference(x, &slots.pick(&origins[1])?)?,
    };
    let centred = subtract(&centred, &slots.pick(&offsets[1])?)?;
    let scaled = divide(&centred, &slots.pick(&positive_or(&spread, &one)?)?)?;
    slots.settle(&cast(&scaled, result_dtype(x, Some(dtype))?)?)
}

/// Within each stratum, `x` clipped to two quantiles of its finite values, in its own dtype. The
/// bounds of integers are rounded. NaN passes through, as does everything if nothing was fitted.
pub fn winsorize_by(
    strata: &Strata,
    [lower, upper]: [f64; 2],
    epsilon: Option<f64>,
) -> Result<Expr> {
    check_order(lower, upper)?;
    let ranks = Ranks::Shares(vec![lower, upper]);
    let ([values, origins, _, count], slots) =
        strata.tables(|strata| centred_percentiles(strata, ranks.clone(), epsilon))?;
    let x = strata.column();
    let bounds = cast(if x.dtype().is_float() { &values } else { &origins }, x.dtype())?;
    let bounds = unstack(&bounds, -1)?;
    let clipped = minimum(&maximum(x, &slots.pick(&bounds[0])?)?, &slots.pick(&bounds[1])?)?;
    let is_fitted = compare(&count, Comparison::Greater, &Expr::literal(0)?)?;
    slots.settle(&choose(&slots.pick(&is_fitted)?, &clipped, x)?)
}

fn check_order(lower: f64, upper: f64) -> Result<()> {
    if lower >= upper {
        bail!(
            Graph,
            "the lower quantile must be below the upper, but they are {lower} and {upper}"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn large_integers_keep_their_gaps_and_their_dtype() {
        let mut table = Table::default();
        let at = |gaps: [i64; 5]| json!(gaps.map(|gap| (1 << 60) + gap));
        let times = Strata::whole(&table.column("int64", at([0, 1, 2, 3, 1000]))).unwrap();
        let scaled = scale_robust_by(&times, [0.25, 0.75], None, DType::Float32);
        table.check(scaled, json!([-1.0, -0.5, 0.0, 0.5, 499.0]));
        table.check(winsorize_by(&times, [0.25, 0.75], None), at([1, 1, 2, 3, 3]));
    }
}
