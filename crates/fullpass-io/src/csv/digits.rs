//! Reads the commonest numbers eight digits at a time.
//!
//! Each function declines whatever is not plainly a number of its type under every rule in
//! [`cell`](super::cell), which then decides. They look a little past the field, so they also
//! decline at the very end of a text.

use std::ops::Range;

/// A one in each byte.
const BYTES: u64 = u64::MAX / 0xff;
const ZEROS: u64 = BYTES * b'0' as u64;
/// The most digits that are sure to be exact in an `f64`.
const MAX_DIGITS: usize = 15;
const POWERS_OF_TEN: [i64; MAX_DIGITS + 1] = {
    let (mut powers, mut exponent) = ([1; MAX_DIGITS + 1], 1);
    while exponent <= MAX_DIGITS {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// `f32` or `f64`.
pub(super) trait Float: fast_float2::FastFloat + Into<f64> {
    /// The value nearest to a number of which `nearest` is the nearest `f64`, if that tells.
    fn narrow(nearest: f64) -> Option<Self>;
}

impl Float for f64 {
    #[inline]
    fn narrow(nearest: f64) -> Option<Self> {
        Some(nearest)
    }
}

impl Float for f32 {
    /// Rounding twice goes wrong only if the first lands halfway between two `f32`s.
    #[inline]
    fn narrow(nearest: f64) -> Option<Self> {
        const HALF: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1);
        (nearest.to_bits() % (2 * HALF) != HALF).then_some(nearest as f32)
    }
}

/// An integer of up to 15 digits with no leading zero.
#[inline(always)]
pub(super) fn integer(text: &[u8], field: Range<usize>) -> Option<i64> {
    match magnitude(text, field.clone()) {
        None if text.get(field.start) == Some(&b'-') => {
            Some(-magnitude(text, field.start + 1..field.end)?)
        }
        unsigned => unsigned,
    }
}

#[inline(always)]
fn magnitude(text: &[u8], field: Range<usize>) -> Option<i64> {
    let (bytes, count) = (window(text, field.start)?, field.end.wrapping_sub(field.start));
    let value = digits(word(bytes, 0), || word(bytes, 8), count)?;
    // A smaller value has a leading zero. Clearing the low bit lets 0 itself through.
    (value >= POWERS_OF_TEN[count - 1] & !1).then_some(value)
}

/// A number such as `12` or `-0.25`, with `mark` before any fraction and no leading zero.
#[inline(always)]
pub(super) fn decimal<F: Float>(text: &[u8], field: Range<usize>, mark: u8) -> Option<F> {
    let is_negative = *text.get(field.start)? == b'-';
    let start = field.start + usize::from(is_negative);
    let (bytes, length) = (window(text, start)?, field.end.wrapping_sub(start));
    let first = word(bytes, 0);
    // The first byte that is no digit must be the mark, or else the end of the field.
    let others = non_digits(first);
    let whole_digits = others.trailing_zeros() as usize / 8;
    let has_mark = bytes[whole_digits] == mark;
    if bytes[0] == b'0' && bytes[1].is_ascii_digit() {
        return None;
    }
    if !has_mark & (whole_digits != length) {
        return F::narrow(integer(text, field)? as f64);
    }
    let count = length.wrapping_sub(usize::from(has_mark));
    if count > MAX_DIGITS {
        return finite(&text[field]);
    }
    // Closes the gap that the mark leaves among the digits.
    let whole = ((others & others.wrapping_neg()) >> 7).wrapping_sub(1);
    let mantissa = digits(first & whole | word(bytes, 1) & !whole, || word(bytes, 9), count)?;
    // Both are exact, which makes the quotient correctly rounded.
    let magnitude = mantissa as f64 / *POWERS_OF_TEN.get(count.wrapping_sub(whole_digits))? as f64;
    F::narrow(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
}

/// A number of any length, as Rust spells it, unless it is too large for the type.
#[inline(never)]
pub(super) fn finite<F: Float>(text: &[u8]) -> Option<F> {
    fast_float2::parse(text).ok().filter(|&value: &F| Into::<f64>::into(value).is_finite())
}

#[inline(always)]
fn window(text: &[u8], start: usize) -> Option<&[u8; 17]> {
    text.get(start..start + 17)?.first_chunk()
}

/// Eight bytes, in which each digit has become its value.
#[inline(always)]
fn word(bytes: &[u8; 17], start: usize) -> u64 {
    let mut word = [0; 8];
    word.copy_from_slice(&bytes[start..start + 8]);
    u64::from_le_bytes(word) ^ ZEROS
}

/// The top bit of the first byte that is not a digit, and perhaps of later ones.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(BYTES * (0x80 - 10)) | word) & (BYTES * 0x80)
}

/// The number in the first `count` bytes of two words.
#[inline(always)]
fn digits(first: u64, second: impl Fn() -> u64, count: usize) -> Option<i64> {
    match count {
        1..=8 => word_digits(first, count),
        9..=MAX_DIGITS => Some(
            word_digits(first, 8)? * POWERS_OF_TEN[count - 8] + word_digits(second(), count - 8)?,
        ),
        _ => None,
    }
}

#[inline(always)]
fn word_digits(word: u64, count: usize) -> Option<i64> {
    // The shift drops what follows the digits and puts zeros before them.
    let digits = word << (64 - 8 * count);
    if non_digits(digits) != 0 {
        return None;
    }
    let twos = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul((10_000 << 32) + 1) >> 32) as i64)
}
