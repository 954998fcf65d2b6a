//! Turning numbers into the ids of ranges.

use crate::analyzers::quantiles;
use crate::ops::bucket::{NanBucket, bucket};
use crate::ops::shape::{lengths, squeeze};
use crate::{Dim, Expr, Result};

/// The id of each element's bucket, among `num_buckets` that hold equal shares of the dataset.
pub fn bucketize(x: &Expr, num_buckets: usize) -> Result<Expr> {
    apply_buckets(x, &quantiles(x, num_buckets, None, None)?, NanBucket::Null)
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
}
