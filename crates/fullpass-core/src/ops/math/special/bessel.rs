//! The modified Bessel functions of the first kind.

use std::f64::consts::TAU;

/// Beyond this, the series in `1 / x` is exact to a double's precision within as many terms.
const LARGE: u32 = 25;

/// The function of `order` 0 or 1, times `exp(-|x|)`.
pub(super) fn scaled_bessel(order: u32, x: f64) -> f64 {
    let (n, size) = (f64::from(order), x.abs());
    let sum = |terms: u32, ratio: &dyn Fn(f64) -> f64| {
        (1..=terms).rev().fold(1.0, |sum, k| 1.0 + sum * ratio(k.into()))
    };
    let value = if size <= LARGE.into() {
        let first = if order == 0 { 1.0 } else { size / 2.0 };
        first * sum(2 * LARGE, &|k| size * size / (4.0 * k * (k + n))) * libm::exp(-size)
    } else {
        let ratio = |k: f64| ((2.0 * k - 1.0) * (2.0 * k - 1.0) - 4.0 * n) / (8.0 * k * size);
        sum(LARGE, &ratio) / (TAU * size).sqrt()
    };
    if order == 0 { value } else { value.copysign(x) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_series_meet() {
        let edge = f64::from(LARGE);
        for order in [0, 1] {
            let [inner, outer] = [edge, edge.next_up()].map(|x| scaled_bessel(order, x));
            assert!((inner / outer - 1.0).abs() < 1e-13, "{inner} is not {outer}");
        }
        assert_eq!([scaled_bessel(0, 0.0), scaled_bessel(1, 0.0)], [1.0, 0.0]);
    }
}
