//! Filling the gaps of a column.

use crate::analyzers::quantiles;
use crate::ops::math::{Overflow, Unary, choose, fill_missing, unary};
use crate::ops::shape::squeeze;
use crate::{Expr, Result};

/// `x` with each null and each NaN replaced by `fill`, such as its [`mean`](crate::analyzers::mean)
/// or its [`median`].
pub fn impute(x: &Expr, fill: &Expr) -> Result<Expr> {
    let filled = fill_missing(x, fill)?;
    if !x.dtype().is_float() {
        return Ok(filled);
    }
    choose(&unary(Unary::IsNan, &filled, Overflow::Fail)?, fill, &filled)
}

/// The middle value of `x` in the whole dataset, or the upper of the middle two. It is as exact
/// as [`quantiles`] are.
pub fn median(x: &Expr) -> Result<Expr> {
    squeeze(&quantiles(x, 2, None, None)?, 0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analyzers::mean;
    use crate::testing::Table;

    #[test]
    fn null_and_nan_are_both_missing() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, null, "NaN", 2, 6]));
        let n = table.column("int64?", json!([1, null, null, 2, 6]));
        table.check(impute(&x, &mean(&x).unwrap()), json!([1.0, 3.0, 3.0, 2.0, 6.0]));
        table.check(impute(&n, &median(&n).unwrap()), json!([1, 2, 2, 2, 6]));
    }
}
