//! Operators on strings and on lists of tokens.
//!
//! A `string` always holds valid UTF-8, so an operator that could cut inside a character gives
//! `bytes`.

mod as_string;
mod each_string;
mod hash_bucket;

pub use as_string::*;
pub use hash_bucket::*;
