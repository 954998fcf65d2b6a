//! Undoing arithmetic, monotone functions and casts.

use super::whole;
use crate::ops::math::{
    Binary, Comparison, FloatFunction, Overflow, Unary, add, binary, cast, choose, compare, divide,
    float_function, multiply, subtract, unary,
};
use crate::{DType, Expr, Result};

/// The operand at `at` of `function`, given the result `y` and the `other` operand.
pub fn arithmetic(function: Binary, at: usize, y: &Expr, other: &Expr) -> Result<Option<Expr>> {
    let constant = cast(other, DType::Float64)?;
    let constant = constant.value().map(|value| value.slice::<f64>());
    let is_zero = constant.is_some_and(|values| values.iter().all(|&value| value == 0.0));
    let single = constant.and_then(|values| <[f64; 1]>::try_from(values).ok());
    Ok(Some(match (function, at, single) {
        (Binary::Add, ..) => subtract(y, other)?,
        (Binary::Subtract | Binary::Difference, 0, _) => add(y, other)?,
        (Binary::Subtract | Binary::Difference, ..) => subtract(other, y)?,
        _ if is_zero => return Ok(None),
        (Binary::Multiply, ..) => divide(y, other)?,
        (Binary::Divide, 0, _) => multiply(y, other)?,
        (Binary::Divide, ..) => divide(other, y)?,
        (Binary::Power, 0, Some([exponent])) if exponent % 2.0 != 0.0 => root(y, exponent)?,
        (Binary::Power, 1, Some([base])) if base > 0.0 && base != 1.0 => {
            divide(&float_function(y, FloatFunction::Log)?, &Expr::literal(libm::log(base))?)?
        }
        _ => return Ok(None),
    }))
}

/// An odd power keeps the sign, and one that is not whole takes no negative number.
fn root(y: &Expr, exponent: f64) -> Result<Expr> {
    let y = cast(y, DType::Float64)?;
    let size = power(&unary(&y, Unary::Abs, Overflow::Fail)?, &Expr::literal(exponent.recip())?)?;
    let if_negative = match exponent.fract() {
        0.0 => unary(&size, Unary::Negative, Overflow::Fail)?,
        _ => Expr::literal(f64::NAN)?,
    };
    choose(&compare(&y, Comparison::Less, &Expr::literal(0)?)?, &if_negative, &size)
}

fn power(base: &Expr, exponent: &Expr) -> Result<Expr> {
    binary(base, Binary::Power, exponent, Overflow::Fail)
}

/// The argument of `function`, or NaN where no argument gives `y`.
pub fn of_float(function: FloatFunction, y: &Expr) -> Result<Option<Expr>> {
    use std::f64::consts::{FRAC_PI_2, PI};

    use FloatFunction::*;
    let of = |function| float_function(y, function);
    // The slack admits an end of the range that was rounded to `float32`.
    let within = |low: f64, high: f64, x: Expr| {
        let (nan, slack) = (Expr::literal(f64::NAN)?, 1.0 + f64::from(f32::EPSILON));
        let x = choose(&compare(y, Comparison::Less, &Expr::literal(low * slack)?)?, &nan, &x)?;
        choose(&compare(y, Comparison::Greater, &Expr::literal(high * slack)?)?, &nan, &x)
    };
    let log_of_one_plus = |x: &Expr| float_function(x, Log1p);
    let negative = |x: &Expr| unary(x, Unary::Negative, Overflow::Fail);
    Ok(Some(match function {
        Sqrt => within(0.0, f64::INFINITY, multiply(y, y)?)?,
        Exp => of(Log)?,
        Expm1 => of(Log1p)?,
        Log => of(Exp)?,
        Log1p => of(Expm1)?,
        Log2 => power(&Expr::literal(2)?, y)?,
        Log10 => power(&Expr::literal(10)?, y)?,
        Asin => within(-FRAC_PI_2, FRAC_PI_2, of(Sin)?)?,
        Acos => within(0.0, PI, of(Cos)?)?,
        Atan => within(-FRAC_PI_2, FRAC_PI_2, of(Tan)?)?,
        Sinh => of(Asinh)?,
        Tanh => of(Atanh)?,
        Asinh => of(Sinh)?,
        Acosh => within(0.0, f64::INFINITY, of(Cosh)?)?,
        Atanh => of(Tanh)?,
        Sigmoid => subtract(&of(Log)?, &log_of_one_plus(&negative(y)?)?)?,
        Softplus => {
            let shortfall = negative(&float_function(&negative(y)?, Expm1)?)?;
            add(y, &float_function(&shortfall, Log)?)?
        }
        Sin | Cos | Tan | Cosh | Erf | Erfc | Lgamma => return Ok(None),
    }))
}

/// What was cast `from` one dtype `to` another. Floats stay floats, even if they were integers.
pub fn conversion(from: DType, to: DType, y: &Expr) -> Result<Option<Expr>> {
    Ok(Some(match from {
        _ if to == DType::Bool || (from.is_float() && !to.is_float()) => return Ok(None),
        DType::Bool => {
            compare(&cast(y, DType::Float64)?, Comparison::Greater, &Expr::literal(0.5)?)?
        }
        DType::Timestamp => cast(&whole(y)?, from)?,
        _ if to == DType::Timestamp => cast(y, DType::Int64)?,
        _ => y.clone(),
    }))
}
