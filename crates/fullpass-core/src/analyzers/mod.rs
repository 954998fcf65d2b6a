//! The primitive analyzers. Each file holds one: its parameters, type rule, state and tests, and
//! the function that adds it to a graph.

mod count;
mod document_frequency;
mod extrema;
mod moments;
mod operand;
mod quantiles;
mod sketch;
mod sum;
mod vocabulary;

pub use count::*;
pub use document_frequency::*;
pub use extrema::*;
pub use moments::*;
pub use quantiles::*;
pub use sum::*;
pub use vocabulary::*;
