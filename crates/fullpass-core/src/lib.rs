//! The graph, operators, analyzers and fitted transform of fullpass.
//!
//! This crate is not public: any release may change it. Depend on `fullpass` instead.

#![forbid(unsafe_code)]

pub mod analyzers;
#[doc(hidden)]
pub mod confined;
pub mod dataset;
mod diff;
mod dtype;
mod error;
mod explain;
mod fitted;
pub mod graph;
mod locking;
pub mod mappers;
pub mod numbering;
pub mod ops;
mod output;
mod pipeline;
pub mod plan;
mod process_local;
mod program;
mod saved_format;
mod spelling;
mod tensor;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod tf_example;
pub mod timestamp;
pub mod tokens;
mod types;
mod value;

pub use diff::{Change, Difference};
pub use dtype::{DType, Storage};
pub use error::{Error, ErrorKind, Result, catch_panic, silence_panics};
pub use explain::{AnalyzerSummary, Explanation, PassSummary};
pub use fitted::{ASSETS_FOLDER, FittedTransform, RawSchema, RowTransformer, UnknownTokens};
pub use fitted::{ListRef, TransformedRow, ValueRef, check_absent};
pub use graph::{Expr, Node, Origin, Sparse};
pub use locking::lock;
pub use output::{Layout, Output, VocabularyFormat};
pub use pipeline::{Pipeline, VocabularyFile};
pub use process_local::ProcessLocal;
pub use program::{Program, Workspace};
pub use saved_format::{check_format_version, read_all_of};
pub use spelling::{means_missing, nearest_name, no_such};
pub use tensor::{Axis, Batch, Element, Mask, Room, Shape, Strings, Tensor, Values};
pub use types::{Dim, Field, Type};
pub use value::{Value, quoted};
