//! The inverses of the error functions.

use std::f64::consts::FRAC_2_SQRT_PI;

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
}
