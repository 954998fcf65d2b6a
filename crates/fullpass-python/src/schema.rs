//! A schema as a Python object.

use std::path::PathBuf;

use fullpass_core::{Field, Result, error};
use fullpass_io::Schema;
use pyo3::prelude::*;

use crate::error::raising;
use crate::value::to_python;

/// The columns of a dataset, and the types that they were given as, which no text can spell.
#[pyclass(name = "Schema", module = "fullpass._native", frozen)]
pub struct PySchema(pub Schema, Option<Vec<(String, String)>>);

impl From<Schema> for PySchema {
    fn from(schema: Schema) -> Self {
        Self(schema, None)
    }
}

#[pymethods]
impl PySchema {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        raising(py, || Ok(Self(Schema::read(&path)?, None)))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, text: &str) -> PyResult<Self> {
        raising(py, || Ok(Self(Schema::parse(text)?, None)))
    }

    #[staticmethod]
    fn from_types(py: Python<'_>, types: Vec<(String, String)>) -> PyResult<Self> {
        raising(py, || Ok(Self(Schema::from_fields(to_fields(&types)?), Some(types))))
    }

    /// What `from_types` or else `parse` makes it from.
    fn pack(&self) -> (Option<Vec<(String, String)>>, String) {
        (self.1.clone(), self.0.to_text())
    }

    /// Each tensor as JSON, and its default value.
    fn tensors<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let tensors = self.0.tensors().into_iter().map(|tensor| {
            let json = serde_json::json!(tensor).to_string();
            Ok((json, to_python(py, &tensor.default.unwrap_or_default())?))
        });
        tensors.collect()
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
