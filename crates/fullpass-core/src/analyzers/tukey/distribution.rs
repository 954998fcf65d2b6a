//! The L-moments of Tukey's HH distribution, and the parameters that give chosen ones.

use std::f64::consts::{FRAC_2_PI, TAU};

use super::{TailSearch, coarse};

/// At 1, the distribution has no mean.
pub(super) const HEAVIEST_TAIL: f64 = 1.0 - 1e-7;

/// The L-kurtosis that a sample's is capped at, since a sample's can reach 1.
const HIGHEST_KURTOSIS: f64 = 1.0 - 1e-5;

/// The location, scale, left tail and right tail that give these first four L-moments.
///
/// Tails are never lighter than the normal's. If no tails give both the L-kurtosis and the
/// L-skewness, they give the first and come as near to the second as they can.
pub(super) fn fit([mean, spread, third, fourth]: [f64; 4], search: TailSearch) -> [f64; 4] {
    if spread <= 0.0 {
        return [mean, 1.0, 0.0, 0.0];
    }
    let tails = match search {
        TailSearch::Exact => tails,
        TailSearch::Coarse => coarse::tails,
    };
    let [light, heavy] = tails((third / spread).abs(), (fourth / spread).min(HIGHEST_KURTOSIS));
    let [left, right] = if third < 0.0 { [heavy, light] } else { [light, heavy] };
    let [standard_mean, standard_spread, ..] = l_moments(left, right);
    let scale = spread / standard_spread;
    [mean - scale * standard_mean, scale, left, right]
}

/// Along the tails that give one L-kurtosis, the skewness falls as the left one grows.
fn tails(skewness: f64, kurtosis: f64) -> [f64; 2] {
    let right_for = |left| first_where(left, HEAVIEST_TAIL, |h| ratio(4, left, h) >= kurtosis);
    let even = first_where(0.0, HEAVIEST_TAIL, |h| ratio(4, h, h) >= kurtosis);
    let left = first_where(0.0, even, |h| ratio(3, h, right_for(h)) <= skewness);
    [left, right_for(left)]
}

/// The L-moment of this `order` over the second: for 3 the L-skewness, and for 4 the L-kurtosis.
pub(super) fn ratio(order: usize, left: f64, right: f64) -> f64 {
    let moments = l_moments(left, right);
    moments[order - 1] / moments[1]
}

/// The point from `low` to `high` at which a condition begins to hold.
fn first_where(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    if holds(low) {
        return low;
    }
    while high - low > 1e-13 {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (low, middle) } else { (middle, high) };
    }
    high
}

/// The first four L-moments at location 0 and scale 1.
fn l_moments(left: f64, right: f64) -> [f64; 4] {
    let (left, right) = (right_half(left), right_half(right));
    [right[0] - left[0], right[1] + left[1], right[2] - left[2], right[3] + left[3]]
}

/// What the positive half adds to each L-moment: the integral over `z > 0` of `z exp(h z² / 2)`,
/// the normal density, and a Legendre polynomial of `u = erf(z / √2)`. By parts, that leaves the
/// means of `u` and `u²` under a half-normal of variance `1 / (2 - h)`.
fn right_half(h: f64) -> [f64; 4] {
    let deviation = 1.0 / (2.0 - h).sqrt();
    let mean_u = FRAC_2_PI * libm::atan(deviation);
    let mean_u_squared = FRAC_2_PI * libm::asin(1.0 / (3.0 - h));
    [1.0, deviation, 3.0 * mean_u * deviation - 0.5, (7.5 * mean_u_squared - 1.5) * deviation]
        .map(|term| term / ((1.0 - h) * TAU.sqrt()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_tails_it_is_the_normal_distribution() {
        let [mean, spread, third, fourth] = l_moments(0.0, 0.0);
        assert_eq!([mean, third], [0.0; 2]);
        assert!(
            (spread - 0.564_189_58).abs() < 1e-8 && (fourth / spread - 0.122_601_7).abs() < 1e-7
        );
        assert_eq!(fit([3.0, spread, 0.1, 0.0], TailSearch::Exact), [3.0, 1.0, 0.0, 0.0]);
    }

    #[test]
    fn finds_the_parameters_that_gave_the_moments() {
        for (left, right) in [(0.0, 0.4), (0.3, 0.3), (0.9, 0.1), (0.05, 0.6)] {
            let mut moments = l_moments(left, right).map(|moment| 2.0 * moment);
            moments[0] += 5.0;
            for (found, wanted) in
                fit(moments, TailSearch::Exact).into_iter().zip([5.0, 2.0, left, right])
            {
                assert!((found - wanted).abs() < 1e-8, "{found} is not {wanted}");
            }
        }
    }
}
