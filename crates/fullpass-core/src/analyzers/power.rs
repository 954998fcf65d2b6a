//! The exponent of the power transform that brings a column closest to a normal distribution.
//!
//! In terms of a value's logarithm `u`, both transforms are `(exp(p u) - 1) / p`. For Box-Cox, `p`
//! is the exponent λ. For Yeo-Johnson, `u` is `log(1 + |x|)` with the sign of `x`, and `p` is
//! λ - 2 where that is negative. Dividing the transform by its slope at the mean of `u` makes the
//! likelihood's Jacobian constant, so the likeliest λ is the one with the least variance.

use serde::{Deserialize, Serialize};

use super::bins::Bins;
use super::number::{Number, push_float};
use super::operand::check_numbers;
use super::restoring;
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::Node;
use crate::{DType, Result, Type, Values};

/// The largest `|p u|` at which the variance is sure to fit in a `float64`.
const MAX_GROWTH: f64 = 170.0;
const MAX_EXPONENT: f64 = 1e6;
const SEARCH_STEPS: usize = 80;

/// A family of power transforms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PowerMethod {
    /// For numbers of either sign.
    #[default]
    YeoJohnson,
    /// For positive numbers.
    BoxCox,
}

impl PowerMethod {
    /// How much less than λ the power of a negative logarithm is.
    pub(crate) fn fall(self) -> f64 {
        if self == Self::YeoJohnson { 2.0 } else { 0.0 }
    }
}

/// For each stratum of `logarithms`, λ and their mean. With no two that differ, λ is 1.
pub(crate) fn likeliest_exponent(logarithms: &Strata, method: PowerMethod) -> Result<Summary<2>> {
    logarithms.fit(PowerExponent { method }, None)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PowerExponent {
    method: PowerMethod,
}

stratified!(PowerExponent, "power_exponent");

#[derive(Default, Serialize, Deserialize)]
struct Logarithms {
    bins: Bins,
    #[serde(deserialize_with = "restoring::count")]
    skipped: u64,
}

impl Statistic for PowerExponent {
    type Cell = Logarithms;

    const OUTPUT_NAMES: &'static [&'static str] = &["lambda"];

    fn check(&self, x: &Node) -> Result<()> {
        check_numbers("a power transform", x)
    }

    fn outputs(&self, _: DType) -> Vec<Type> {
        vec![Type::scalar(DType::Float64); 2]
    }

    fn empty(&self) -> Logarithms {
        Logarithms::default()
    }

    fn add<T: Number>(&self, cell: &mut Logarithms, values: &[T], _: Option<&[f64]>) {
        cell.skipped += cell.bins.add_finite(values);
    }

    fn merge(&self, cell: &mut Logarithms, later: Logarithms) {
        cell.bins.merge(later.bins);
        cell.skipped += later.skipped;
    }

    fn finish(&self, cell: Logarithms, _: DType, outputs: &mut [Values]) -> Result<()> {
        let points = cell.bins.shares();
        let centre = points.iter().map(|(u, share)| u * share).sum();
        let sample = Sample { points, centre, fall: self.method.fall() };
        let exponent = match sample.points[..] {
            [(lowest, _), .., (highest, _)] => {
                minimize(|exponent| sample.variance(exponent), sample.bounds(lowest, highest))
            }
            _ => 1.0,
        };
        push_float(&mut outputs[0], exponent);
        push_float(&mut outputs[1], centre);
        Ok(())
    }

    fn is_unfitted(&self, cell: &Logarithms) -> bool {
        cell.bins.is_empty()
    }

    fn skipped(&self, cell: &Logarithms) -> u64 {
        cell.skipped
    }

    fn allocated(&self, cell: &Logarithms) -> usize {
        cell.bins.memory()
    }
}

struct Sample {
    /// Rising logarithms, each with its share of the column.
    points: Vec<(f64, f64)>,
    centre: f64,
    fall: f64,
}

impl Sample {
    /// The exponents between which no power of these logarithms overflows.
    fn bounds(&self, lowest: f64, highest: f64) -> [f64; 2] {
        let reach = |u: f64| (MAX_GROWTH / u.abs()).min(MAX_EXPONENT);
        let (above, below) = (reach(highest.max(0.0)), reach(lowest.min(0.0)));
        [(-above).max(self.fall - below), above.min(self.fall + below)]
    }

    /// The variance of the transform, once it is 0 with a slope of 1 at the centre.
    fn variance(&self, exponent: f64) -> f64 {
        let power_of = |u: f64| if u < 0.0 { exponent - self.fall } else { exponent };
        let curve = |p: f64, u: f64| if p == 0.0 { u } else { libm::expm1(p * u) / p };
        let (centre, own) = (self.centre, power_of(self.centre));
        let (factor, base) = (libm::exp(-own * centre), curve(own, -centre));
        let transform = |u: f64| match power_of(u) {
            power if power == own => curve(own, u - centre),
            power => curve(power, u) * factor + base,
        };
        let values: Vec<_> = self.points.iter().map(|&(u, share)| (transform(u), share)).collect();
        let mean: f64 = values.iter().map(|(value, share)| value * share).sum();
        values.iter().map(|(value, share)| (value - mean) * (value - mean) * share).sum()
    }
}

/// A golden-section search, for a function with one minimum. Crossed bounds give their middle.
fn minimize(function: impl Fn(f64) -> f64, [mut low, mut high]: [f64; 2]) -> f64 {
    let ratio = (5.0_f64.sqrt() - 1.0) / 2.0;
    for _ in 0..if low < high { SEARCH_STEPS } else { 0 } {
        let (left, right) = (high - (high - low) * ratio, low + (high - low) * ratio);
        if function(left) < function(right) {
            high = right;
        } else {
            low = left;
        }
    }
    low.midpoint(high)
}
