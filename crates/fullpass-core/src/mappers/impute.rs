//! Finding and filling the gaps of a column, which are its nulls and its NaN.

use super::ids::with_ids_or;
use crate::ops::math::{Overflow, Unary, choose, fill_missing, is_missing, unary};
use crate::{Expr, Result, Value, bail};

/// `x` with each gap replaced by `fill`, such as its [`mean`](crate::analyzers::mean),
/// [`median`](crate::analyzers::median) or [`mode`](crate::analyzers::mode). A range of ids carries
/// over, widened to hold `fill`.
pub fn impute(x: &Expr, fill: &Expr) -> Result<Expr> {
    if fill.dtype().is_text() && !x.dtype().is_text() {
        let dtype = x.dtype();
        bail!(Graph, "{dtype} is imputed with \"mean\", \"median\", \"mode\" or a value like it");
    }
    let filled = fill_missing(x, fill)?;
    if !x.dtype().is_float() {
        return with_ids_or(filled, x, fill);
    }
    choose(&unary(Unary::IsNan, &filled, Overflow::Fail)?, fill, &filled)
}

/// Whether each element is a gap that [`impute`] would fill.
pub fn missing_indicator(x: &Expr) -> Result<Expr> {
    is_missing(&nan_as_null(x)?)
}

pub(super) fn nan_as_null(x: &Expr) -> Result<Expr> {
    if !x.dtype().is_float() {
        return Ok(x.clone());
    }
    choose(&unary(Unary::IsNan, x, Overflow::Fail)?, &Expr::literal(Value::Null)?, x)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analyzers::{mean, median, mode};
    use crate::testing::Table;

    #[test]
    fn null_and_nan_are_both_missing() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, null, "NaN", 2, 6]));
        let n = table.column("int64?", json!([1, null, 1, 2, 6]));
        table.check(impute(&x, &mean(&x).unwrap()), json!([1.0, 3.0, 3.0, 2.0, 6.0]));
        table.check(impute(&n, &median(&n).unwrap()), json!([1.0, 1.5, 1.0, 2.0, 6.0]));
        table.check(impute(&n, &mode(&n).unwrap()), json!([1, 1, 1, 2, 6]));
        table.check(missing_indicator(&x), json!([false, true, true, false, false]));
    }
}
