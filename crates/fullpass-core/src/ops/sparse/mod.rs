//! Lists of values that stand for a larger, mostly empty array.

mod build;
mod convert;

pub use build::*;
pub use convert::*;
