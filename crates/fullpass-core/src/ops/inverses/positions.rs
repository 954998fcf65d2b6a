//! Undoing ids, tables and changes of shape.

use std::ops::Range;

use super::{null_unless, whole};
use crate::numbering::is_stand_in;
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{Comparison, Connective, compare, logic};
use crate::ops::reduce::{ReduceOptions, Reduction, reduce, reduce_any};
use crate::ops::shape::{IfLonger, gather, lengths, reshape_axes, resize, squeeze};
use crate::ops::table::occurrence;
use crate::ops::text::{NumberFormat, as_string, to_number};
use crate::tokens::for_each_element;
use crate::{DType, Dim, Expr, Mask, Node, Result, Tensor, Value};

/// The token of `dtype` at each of `ids` among `keys`, or null for any other id.
pub fn tokens(ids: &Expr, keys: &Expr, dtype: DType) -> Result<Expr> {
    let ids = whole(ids)?;
    let is_listed = logic(
        &compare(&ids, Comparison::GreaterEqual, &Expr::literal(0)?)?,
        Connective::And,
        &compare(&ids, Comparison::Less, &lengths(keys, 0)?)?,
    )?;
    let tokens = gather(&without_stand_ins(keys)?, &null_unless(&is_listed, &ids)?)?;
    match (keys.dtype().is_text(), dtype.is_text()) {
        (true, false) => to_number(&tokens, DType::Int64),
        (false, true) => as_string(&tokens, &NumberFormat::default()),
        _ => Ok(tokens),
    }
}

/// `keys`, with a null for each that only holds the place of a bucket for unknown tokens.
fn without_stand_ins(keys: &Expr) -> Result<Expr> {
    let (original, mut nulls) = (keys.fitted_value()?, Mask::default());
    for_each_element(&original, |id, token| {
        if is_stand_in(token.bytes(), id) {
            nulls.set(id);
        }
    });
    if !nulls.any() {
        return Ok(keys.clone());
    }
    Ok(Node::constant(keys.dtype(), Tensor { nulls, ..Tensor::clone(&original) })?.into())
}

/// Where each of `y` is in `table`, if that is a constant list of distinct tokens.
pub fn position_in(table: &Expr, y: &Expr) -> Result<Option<Expr>> {
    let is_distinct = |repeats: Expr| {
        repeats.value().is_some_and(|repeats| repeats.slice::<i64>().iter().all(|&n| n == 0))
    };
    if !occurrence(table).is_ok_and(is_distinct) {
        return Ok(None);
    }
    let position = lookup(&whole(y)?, table, Unknown::Value(-1))?;
    null_unless(&compare(&position, Comparison::GreaterEqual, &Expr::literal(0)?)?, &position)
        .map(Some)
}

/// The position that each list of `y` marks most strongly, or null if it marks none.
pub fn marked(y: &Expr, on: &Expr, off: &Expr) -> Result<Option<Expr>> {
    let rises = compare(on, Comparison::Greater, off)?;
    if on.dtype().is_text() || !rises.value().is_some_and(|rises| rises.slice::<bool>()[0]) {
        return Ok(None);
    }
    let last = ReduceOptions::along(-1);
    let marks_any = reduce_any(&compare(y, Comparison::NotEqual, off)?, &last)?;
    null_unless(&marks_any, &reduce(y, Reduction::Argmax, &last)?).map(Some)
}

/// `y` with `axes` replaced by the `old` ones, unless several of those were ragged.
pub fn reshaped(y: &Expr, axes: Range<usize>, old: &[Dim]) -> Result<Option<Expr>> {
    if old.iter().filter(|&&dim| dim == Dim::Ragged).count() > 1 {
        return Ok(None);
    }
    let sizes = old.iter().map(|dim| Expr::literal(dim.size().map_or(-1, |size| size as i64)));
    reshape_axes(y, axes, &sizes.collect::<Result<Vec<_>>>()?).map(Some)
}

/// The item of each list of one, or null for an empty list.
pub fn only_item(y: &Expr) -> Result<Expr> {
    let (one, null) = (Expr::literal(1)?, Expr::literal(Value::Null)?);
    squeeze(&resize(y, 0, &one, Some(&null), IfLonger::Fail)?, 0)
}
