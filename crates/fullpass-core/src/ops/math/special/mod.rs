//! The functions of statistics that `libm` lacks, computed in `float64` whatever the dtype.

mod bessel;
mod erf;
mod gamma;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel};
use crate::ops::elementwise::{self, promote_all, source_index, try_each};
use crate::{DType, Element, Expr, Result, Tensor, Type, bail};

/// A function of up to three floats. Outside its domain it gives NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Special {
    /// The inverse of `erf`.
    Erfinv,
    /// The inverse of `erfc`.
    Erfcinv,
    /// The derivative of `lgamma`.
    Digamma,
    /// The modified Bessel function of order 0, times `exp(-|x|)`.
    BesselI0e,
    /// The same of order 1.
    BesselI1e,
    /// Hurwitz's zeta function of `s` and `q`.
    Zeta,
    /// The regularized lower incomplete gamma function of `a` and `x`.
    Igamma,
    /// Its complement.
    Igammac,
    /// The regularized incomplete beta function of `a`, `b` and `x`.
    Betainc,
    /// The float next to the first argument, in the direction of the second.
    Nextafter,
}

/// Applies `function` to the elements of its `arguments`.
pub fn special(function: Special, arguments: &[&Expr]) -> Result<Expr> {
    let arguments = promote_all(arguments)?;
    elementwise::apply(SpecialFunction { function }, &arguments.iter().collect::<Vec<_>>())
}

#[derive(Debug, Serialize, Deserialize)]
struct SpecialFunction {
    function: Special,
}

#[typetag::serde(name = "special_function")]
impl Operator for SpecialFunction {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let count = self.function.arity();
        let is_like_first = |x: &Node| x.dtype().is_float() && x.dtype() == inputs[0].dtype();
        if inputs.len() != count || !inputs.iter().all(is_like_first) {
            bail!(Graph, "{:?} takes {count} floats of one dtype", self.function);
        }
        elementwise::output_type(inputs[0].dtype(), inputs)
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let function = self.function;
        match (output.dtype, function) {
            (DType::Float32, Special::Nextafter) => {
                kernel(|inputs, out| each(inputs, out, |[a, b, _]| libm::nextafterf(a, b)))
            }
            (DType::Float32, _) => kernel(move |inputs, out| {
                each(inputs, out, |floats: [f32; 3]| function.of(floats.map(f64::from)) as f32)
            }),
            _ => kernel(move |inputs, out| each(inputs, out, |floats| function.of(floats))),
        }
    }
}

fn each<F: Element>(
    inputs: &[&Tensor],
    out: &mut Tensor,
    function: impl Fn([F; 3]) -> F,
) -> Result<()> {
    try_each(inputs, out, |index| {
        let element = |x: &&Tensor| x.slice()[source_index(x, index)];
        Ok(function(std::array::from_fn(|at| inputs.get(at).map(element).unwrap_or_default())))
    })
}

impl Special {
    fn arity(self) -> usize {
        match self {
            Self::Betainc => 3,
            Self::Zeta | Self::Igamma | Self::Igammac | Self::Nextafter => 2,
            _ => 1,
        }
    }

    fn of(self, [a, b, c]: [f64; 3]) -> f64 {
        match self {
            Self::Erfinv => erf::erfinv(a),
            Self::Erfcinv => erf::erfcinv(a),
            Self::Digamma => gamma::digamma(a),
            Self::BesselI0e => bessel::scaled_bessel(0, a),
            Self::BesselI1e => bessel::scaled_bessel(1, a),
            Self::Zeta => gamma::zeta(a, b),
            Self::Igamma => gamma::incomplete_gamma(a, b)[0],
            Self::Igammac => gamma::incomplete_gamma(a, b)[1],
            Self::Betainc => gamma::incomplete_beta(a, b, c),
            Self::Nextafter => libm::nextafter(a, b),
        }
    }
}
