//! Functions that compose analyzers and operators. They have no kernels of their own.

mod buckets;
mod gaussian;
mod histogram;
mod impute;
mod interpolation;
mod lookup_table;
mod scalers;
mod tfidf;
mod tokens;
mod vocabulary;

pub use buckets::*;
pub use gaussian::*;
pub use histogram::*;
pub use impute::*;
pub use interpolation::*;
pub use lookup_table::*;
pub use scalers::*;
pub use tfidf::*;
pub use tokens::*;
pub use vocabulary::*;
