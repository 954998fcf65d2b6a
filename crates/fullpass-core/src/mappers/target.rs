//! Replacing each key by the mean of its labels, without showing a model the label of its own row.

use serde::Deserialize;

use crate::analyzers::{
    Slots, Strata, StrataOptions, Summary, Unseen, centred_moments, out_of_fold_moments, plain_key,
};
use crate::ops::math::{
    Comparison, Connective, Overflow, Unary, add, broadcast, cast, choose, compare, divide,
    fill_missing, logic, multiply, require, subtract, unary,
};
use crate::ops::reduce::{ReduceOptions, reduce_all};
use crate::ops::shape::{expand_dims, index, range};
use crate::ops::text::{HashAlgorithm, hash_bucket};
use crate::ops::training::in_training;
use crate::{DType, Expr, Result, Value, bail};

const MAX_FOLDS: u32 = 100;

/// How far the mean of a key with few rows is drawn toward the mean of all rows.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Smoothing {
    /// As if the key had this many more rows, each with that overall mean.
    Rows(f64),
    /// By as many rows as the key's variance is times that of all rows, as in scikit-learn.
    Auto,
}

/// The options of [`target_encode`].
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TargetEncoding {
    /// By default, 10 rows.
    pub smoothing: Smoothing,
    /// By default, 5.
    pub folds: u32,
    /// Another seed deals the rows into other folds.
    pub seed: i64,
}

impl Default for TargetEncoding {
    fn default() -> Self {
        Self { smoothing: Smoothing::Rows(10.0), folds: 5, seed: 0 }
    }
}

/// For each key, the smoothed mean of the finite labels of its rows, as a `float32`. A label that
/// is a vector gives a vector.
///
/// The rows of the fit are dealt into folds by a hash of `fold_key`. Analyzers and the
/// [training form](crate::FittedTransform::training_form) see an encoding that comes from the other
/// folds alone, overall mean included. The fitted transform holds the encoding from all rows, and
/// reads neither `label` nor `fold_key`.
pub fn target_encode(
    key: &Expr,
    label: &Expr,
    fold_key: &Expr,
    unseen: Unseen,
    options: &TargetEncoding,
) -> Result<Expr> {
    options.check(label)?;
    let (keys, label) = (plain_key(key)?, cast(label, DType::Float64)?);
    let whole = Encoding::fit(&keys, &label, options.smoothing, centred_moments)?;
    let serving = whole.apply(&unseen, |picked| Ok(picked.clone()))?;

    let fold = fold_of(fold_key, options)?;
    let labels = held_out(&label, &fold, options.folds)?;
    let others = Encoding::fit(&keys, &labels, options.smoothing, out_of_fold_moments)?;
    let is_spread = compare(&others.is_fitted, Comparison::Equal, &whole.is_fitted)?;
    let message = "all the labels fell in one fold; choose a fold_key that differs from row to row";
    let fold = require(&fold, &reduce_all(&is_spread, &ReduceOptions::default())?, message.into())?;
    // A key that only its own fold has stands for those that serving will meet, and is no fault.
    let unseen = if matches!(unseen, Unseen::Error) { Unseen::Global } else { unseen };
    let training = others.apply(&unseen, |picked| index(picked, keys.ty().rank() as i64, &fold))?;
    Ok(in_training(&training, &serving)?.with_sparse(key.sparse().cloned()))
}

impl TargetEncoding {
    fn check(&self, label: &Expr) -> Result<()> {
        if !(2..=MAX_FOLDS).contains(&self.folds) {
            bail!(Graph, "folds must be from 2 to {MAX_FOLDS}, not {}", self.folds);
        }
        if let Smoothing::Rows(rows) = self.smoothing
            && !(0.0..f64::INFINITY).contains(&rows)
        {
            bail!(Graph, "smoothing must be a number of rows, not {rows}");
        }
        let ty = label.ty();
        if !(ty.dtype.is_numeric() || ty.dtype == DType::Bool) || ty.is_ragged() {
            bail!(
                Graph,
                "a label is a number, a bool or a fixed vector, not {ty}; compare it with a \
                 class, or one_hot the ids of its classes"
            );
        }
        Ok(())
    }
}

