//! The extension module `fullpass._native`. It converts and nothing else; `_native.pyi` beside the
//! Python package describes it.

mod error;
mod expr;
mod functions;
mod pipeline;
mod value;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::error::no_such;
    #[pymodule_export]
    use crate::expr::PyExpr;
    #[pymodule_export]
    use crate::functions::call;
    #[pymodule_export]
    use crate::pipeline::PyPipeline;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
