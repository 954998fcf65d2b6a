//! Turning numbers into the ids of ranges.

use super::ids::with_ids_or;
use crate::analyzers::{Strata, Unseen, quantiles_by};
use crate::ops::bucket::{NanBucket, bucket};
use crate::ops::math::{Overflow, Unary, broadcast, choose, unary};
use crate::ops::reduce::{Side, search_sorted};
use crate::ops::shape::{expand_dims, lengths, squeeze};
use crate::{Dim, Expr, Result, Value};

/// The id of each element's bucket, among `num_buckets` that hold equal shares of the dataset.
pub fn bucketize(x: &Expr, num_buckets: usize) -> Result<Expr> {
    bucketize_by(&Strata::whole(x)?, num_buckets, None, None, NanBucket::Null)
}

/// [`bucketize`] within each stratum, at the boundaries that [`quantiles_by`] gives.
pub fn bucketize_by(
    strata: &Strata,
    num_buckets: usize,
    epsilon: Option<f64>,
    weights: Option<&Expr>,
    nan: NanBucket,
) -> Result<Expr> {
    let ([boundaries], slots) =
        strata.tables(|strata| quantiles_by(strata, num_buckets, epsilon, weights))?;
    let mut ids = search_buckets(strata.column(), &slots.pick(&boundaries)?, nan)?;
    if let Some(is_blank) = slots.is_blank()? {
        ids = choose(&is_blank, &Expr::literal(-1)?, &ids)?;
    }
    let (first, last) = (Expr::literal(0)?, Expr::literal(num_buckets as i64 - 1)?);
    let ids = slots.settle(&ids)?.with_ids(&first, &last);
    match strata.unseen() {
        Unseen::Value(id) => with_ids_or(ids.clone(), &ids, id),
        _ => Ok(ids),
    }
}

/// [`apply_buckets`] with boundaries that may differ from element to element. They lie along the
/// last axis and are trusted to rise; the other axes broadcast against `x`.
pub fn search_buckets(x: &Expr, boundaries: &Expr, nan: NanBucket) -> Result<Expr> {
    if boundaries.is_constant() && boundaries.ty().rank() == 1 {
        return bucket(x, boundaries, nan);
    }
    let lists_of_one = expand_dims(&x.clone().with_sparse(None), -1)?;
    let ids = search_sorted(&broadcast(boundaries, &lists_of_one)?, x, Side::Right)?;
    if nan == NanBucket::Last || !x.dtype().is_float() {
        return Ok(ids);
    }
    choose(&unary(x, Unary::IsNan, Overflow::Fail)?, &Expr::literal(Value::Null)?, &ids)
}

/// The number of `boundaries` at or below each element, so that a value on a boundary goes up.
/// The boundaries are a rising constant list, of shape `[n]` or `[1, n]`.
pub fn apply_buckets(x: &Expr, boundaries: &Expr, nan: NanBucket) -> Result<Expr> {
    let boundaries = boundary_list(boundaries)?;
    Ok(bucket(x, &boundaries, nan)?.with_ids(&Expr::literal(0)?, &lengths(&boundaries, 0)?))
}

/// Boundaries of shape `[1, n]`, as tf.Transform spells them, as a list.
pub(super) fn boundary_list(boundaries: &Expr) -> Result<Expr> {
    match (boundaries.ty().dims.as_slice(), boundaries.value()) {
        ([Dim::Fixed(1), _], Some(value)) if boundaries.is_literal() => {
            Expr::literal(value.item(boundaries.dtype(), 1, 0))
        }
        ([Dim::Fixed(1), _], _) => squeeze(boundaries, 0),
        _ => Ok(boundaries.clone()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analyzers::StrataOptions;
    use crate::testing::{Table, literal};

    #[test]
    fn integer_edges_are_exact_and_literal_edges_adapt() {
        let mut table = Table::default();
        let times = table.column("int64", (0..4).map(|i| 1_700_000_000 + i).collect());
        let x = table.column("float32", json!([0.7, 0.6, 0, 1]));
        table.check(bucketize(&times, 4), json!([0, 1, 2, 3]));
        table.check(bucketize(&times, 1), json!([0, 0, 0, 0]));
        table.check(
            apply_buckets(&x, &literal(json!([[0.7]])), NanBucket::Null),
            json!([1, 0, 0, 1]),
        );
    }

    #[test]
    fn each_key_gets_the_buckets_that_its_values_would_alone() {
        let mut table = Table::default();
        let x = table.column("float32", json!([1, 2, 10, 20, "NaN", 7, 7]));
        let key = table.column("string", json!(["a", "a", "b", "b", "b", "c", "c"]));
        let strata = Strata::new(&x, Some(&key), StrataOptions::default()).unwrap();
        let ids = |count, nan| bucketize_by(&strata, count, None, None, nan);
        table.check(ids(2, NanBucket::Null), json!([0, 1, 0, 1, null, 1, 1]));
        table.check(ids(4, NanBucket::Last), json!([1, 3, 1, 3, 3, 3, 3]));
        table.check(ids(1, NanBucket::Last), json!([0, 0, 0, 0, 0, 0, 0]));
    }
}
