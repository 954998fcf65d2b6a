//! Operators that combine or order the elements of a list.

mod sort;

pub use sort::*;
