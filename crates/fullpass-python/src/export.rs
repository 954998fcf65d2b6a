//! What `fullpass._export` needs: a fitted graph to read, and a call when it is to write.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use fullpass_core::graph::{NodeKind, inputs_first};
use fullpass_core::{Error, ErrorKind, FittedTransform, Node, Pipeline, Result, bail, error};
use fullpass_engine::Exporter;
use fullpass_io::{Schema, find_graph_folder};
use pyo3::prelude::*;
use serde::Serialize;

use crate::engine::{detached, in_python};
use crate::error::from_exception;
use crate::expr::PyExpr;
use crate::fitted::PyFitted;
use crate::schema::PySchema;

const AN_EXPORT: &str = "an export";

/// Holds a `fullpass._export._formats.Exporter`.
#[derive(Debug)]
struct PyExporter(Py<PyAny>);

/// Fails at once if the format is unknown, or its libraries are not installed.
pub fn exporter(format: &str) -> Result<Arc<dyn Exporter>> {
    in_python(ErrorKind::Graph, |py| {
        let exporter =
            py.import("fullpass._export._formats")?.call_method1("Exporter", (format,))?;
        Ok(Arc::new(PyExporter(exporter.unbind())) as _)
    })
}

impl Exporter for PyExporter {
    fn check(&self, pipeline: &Pipeline) -> Result<()> {
        let nodes = pipeline.served_steps(AN_EXPORT)?;
        let steps = nodes.iter().map(|node| step(node, Vec::new())).collect::<Result<Vec<_>>>()?;
        in_python(ErrorKind::Graph, |py| self.0.call_method1(py, "check", (steps,)).map(drop))
    }

    fn export(&self, transform: &FittedTransform, folder: &Path) -> Result<()> {
        Python::attach(|py| {
            let fitted = PyFitted::new(py, transform.clone());
            let written = self.0.call_method1(py, "write", (fitted, folder));
            written.map(drop).map_err(|exception| match system_error(py, &exception) {
                Some(cause) => Error::io(folder, cause),
                None => from_exception(py, ErrorKind::Graph, exception),
            })
        })
    }
}

/// The failure of the system behind an `OSError`. On Windows, its number is not the system's own.
fn system_error(py: Python<'_>, exception: &PyErr) -> Option<io::Error> {
    let number = exception.value(py).getattr("errno").ok()?.extract().ok()?;
    cfg!(unix).then(|| io::Error::from_raw_os_error(number))
}

/// Saves a transform together with its exports.
#[pyfunction]
pub fn export(py: Python<'_>, fitted: &PyFitted, folder: PathBuf, to: Vec<String>) -> PyResult<()> {
    detached(py, || {
        let exporters: Result<Vec<_>> = to.iter().map(|format| exporter(format)).collect();
        fullpass_engine::save_with_exports(&fitted.transform, folder, &exporters?)
    })
}

/// The raw schema, the transformed schema, and the file of each vocabulary.
type Description = (PySchema, PySchema, BTreeMap<String, String>);

/// Whichever of `folder` and its `transform_graph` holds a finished transform.
#[pyfunction]
pub fn find_saved(py: Python<'_>, folder: PathBuf) -> PyResult<String> {
    detached(py, || find_graph_folder(folder.into()).map(|found| found.to_string()))
}

/// What a trainer asks of a saved transform, from the parts that loading verifies.
#[pyfunction]
pub fn describe_saved(py: Python<'_>, folder: PathBuf) -> PyResult<Description> {
    detached(py, || {
        let transform = fullpass::load(folder)?;
        let raw = Schema::parse(&transform.raw_schema().text)?;
        let transformed = Schema::parse(&Schema::of_outputs(transform.outputs()).to_text())?;
        let verified = transform.vocabularies().iter().map(|(name, file)| file.file_name(name));
        let (verified, mut files) = (verified.collect::<BTreeSet<_>>(), transform.asset_map());
        files.retain(|_, file| verified.contains(file));
        Ok((raw.into(), transformed.into(), files))
    })
}

/// A node's kind, its column's name or its operator as JSON, its inputs' positions, the node
/// itself, and the user's line.
type Step = (&'static str, String, Vec<usize>, PyExpr, Option<String>);

/// An output as JSON, and the position of its node.
type Column = (String, usize);

/// Every node, inputs first, and each output.
#[pyfunction]
pub fn graph(py: Python<'_>, fitted: &PyFitted) -> PyResult<(Vec<Step>, Vec<Column>)> {
    let transform = &fitted.transform;
    detached(py, || {
        transform.require_row_wise(AN_EXPORT)?;
        let order = inputs_first(transform.output_nodes());
        let positions: HashMap<_, usize> = order.iter().map(|node| node.id()).zip(0..).collect();
        let position = |node: &Node| positions[&node.id()];
        let steps =
            order.iter().map(|node| step(node, node.inputs().iter().map(position).collect()));
        let outputs = transform.outputs().iter().zip(transform.output_nodes());
        let outputs = outputs.map(|(output, node)| Ok((json(output)?, position(node))));
        Ok((steps.collect::<Result<_>>()?, outputs.collect::<Result<_>>()?))
    })
}

fn step(node: &Node, inputs: Vec<usize>) -> Result<Step> {
    let (kind, detail) = match node.kind() {
        NodeKind::Input(name) => ("input", name.clone()),
        NodeKind::Constant(_) => ("constant", String::new()),
        NodeKind::Apply(operator) => ("apply", json(operator)?),
        NodeKind::Analyze(_) => bail!(Internal, "{node:?} has not been fitted"),
    };
    Ok((kind, detail, inputs, PyExpr(node.clone().into()), node.origin().map(ToString::to_string)))
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| error!(Internal, "{cause}"))
}
