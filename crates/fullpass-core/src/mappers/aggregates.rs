//! Replacing each key by a statistic of the rows that have it.

use serde::Deserialize;

use super::histogram::shares;
use super::impute::nan_as_null;
use crate::analyzers::{
    NonFinite, Strata, StrataOptions, Summary, Unseen, extrema_by, moments_by, plain_key,
    quantile_by, result_dtype, size_by, sum_by,
};
use crate::ops::math::{FloatFunction, broadcast, cast, float_function};
use crate::{DType, Expr, Result};

/// A statistic of the values of one key. Each leaves out nulls and NaN.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aggregate {
    /// Their number, whatever their dtype.
    Count,
    /// See [`sum`](crate::analyzers::sum).
    Sum,
    /// See [`mean`](crate::analyzers::mean).
    Mean,
    /// The smallest.
    Min,
    /// The largest.
    Max,
    /// See [`var`](crate::analyzers::var).
    Var,
    /// The square root of the variance.
    Std,
    /// See [`median`](crate::analyzers::median).
    Median,
    /// See [`quantile_by`].
    Quantile(f64),
}

/// For each key, the `aggregate` of the values of `x` that had that key in the fit.
///
/// The result has the shape of `key`, and then with `elementwise` the further axes of `x`. A
/// scalar counts once for each key of its row. Under [`Unseen::Global`], the count and the sum of
/// an unseen key are 0.
pub fn aggregate_per_key(
    x: &Expr,
    key: &Expr,
    aggregate: Aggregate,
    elementwise: bool,
    unseen: Unseen,
) -> Result<Expr> {
    use Aggregate::{Count, Max, Min, Sum};
    let (keys, mut x) = (plain_key(key)?, x.clone());
    if matches!(aggregate, Count | Sum | Min | Max) {
        x = nan_as_null(&x)?;
    }
    if x.ty().rank() == 0 {
        x = broadcast(&x, &keys)?;
    }
    let example_axes = keys.ty().rank();
    let options = StrataOptions { elementwise, example_axes, ..StrataOptions::default() };
    let unseen = if matches!(aggregate, Count | Sum) { zero_if_global(unseen) } else { unseen };
    let strata = Strata::new(&x, Some(&keys), options)?.with_unseen(unseen);
    let ([table], slots) = strata.tables(|strata| aggregate.fit(strata))?;
    Ok(slots.settle(&slots.pick_for_keys(&table)?)?.with_sparse(key.sparse().cloned()))
}

/// How often each key occurred in the fit: an `int64` count, or if `normalize` a `float32` share
/// of all the keys. Under [`Unseen::Global`], an unseen key gives 0.
pub fn count_encode(key: &Expr, normalize: bool, unseen: Unseen) -> Result<Expr> {
    let strata = Strata::new(key, Some(key), StrataOptions::default())?;
    let ([counts], slots) = strata.with_unseen(zero_if_global(unseen)).tables(size_by)?;
    let table = if normalize { cast(&shares(&counts)?, DType::Float32)? } else { counts };
    Ok(slots.settle(&slots.pick(&table)?)?.with_sparse(key.sparse().cloned()))
}

/// The total of a whole column would say the opposite of what is known of a key with no rows.
fn zero_if_global(unseen: Unseen) -> Unseen {
    if matches!(unseen, Unseen::Global) { Unseen::Blank } else { unseen }
}

impl Aggregate {
    fn fit(self, strata: &Strata) -> Result<Summary<1>> {
        let one_of = |pair: Summary<2>, index: usize| Summary {
            values: [pair.values[index].clone()],
            keys: pair.keys,
        };
        Ok(match self {
            Self::Count => size_by(strata)?,
            Self::Sum => sum_by(strata)?,
            Self::Mean => one_of(moments_by(strata, None)?, 0),
            Self::Var => one_of(moments_by(strata, None)?, 1),
            Self::Min => one_of(extrema_by(strata, NonFinite::Include)?, 0),
            Self::Max => one_of(extrema_by(strata, NonFinite::Include)?, 1),
            Self::Median => quantile_by(strata, 0.5, None)?,
            Self::Quantile(share) => quantile_by(strata, share, None)?,
            Self::Std => {
                let Summary { values: [_, variance], keys } =
                    moments_by(strata, Some(DType::Float64))?;
                let deviation = float_function(&variance, FloatFunction::Sqrt)?;
                Summary { values: [cast(&deviation, result_dtype(strata.column(), None)?)?], keys }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn a_key_with_no_values_follows_the_policy_but_still_counts_zero() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, 3, "NaN", 8]));
        let key = table.column("string?", json!(["a", "a", "b", null]));
        let of = |aggregate, unseen| aggregate_per_key(&x, &key, aggregate, false, unseen);
        table.check(of(Aggregate::Count, Unseen::Null), json!([2, 2, 0, null]));
        table.check(of(Aggregate::Mean, Unseen::Global), json!([2.0, 2.0, 4.0, null]));
        table.check(of(Aggregate::Min, Unseen::Null), json!([1.0, 1.0, null, null]));
        let minus_one = Unseen::Value(literal(json!(-1)));
        table.check(of(Aggregate::Std, minus_one), json!([1.0, 1.0, -1.0, null]));
        table.check_error(of(Aggregate::Median, Unseen::Error), "not among those");
    }
}
