//! Functions that compose analyzers and operators. They have no kernels of their own.

mod buckets;
mod scalers;
mod vocabulary;

pub use buckets::*;
pub use scalers::*;
pub use vocabulary::*;
