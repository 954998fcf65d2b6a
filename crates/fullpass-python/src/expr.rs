//! An expression as a Python object.

use std::sync::Arc;

use fullpass_core::graph::input_fields;
use fullpass_core::{DType, Dim, Error, ErrorKind, Expr, Node, Result, Sparse};
use pyo3::prelude::*;
use pyo3::{IntoPyObjectExt, intern};

use crate::error::from_exception;
use crate::value::{from_python, to_python};

/// The handle inside every `fullpass.Column` and every compat tensor.
#[pyclass(name = "Expr", module = "fullpass._native", frozen)]
pub struct PyExpr(pub Expr);

/// Reads an `Expr`, anything with `__fullpass_expr__`, a NumPy value (which keeps its dtype), or
/// a plain value (which becomes a literal).
pub fn to_expr(object: &Bound<'_, PyAny>) -> Result<Expr> {
    let py = object.py();
    if let Ok(expr) = object.cast::<PyExpr>() {
        return Ok(expr.get().0.clone());
    }
    if let Ok(method) = object.getattr(intern!(py, "__fullpass_expr__")) {
        return to_expr(&method.call0().map_err(|e| from_exception(py, ErrorKind::Graph, e))?);
    }
    let value = from_python(object).map_err(|e| Error::new(ErrorKind::Graph, e.message()))?;
    let dtype = object.getattr(intern!(py, "dtype")).ok();
    match dtype.and_then(|dtype| dtype.to_string().parse::<DType>().ok()) {
        Some(dtype) => Expr::constant(value, dtype),
        None => Expr::literal(value),
    }
}

fn wrap(node: &Node) -> PyExpr {
    PyExpr(node.clone().into())
}

#[pymethods]
impl PyExpr {
    #[getter]
    fn dtype(&self) -> &'static str {
        self.0.dtype().name()
    }

    #[getter]
    fn dims<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let dim = |dim: &Dim| match dim {
            Dim::Fixed(size) => size.into_bound_py_any(py),
            Dim::Ragged => "ragged".into_bound_py_any(py),
            Dim::Fitted => "fitted".into_bound_py_any(py),
        };
        self.0.ty().dims.iter().map(dim).collect()
    }

    #[getter]
    fn nullable(&self) -> bool {
        self.0.ty().nullable
    }

    #[getter]
    fn is_constant(&self) -> bool {
        self.0.is_constant()
    }

    #[getter]
    fn is_known(&self) -> bool {
        self.0.value().is_some()
    }

    #[getter]
    fn value<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.value().map(|value| to_python(py, &value.row(self.0.dtype(), 0))).transpose()
    }

    #[getter]
    fn key(&self) -> String {
        self.0.id().to_string()
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        input_fields([self.0.node()]).into_iter().map(|field| field.name).collect()
    }

    #[getter]
    fn ids(&self) -> Option<(Self, Self)> {
        self.0.ids().map(|ids| (wrap(&ids.min), wrap(&ids.max)))
    }

    #[getter]
    fn sparse(&self) -> Option<(Vec<Self>, Vec<Option<Self>>)> {
        let sparse = self.0.sparse()?;
        let sizes = sparse.sizes.iter().map(|size| size.as_ref().map(wrap));
        Some((sparse.indices.iter().map(wrap).collect(), sizes.collect()))
    }

    fn with_ids(&self, min: &Self, max: &Self) -> Self {
        Self(self.0.clone().with_ids(&min.0, &max.0))
    }

    fn without_ids(&self) -> Self {
        Self(self.0.clone().without_ids())
    }

    fn with_sparse(&self, indices: Vec<PyRef<Self>>, sizes: Vec<Option<PyRef<Self>>>) -> Self {
        let node = |expr: &PyRef<Self>| expr.0.node().clone();
        let indices = indices.iter().map(node).collect();
        let sizes = sizes.iter().map(|size| size.as_ref().map(node)).collect();
        Self(self.0.clone().with_sparse(Some(Arc::new(Sparse { indices, sizes }))))
    }

    fn without_sparse(&self) -> Self {
        Self(self.0.clone().with_sparse(None))
    }

    fn __str__(&self) -> String {
        self.0.ty().to_string()
    }
}
