//! What analyzers share in checking and reading their inputs.

use std::borrow::Cow;

use crate::graph::Node;
use crate::ops::math::{broadcast, cast, per_row};
use crate::ops::shape::expand_dims;
use crate::{DType, Element, Expr, Result, Tensor, bail};

/// The number of running totals that a loop keeps, so that it vectorizes. It fixes the order of
/// additions, and so the bits of the result on every processor.
pub(super) const LANES: usize = 8;

/// `x` as a column of numbers. Bools count as 0 and 1.
pub(super) fn numbers(x: &Expr) -> Result<Expr> {
    per_row(&if x.dtype() == DType::Bool { cast(x, DType::Int64)? } else { x.clone() })
}

/// Refuses an input of `analyzer` that is not a column of numbers.
pub(super) fn check_numbers(analyzer: &str, x: &Node) -> Result<()> {
    if !x.dtype().is_numeric() || x.is_constant() {
        bail!(Graph, "{analyzer} takes a column of numbers, not {}", x.ty());
    }
    Ok(())
}

/// [`check_numbers`], for an analyzer that also takes timestamps.
pub(super) fn check_scale(analyzer: &str, x: &Node) -> Result<()> {
    if x.dtype().is_scale() && !x.is_constant() { Ok(()) } else { check_numbers(analyzer, x) }
}

/// `x` and, if there are any, its `weights` as one `float64` for each element. A row's weight
/// applies to all its elements.
pub(super) fn with_weights(x: Expr, weights: Option<&Expr>) -> Result<Vec<Expr>> {
    let Some(weights) = weights else { return Ok(vec![x]) };
    let mut weights = cast(&numbers(weights)?, DType::Float64)?;
    while weights.ty().rank() < x.ty().rank() {
        weights = expand_dims(&weights, -1)?;
    }
    Ok(vec![broadcast(&x, &weights)?, broadcast(&weights, &x)?])
}

/// The column, and the weights that [`with_weights`] gave it.
pub(super) fn weighted_operands(inputs: &[Node]) -> Result<(&Node, Option<&Node>)> {
    match inputs {
        [x] => Ok((x, None)),
        [x, weights] if weights.dtype() == DType::Float64 => {
            crate::ops::elementwise::output_type(x.dtype(), inputs)?;
            Ok((x, Some(weights)))
        }
        _ => bail!(Graph, "expected a column and, optionally, its float64 weights"),
    }
}

/// Refuses a batch whose weights do not pair up with its values.
pub(super) fn check_paired(x: &Tensor, weights: &Tensor) -> Result<()> {
    match x.shape.first_difference(&weights.shape) {
        Some(row) => {
            Err(crate::error!(Data, "there must be one weight for each value").at_row(row))
        }
        None => Ok(()),
    }
}

/// The elements of `x` that are not null.
pub(super) fn present<T: Element>(x: &Tensor) -> Cow<'_, [T]> {
    let (values, nulls) = (x.slice::<T>(), x.nulls.flags());
    if !x.nulls.any() {
        return Cow::Borrowed(values);
    }
    // Writing every value and advancing only past those kept avoids a branch on each.
    let (mut kept, mut length) = (values.to_vec(), 0);
    for (&value, &null) in values.iter().zip(nulls) {
        kept[length] = value;
        length += usize::from(!null);
    }
    kept.drain(length..nulls.len());
    Cow::Owned(kept)
}

/// The integer that a state holds as the token `digits`.
pub(super) fn parse_integer(digits: &[u8]) -> Result<i64> {
    let integer = std::str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    integer.ok_or_else(|| crate::error!(Data, "the state of a fit on integers holds other text"))
}

/// The sum of `term` over `values`.
#[inline]
pub(super) fn total<T: Copy>(values: &[T], term: impl Fn(T) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for block in blocks {
        lanes.iter_mut().zip(block).for_each(|(lane, &value)| *lane += term(value));
    }
    lanes.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

/// The warning of an analyzer that saw `used` values and left out `skipped` that were not finite.
pub(super) fn warning(used: u64, skipped: u64) -> Option<String> {
    match (used, skipped) {
        (0, 0) => Some("has no values to fit on".to_owned()),
        (_, 0) => None,
        _ => Some(format!("has {skipped} NaN or infinite values, which the fit leaves out")),
    }
}
