//! Reading a side table while a function is traced.

use pyo3::prelude::*;

use crate::data::PyData;
use crate::engine::{Resources, detached};
use crate::expr::PyExpr;
use crate::schema::PySchema;

/// The given columns of `data`, or all of them, as constants.
#[pyfunction]
pub fn read_constants(
    py: Python<'_>,
    data: &PyData,
    schema: Option<&PySchema>,
    columns: Option<Vec<String>>,
    resources: Resources,
) -> PyResult<Vec<(String, PyExpr)>> {
    let (schema, columns) = (schema.map(|schema| &schema.0), columns.as_deref());
    let constants = detached(py, || resources.engine()?.read_constants(&data.0, schema, columns))?;
    Ok(constants.into_iter().map(|(name, constant)| (name, PyExpr(constant))).collect())
}
