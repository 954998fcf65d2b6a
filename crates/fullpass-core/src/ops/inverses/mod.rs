//! How the primitives that lose nothing are undone. Each is an
//! [`Operator::inverse`](crate::graph::Operator::inverse).
//!
//! What is undone is seldom a true output, but a model's prediction of one. So numbers are worked
//! in `float64`, and are rounded only where the step before needs a whole one.

mod cases;
mod numbers;
mod positions;

pub(crate) use cases::nearer;
pub(super) use numbers::*;
pub(super) use positions::*;

use super::math::{Comparison, Overflow, Unary, cast, choose, compare, unary};
use crate::{DType, Expr, Result, Value};

/// `x` as integers: the nearest to each float, and null for one that is not finite.
fn whole(x: &Expr) -> Result<Expr> {
    if !x.dtype().is_float() {
        return Ok(x.clone());
    }
    let size = unary(x, Unary::Abs, Overflow::Fail)?;
    let fits = compare(&size, Comparison::Less, &Expr::literal(i64::MAX as f64)?)?;
    cast(&null_unless(&fits, &unary(x, Unary::Round, Overflow::Fail)?)?, DType::Int64)
}

fn null_unless(condition: &Expr, x: &Expr) -> Result<Expr> {
    choose(condition, x, &Expr::literal(Value::Null)?)
}
