//! Choosing between two guesses at what gave a value.

use crate::ops::math::{
    Comparison, Connective, Overflow, Unary, add, choose, compare, divide, logic, logical_not,
    require, subtract, unary,
};
use crate::{Expr, Result};

/// Of two guesses, each given with what it leads to, the one that leads to `y`. If neither does the
/// result is NaN, and if both do, and they differ, it is an error.
pub fn nearer(y: &Expr, [[a, from_a], [b, from_b]]: [[Expr; 2]; 2]) -> Result<Expr> {
    let (miss_a, miss_b) = (gap(&from_a, y)?, gap(&from_b, y)?);
    let is_below = |gap: &Expr, limit: f64| compare(gap, Comparison::Less, &Expr::literal(limit)?);
    let and = |p: &Expr, q: &Expr| logic(p, Connective::And, q);

    // The limits leave room for the rounding of `float32`.
    let both_hit = and(&is_below(&miss_a, 1e-6)?, &is_below(&miss_b, 1e-6)?)?;
    let differ = compare(&gap(&a, &b)?, Comparison::Greater, &Expr::literal(1e-2)?)?;
    let is_clear = logical_not(&and(&both_hit, &differ)?)?;
    let b_is_nearer = compare(&miss_b, Comparison::Less, &miss_a)?;
    let takes_a = and(&is_below(&miss_a, 1e-3)?, &logical_not(&b_is_nearer)?)?;
    let otherwise = choose(&is_below(&miss_b, 1e-3)?, &b, &Expr::literal(f64::NAN)?)?;
    let message = "this value cannot be undone, since two different ones give it";
    require(&choose(&takes_a, &a, &otherwise)?, &is_clear, message.to_owned())
}

/// The distance from `a` to `b`, relative to `b` if that is large.
fn gap(a: &Expr, b: &Expr) -> Result<Expr> {
    let size = |x: &Expr| unary(x, Unary::Abs, Overflow::Fail);
    divide(&size(&subtract(a, b)?)?, &add(&size(b)?, &Expr::literal(1)?)?)
}
