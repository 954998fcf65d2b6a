//! Bringing lists to one length, from either end.

use serde::Deserialize;

use super::ids::with_ids_or;
use crate::analyzers::max;
use crate::ops::math::maximum;
use crate::ops::shape::{IfLonger, lengths, resize, reverse, slice};
use crate::{Expr, Result};

/// One end of a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ListEnd {
    Start,
    #[default]
    End,
}

/// The options of [`pad_or_truncate`].
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Padding {
    /// Where a short list is filled.
    pub padding: ListEnd,
    /// Where a long list loses items.
    pub truncating: ListEnd,
}

/// Each row's list at a constant `length`, by default that of the longest in the fit. A short or
/// missing list is padded with `fill`. A range of ids carries over, widened to hold `fill`.
pub fn pad_or_truncate(
    x: &Expr,
    length: Option<&Expr>,
    fill: &Expr,
    options: Padding,
) -> Result<Expr> {
    let longest = || maximum(&max(&lengths(x, 0)?)?, &Expr::literal(0)?);
    let length = length.cloned().map_or_else(longest, Ok)?;
    let cut = |x: &Expr| slice(x, 0, None, Some(&length), 1);
    let pad = |x: &Expr| resize(x, 0, &length, Some(fill), IfLonger::Truncate);
    let kept = match options.truncating == options.padding {
        true => x.clone(),
        false => at_end(options.truncating, x, cut)?,
    };
    with_ids_or(at_end(options.padding, &kept, pad)?, x, fill)
}

/// Makes a `change` that works on the end of each list work on the given one.
fn at_end(end: ListEnd, x: &Expr, change: impl Fn(&Expr) -> Result<Expr>) -> Result<Expr> {
    match end {
        ListEnd::Start => reverse(&change(&reverse(x, 0)?)?, 0),
        ListEnd::End => change(x),
    }
}
