//! The mean and variance.

use serde::{Deserialize, Serialize};

use super::number::{Number, push_float, push_key};
use super::operand::{check_scale, total};
use super::restoring;
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::Node;
use crate::ops::math::{cast, divide};
use crate::timestamp::SECOND;
use crate::{DType, Expr, Result, Type, Values};

/// The mean of the finite elements of `x`: a `float32` if `x` is, else a `float64`.
pub fn mean(x: &Expr) -> Result<Expr> {
    moments_by(&Strata::whole(x)?, None).map(|Summary { values: [mean, _], .. }| mean)
}

/// The variance of the finite elements of `x`, dividing by their number.
pub fn var(x: &Expr) -> Result<Expr> {
    moments_by(&Strata::whole(x)?, None).map(|Summary { values: [_, variance], .. }| variance)
}

/// The [`mean`] and [`var`] of each stratum, in `dtype` if one is given. With no finite elements,
/// both are 0. Timestamps have a timestamp for a mean, and a variance in seconds squared.
pub fn moments_by(strata: &Strata, dtype: Option<DType>) -> Result<Summary<2>> {
    let Summary { values: [mean, variance, origin, ..], keys } = centred_moments(strata)?;
    let dtype = result_dtype(strata.column(), dtype)?;
    if strata.column().dtype() == DType::Timestamp {
        let variance = cast(&divide(&variance, &Expr::literal(SECOND * SECOND)?)?, dtype)?;
        return Ok(Summary { values: [cast(&origin, DType::Timestamp)?, variance], keys });
    }
    Ok(Summary { values: [cast(&mean, dtype)?, cast(&variance, dtype)?], keys })
}

/// The `float64` mean and variance, an `int64` origin, the mean's `float64` offset from it, and
/// the number of values.
///
/// For integers the origin is the one nearest the mean, and subtracting it first keeps the gaps
/// between integers that are too large for a float. For floats it is 0.
pub(crate) fn centred_moments(strata: &Strata) -> Result<Summary<5>> {
    strata.fit(MeanAndVariance::<false>, None)
}

/// [`centred_moments`] that only training may see, so that the record of the fit shows none.
pub(crate) fn out_of_fold_moments(strata: &Strata) -> Result<Summary<5>> {
    strata.fit(MeanAndVariance::<true>, None)
}

/// The float that a statistic of `x` is given in: the one `asked` for, or else `float32` only
/// for `float32`.
pub(crate) fn result_dtype(x: &Expr, asked: Option<DType>) -> Result<DType> {
    match asked {
        Some(dtype) if dtype.is_float() => Ok(dtype),
        Some(dtype) => crate::bail!(Graph, "the result is a float, so it cannot be {dtype}"),
        None if x.dtype() == DType::Float32 => Ok(DType::Float32),
        None => Ok(DType::Float64),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct MeanAndVariance<const OUT_OF_FOLD: bool>;

stratified!(MeanAndVariance<false>, "moments");
stratified!(MeanAndVariance<true>, "out_of_fold_moments");

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Moments {
    #[serde(deserialize_with = "restoring::count")]
    count: u64,
    #[serde(deserialize_with = "restoring::count")]
    skipped: u64,
    origin: i64,
    /// The mean, less the origin.
    offset: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl Moments {
    /// Two passes over a batch are as stable as a running update, and vectorize. Measuring from
    /// the first value gives a constant column a variance of exactly 0.
    fn of<T: Number>(values: &[T]) -> Self {
        let Some(first) = values.first() else { return Self::default() };
        let origin = first.origin();
        let (first, position) = (first.distance(origin), |value: T| value.distance(origin));
        let offset = first + total(values, |value| position(value) - first) / values.len() as f64;
        let squares =
            total(values, |value| (position(value) - offset) * (position(value) - offset));
        Self { count: values.len() as u64, skipped: 0, origin, offset, squares }
    }

    pub fn mean_and_variance(&self) -> [f64; 2] {
        [self.origin as f64 + self.offset, self.squares / self.count.max(1) as f64]
    }
}

impl<const OUT_OF_FOLD: bool> Statistic for MeanAndVariance<OUT_OF_FOLD> {
    type Cell = Moments;

    const OUTPUT_NAMES: &'static [&'static str] =
        if OUT_OF_FOLD { &[""] } else { &["mean", "variance"] };

    fn check(&self, x: &Node) -> Result<()> {
        check_scale("a mean or variance", x)
    }

    fn outputs(&self, _: DType) -> Vec<Type> {
        use DType::{Float64, Int64};
        [Float64, Float64, Int64, Float64, Int64].map(Type::scalar).into()
    }

    fn empty(&self) -> Moments {
        Moments::default()
    }

    fn add<T: Number>(&self, cell: &mut Moments, values: &[T], _: Option<&[f64]>) {
        let mut batch = Moments::of(values);
        if !batch.offset.is_finite() {
            let finite: Vec<T> = values.iter().copied().filter(|value| value.is_finite()).collect();
            batch =
                Moments { skipped: (values.len() - finite.len()) as u64, ..Moments::of(&finite) };
        }
        self.merge(cell, batch);
    }

    fn merge(&self, cell: &mut Moments, later: Moments) {
        cell.skipped += later.skipped;
        if cell.count == 0 {
            *cell = Moments { skipped: cell.skipped, ..later };
        } else if later.count > 0 {
            let gap = later.origin.distance(cell.origin) + (later.offset - cell.offset);
            let share = later.count as f64 / (cell.count + later.count) as f64;
            cell.offset += gap * share;
            cell.squares += later.squares + gap * gap * share * cell.count as f64;
            cell.count += later.count;
        }
    }

    fn finish(&self, cell: Moments, dtype: DType, outputs: &mut [Values]) -> Result<()> {
        if !cell.squares.is_finite() {
            crate::bail!(
                Data,
                "the values are too far apart for a float64 variance; scale them down"
            );
        }
        let whole = if dtype.is_float() { 0 } else { cell.offset.round() as i64 };
        let origin = cell.origin.saturating_add(whole);
        let offset = cell.offset - origin.distance(cell.origin);
        push_float(&mut outputs[0], origin as f64 + offset);
        push_float(&mut outputs[1], cell.squares / cell.count.max(1) as f64);
        push_key(&mut outputs[2], origin);
        push_float(&mut outputs[3], offset);
        push_key(&mut outputs[4], cell.count as i64);
        Ok(())
    }

    fn is_unfitted(&self, cell: &Moments) -> bool {
        cell.count == 0
    }

    fn skipped(&self, cell: &Moments) -> u64 {
        cell.skipped
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn skips_what_is_null_or_not_finite() {
        let mut table = Table::default();
        let x = table.column("float32?", json!(["inf", 1, "NaN", 3, null]));
        let none = table.column("int64?", json!([null, null, null, null, null]));
        table.check(mean(&x), json!(2.0));
        table.check(var(&x), json!(1.0));
        table.check(mean(&none), json!(0.0));
    }

    #[test]
    fn large_and_constant_values_do_not_cancel() {
        let mut table = Table::default();
        let nanoseconds =
            table.column("int64", (0..6).map(|i| (1_i64 << 60) + 3 * (i % 2)).collect());
        let constant = table.column("float64", json!(vec![0.1; 6]));
        table.check(var(&nanoseconds), json!(2.25));
        table.check(var(&constant), json!(0.0));
    }
}
