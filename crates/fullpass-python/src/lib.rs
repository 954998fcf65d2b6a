//! The extension module `fullpass._native`. It converts and nothing else; `_native.pyi` beside the
//! Python package describes it.

#![forbid(unsafe_code)]

mod arrays;
mod batches;
mod cluster;
mod constants;
mod data;
mod datetime;
mod dicts;
mod engine;
mod error;
mod export;
mod expr;
mod files;
mod fitted;
mod functions;
mod job;
mod nested;
mod numpy;
mod pipeline;
mod refit;
mod row;
mod schema;
mod tracer;
mod value;
mod whole;
mod zones;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::arrays::table_of_arrays;
    #[pymodule_export]
    use crate::batches::PyBatches;
    #[pymodule_export]
    use crate::cluster::{PyWorker, columns_read, complete_draft, draft, write_on_cluster};
    #[pymodule_export]
    use crate::constants::read_constants;
    #[pymodule_export]
    use crate::data::PyData;
    #[pymodule_export]
    use crate::engine::{analyze, explain, main};
    #[pymodule_export]
    use crate::error::{nearest_name, no_such};
    #[pymodule_export]
    use crate::export::{describe_saved, export, find_saved, graph};
    #[pymodule_export]
    use crate::expr::PyExpr;
    #[pymodule_export]
    use crate::files::{
        PyScratch, delete_folder, encode_examples, recipes, stream_recipe, write_file,
    };
    #[pymodule_export]
    use crate::fitted::PyFitted;
    #[pymodule_export]
    use crate::functions::call;
    #[pymodule_export]
    use crate::job::run;
    #[pymodule_export]
    use crate::numpy::arrays_of_table;
    #[pymodule_export]
    use crate::pipeline::PyPipeline;
    #[pymodule_export]
    use crate::refit::diff;
    #[pymodule_export]
    use crate::schema::PySchema;
    #[pymodule_export]
    use crate::whole::PyWhole;
    #[pymodule_export]
    use crate::zones::zone_offsets;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The hook belongs to this extension's own copy of the standard library.
    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        fullpass_core::silence_panics();
        Ok(())
    }
}
