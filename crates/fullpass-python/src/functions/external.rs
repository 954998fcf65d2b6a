//! A Python function as an operator.

use std::sync::Arc;

use fullpass_core::ops::external::{Function, Signature, external};
use fullpass_core::{ErrorKind, Expr, Field, Node, Result, Tensor, Type, error};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::family;
use crate::error::from_exception;
use crate::value::{from_python, to_python};

family! { python_call(option, object, expr_refs, expr_refs), declared_columns(fields) }

/// Columns that stand for the declared results of a function, for Python to read their types from.
fn declared_columns(fields: &[Field]) -> Result<Vec<Expr>> {
    fields.iter().map(Expr::input).collect()
}

fn python_call(
    signature: Signature,
    callable: Bound<'_, PyAny>,
    inputs: &[&Expr],
    fitted_sizes: &[&Expr],
) -> Result<Expr> {
    let function = PythonFunction { name: signature.function.clone(), callable: callable.unbind() };
    external(signature, Arc::new(function), inputs, fitted_sizes)
}

/// Its callable takes each input's rows as plain values, each input's sizes, the number of rows
/// and the sizes of the result. It returns the rows of the result. See `_python_call.py`.
struct PythonFunction {
    name: String,
    callable: Py<PyAny>,
}

impl Function for PythonFunction {
    fn call(&self, inputs: &[(&Node, &Tensor)], rows: usize, output: &Type) -> Result<Tensor> {
        Python::attach(|py| {
            let raised = |exception| from_exception(py, ErrorKind::Data, exception);
            let start = || {
                let columns = inputs.iter().map(|(node, tensor)| rows_of(py, node, tensor));
                let columns = columns.collect::<PyResult<Vec<_>>>()?;
                let shapes: Vec<_> = inputs.iter().map(|(node, _)| sizes(node.ty())).collect();
                self.callable.bind(py).call1((columns, shapes, rows, sizes(output)))?.try_iter()
            };
            let mut result = Tensor::empty(output);
            for (row, value) in start().map_err(raised)?.enumerate() {
                let value = value.map_err(|exception| raised(exception).at_row(row))?;
                let pushed = from_python(&value).and_then(|value| result.push_row(output, &value));
                pushed.map_err(|cause| {
                    error!(Data, "the result of {}: {}", self.name, cause.message()).at_row(row)
                })?;
            }
            Ok(result)
        })
    }
}

pub(super) fn rows_of<'py>(
    py: Python<'py>,
    node: &Node,
    tensor: &Tensor,
) -> PyResult<Bound<'py, PyList>> {
    let rows = (0..tensor.rows()).map(|row| to_python(py, &tensor.row(node.dtype(), row)));
    PyList::new(py, rows.collect::<PyResult<Vec<_>>>()?)
}

pub(super) fn sizes(ty: &Type) -> Vec<Option<usize>> {
    ty.dims.iter().map(|dim| dim.size()).collect()
}
