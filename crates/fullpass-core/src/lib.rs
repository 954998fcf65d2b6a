//! The graph, operators, analyzers and fitted transform of fullpass.

mod error;
pub mod graph;
pub mod ops;
mod output;
mod pipeline;
mod program;
mod tensor;
#[cfg(test)]
mod testing;
mod types;
mod value;

pub use error::{Error, ErrorKind, Result, catch_panic, nearest_name, no_such};
pub use graph::{Expr, Node, Origin, Sparse};
pub use output::{Layout, Output, VocabularyFormat};
pub use pipeline::{Pipeline, VocabularyFile};
pub use program::{Program, Workspace};
pub use tensor::{Axis, Batch, Element, Mask, Shape, Strings, Tensor, Values};
pub use types::{DType, Dim, Field, MAX_VALUES_PER_ROW, Storage, Type};
pub use value::{Value, quoted};
