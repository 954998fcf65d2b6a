//! Running the engine from Python: without the GIL, yet answering Ctrl-C.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use fullpass::ProgressBar;
use fullpass::cli::{Host, Verify};
use fullpass_core::{ErrorKind, Result, catch_panic, error};
use fullpass_engine::cluster::Launcher;
use fullpass_engine::{Engine, Exporter, MemoryLimit, Monitor, Preprocessing};
use pyo3::prelude::*;

use crate::cluster::OnCluster;
use crate::data::PyData;
use crate::error::{from_exception, to_exception};
use crate::fitted::{PyFitted, explanation};
use crate::refit::Refit;
use crate::schema::PySchema;
use crate::tracer::Tracer;

/// The interpreter that the job was started from.
pub struct Interpreter;

/// Runs `work` with the GIL. An exception becomes an error of this `kind`.
pub fn in_python<T>(kind: ErrorKind, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
    Python::attach(|py| work(py).map_err(|exception| from_exception(py, kind, exception)))
}

impl Monitor for Interpreter {
    fn check(&self) -> Result<()> {
        in_python(ErrorKind::Interrupted, |py| py.check_signals())
    }

    fn warn(&self, message: &str) -> Result<()> {
        in_python(ErrorKind::Interrupted, |py| {
            py.import("fullpass._errors")?.call_method1("warn", (message,)).map(drop)
        })
    }
}

impl Host for Interpreter {
    fn load_module(
        &self,
        path: &Path,
        custom_config: Option<&str>,
    ) -> Result<Box<dyn Preprocessing>> {
        in_python(ErrorKind::Graph, |py| {
            // A `Path` would cross as `pathlib`'s, which is slow to import.
            let arguments = (path.as_os_str(), custom_config);
            let tracer = py.import("fullpass._cli")?.call_method1("load_module", arguments)?;
            Ok(Box::new(Tracer::new(tracer)?) as _)
        })
    }

    fn exporter(&self, format: &str) -> Result<Arc<dyn Exporter>> {
        crate::export::exporter(format)
    }

    fn launcher(&self, runner: &str, arguments: &[String]) -> Result<Arc<dyn Launcher>> {
        crate::cluster::launcher(runner, arguments)
    }

    fn verify(&self, comparison: &Verify) -> Result<(String, bool)> {
        let Verify { reference, transform_graph, input, rows, tolerance } = comparison;
        in_python(ErrorKind::Graph, |py| {
            let arguments =
                (reference.as_os_str(), transform_graph.as_os_str(), input, rows, tolerance);
            py.import("fullpass._verify")?.call_method1("verify", arguments)?.extract()
        })
    }

    fn check_interrupt(&self) -> Result<()> {
        self.check()
    }
}

/// The number of threads and the memory limit, as in `fullpass._sources.Resources`.
#[derive(FromPyObject)]
pub struct Resources(Option<i64>, Option<String>);

impl Resources {
    /// What was asked for, if anything was.
    pub fn parse(&self) -> Result<(Option<NonZeroUsize>, Option<MemoryLimit>)> {
        let positive = |count: i64| {
            let threads = usize::try_from(count).ok().and_then(NonZeroUsize::new);
            threads.ok_or_else(|| error!(Usage, "threads must be at least 1, not {count}"))
        };
        Ok((self.0.map(positive).transpose()?, self.1.as_deref().map(str::parse).transpose()?))
    }

    /// An engine that shows progress, warns through `warnings`, and stops on Ctrl-C.
    pub fn engine(self) -> Result<Engine> {
        let (threads, memory_limit) = self.parse()?;
        let mut engine = Engine::new(threads)?;
        if let Some(limit) = memory_limit {
            engine = engine.with_memory_limit(limit);
        }
        Ok(engine.with_monitor(ProgressBar::around(Interpreter)))
    }
}

/// Runs `work` while other Python threads go on, and raises its error.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(|| catch_panic(work)).map_err(|error| to_exception(py, &error))
}

/// Fits a traced function on `data`.
#[pyfunction]
#[pyo3(signature = (tracer, data, schema, resources, refit, cluster=None))]
pub fn analyze(
    tracer: Bound<'_, PyAny>,
    data: &PyData,
    schema: Option<&PySchema>,
    resources: Resources,
    refit: Refit,
    cluster: Option<OnCluster>,
) -> PyResult<PyFitted> {
    let (py, function) = (tracer.py(), Tracer::new(tracer)?);
    let schema = schema.map(|schema| &schema.0);
    let fitted = detached(py, || {
        let engine = match cluster {
            Some(cluster) => cluster.engine(resources, Some(&function))?,
            None => resources.engine()?,
        };
        refit.apply(engine)?.analyze(&function, &data.0, schema)
    })?;
    Ok(PyFitted::traced(py, fitted, Some(&function)))
}

/// Describes a function's fit without reading data, as text and as JSON.
#[pyfunction]
pub fn explain(tracer: Bound<'_, PyAny>, schema: &PySchema) -> PyResult<(String, String)> {
    let (py, function) = (tracer.py(), Tracer::new(tracer)?);
    detached(py, || explanation(&fullpass_engine::explain(&function, &schema.0)?))
}

/// Runs the command line, and gives its exit status.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| fullpass::cli::main(arguments, Arc::new(Interpreter)))
}
