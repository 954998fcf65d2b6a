//! The primitive analyzers. Each file holds one: its parameters, type rule, state and tests, and
//! the function that adds it to a graph.

mod count;
mod covariance;
mod document_frequency;
mod extrema;
mod moments;
mod number;
mod operand;
#[doc(hidden)]
pub mod profile;
mod quantiles;
mod radix;
mod sketch;
mod strata;
mod sum;
mod tukey;
mod vocabulary;

pub use count::*;
pub use covariance::*;
pub use document_frequency::*;
pub use extrema::*;
pub use moments::*;
pub use quantiles::*;
pub use strata::{KeyOrder, Strata, StrataOptions, Summary, Unseen};
pub use sum::*;
pub use tukey::*;
pub use vocabulary::*;
