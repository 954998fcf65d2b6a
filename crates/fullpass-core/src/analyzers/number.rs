//! The three storages of numbers, as analyzers see them.

use super::radix::SortKey;
use crate::{Element, Storage, Values};

pub(super) trait Number: Element {
    /// An integer as wide as the number, since narrow ones sort faster.
    type Key: Ord + Copy + Into<i64> + SortKey;

    const IS_INTEGER: bool;

    /// An integer that sorts as the number does, and is the same for 0 and -0. NaN has none.
    fn key(self) -> Option<Self::Key>;

    /// An integer itself, or 0 for a float.
    fn origin(self) -> i64;

    /// `self - origin`. Integers are subtracted exactly, and a float's origin is always 0.
    fn distance(self, origin: i64) -> f64;

    fn is_finite(self) -> bool;
}

impl Number for i64 {
    type Key = Self;

    const IS_INTEGER: bool = true;

    #[inline]
    fn key(self) -> Option<Self> {
        Some(self)
    }

    #[inline]
    fn origin(self) -> i64 {
        self
    }

    #[inline]
    fn distance(self, origin: i64) -> f64 {
        self.checked_sub(origin).map_or(self as f64 - origin as f64, |distance| distance as f64)
    }

    #[inline]
    fn is_finite(self) -> bool {
        true
    }
}

/// Turns a float's bits into an integer that sorts as the float does, and back again.
macro_rules! flip {
    ($bits:expr, $signed:ty) => {{
        let bits = $bits as $signed;
        if bits < 0 { bits ^ <$signed>::MAX } else { bits }
    }};
}

macro_rules! floats {
    ($($float:ty => $key:ty),+) => {$(
        impl Number for $float {
            type Key = $key;

            const IS_INTEGER: bool = false;

            #[inline]
            fn key(self) -> Option<$key> {
                (!self.is_nan()).then_some(flip!((self + 0.0).to_bits(), $key))
            }

            #[inline]
            fn origin(self) -> i64 {
                0
            }

            #[inline]
            fn distance(self, _: i64) -> f64 {
                self.into()
            }

            #[inline]
            fn is_finite(self) -> bool {
                self.abs() < Self::INFINITY
            }
        }
    )+};
}

floats!(f32 => i32, f64 => i64);

/// Appends the number that has this [key](Number::key). The key 0 is the number 0.
pub(super) fn push_key(numbers: &mut Values, key: i64) {
    match numbers {
        Values::F32(floats) => floats.push(f32::from_bits(flip!(key, i32) as u32)),
        Values::F64(floats) => floats.push(f64::from_bits(flip!(key, i64) as u64)),
        integers => i64::buffer(integers).push(key),
    }
}

/// The number that has this [key](Number::key), as the nearest `f64`.
pub(super) fn number_of_key(storage: Storage, key: i64) -> f64 {
    match storage {
        Storage::F32 => f32::from_bits(flip!(key, i32) as u32).into(),
        Storage::F64 => f64::from_bits(flip!(key, i64) as u64),
        _ => key as f64,
    }
}

/// Appends `float` to floats of either width.
pub(super) fn push_float(floats: &mut Values, float: f64) {
    match floats {
        Values::F32(floats) => floats.push(float as f32),
        floats => f64::buffer(floats).push(float),
    }
}
