//! The primitive analyzers. Each file holds one: its parameters, type rule, state and tests, and
//! the function that adds it to a graph.

mod bins;
mod count;
mod covariance;
mod document_frequency;
mod extrema;
mod mode;
mod moments;
mod number;
mod operand;
mod percentiles;
mod power;
#[doc(hidden)]
pub mod profile;
mod quantiles;
mod radix;
mod restoring;
mod sketch;
mod strata;
mod sum;
mod tukey;
mod vocabulary;

pub use count::*;
pub use covariance::*;
pub use document_frequency::*;
pub use extrema::*;
pub use mode::*;
pub use moments::*;
pub use percentiles::*;
pub use power::*;
pub use quantiles::*;
pub use strata::{KeyOrder, Strata, StrataOptions, Summary, Unseen};
pub(crate) use strata::{Slots, plain_key};
pub use sum::*;
pub use tukey::*;
pub use vocabulary::*;
