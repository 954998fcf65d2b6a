//! Functions of two numbers.

use serde::{Deserialize, Serialize};

use super::cast::fitting;
use super::{Overflow, cast};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, map_pairs, promote, source_index, try_each};
use crate::ops::inverses;
use crate::{DType, Expr, Result, Storage, Type, bail};

/// A function of two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// True division: integers give a `float64`.
    Divide,
    /// The quotient rounded down.
    FloorDivide,
    /// The remainder with the sign of the divisor.
    Modulo,
    /// The quotient rounded toward zero.
    TruncateDivide,
    /// The remainder with the sign of the dividend.
    TruncateModulo,
    Power,
    /// NaN if either is.
    Minimum,
    /// NaN if either is.
    Maximum,
    Atan2,
    /// `a - b` as a float. Integers are subtracted exactly first, so large ones keep their gaps.
    #[doc(hidden)]
    Difference,
}

/// Applies `function` to `a` and `b`, after promoting them to one dtype. Bools count as integers.
pub fn binary(a: &Expr, function: Binary, b: &Expr, overflow: Overflow) -> Result<Expr> {
    if [a.dtype(), b.dtype()].contains(&DType::Timestamp) {
        return crate::ops::time::arithmetic(a, function, b);
    }
    let [mut a, mut b] = promote([a, b])?;
    let needs_float = matches!(function, Binary::Divide | Binary::Atan2);
    if a.dtype() == DType::Bool || (needs_float && a.dtype().is_integer()) {
        let dtype = if needs_float { DType::Float64 } else { DType::Int64 };
        [a, b] = [cast(&a, dtype)?, cast(&b, dtype)?];
    }
    let overflow = if a.dtype().is_integer() { overflow } else { Overflow::Fail };
    elementwise::apply(Arithmetic { function, overflow }, &[&a, &b])
}

