//! Adding and multiplying, written once for floats and integers.

use crate::ops::math::{Overflow, fitting};
use crate::{DType, Element, Result};

/// The dtype of a result, and what happens to an integer that it cannot hold.
#[derive(Clone, Copy)]
pub struct Target {
    pub dtype: DType,
    pub overflow: Overflow,
}

/// An element that running totals are kept of.
pub trait Number: Element {
    /// What a total is held in. Floats get the precision of `f64`.
    type Total: Copy;

    /// The sum of nothing.
    const ZERO: Self::Total;

    /// The product of nothing.
    const ONE: Self::Total;

    /// `a + b`.
    fn add(a: Self::Total, b: Self::Total, target: Target) -> Result<Self::Total>;

    /// `a * b`.
    fn multiply(a: Self::Total, b: Self::Total, target: Target) -> Result<Self::Total>;

    /// The element as a total.
    fn widen(self) -> Self::Total;

    /// The element nearest to `total`.
    fn narrow(total: Self::Total) -> Self;
}

macro_rules! floats {
    ($($float:ty),+) => {$(
        impl Number for $float {
            type Total = f64;
            const ZERO: f64 = 0.0;
            const ONE: f64 = 1.0;

            #[inline]
            fn add(a: f64, b: f64, _: Target) -> Result<f64> {
                Ok(a + b)
            }

            #[inline]
            fn multiply(a: f64, b: f64, _: Target) -> Result<f64> {
                Ok(a * b)
            }

            #[inline]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline]
            fn narrow(total: f64) -> Self {
                total as Self
            }
        }
    )+};
}

floats!(f32, f64);

impl Target {
    #[inline]
    fn hold(self, exact: i128) -> Result<i64> {
        match self.overflow {
            Overflow::Fail => fitting(exact, self.dtype),
            Overflow::Wrap => Ok(self.dtype.wrap(exact as i64)),
        }
    }
}

impl Number for i64 {
    type Total = i64;
    const ZERO: i64 = 0;
    const ONE: i64 = 1;

    #[inline]
    fn add(a: i64, b: i64, target: Target) -> Result<i64> {
        target.hold(i128::from(a) + i128::from(b))
    }

    #[inline]
    fn multiply(a: i64, b: i64, target: Target) -> Result<i64> {
        target.hold(i128::from(a) * i128::from(b))
    }

    #[inline]
    fn widen(self) -> i64 {
        self
    }

    #[inline]
    fn narrow(total: i64) -> Self {
        total
    }
}
