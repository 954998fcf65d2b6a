//! Operators that combine or order the elements of a list.

mod bincount;
mod fold;
mod matmul;
mod number;
mod scan;
mod search_sorted;
mod sort;
mod statistics;

pub use bincount::*;
pub use fold::*;
pub use matmul::*;
pub use scan::*;
pub use search_sorted::*;
pub use sort::*;
pub use statistics::*;
