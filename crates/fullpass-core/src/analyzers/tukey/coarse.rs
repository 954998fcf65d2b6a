//! The tails at which tf.Transform's search stops.
//!
//! It narrows two brackets in turn, around the heavier tail and around the gap between the tails,
//! by a few halvings at a time. That ends up to about 0.001 from the solution, and now and then far
//! more, so giving its values means taking the same steps.

use std::f64::consts::PI;

use super::distribution::{HEAVIEST_TAIL, ratio};

const NORMAL_KURTOSIS: f64 = 0.122_601_7;
const TOLERANCE: f64 = 1e-6;
const ROUNDS: usize = 20;
const HALVINGS: usize = 11;

#[derive(Clone, Copy)]
struct Bracket {
    low: f64,
    high: f64,
}

impl Bracket {
    /// The part in which a rising `excess` reaches 0.
    fn narrowed(mut self, excess: impl Fn(f64) -> f64) -> Self {
        for _ in 0..HALVINGS {
            let middle = self.low.midpoint(self.high);
            let excess = excess(middle);
            *(if excess < 0.0 { &mut self.low } else { &mut self.high }) = middle;
            if excess.abs() < TOLERANCE || self.high - self.low < TOLERANCE {
                break;
            }
        }
        self
    }
}

/// The lighter and the heavier tail, for an L-skewness that is not negative.
pub(super) fn tails(skewness: f64, kurtosis: f64) -> [f64; 2] {
    if kurtosis < NORMAL_KURTOSIS {
        return [0.0; 2];
    }
    let skew = |heavy: f64, gap: f64| ratio(3, heavy - gap, heavy) - skewness;
    let peak = |heavy: f64, gap: f64| ratio(4, heavy - gap, heavy) - kurtosis;
    // Equal tails have this closed form, and unequal ones need the heavier to be heavier still.
    let even = 3.0 - 1.0 / libm::cos(PI / 15.0 * (kurtosis - 6.0));
    let mut heavies = Bracket { low: even, high: HEAVIEST_TAIL };
    let mut gaps = Bracket { low: 0.0, high: even };
    let mut before = [0.0; 2];
    for _ in 0..ROUNDS {
        if skew(heavies.low, gaps.high) > 0.0 {
            gaps.high = gaps.narrowed(|gap| skew(heavies.low, gap)).high;
            heavies.high = heavies.narrowed(|heavy| peak(heavy, gaps.high)).high;
            gaps.low = gaps.narrowed(|gap| skew(heavies.high, gap)).low;
            heavies.low = heavies.narrowed(|heavy| peak(heavy, gaps.low)).low;
        } else {
            heavies.low = heavies.narrowed(|heavy| peak(heavy, gaps.high)).low;
            gaps = Bracket { low: gaps.high, high: heavies.low };
        }
        let (heavy, gap) = (heavies.low, gaps.low);
        let is_small = |pair: [f64; 2]| pair.iter().all(|value| value.abs() < TOLERANCE);
        let moved = [heavy - before[0], gap - before[1]];
        if is_small([skew(heavy, gap), peak(heavy, gap)]) || is_small(moved) {
            break;
        }
        before = [heavy, gap];
    }
    [heavies.low - gaps.low, heavies.low]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_near_the_tails_that_gave_the_ratios() {
        for (left, right) in [(0.0, 0.0), (0.0, 0.4), (0.3, 0.3), (0.2, 0.25)] {
            let [light, heavy] = tails(ratio(3, left, right), ratio(4, left, right));
            assert!(
                (light - left).abs() < 2e-3 && (heavy - right).abs() < 2e-3,
                "{light}, {heavy}"
            );
        }
    }
}
