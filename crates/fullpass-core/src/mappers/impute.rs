//! Finding and filling the gaps of a column, which are its nulls and its NaN.

use super::ids::with_ids_or;
use crate::analyzers::{mean, median, mode};
use crate::ops::math::{Overflow, Unary, choose, fill_missing, is_missing, unary};
use crate::spelling::is_misspelling;
use crate::{Expr, Result, Value, bail};

/// The strategies, and what people and other libraries call strategies.
const STRATEGY_WORDS: &str = "mean median mode most_frequent constant average most_common commonest \
                              forward backward ffill bfill interpolate minimum maximum";

/// `x` with each gap replaced by `fill`, such as its [`mean`], [`median`] or [`mode`]. A range of
/// ids carries over, widened to hold `fill`.
pub fn impute(x: &Expr, fill: &Expr) -> Result<Expr> {
    if fill.dtype().is_text() && !x.dtype().is_text() {
        let dtype = x.dtype();
        bail!(Graph, "{dtype} is imputed with \"mean\", \"median\", \"mode\" or a value like it");
    }
    let filled = fill_missing(x, fill)?;
    if !x.dtype().is_float() {
        return with_ids_or(filled, x, fill);
    }
    choose(&unary(&filled, Unary::IsNan, Overflow::Fail)?, fill, &filled)
}

/// The fill that `word` stands for: a statistic of `x`, or else the text itself, provided that it
/// could not be meant as a strategy.
#[doc(hidden)]
pub fn fill_named(x: &Expr, word: &str) -> Result<Expr> {
    let is_like = |known: &str| word == known || is_misspelling(word, known);
    match word {
        "mean" => mean(x),
        "median" => median(x),
        "mode" | "most_frequent" => mode(x),
        _ if x.dtype().is_text() && STRATEGY_WORDS.split(' ').any(is_like) => bail!(
            Graph,
            "{word:?} looks like a strategy, but those are \"mean\", \"median\" and \"mode\"; to \
             fill with this text, write impute(x, \"constant\", {word:?})"
        ),
        _ => Expr::literal(word),
    }
}

/// Whether each element is a gap that [`impute`] would fill.
pub fn missing_indicator(x: &Expr) -> Result<Expr> {
    is_missing(&nan_as_null(x)?)
}

pub(super) fn nan_as_null(x: &Expr) -> Result<Expr> {
    if !x.dtype().is_float() {
        return Ok(x.clone());
    }
    choose(&unary(x, Unary::IsNan, Overflow::Fail)?, &Expr::literal(Value::Null)?, x)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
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