macro_rules! shorthands {
    ($($(#[$doc:meta])* $name:ident => $function:ident),+ $(,)?) => {$(
        $(#[$doc])*
        pub fn $name(a: &Expr, b: &Expr) -> Result<Expr> {
            binary(a, Binary::$function, b, Overflow::Fail)
        }
    )+};
}

shorthands! {
    /// `a + b`. Integer overflow is an error.
    add => Add,
    /// `a - b`. Integer overflow is an error.
    subtract => Subtract,
    /// `a * b`. Integer overflow is an error.
    multiply => Multiply,
    /// `a / b`, as a float.
    divide => Divide,
    /// `a % b`, with the sign of `b`.
    modulo => Modulo,
    /// The smaller of `a` and `b`.
    minimum => Minimum,
    /// The larger of `a` and `b`.
    maximum => Maximum,
    /// `a - b` as a float, exact until the final rounding.
    difference => Difference,
}

#[derive(Debug, Serialize, Deserialize)]
struct Arithmetic {
    function: Binary,
    overflow: Overflow,
}

#[typetag::serde(name = "arithmetic")]
impl Operator for Arithmetic {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [a, b] = operands(inputs)?.each_ref().map(Node::dtype);
        let needs_float = matches!(self.function, Binary::Divide | Binary::Atan2);
        if a != b || !a.is_numeric() || (needs_float && !a.is_float()) {
            let function = format!("{:?}", self.function).to_lowercase();
            bail!(Graph, "{function} takes two numbers, not {a} and {b}");
        }
        let widens = self.function == Binary::Difference && a.is_integer();
        elementwise::output_type(if widens { DType::Float64 } else { a }, inputs)
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        match inputs[0].dtype().storage() {
            Storage::F32 => of_float32(self.function),
            Storage::F64 => of_float64(self.function),
            _ => of_integers(self.function, inputs[0].dtype(), self.overflow),
        }
    }

    fn inverse(&self, inputs: &[Expr], at: usize, y: &Expr) -> Result<Option<Expr>> {
        inverses::arithmetic(self.function, at, y, &inputs[1 - at])
    }
}

/// One loop for each function, so that the simple ones vectorize.
macro_rules! pairwise {
    (|$a:ident, $b:ident: $ty:ty| $body:expr) => {
        kernel(move |inputs, out| map_pairs(inputs, out, |$a: $ty, $b: $ty| $body))
    };
}

macro_rules! of_floats {
    ($name:ident, $float:ty, $pow:path, $atan2:path) => {
        fn $name(function: Binary) -> Result<Kernel> {
            match function {
                Binary::Add => pairwise!(|a, b: $float| a + b),
                Binary::Subtract | Binary::Difference => pairwise!(|a, b: $float| a - b),
                Binary::Multiply => pairwise!(|a, b: $float| a * b),
                Binary::Divide => pairwise!(|a, b: $float| a / b),
                Binary::FloorDivide => pairwise!(|a, b: $float| (a / b).floor()),
                Binary::TruncateDivide => pairwise!(|a, b: $float| (a / b).trunc()),
                Binary::TruncateModulo => pairwise!(|a, b: $float| a % b),
                Binary::Modulo => pairwise!(|a, b: $float| match a % b {
                    rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
                    rest => rest,
                }),
                Binary::Power => pairwise!(|a, b: $float| $pow(a, b)),
                Binary::Minimum => {
                    pairwise!(|a, b: $float| if a <= b || a.is_nan() { a } else { b })
                }
                Binary::Maximum => {
                    pairwise!(|a, b: $float| if a >= b || a.is_nan() { a } else { b })
                }
                Binary::Atan2 => pairwise!(|a, b: $float| $atan2(a, b)),
            }
        }
    };
}

of_floats!(of_float32, f32, libm::powf, libm::atan2f);
of_floats!(of_float64, f64, libm::pow, libm::atan2);

fn of_integers(function: Binary, dtype: DType, overflow: Overflow) -> Result<Kernel> {
    match (function, overflow) {
        (Binary::Minimum, _) => pairwise!(|a, b: i64| a.min(b)),
        (Binary::Maximum, _) => pairwise!(|a, b: i64| a.max(b)),
        (Binary::Difference, _) => pairwise!(|a, b: i64| match a.checked_sub(b) {
            Some(difference) => difference as f64,
            None => a as f64 - b as f64,
        }),
        (Binary::Add, Overflow::Wrap) => pairwise!(|a, b: i64| dtype.wrap(a.wrapping_add(b))),
        (Binary::Subtract, Overflow::Wrap) => pairwise!(|a, b: i64| dtype.wrap(a.wrapping_sub(b))),
        (Binary::Multiply, Overflow::Wrap) => pairwise!(|a, b: i64| dtype.wrap(a.wrapping_mul(b))),
        _ => kernel(move |inputs, out| {
            let (a, b) = (inputs[0].slice::<i64>(), inputs[1].slice::<i64>());
            if let (Binary::Modulo, &[size @ (1..)]) = (function, b) {
                // Ids are mostly in range already, and a comparison is far cheaper than a division.
                let wrap = |a: i64, _| if (0..size).contains(&a) { a } else { a.rem_euclid(size) };
                return map_pairs(inputs, out, wrap);
            }
            try_each(inputs, out, |index| {
                let (a, b) = (a[source_index(inputs[0], index)], b[source_index(inputs[1], index)]);
                let exact = exactly(a, function, b, overflow)?;
                if overflow == Overflow::Wrap {
                    Ok(dtype.wrap(exact as i64))
                } else {
                    fitting(exact, dtype)
                }
            })
        }),
    }
}

#[inline]
fn exactly(a: i64, function: Binary, b: i64, overflow: Overflow) -> Result<i128> {
    let (wide_a, wide_b) = (i128::from(a), i128::from(b));
    Ok(match function {
        Binary::Add => wide_a + wide_b,
        Binary::Subtract => wide_a - wide_b,
        Binary::Multiply => wide_a * wide_b,
        Binary::Power => {
            if b < 0 {
                bail!(Data, "an integer cannot be raised to the power {b}; cast it to a float");
            }
            // Past 64, only the exponent's parity matters to a result that fits.
            let exponent = u32::try_from(b).unwrap_or(64 + (b % 2) as u32);
            match (a.checked_pow(exponent), overflow) {
                (Some(power), _) => power.into(),
                (None, Overflow::Wrap) => a.wrapping_pow(exponent).into(),
                (None, Overflow::Fail) => bail!(Data, "{a} to the power {b} does not fit in int64"),
            }
        }
        _ if b == 0 => bail!(Data, "integer division of {a} by zero"),
        _ => {
            let (quotient, rest) =
                (a.checked_div(b).map_or(-wide_a, i128::from), a.wrapping_rem(b));
            let rounds_down = i128::from(rest != 0 && (rest < 0) != (b < 0));
            match function {
                Binary::FloorDivide => quotient - rounds_down,
                Binary::Modulo => i128::from(rest) + rounds_down * wide_b,
                Binary::TruncateModulo => rest.into(),
                _ => quotient,
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn division_rounds_as_python_does() {
        let mut table = Table::default();
        let n = table.column("int64?", json!([7, -7, null]));
        let x = table.column("float32", json!([7.5, -7.5, 4]));
        let by = |x, function, b| binary(x, function, &literal(json!(b)), Overflow::Fail);
        table.check(by(&n, Binary::Divide, 2), json!([3.5, -3.5, null]));
        table.check(by(&n, Binary::FloorDivide, -2), json!([-4, 3, null]));
        table.check(by(&n, Binary::Modulo, -2), json!([-1, -1, null]));
        table.check(by(&n, Binary::TruncateModulo, 2), json!([1, -1, null]));
        table.check(by(&x, Binary::Modulo, 2), json!([1.5, 0.5, 0.0]));
        table.check_error(by(&n, Binary::Modulo, 0), "record 1, column 'c0': integer division");
    }

    #[test]
    fn overflow_fails_unless_asked_to_wrap() {
        let mut table = Table::default();
        let n = table.column("int64", json!([1, 1_i64 << 62]));
        table.check_error(multiply(&n, &n), "record 2");
        table.check(binary(&n, Binary::Add, &n, Overflow::Wrap), json!([2, i64::MIN]));
        table.check(difference(&n, &literal(json!((1_i64 << 62) - 1))), json!([-4.611686e18, 1.0]));
    }

    #[test]
    fn broadcasts_within_the_row() {
        let mut table = Table::default();
        let list = table.column("float32[*]?", json!([[1, "NaN"], null, []]));
        let other = table.column("float32[*]", json!([[1, 2], [], [3]]));
        let scalar = table.column("int16", json!([10, 20, 30]));
        table.check(maximum(&list, &scalar), json!([[10.0, "NaN"], null, []]));
        table.check_error(add(&list, &other), "record 3, column 'c0', 'c1': lists");
    }
}
