//! Mappers that give ids and declare their range, and what that range sizes.

use crate::graph::IdRange;
use crate::ops::math::{add, cast, maximum, minimum, subtract};
use crate::ops::text::{CrossHash, HashAlgorithm, cross, cross_hashed, hash_bucket};
use crate::{DType, Expr, Result, bail};

/// How many ids from 0 up the mapper that gave `ids` can return: a constant that sizes a one-hot
/// or multi-hot encoding.
pub fn id_count(ids: &Expr) -> Result<Expr> {
    let Some(IdRange { max, .. }) = ids.ids() else {
        bail!(
            Graph,
            "the number of ids is known only for the very result of a vocabulary, buckets or a \
             hash, not for this {}; give the size",
            ids.ty()
        )
    };
    maximum(&add(&max.clone().into(), &Expr::literal(1)?)?, &Expr::literal(0)?)
}

/// [`hash_bucket`], declaring its range of ids.
pub fn hashed_ids(x: &Expr, buckets: &Expr, algorithm: HashAlgorithm) -> Result<Expr> {
    below(hash_bucket(x, buckets, algorithm)?, buckets)
}

/// [`cross`], which also takes bools, as 0 and 1.
pub fn crossed_tokens(inputs: &[&Expr], separator: &str) -> Result<Expr> {
    cross(&as_tokens(inputs)?.iter().collect::<Vec<_>>(), separator)
}

/// [`cross_hashed`], which also takes bools, declaring its range of ids.
pub fn crossed_ids(inputs: &[&Expr], hash: &CrossHash) -> Result<Expr> {
    let ids = cross_hashed(&as_tokens(inputs)?.iter().collect::<Vec<_>>(), hash)?;
    below(ids, &Expr::literal(hash.buckets)?)
}

fn as_tokens(inputs: &[&Expr]) -> Result<Vec<Expr>> {
    inputs.iter().map(|x| bools_as_integers(x)).collect()
}

pub(super) fn bools_as_integers(x: &Expr) -> Result<Expr> {
    if x.dtype() == DType::Bool { cast(x, DType::Int64) } else { Ok(x.clone()) }
}

fn below(ids: Expr, count: &Expr) -> Result<Expr> {
    Ok(ids.with_ids(&Expr::literal(0)?, &subtract(count, &Expr::literal(1)?)?))
}

/// `result`, whose elements are those of `ids` or else `extra`, with that range if it has one.
pub(super) fn with_ids_or(result: Expr, ids: &Expr, extra: &Expr) -> Result<Expr> {
    match ids.ids() {
        Some(IdRange { min, max }) if extra.as_integer("an id").is_ok() => {
            let (min, max) = (min.clone().into(), max.clone().into());
            Ok(result.with_ids(&minimum(&min, extra)?, &maximum(&max, extra)?))
        }
        _ => Ok(result.without_ids()),
    }
}
