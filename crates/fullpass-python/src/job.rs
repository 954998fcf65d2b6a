//! The whole job, from Python.

use std::ffi::OsString;

use fullpass::cli::{Keyword, parse_run};
use fullpass_core::{Result, bail, error};
use fullpass_engine::Split;
use pyo3::prelude::*;

use crate::data::PyData;
use crate::engine::{Interpreter, detached};
use crate::fitted::PyFitted;
use crate::schema::PySchema;
use crate::tracer::Tracer;

/// The value of a keyword, as `fullpass._run` spells it.
#[derive(FromPyObject)]
pub enum Given {
    Switch(bool),
    Values(Vec<OsString>),
}

/// Splits that a flag cannot name, such as tables in memory.
type Opened = Vec<(String, Py<PyData>)>;

/// Runs a job, and gives its transform, its summary, and its report as JSON.
#[pyfunction]
pub fn run(
    tracer: Bound<'_, PyAny>,
    keywords: Vec<(String, Given)>,
    analyze: Opened,
    transform: Opened,
    schema: Option<&PySchema>,
) -> PyResult<(PyFitted, String, String)> {
    let (py, function) = (tracer.py(), Tracer::new(tracer)?);
    let keywords = keywords.into_iter().map(|(name, given)| match given {
        Given::Switch(is_on) => (name, Keyword::Switch(is_on)),
        Given::Values(values) => (name, Keyword::Values(values)),
    });
    let (report, json) = detached(py, || {
        let (mut job, engine) = parse_run(keywords.collect(), &Interpreter, Interpreter)?;
        job.analyze.extend(splits(&analyze)?);
        job.transform.extend(splits(&transform)?);
        job.schema = schema.map(|schema| schema.0.clone()).or(job.schema);
        if job.analyze.is_empty() {
            bail!(Usage, "analyze names no data");
        }
        let report = engine.with_code_of(Some(&function)).run(&function, &job)?;
        let json = serde_json::to_string(&report).map_err(|cause| error!(Internal, "{cause}"))?;
        Ok((report, json))
    })?;
    let summary = report.to_string();
    Ok((PyFitted::traced(py, report.transform, Some(&function)), summary, json))
}

fn splits(opened: &Opened) -> Result<Vec<Split>> {
    opened.iter().map(|(name, data)| Split::new(name, data.get().0.clone())).collect()
}
