//! The relatives of the gamma function.

use std::f64::consts::PI;

use libm::{exp, lgamma, log, pow};

/// The Bernoulli numbers of even index from 2, on which the asymptotic series are built.
const BERNOULLI: [f64; 6] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];

/// From here on those series are exact to a double's precision.
const LARGE: f64 = 24.0;

/// A sum or fraction that has not settled after this many terms gives NaN.
const MOST_TERMS: u32 = 100_000;

/// The derivative of `lgamma`.
pub(super) fn digamma(mut x: f64) -> f64 {
    if x <= 0.0 {
        let fraction = x - x.floor();
        let reflected = || digamma(1.0 - x) - PI / libm::tan(PI * fraction);
        return if fraction > 0.0 { reflected() } else { f64::NAN };
    }
    let mut shift = 0.0;
    while x < LARGE {
        shift += 1.0 / x;
        x += 1.0;
    }
    let terms = BERNOULLI.iter().enumerate().rev();
    let tail = terms.fold(0.0, |sum, (k, b)| (sum + b / (2 * k + 2) as f64) / (x * x));
    log(x) - 0.5 / x - tail - shift
}

/// Hurwitz's zeta function, the sum of `(q + k)^-s` over all `k` from 0.
pub(super) fn zeta(s: f64, mut q: f64) -> f64 {
    if s == 1.0 {
        return f64::INFINITY;
    }
    if s.is_nan() || s < 1.0 || q < -f64::from(MOST_TERMS) {
        return f64::NAN;
    }
    if q <= 0.0 && q == q.floor() {
        return if s % 2.0 == 0.0 { f64::INFINITY } else { f64::NAN };
    }
    // Euler and Maclaurin's formula gives the rest once the terms change slowly, or have vanished.
    let (mut sum, start) = (0.0, q);
    while q < LARGE || q < start + LARGE && q < LARGE * s.min(LARGE) {
        sum += pow(q, -s);
        q += 1.0;
    }
    let first = pow(q, -s);
    let (mut factor, mut tail) = (s / (2.0 * q), q / (s - 1.0) + 0.5);
    for (bernoulli, n) in BERNOULLI.iter().zip((2..).step_by(2).map(f64::from)) {
        tail += bernoulli * factor;
        factor *= (s + n - 1.0) * (s + n) / ((n + 1.0) * (n + 2.0) * q * q);
    }
    if first == 0.0 { sum } else { sum + first * tail }
}

/// The shares of the gamma integral of `a` that lie below and above `x`.
pub(super) fn incomplete_gamma(a: f64, x: f64) -> [f64; 2] {
    match x {
        _ if a.is_nan() || a <= 0.0 => return [f64::NAN; 2],
        0.0 => return [0.0, 1.0],
        f64::INFINITY => return [1.0, 0.0],
        0.0.. => {}
        _ => return [f64::NAN; 2],
    }
    let scale = exp(a * log(x) - x - lgamma(a));
    if x < a + 1.0 {
        let part = |n: f64| if n % 2.0 == 1.0 { -(a + (n - 1.0) / 2.0) * x } else { n / 2.0 * x };
        let below = scale / continued_fraction(a, |n| (part(n), a + n));
        return [below, 1.0 - below];
    }
    let above = scale / continued_fraction(x + 1.0 - a, |n| (n * (a - n), x + 2.0 * n + 1.0 - a));
    [1.0 - above, above]
}

/// The share of the beta integral of `a` and `b` that lies below `x`.
pub(super) fn incomplete_beta(a: f64, b: f64, x: f64) -> f64 {
    if !(a > 0.0 && b > 0.0 && (0.0..=1.0).contains(&x)) {
        return f64::NAN;
    }
    let below = |a: f64, b: f64, x: f64| {
        let part = |n: f64| match (n / 2.0).floor() {
            m if n % 2.0 == 0.0 => m * (b - m),
            m => -(a + m) * (a + b + m),
        };
        let fraction = continued_fraction(1.0, |n| (part(n) * x / ((a + n - 1.0) * (a + n)), 1.0));
        let beta = lgamma(a) + lgamma(b) - lgamma(a + b);
        exp(a * log(x) + b * libm::log1p(-x) - beta) / (a * fraction)
    };
    // The fraction settles quickly only on the near side of the peak.
    if x < (a + 1.0) / (a + b + 2.0) { below(a, b, x) } else { 1.0 - below(b, a, 1.0 - x) }
}

/// `first + a1 / (b1 + a2 / (b2 + ...))`, where `term(n)` is `(an, bn)`, by Lentz's method.
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut upper, mut lower) = (nonzero(first), nonzero(first), 0.0);
    for (a, b) in (1..MOST_TERMS).map(|n| term(n.into())) {
        (upper, lower) = (nonzero(b + a / upper), 1.0 / nonzero(b + a * lower));
        value *= upper * lower;
        if value.is_nan() || (upper * lower - 1.0).abs() <= 2.0 * f64::EPSILON {
            return value;
        }
    }
    f64::NAN
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_closed_forms() {
        let euler = 0.577_215_664_901_532_9;
        let pairs = [
            (digamma(1.0), -euler),
            (digamma(-0.5), 2.0 - euler - log(4.0)),
            (zeta(2.0, 1.0), PI * PI / 6.0),
            (zeta(4.0, 0.5), PI.powi(4) / 6.0),
            (incomplete_gamma(0.5, 0.25)[0], libm::erf(0.5)),
            (incomplete_gamma(0.5, 9.0)[1], libm::erfc(3.0)),
            (incomplete_gamma(3.0, 2.0)[1], 5.0 * exp(-2.0)),
            (incomplete_beta(2.0, 3.0, 0.25), 67.0 / 256.0),
            (incomplete_beta(0.5, 0.5, 0.75), 2.0 / 3.0),
        ];
        for (found, expected) in pairs {
            assert!((found / expected - 1.0).abs() < 1e-12, "{found} is not {expected}");
        }
        assert_eq!([0.0, 1.0].map(|x| incomplete_beta(2.0, 3.0, x)), [0.0, 1.0]);
        assert!(digamma(-3.0).is_nan() && zeta(0.5, 1.0).is_nan());
    }
}
