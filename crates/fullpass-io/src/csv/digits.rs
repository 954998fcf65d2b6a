//! Reads the commonest numbers eight digits at a time.
//!
//! Each function declines whatever is not plainly a number of its type under every rule in
//! [`cell`](super::cell), which then decides. They look a little past the field, so they also
//! decline at the very end of a text.

use std::ops::Range;

/// A one in each byte.
const BYTES: u64 = u64::MAX / 0xff;
const MAX_DIGITS: usize = 16;
const POWERS_OF_TEN: [u64; MAX_DIGITS] = {
    let (mut powers, mut exponent) = ([1; MAX_DIGITS], 1);
    while exponent < MAX_DIGITS {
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

/// An integer of up to 16 digits with no leading zero.
#[inline(always)]
pub(super) fn integer(text: &[u8], field: Range<usize>) -> Option<i64> {
    let (is_negative, bytes, length) = unsigned(text, field)?;
    if (bytes[0] == b'0') & (length > 1) {
        return None;
    }
    let magnitude = digits(word(bytes, 0), word(bytes, 8), length)? as i64;
    Some(if is_negative { -magnitude } else { magnitude })
}

/// A number such as `12` or `-0.25`, with `mark` before any fraction and no leading zero.
#[inline(always)]
pub(super) fn decimal<F: Float>(text: &[u8], field: Range<usize>, mark: u8) -> Option<F> {
    let (is_negative, bytes, length) = unsigned(text, field.clone())?;
    let first = word(bytes, 0);
    let differences = first ^ (BYTES * u64::from(mark));
    let marks = differences.wrapping_sub(BYTES) & !differences & (BYTES * 0x80);
    let mark_position = marks.trailing_zeros() as usize / 8;
    let has_mark = (marks != 0) & (mark_position < length);
    let whole_digits = if has_mark { mark_position } else { length };
    if (whole_digits == 0) | (bytes[0] == b'0') & (whole_digits > 1) {
        return None;
    }
    let count = length - usize::from(has_mark);
    if count >= MAX_DIGITS {
        let is_plain = has_mark && bytes[0].is_ascii_digit();
        return is_plain.then(|| finite(&text[field]))?;
    }
    // Closes the gap that the mark leaves among the digits.
    let before_mark = ((marks & marks.wrapping_neg()) >> 7).wrapping_sub(1);
    let first = first & before_mark | word(bytes, 1) & !before_mark;
    let mantissa = digits(first, word(bytes, 8 + usize::from(has_mark)), count)?;
    // Both are below 2^53 and so exact, which makes the quotient correctly rounded.
    let magnitude = mantissa as i64 as f64 / POWERS_OF_TEN[count - whole_digits] as i64 as f64;
    F::narrow(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
}

/// A number of any length, as Rust spells it, unless it is too large for the type.
pub(super) fn finite<F: Float>(text: &[u8]) -> Option<F> {
    fast_float2::parse(text).ok().filter(|&value: &F| Into::<f64>::into(value).is_finite())
}

/// Whether the field has a minus sign, the bytes after that, and how many of them are the field's.
#[inline(always)]
fn unsigned(text: &[u8], field: Range<usize>) -> Option<(bool, &[u8; 17], usize)> {
    let bytes = text.get(field.start..field.start + 18)?;
    let is_negative = bytes[0] == b'-';
    let sign = usize::from(is_negative);
    Some((is_negative, bytes[sign..].first_chunk()?, (field.end - field.start).checked_sub(sign)?))
}

#[inline(always)]
fn word(bytes: &[u8; 17], start: usize) -> u64 {
    let mut word = [0; 8];
    word.copy_from_slice(&bytes[start..start + 8]);
    u64::from_le_bytes(word)
}

/// The number in the first `count` bytes of two words.
#[inline(always)]
fn digits(first: u64, second: u64, count: usize) -> Option<u64> {
    match count {
        1..=8 => word_digits(first, count),
        9..=MAX_DIGITS => Some(
            word_digits(first, 8)? * POWERS_OF_TEN[count - 8] + word_digits(second, count - 8)?,
        ),
        _ => None,
    }
}

#[inline(always)]
fn word_digits(word: u64, count: usize) -> Option<u64> {
    // The shift drops what follows the digits and puts zeros before them.
    let digits = (word ^ (BYTES * u64::from(b'0'))) << (64 - 8 * count);
    if (digits.wrapping_add(BYTES * (0x80 - 10)) | digits) & (BYTES * 0x80) != 0 {
        return None;
    }
    let twos = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul((10_000 << 32) + 1) >> 32)
}
