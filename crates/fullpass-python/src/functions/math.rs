//! Constants and elementwise functions.

use fullpass_core::ops::math::*;
use fullpass_core::{DType, Expr, Result, Value};

super::family! {
    expr(expr),
    constant(value, option),
    per_row(expr),
    broadcast(expr, expr),
    cast_with(expr, option, option),
    binary(expr, option, expr, option),
    unary(expr, option, option),
    float_function(expr, option),
    special(option, expr_refs),
    compare(expr, option, expr),
    logic(expr, option, expr),
    logical_not(expr),
    choose(expr, expr, expr),
    fill_missing(expr, expr),
    is_missing(expr),
    require(expr, expr, option),
}

/// Reading the argument is the whole conversion.
fn expr(converted: &Expr) -> Result<Expr> {
    Ok(converted.clone())
}

fn constant(value: Value<'_>, dtype: DType) -> Result<Expr> {
    Expr::constant(value, dtype)
}
