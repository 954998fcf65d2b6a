//! Datasets and schemas from Python.

use std::path::PathBuf;
use std::sync::Arc;

use fullpass_core::{Field, Result, Value, error};
use fullpass_engine::Dataset;
use fullpass_io::{RowsInput, Schema};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;
use pyo3_arrow::input::AnyRecordBatch;

use crate::engine::detached;
use crate::error::raising;
use crate::functions::to_options;
use crate::value::from_python;

/// Rows that the engine can read any number of times.
#[pyclass(name = "Data", module = "fullpass._native", frozen)]
pub struct PyData(pub Dataset);

#[pymethods]
impl PyData {
    #[staticmethod]
    fn files(py: Python<'_>, patterns: Vec<String>, options: Bound<'_, PyAny>) -> PyResult<Self> {
        let options = raising(py, || to_options(&options).map_err(|e| error!(Usage, "{e}")))?;
        detached(py, || Dataset::open_with(patterns, &options)).map(Self)
    }

    #[staticmethod]
    fn table(table: AnyRecordBatch) -> PyResult<Self> {
        let (batches, schema) = table.into_table()?.into_inner();
        Ok(Self(Dataset::from_batches(schema, batches)))
    }

    #[staticmethod]
    fn rows(py: Python<'_>, rows: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let mut names = foldhash::HashSet::<Arc<str>>::default();
        let mut read = |row: &Bound<'_, PyAny>| -> Result<Vec<(Arc<str>, Value<'static>)>> {
            let entries = entries(row)?.map(|entry| {
                let (name, value) = entry?;
                let value = from_python(&value).map_err(|error| error.in_column(&name))?;
                let shared = names.get(&*name).cloned().unwrap_or_else(|| Arc::from(&*name));
                names.insert(shared.clone());
                Ok((shared, value.into_owned()))
            });
            entries.collect()
        };
        let rows =
            rows.iter().enumerate().map(|(at, row)| read(row).map_err(|error| error.at_row(at)));
        raising(py, || Ok(Self(Dataset::from_input(RowsInput::new(rows.collect::<Result<_>>()?)))))
    }
}

/// The names and values of a row, which is a dict or another mapping.
pub fn entries<'py>(
    row: &Bound<'py, PyAny>,
) -> Result<impl Iterator<Item = Result<(PyBackedStr, Bound<'py, PyAny>)>> + use<'py>> {
    let dict = row.cast::<PyDict>().cloned().or_else(|_| {
        let copy = PyDict::new(row.py());
        let copied =
            row.hasattr("keys").is_ok_and(|is| is) && copy.call_method1("update", (row,)).is_ok();
        copied
            .then_some(copy)
            .ok_or_else(|| error!(Usage, "a row must be a dict, not {}", row.get_type()))
    })?;
    Ok(dict.into_iter().map(|(name, value)| match name.extract() {
        Ok(name) => Ok((name, value)),
        Err(_) => Err(error!(Usage, "the name of a column must be a string, not {name}")),
    }))
}

/// The columns of a dataset.
#[pyclass(name = "Schema", module = "fullpass._native", frozen)]
pub struct PySchema(pub Schema);

#[pymethods]
impl PySchema {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        raising(py, || Schema::read(&path)).map(Self)
    }

    #[staticmethod]
    fn parse(py: Python<'_>, text: &str) -> PyResult<Self> {
        raising(py, || Schema::parse(text)).map(Self)
    }

    #[staticmethod]
    fn from_types(py: Python<'_>, types: Vec<(String, String)>) -> PyResult<Self> {
        raising(py, || Ok(Self(Schema::from_fields(to_fields(&types)?))))
    }
}

/// Columns, given the name of each and its type as users spell it.
pub fn to_fields(types: &[(String, String)]) -> Result<Vec<Field>> {
    let field = |(name, ty): &(String, String)| match ty.parse() {
        Ok(ty) => Ok(Field::new(name, ty)),
        Err(error) => Err(error!(Schema, "{error}").in_column(name)),
    };
    types.iter().map(field).collect()
}
