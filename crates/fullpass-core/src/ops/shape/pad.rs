//! Extending lists at both ends.

use serde::Deserialize;

use super::{IfLonger, concat, index, range, repeat, resize};
use crate::ops::math::subtract;
use crate::{Expr, Result};

/// What [`pad`] extends a list with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PadMode {
    /// The fill.
    #[default]
    Constant,
    /// Its mirror image, without the item at the edge.
    Reflect,
    /// Its mirror image, with the item at the edge.
    Symmetric,
}

/// Each list along `axis` with `before` items added at its start and `after` at its end. Either
/// count may differ from row to row. A missing list is filled like an empty one.
pub fn pad(
    x: &Expr,
    axis: i64,
    before: &Expr,
    after: &Expr,
    mode: PadMode,
    fill: &Expr,
) -> Result<Expr> {
    let number = |value: i64| Expr::literal(value);
    let (start, end) = if mode == PadMode::Constant {
        let nothing = resize(x, axis, &number(0)?, None, IfLonger::Truncate)?;
        let blank = resize(&nothing, axis, &number(1)?, Some(fill), IfLonger::Fail)?;
        (repeat(&blank, axis, before)?, repeat(&blank, axis, after)?)
    } else {
        let edge = i64::from(mode == PadMode::Symmetric);
        let mirror = |from: &Expr, to: &Expr| index(x, axis, &range(from, to, &number(-1)?)?);
        let (first, last) = (subtract(before, &number(edge)?)?, number(edge - 2)?);
        (mirror(&first, &number(-edge)?)?, mirror(&last, &subtract(&last, after)?)?)
    };
    let parts = [&start, x, &end].into_iter();
    let depth = x.ty().axis(axis)?;
    let adds_items = |part: &&Expr| part.id() == x.id() || part.ty().dims[depth].size() != Some(0);
    concat(&parts.filter(adds_items).collect::<Vec<_>>(), axis)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn fills_or_mirrors() {
        let mut table = Table::default();
        let x = table.column("int64[*]", json!([[1, 2, 3]]));
        let n = table.column("int64", json!([1]));
        let padded =
            |before: i64, mode| pad(&x, 0, &literal(json!(before)), &n, mode, &literal(json!(9)));
        table.check(padded(2, PadMode::Constant), json!([[9, 9, 1, 2, 3, 9]]));
        table.check(padded(2, PadMode::Reflect), json!([[3, 2, 1, 2, 3, 2]]));
        table.check(padded(2, PadMode::Symmetric), json!([[2, 1, 1, 2, 3, 3]]));
        table.check_error(padded(3, PadMode::Reflect), "out of range");
        table.check_error(padded(-1, PadMode::Constant), "cannot be negative");
    }
}
