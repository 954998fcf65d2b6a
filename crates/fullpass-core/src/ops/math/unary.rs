//! Functions of one number that are exact, and so apply to integers too.

use serde::{Deserialize, Serialize};

use super::Overflow;
use super::cast::fitting;
use crate::graph::{Kernel, Node, Operator, Property, kernel, operands};
use crate::ops::elementwise::{self, map, try_each};
use crate::{DType, Expr, Result, Storage, Type, bail};

/// An exact function of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unary {
    Negative,
    Abs,
    /// -1, 0, 1 or NaN.
    Sign,
    Floor,
    Ceil,
    /// To the nearest whole number, and halves to the even one.
    Round,
    IsNan,
    IsInf,
    IsFinite,
}

/// Applies `function` to each element of `x`.
pub fn unary(x: &Expr, function: Unary, overflow: Overflow) -> Result<Expr> {
    let overflow = if x.dtype().is_integer() { overflow } else { Overflow::Fail };
    elementwise::apply(Exact { function, overflow }, &[x])
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Exact {
    function: Unary,
    overflow: Overflow,
}

macro_rules! of_floats {
    ($function:expr, $float:ty) => {
        match $function {
            Unary::Negative => kernel(|x, out| map(x, out, |a: $float| -a)),
            Unary::Abs => kernel(|x, out| map(x, out, <$float>::abs)),
            Unary::Sign => {
                kernel(|x, out| map(x, out, |a: $float| if a == 0.0 { 0.0 } else { a.signum() }))
            }
            Unary::Floor => kernel(|x, out| map(x, out, <$float>::floor)),
            Unary::Ceil => kernel(|x, out| map(x, out, <$float>::ceil)),
            Unary::Round => kernel(|x, out| map(x, out, <$float>::round_ties_even)),
            Unary::IsNan => kernel(|x, out| map(x, out, <$float>::is_nan)),
            Unary::IsInf => kernel(|x, out| map(x, out, <$float>::is_infinite)),
            Unary::IsFinite => kernel(|x, out| map(x, out, <$float>::is_finite)),
        }
    };
}

#[typetag::serde(name = "unary")]
impl Operator for Exact {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        if !x.dtype().is_numeric() {
            bail!(Graph, "expected a number, not {}", x.dtype());
        }
        let is_test = matches!(self.function, Unary::IsNan | Unary::IsInf | Unary::IsFinite);
        Ok(x.ty().with_dtype(if is_test { DType::Bool } else { x.dtype() }))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let (Self { function, overflow }, dtype) = (*self, inputs[0].dtype());
        match (dtype.storage(), function) {
            (Storage::F32, _) => of_floats!(function, f32),
            (Storage::F64, _) => of_floats!(function, f64),
            (_, Unary::IsNan | Unary::IsInf | Unary::IsFinite) => {
                kernel(move |x, out| map(x, out, |_: i64| function == Unary::IsFinite))
            }
            _ => kernel(move |x, out| {
                try_each(x, out, |index| {
                    let a = i128::from(x[0].slice::<i64>()[index]);
                    let exact = match function {
                        Unary::Negative => -a,
                        Unary::Abs => a.abs(),
                        Unary::Sign => a.signum(),
                        _ => a,
                    };
                    if overflow == Overflow::Wrap {
                        Ok(dtype.wrap(exact as i64))
                    } else {
                        fitting(exact, dtype)
                    }
                })
            }),
        }
    }

    fn inverse(&self, _: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        (self.function == Unary::Negative)
            .then(|| unary(y, self.function, self.overflow))
            .transpose()
    }

    fn pieces(&self, inputs: &[Expr]) -> Result<Option<[Expr; 2]>> {
        let positive = match self.function {
            Unary::Abs => inputs[0].clone(),
            Unary::Sign => Expr::constant(1, inputs[0].dtype())?,
            _ => return Ok(None),
        };
        Ok(Some([unary(&positive, Unary::Negative, self.overflow)?, positive]))
    }

    fn property(&self) -> Option<Property> {
        match self.function {
            Unary::IsNan | Unary::IsInf => Some(Property::Flags { missing: true }),
            Unary::IsFinite => Some(Property::Flags { missing: false }),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn rounds_halves_to_even_and_checks_integers() {
        let mut table = Table::default();
        let x = table.column("float32", json!([0.5, -1.5, "NaN"]));
        let n = table.column("int8", json!([0, -3, -128]));
        table.check(unary(&x, Unary::Round, Overflow::Fail), json!([0.0, -2.0, "NaN"]));
        table.check(unary(&x, Unary::IsNan, Overflow::Fail), json!([false, false, true]));
        table.check(unary(&n, Unary::Abs, Overflow::Wrap), json!([0, 3, -128]));
        table.check_error(unary(&n, Unary::Abs, Overflow::Fail), "128 does not fit in int8");
    }
}
