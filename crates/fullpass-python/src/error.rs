//! Errors from Rust to Python and back.

use std::error::Error as _;

use fullpass_core::{Error, ErrorKind, catch_panic};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

/// Runs `work`, raising its error, or its panic, as a Python exception.
pub fn raising<T>(py: Python<'_>, work: impl FnOnce() -> Result<T, Error>) -> PyResult<T> {
    catch_panic(work).map_err(|error| to_exception(py, &error))
}

/// The exception for `error`. One that Python raised comes back as it was, with its traceback.
pub fn to_exception(py: Python<'_>, error: &Error) -> PyErr {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<PyErr>());
    let class = match (error.kind(), cause) {
        (ErrorKind::Graph | ErrorKind::Interrupted, Some(cause)) => return cause.clone_ref(py),
        (ErrorKind::Interrupted, None) => return PyKeyboardInterrupt::new_err(()),
        (ErrorKind::Usage, _) => "UsageError",
        (ErrorKind::Graph, _) => "TraceError",
        (ErrorKind::Schema, _) => "SchemaError",
        (ErrorKind::Mismatch | ErrorKind::Data, _) => "DataError",
        (ErrorKind::Io, _) => "FileError",
        _ => "Error",
    };
    let instance = py.import("fullpass._errors").and_then(|errors| {
        let instance = errors.getattr(class)?.call1((error.to_string(),))?;
        instance.setattr("file", error.file())?;
        instance.setattr("record", error.record())?;
        instance.setattr("column", error.column())?;
        instance.setattr("_columns", error.columns())?;
        Ok(instance)
    });
    let exception = instance.map_or_else(|failure| failure, PyErr::from_value);
    exception.set_cause(py, cause.map(|cause| cause.clone_ref(py)));
    exception
}

/// Carries an exception through Rust. As a `Graph` error it is raised again unchanged; as a
/// `Data` error it gains the file and record, and becomes the cause.
pub fn from_exception(py: Python<'_>, kind: ErrorKind, exception: PyErr) -> Error {
    let is_interrupt = exception.is_instance_of::<PyKeyboardInterrupt>(py);
    let describe = || -> PyResult<String> {
        let value = exception.clone_ref(py).into_value(py);
        py.import("fullpass._errors")?.call_method1("describe", (value,))?.extract()
    };
    let message = describe().unwrap_or_else(|_| exception.to_string());
    let error = match kind {
        _ if is_interrupt => Error::new(ErrorKind::Interrupted, message),
        ErrorKind::Graph => with_columns_of(exception.value(py), message),
        _ => Error::new(kind, message),
    };
    error.caused_by(exception)
}

/// The error of a failed trace, which names the columns that `exception` does.
fn with_columns_of(exception: &Bound<'_, PyAny>, message: String) -> Error {
    let columns = exception.getattr("_columns").and_then(|columns| columns.extract());
    let columns: Vec<String> = columns.unwrap_or_default();
    let named = |message: &str| Error::new(ErrorKind::Graph, message).in_columns(columns.clone());
    // The message begins with them already, and must not come to say so twice.
    match message.strip_prefix(&named("").to_string()) {
        Some(rest) => named(rest),
        None => Error::new(ErrorKind::Graph, message),
    }
}

/// Says that there is no `noun` called `name`, and offers the nearest of `known`.
#[pyfunction]
pub fn no_such(noun: &str, name: &str, known: Vec<String>) -> String {
    fullpass_core::no_such(noun, name, known.iter().map(String::as_str))
}

/// The one of `known` that `name` is probably a misspelling of.
#[pyfunction]
pub fn nearest_name(name: &str, known: Vec<String>) -> Option<String> {
    fullpass_core::nearest_name(name, known.iter().map(String::as_str)).map(str::to_owned)
}
