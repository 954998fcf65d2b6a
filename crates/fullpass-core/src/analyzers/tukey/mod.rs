//! The heavy-tailed distribution that best describes a column.

mod coarse;
mod distribution;

use serde::{Deserialize, Serialize};

use super::bins::Bins;
use super::moments::result_dtype;
use super::number::{Number, push_float};
use super::operand::check_numbers;
use super::restoring;
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::Node;
use crate::ops::math::cast;
use crate::{DType, Expr, Result, Type, Values};

/// How the tails are found from the L-moments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TailSearch {
    /// To full precision.
    #[default]
    Exact,
    /// Only as closely as tf.Transform finds them, which gives its values.
    Coarse,
}

/// The location, scale, left tail and right tail of the Tukey HH distribution that has the
/// L-moments of the finite elements of `x`. They are `float32` if `x` is, else `float64`.
///
/// That distribution is `location + scale * z * exp(h * z² / 2)` for a standard normal `z`, where
/// `h`, from 0 to below 1, is the tail on that side. With no spread, the scale is 1.
pub fn tukey_parameters(x: &Expr) -> Result<[Expr; 4]> {
    Ok(tukey_parameters_by(&Strata::whole(x)?, TailSearch::Exact, None)?.values)
}

/// The [`tukey_parameters`] of each stratum, in `dtype` if one is given.
pub fn tukey_parameters_by(
    strata: &Strata,
    search: TailSearch,
    dtype: Option<DType>,
) -> Result<Summary<4>> {
    let (mut summary, dtype) =
        (strata.fit(Tukey { search }, None)?, result_dtype(strata.column(), dtype)?);
    for value in &mut summary.values {
        *value = cast(value, dtype)?;
    }
    Ok(summary)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tukey {
    search: TailSearch,
}

stratified!(Tukey, "tukey");

#[derive(Default, Serialize, Deserialize)]
struct Sample {
    bins: Bins,
    #[serde(deserialize_with = "restoring::count")]
    skipped: u64,
}

impl Statistic for Tukey {
    type Cell = Sample;

    const OUTPUT_NAMES: &'static [&'static str] = &["location", "scale", "left tail", "right tail"];

    fn check(&self, x: &Node) -> Result<()> {
        check_numbers("a Tukey fit", x)
    }

    fn outputs(&self, _: DType) -> Vec<Type> {
        vec![Type::scalar(DType::Float64); 4]
    }

    fn empty(&self) -> Sample {
        Sample::default()
    }

    fn add<T: Number>(&self, sample: &mut Sample, values: &[T], _: Option<&[f64]>) {
        sample.skipped += sample.bins.add_finite(values);
    }

    fn merge(&self, sample: &mut Sample, later: Sample) {
        sample.skipped += later.skipped;
        sample.bins.merge(later.bins);
    }

    fn finish(&self, sample: Sample, _: DType, outputs: &mut [Values]) -> Result<()> {
        let moments = sample.bins.l_moments();
        if !moments.iter().all(|moment| moment.is_finite()) {
            crate::bail!(Data, "the values are too far apart for a float64; scale them down");
        }
        let parameters = distribution::fit(moments, self.search);
        outputs.iter_mut().zip(parameters).for_each(|(output, value)| push_float(output, value));
        Ok(())
    }

    fn is_unfitted(&self, sample: &Sample) -> bool {
        sample.bins.is_empty()
    }

    fn skipped(&self, sample: &Sample) -> u64 {
        sample.skipped
    }

    fn allocated(&self, sample: &Sample) -> usize {
        sample.bins.memory()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::shape::stack;
    use crate::testing::Table;

    fn parameters(x: &Expr) -> Result<Expr> {
        stack(&tukey_parameters(x)?.each_ref(), 0)
    }

    #[test]
    fn the_fit_is_that_of_the_whole_column_however_rows_hold_it() {
        let values = json!([-30, -2, -1, 0, 0, 1, "NaN", 2, 3, 50]);
        let (mut rows, mut one_row) = (Table::default(), Table::default());
        let x = rows.column("float32", values.clone());
        let list = one_row.column("float32[*]", json!([values]));
        let fitted = rows.eval(parameters(&x)).unwrap();
        assert!(fitted[3].as_f64() > fitted[2].as_f64() && fitted[2].as_f64() > Some(0.0));
        one_row.check(parameters(&list), fitted);
    }

    #[test]
    fn a_constant_column_has_scale_one_and_no_tails() {
        let mut table = Table::default();
        let x = table.column("float64", json!(vec![0.1; 7]));
        table.check(parameters(&x), json!([0.1, 1.0, 0.0, 0.0]));
    }
}
