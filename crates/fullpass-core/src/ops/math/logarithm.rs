//! Natural logarithms of `float32`, the commonest transcendental step in a feature.
//!
//! They have no branches, so a loop of them vectorizes. They work in `float64` with plain
//! additions, multiplications and one division, which give the same bits on every processor.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

#[inline(always)]
pub(super) fn log(x: f32) -> f32 {
    wide_log(x.into()) as f32
}

#[inline(always)]
pub(super) fn log1p(x: f32) -> f32 {
    // Above this, adding 1 in `float64` is exact; below it, the result rounds to `x`.
    const TINY: f32 = 1.0 / (1 << 27) as f32;
    let logarithm = wide_log(1.0 + f64::from(x)) as f32;
    if x.abs() < TINY { x } else { logarithm }
}

/// Right to about 1e-12 for any number that is not subnormal, as no widened `float32` is.
#[inline(always)]
fn wide_log(x: f64) -> f64 {
    const MANTISSA_BITS: u32 = 52;
    const MANTISSA: u64 = (1 << MANTISSA_BITS) - 1;
    /// A float whose mantissa reads as a whole number, to convert without an instruction for it.
    const WHOLE: f64 = (1_u64 << MANTISSA_BITS) as f64;

    // x = m * 2^exponent, with m between the square roots of a half and of two.
    let shifted = x.to_bits().wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(WHOLE.to_bits() | shifted >> MANTISSA_BITS) - (WHOLE + 1023.0);
    let m = f64::from_bits((shifted & MANTISSA) + FRAC_1_SQRT_2.to_bits());

    // log(m) = 2 atanh(s), whose series converges quickly for so small an s.
    let s = (m - 1.0) / (m + 1.0);
    let terms = [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0];
    let series = terms.iter().fold(0.0, |sum, power| sum * (s * s) + 2.0 / power);
    let finite = exponent * LN_2 + s * series;

    let outside = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    let inside = if x < f64::INFINITY { finite } else { x };
    if x > 0.0 { inside } else { outside }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_libm_to_the_last_bit_or_the_next() {
        let special = [0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::MAX];
        for x in (0..=u32::MAX).step_by(9973).map(f32::from_bits).chain(special) {
            let exact = [libm::log(x.into()), libm::log1p(x.into())];
            for (found, exact) in [log(x), log1p(x)].into_iter().zip(exact.map(|e| e as f32)) {
                let steps = found.to_bits().abs_diff(exact.to_bits());
                assert!(steps <= 1 || (found.is_nan() && exact.is_nan()), "{x}: {found}, {exact}");
            }
        }
    }
}
