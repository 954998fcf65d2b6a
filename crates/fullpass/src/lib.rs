//! Feature preprocessing that is written once, fitted over a whole dataset, and applied
//! identically in training and serving.
//!
//! A preprocessing function turns [`Inputs`] into a [`Pipeline`], using [`functions`]. An
//! [`Engine`] fits it on a [`Dataset`], and the [`FittedTransform`] that results is a pure
//! function of one row.
//!
//! ```
//! use fullpass::functions::scale_to_0_1;
//! use fullpass::{Dataset, Engine, Inputs, Pipeline, Result, Value};
//!
//! fn preprocessing(inputs: &Inputs) -> Result<Pipeline> {
//!     let mut pipeline = Pipeline::default();
//!     pipeline.output("fare", &scale_to_0_1(&inputs.get("fare")?)?)?;
//!     Ok(pipeline)
//! }
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("trips.csv").display().to_string();
//! # std::fs::write(&path, "fare\n4\n12\n").unwrap();
//! let fitted = Engine::new(None)?.analyze(&preprocessing, &Dataset::open([path])?, None)?;
//! let mut server = fitted.row_transformer();
//! let row: Vec<_> = server.transform(&[("fare", 6.into())])?.collect();
//! assert_eq!(row, [("fare", Value::Float(0.25))]);
//! # Ok::<(), fullpass::Error>(())
//! ```
//!
//! A service that only applies a saved transform can turn off the default features. That leaves
//! [`FittedTransform::load`] and [`RowTransformer`], and no Arrow, Parquet, cloud or HTTP code.
//!
//! # Compatibility
//!
//! What these pages show is public. The crates behind this one, and items hidden from the
//! documentation, may change in any release.
//!
//! Batches are Arrow's, whose crates often have a new major version. fullpass takes one only in a
//! release that Cargo counts as incompatible. Name Arrow's types through [`arrow_array`] and
//! [`arrow_schema`] here, and they always match.

#![forbid(unsafe_code)]

pub mod analyzer;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod functions;
#[cfg(feature = "http")]
mod server;
#[cfg(feature = "cli")]
mod terminal;

#[cfg(feature = "engine")]
pub use arrow_array;
#[cfg(feature = "engine")]
pub use arrow_schema;
pub use fullpass_core::numbering::Previous;
pub use fullpass_core::timestamp::DateOrder;
pub use fullpass_core::{
    AnalyzerSummary, Change, DType, Difference, Dim, Error, ErrorKind, Explanation, Expr, Field,
    FittedTransform, Layout, ListRef, Origin, Output, PassSummary, Pipeline, Result,
    RowTransformer, TransformedRow, Type, Value, ValueRef,
};
#[cfg(feature = "engine")]
pub use fullpass_engine::{
    BatchStream, Cache, CacheUse, Dataset, Destination, Dialect, Engine, Format, Inputs, Job,
    MemoryLimit, Monitor, Preprocessing, Pruned, Report, ShardSize, Split, explain, save,
    transform_batch,
};
#[cfg(feature = "engine")]
pub use fullpass_io::storage::Location;
#[cfg(feature = "engine")]
pub use fullpass_io::{ReadOptions, Schema, read_graph_folder as load, read_previous};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use terminal::ProgressBar;