/// The hash is keyed, so that it is unrelated to any by which the same column was split or sampled.
fn fold_of(fold_key: &Expr, options: &TargetEncoding) -> Result<Expr> {
    let fold_key = plain_key(fold_key)?;
    let ty = fold_key.ty();
    if ty.rank() > 0 || !(ty.dtype.is_text() || ty.dtype.is_integer()) {
        bail!(Graph, "fold_key must be one string or integer for each row, not {ty}");
    }
    let (folds, hash) = (i64::from(options.folds), HashAlgorithm::Siphash([options.seed, 0]));
    fill_missing(&hash_bucket(&fold_key, &Expr::literal(folds)?, hash)?, &Expr::literal(0)?)
}

/// A copy of the label for each fold, along a new first axis, which is null in the row's own.
fn held_out(label: &Expr, fold: &Expr, folds: u32) -> Result<Expr> {
    let (zero, one, null) = (Expr::literal(0)?, Expr::literal(1)?, Expr::literal(Value::Null)?);
    let every_fold = range(&zero, &Expr::literal(i64::from(folds))?, &one)?;
    let is_other = with_axes_of(&compare(&every_fold, Comparison::NotEqual, fold)?, label)?;
    // The fit on all rows has warned of these already.
    let is_finite = unary(label, Unary::IsFinite, Overflow::Fail)?;
    choose(&logic(&is_other, Connective::And, &is_finite)?, label, &null)
}

/// `x` with a last axis of length 1 for each axis of `label`.
fn with_axes_of(x: &Expr, label: &Expr) -> Result<Expr> {
    label.ty().dims.iter().try_fold(x.clone(), |x, _| expand_dims(&x, -1))
}

/// The fit of each position of a label on its own.
struct Encoding {
    /// The smoothed mean of each key, and last that of an unseen one.
    means: Expr,
    /// Where that stands on no label of the key's own.
    is_unseen: Expr,
    /// Whether there was any label at all.
    is_fitted: Expr,
    slots: Slots,
}

impl Encoding {
    fn fit(
        keys: &Expr,
        label: &Expr,
        smoothing: Smoothing,
        moments: fn(&Strata) -> Result<Summary<5>>,
    ) -> Result<Self> {
        let by_position = StrataOptions { elementwise: true, ..StrataOptions::default() };
        let [prior, overall_variance, .., total] =
            moments(&Strata::new(label, None, by_position)?)?.values;
        let by_key = StrataOptions { example_axes: keys.ty().rank(), ..by_position };
        let labels = broadcast(label, &with_axes_of(keys, label)?)?;
        let strata = Strata::new(&labels, Some(keys), by_key)?.with_unseen(Unseen::Blank);
        let ([mean, variance, .., count], slots) = strata.tables(moments)?;

        let (zero, rows) = (Expr::literal(0)?, cast(&count, DType::Float64)?);
        let (evidence, doubt) = match smoothing {
            Smoothing::Rows(more) => (rows, Expr::literal(more)?),
            Smoothing::Auto => (multiply(&rows, &overall_variance)?, variance),
        };
        let trust = divide(&evidence, &add(&evidence, &doubt)?)?;
        let trust = choose(&compare(&evidence, Comparison::Greater, &zero)?, &trust, &zero)?;
        let means = add(&prior, &multiply(&trust, &subtract(&mean, &prior)?)?)?;
        Ok(Self {
            means: cast(&means, DType::Float32)?,
            is_unseen: compare(&count, Comparison::Equal, &zero)?,
            is_fitted: compare(&total, Comparison::Greater, &zero)?,
            slots,
        })
    }

    /// The encoding of each key, where `select` takes a row's part of its key's entry.
    fn apply(&self, unseen: &Unseen, select: impl Fn(&Expr) -> Result<Expr>) -> Result<Expr> {
        let pick = |table| select(&self.slots.pick_for_keys(table)?);
        unseen.settle(&pick(&self.means)?, &pick(&self.is_unseen)?)
    }
}
