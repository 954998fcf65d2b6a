//! Roots, logarithms, trigonometry and the like.
//!
//! They come from `libm`, not the system's library, so that every machine gives the same bits.

use serde::{Deserialize, Serialize};

use super::{cast, logarithm};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, map};
use crate::ops::inverses;
use crate::{DType, Expr, Result, Type, bail};

/// A function of one float. Outside its domain it gives NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FloatFunction {
    Sqrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Sigmoid,
    Softplus,
    Erf,
    Erfc,
    Lgamma,
}

/// Applies `function` to each element of `x`. Integers give a `float64`.
pub fn float_function(x: &Expr, function: FloatFunction) -> Result<Expr> {
    let x = if x.dtype().is_integer() { cast(x, DType::Float64)? } else { x.clone() };
    elementwise::apply(Transcendental { function }, &[&x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Transcendental {
    function: FloatFunction,
}

#[typetag::serde(name = "float_function")]
impl Operator for Transcendental {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        if !x.dtype().is_float() {
            let function = format!("{:?}", self.function).to_lowercase();
            bail!(Graph, "{function} takes a number, not {}", x.dtype());
        }
        Ok(x.ty().clone())
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let (single, double) = self.function.implementations();
        match (output.dtype, self.function) {
            // Called by name, these are inlined into loops that vectorize.
            (DType::Float32, FloatFunction::Log) => kernel(|x, out| map(x, out, logarithm::log)),
            (DType::Float32, FloatFunction::Log1p) => {
                kernel(|x, out| map(x, out, logarithm::log1p))
            }
            (DType::Float32, _) => kernel(move |x, out| map(x, out, single)),
            _ => kernel(move |x, out| map(x, out, double)),
        }
    }

    fn inverse(&self, _: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        inverses::of_float(self.function, y)
    }
}

type Implementations = (fn(f32) -> f32, fn(f64) -> f64);

impl FloatFunction {
    fn implementations(self) -> Implementations {
        match self {
            Self::Sqrt => (f32::sqrt, f64::sqrt),
            Self::Exp => (libm::expf, libm::exp),
            Self::Expm1 => (libm::expm1f, libm::expm1),
            Self::Log => (logarithm::log, libm::log),
            Self::Log1p => (logarithm::log1p, libm::log1p),
            Self::Log2 => (libm::log2f, libm::log2),
            Self::Log10 => (libm::log10f, libm::log10),
            Self::Sin => (libm::sinf, libm::sin),
            Self::Cos => (libm::cosf, libm::cos),
            Self::Tan => (libm::tanf, libm::tan),
            Self::Asin => (libm::asinf, libm::asin),
            Self::Acos => (libm::acosf, libm::acos),
            Self::Atan => (libm::atanf, libm::atan),
            Self::Sinh => (libm::sinhf, libm::sinh),
            Self::Cosh => (libm::coshf, libm::cosh),
            Self::Tanh => (libm::tanhf, libm::tanh),
            Self::Asinh => (libm::asinhf, libm::asinh),
            // Far below zero, rounding makes `libm` give a number.
            Self::Acosh => (
                |x| if x < 1.0 { f32::NAN } else { libm::acoshf(x) },
                |x| {
                    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
                },
            ),
            Self::Atanh => (libm::atanhf, libm::atanh),
            Self::Sigmoid => (|x| sigmoid(x.into()) as f32, sigmoid),
            Self::Softplus => (|x| softplus(x.into()) as f32, softplus),
            Self::Erf => (libm::erff, libm::erf),
            Self::Erfc => (libm::erfcf, libm::erfc),
            Self::Lgamma => (libm::lgammaf, libm::lgamma),
        }
    }
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(libm::exp(-x.abs()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::FloatFunction::*;
    use super::*;
    use crate::testing::Table;

    #[test]
    fn gives_nan_outside_the_domain() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([1, 0, -1, null]));
        let n = table.column("int64", json!([4, 0, 1000, -1000]));
        table.check(float_function(&x, Log), json!([0.0, "-inf", "NaN", null]));
        table.check(
            float_function(&n, Softplus),
            json!([4.0181499279178094, 2f64.ln(), 1000.0, 0.0]),
        );
    }
}
