//! What `fullpass._export` needs: a fitted graph to read, and a call when it is to write.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use fullpass_core::graph::{NodeKind, inputs_first};
use fullpass_core::{ErrorKind, FittedTransform, Node, Result, bail, error};
use fullpass_engine::Exporter;
use pyo3::prelude::*;
use serde::Serialize;

use crate::engine::{detached, in_python};
use crate::expr::PyExpr;
use crate::fitted::PyFitted;

/// A function of a transform and a folder.
#[derive(Debug)]
struct PyExporter(Py<PyAny>);

/// Fails at once if the format is unknown, or its libraries are not installed.
pub fn exporter(format: &str) -> Result<Arc<dyn Exporter>> {
    in_python(ErrorKind::Graph, |py| {
        let write = py.import("fullpass._export._formats")?.call_method1("exporter", (format,))?;
        Ok(Arc::new(PyExporter(write.unbind())) as _)
    })
}

impl Exporter for PyExporter {
    fn export(&self, transform: &FittedTransform, folder: &Path) -> Result<()> {
        in_python(ErrorKind::Graph, |py| {
            self.0.call1(py, (PyFitted::new(py, transform.clone()), folder)).map(drop)
        })
    }
}

/// Saves a transform together with its exports.
#[pyfunction]
pub fn export(py: Python<'_>, fitted: &PyFitted, folder: PathBuf, to: Vec<String>) -> PyResult<()> {
    detached(py, || {
        let exporters: Result<Vec<_>> = to.iter().map(|format| exporter(format)).collect();
        fullpass_engine::save_with_exports(&fitted.transform, folder, &exporters?)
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
        transform.require_row_wise("an export")?;
        let order = inputs_first(transform.output_nodes());
        let positions: HashMap<_, usize> = order.iter().map(|node| node.id()).zip(0..).collect();
        let position = |node: &Node| positions[&node.id()];
        let steps = order.iter().map(|&node| {
            let (kind, detail) = match node.kind() {
                NodeKind::Input(name) => ("input", name.clone()),
                NodeKind::Constant(_) => ("constant", String::new()),
                NodeKind::Apply(operator) => ("apply", json(operator)?),
                NodeKind::Analyze(_) => bail!(Internal, "{node:?} has not been fitted"),
            };
            let (inputs, origin) = (node.inputs().iter().map(position), node.origin());
            let expr = PyExpr(node.clone().into());
            Ok((kind, detail, inputs.collect(), expr, origin.map(ToString::to_string)))
        });
        let outputs = transform.outputs().iter().zip(transform.output_nodes());
        let outputs = outputs.map(|(output, node)| Ok((json(output)?, position(node))));
        Ok((steps.collect::<Result<_>>()?, outputs.collect::<Result<_>>()?))
    })
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| error!(Internal, "{cause}"))
}
