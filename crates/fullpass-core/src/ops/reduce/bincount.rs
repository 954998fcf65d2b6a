//! A list of ids as a list with one place for each id.

use crate::ops::lists::as_int64;
use crate::ops::math::{Comparison, Connective, broadcast, cast, compare, fill_missing, logic};
use crate::ops::shape::{IfRepeated, boolean_mask, expand_dims, scatter};
use crate::{DType, Expr, Result};

/// How often each id below the constant `size` occurs along the last axis of `ids`, or the sum of
/// its `weights`. An id that is null or out of range counts for nothing, as does a missing list.
pub fn bincount(ids: &Expr, size: &Expr, weights: Option<&Expr>) -> Result<Expr> {
    let weights = weights.cloned().map_or_else(|| Expr::literal(1), Ok)?;
    tally(ids, size, &weights, IfRepeated::Add)
}

/// Whether each id below `size` occurs along the last axis of `ids`, as a 1 or 0 of `dtype`.
pub fn multi_hot(ids: &Expr, size: &Expr, dtype: DType) -> Result<Expr> {
    tally(ids, size, &cast(&Expr::literal(1)?, dtype)?, IfRepeated::Last)
}

fn tally(ids: &Expr, size: &Expr, weights: &Expr, if_repeated: IfRepeated) -> Result<Expr> {
    let ids = as_int64(ids, "ids")?.with_sparse(None);
    let ids = if ids.ty().rank() == 0 { expand_dims(&ids, 0)? } else { ids };
    let (weights, zero) = (broadcast(weights, &ids)?, Expr::literal(0)?);
    let is_known = logic(
        &compare(&ids, Comparison::GreaterEqual, &zero)?,
        Connective::And,
        &compare(&ids, Comparison::Less, size)?,
    )?;
    let [weights, ids] = [&weights, &ids].map(|list| boolean_mask(list, &is_known, None));
    let (weights, ids) = (weights?, ids?);
    let nothing = cast(&zero, weights.dtype())?;
    fill_missing(&scatter(&weights, &ids, size, &nothing, if_repeated)?, &nothing)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn counts_only_ids_in_range() {
        let mut table = Table::default();
        let ids = table.column("int64[*]?", json!([[1, -1, 1, null, 2], null]));
        let weights = table.column("float32[*]", json!([[0.5, 9, 2, 9, 9], []]));
        let two = literal(json!(2));
        table.check(bincount(&ids, &two, None), json!([[0, 2], [0, 0]]));
        table.check(bincount(&ids, &two, Some(&weights)), json!([[0.0, 2.5], [0.0, 0.0]]));
        table.check(multi_hot(&ids, &two, DType::Bool), json!([[false, true], [false, false]]));
    }
}
