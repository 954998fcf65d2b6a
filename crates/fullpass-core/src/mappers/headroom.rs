//! Keeping the difference of two floats finite, at no cost to ordinary columns.

use crate::ops::math::{Comparison, Overflow, Unary, choose, compare, multiply, unary};
use crate::ops::reduce::{ReduceOptions, reduce_any};
use crate::{DType, Expr, Result};

/// Halves all the terms of a ratio if what was fitted is near the limit of its dtype.
///
/// Halving is exact, and whether it is needed is known once the fit ends, so it then disappears.
pub(super) struct Headroom {
    /// Whether it is needed, and the half.
    halving: Option<(Expr, Expr)>,
}

impl Headroom {
    /// For differences with any element of `fitted`, a constant.
    pub fn around(fitted: &Expr) -> Result<Self> {
        // Below these, a number is lost in rounding beside the largest float.
        let limit = match fitted.dtype() {
            DType::Float32 => 1e30,
            DType::Float64 => 1e290,
            _ => return Ok(Self { halving: None }),
        };
        let size = unary(fitted, Unary::Abs, Overflow::Fail)?;
        let is_huge = compare(&size, Comparison::Greater, &Expr::literal(limit)?)?;
        let is_needed = reduce_any(&is_huge, &ReduceOptions::default())?;
        Ok(Self { halving: Some((is_needed, Expr::literal(0.5)?)) })
    }

    pub fn shrink(&self, term: &Expr) -> Result<Expr> {
        match &self.halving {
            Some((is_needed, half)) if term.dtype().is_float() => {
                choose(is_needed, &multiply(term, half)?, term)
            }
            _ => Ok(term.clone()),
        }
    }
}
