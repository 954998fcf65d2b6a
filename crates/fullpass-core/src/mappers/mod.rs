//! Functions that compose analyzers and operators. They have no kernels of their own.

mod aggregates;
mod buckets;
mod gaussian;
mod headroom;
mod histogram;
mod ids;
mod impute;
mod interpolation;
mod lookup_table;
mod power;
mod ranks;
mod robust;
mod scalers;
mod sequences;
mod target;
mod tfidf;
mod tokens;
mod vocabulary;

pub use aggregates::*;
pub use buckets::*;
pub use gaussian::*;
pub use histogram::*;
pub use ids::*;
pub use impute::*;
pub use interpolation::*;
pub use lookup_table::*;
pub use power::*;
pub use ranks::*;
pub use robust::*;
pub use scalers::*;
pub use sequences::*;
pub use target::*;
pub use tfidf::*;
pub use tokens::*;
pub use vocabulary::*;
