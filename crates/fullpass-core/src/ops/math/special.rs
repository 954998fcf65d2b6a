//! Functions of a float that `libm` lacks.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

/// Enough for Newton's method to settle from the starting points used here.
const STEPS: usize = 8;

/// The `x` for which `erf(x)` is `y`.
pub(super) fn erfinv(y: f64) -> f64 {
    if y.abs() > 0.5 {
        return erfcinv(1.0 - y.abs()) * y.signum();
    }
    let step = |x: f64| x - (libm::erf(x) - y) / erf_slope(x);
    (0..STEPS).fold(y / FRAC_2_SQRT_PI, |x, _| step(x))
}

/// The `x` for which `erfc(x)` is `y`.
pub(super) fn erfcinv(y: f64) -> f64 {
    match y {
        0.0 => f64::INFINITY,
        0.5..=1.5 => erfinv(1.0 - y),
        1.5..=2.0 => -erfcinv(2.0 - y),
        0.0..0.5 => {
            // The tail's logarithm is nearly a parabola, on which the method converges at once.
            let y = y.max(f64::MIN_POSITIVE);
            let step = |x: f64| x + libm::log(libm::erfc(x) / y) * libm::erfc(x) / erf_slope(x);
            (0..STEPS).fold((-libm::log(y)).sqrt(), |x, _| step(x))
        }
        _ => f64::NAN,
    }
}

fn erf_slope(x: f64) -> f64 {
    FRAC_2_SQRT_PI * libm::exp(-x * x)
}

/// The derivative of `lgamma`.
pub(super) fn digamma(mut x: f64) -> f64 {
    /// `B(2k) / 2k` of the asymptotic series, where `B` are the Bernoulli numbers.
    const SERIES: [f64; 5] = [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0];
    if x <= 0.0 {
        let fraction = x - x.floor();
        let reflected = || digamma(1.0 - x) - PI / libm::tan(PI * fraction);
        return if fraction > 0.0 { reflected() } else { f64::NAN };
    }
    let mut shift = 0.0;
    while x < 16.0 {
        shift += 1.0 / x;
        x += 1.0;
    }
    let tail = SERIES.iter().rev().fold(0.0, |sum, term| (sum + term) / (x * x));
    libm::log(x) - 0.5 / x - tail - shift
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverses_undo_erf_and_erfc() {
        for x in [-2.0, -0.5, 1e-20, 0.3, 0.48, 1.0, 2.0] {
            assert!((erfinv(libm::erf(x)) / x - 1.0).abs() < 1e-13, "{x}");
        }
        for x in [-2.0, 0.3, 0.48, 5.0, 26.0] {
            assert!((erfcinv(libm::erfc(x)) / x - 1.0).abs() < 1e-13, "{x}");
        }
        assert_eq!([erfinv(-1.0), erfcinv(2.0)], [f64::NEG_INFINITY; 2]);
        assert!(erfinv(1.5).is_nan() && erfinv(f64::NAN).is_nan());
    }

    #[test]
    fn digamma_has_its_known_values() {
        let gamma = 0.577_215_664_901_532_9;
        assert!((digamma(1.0) + gamma).abs() < 1e-14);
        assert!((digamma(-0.5) - (2.0 - gamma - 4f64.ln())).abs() < 1e-14);
        assert!(digamma(-3.0).is_nan());
    }
}
