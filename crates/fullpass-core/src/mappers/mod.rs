//! Functions that compose analyzers and operators. They have no kernels of their own.

mod buckets;
mod impute;
mod lookup_table;
mod scalers;
mod tfidf;
mod tokens;
mod vocabulary;

pub use buckets::*;
pub use impute::*;
pub use lookup_table::*;
pub use scalers::*;
pub use tfidf::*;
pub use tokens::*;
pub use vocabulary::*;
