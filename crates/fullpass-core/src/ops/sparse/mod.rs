//! Lists of values that stand for a larger, mostly empty array.

mod build;
mod convert;
mod rearrange;

pub use build::*;
pub use convert::*;
pub use rearrange::*;
