//! Datasets and schemas from Python.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, SchemaRef};
use fullpass_core::{Field, Result, Value, bail, error};
use fullpass_engine::Dataset;
use fullpass_io::files::Listing;
use fullpass_io::{RowsInput, Schema};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList};
use pyo3_arrow::input::AnyRecordBatch;

use crate::engine::{Resources, detached};
use crate::error::raising;
use crate::fitted::PyFitted;
use crate::functions::to_options;
use crate::nested::{Names, find, holds_dicts};
use crate::value::{from_python, to_python};

/// Rows that the engine can read any number of times.
#[pyclass(name = "Data", module = "fullpass._native", frozen)]
pub struct PyData(pub Dataset, Origin);

/// What a dataset can be made from again, in another process.
enum Origin {
    Files(Listing),
    Table(SchemaRef, Vec<RecordBatch>),
    Rows(Py<PyList>),
}

impl PyData {
    fn of_listing(listing: Listing) -> Result<Self> {
        Ok(Self(Dataset::open_listed(&listing)?, Origin::Files(listing)))
    }

    fn of_table(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self(Dataset::from_batches(schema.clone(), batches.clone()), Origin::Table(schema, batches))
    }
}

#[pymethods]
impl PyData {
    /// Files that are to be read `later` stay the same if the working folder changes.
    #[staticmethod]
    fn files(patterns: Vec<String>, options: Bound<'_, PyAny>, later: bool) -> PyResult<Self> {
        let py = options.py();
        let options = raising(py, || to_options(&options).map_err(|e| error!(Usage, "{e}")))?;
        detached(py, || {
            let listing = Listing::new(patterns, options)?;
            Self::of_listing(if later { listing.anchored()? } else { listing })
        })
    }

    #[staticmethod]
    fn table(table: AnyRecordBatch) -> PyResult<Self> {
        let (batches, schema) = table.into_table()?.into_inner();
        Ok(Self::of_table(schema, batches))
    }

    #[staticmethod]
    fn rows(py: Python<'_>, rows: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let data = raising(py, || Ok(Dataset::from_input(RowsInput::new(plain_rows(&rows)?))))?;
        Ok(Self(data, Origin::Rows(PyList::new(py, rows)?.unbind())))
    }

    /// The transform that gives `columns`, by default all, as they are.
    fn select(
        &self,
        py: Python<'_>,
        schema: Option<&PySchema>,
        columns: Option<Vec<String>>,
        resources: Resources,
    ) -> PyResult<PyFitted> {
        let (schema, columns) = (schema.map(|schema| &schema.0), columns.as_deref());
        Ok(PyFitted::new(
            py,
            detached(py, || resources.engine()?.select(&self.0, schema, columns))?,
        ))
    }

    /// Files as their listing in JSON, a table as an Arrow stream's bytes, or rows as their list.
    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match &self.1 {
            Origin::Files(listing) => {
                raising(py, || serde_json::to_string(listing).map_err(unsendable))?
                    .into_bound_py_any(py)
            }
            Origin::Table(schema, batches) => {
                let write = || {
                    let mut stream = StreamWriter::try_new(Vec::new(), schema)?;
                    batches.iter().try_for_each(|batch| stream.write(batch))?;
                    stream.into_inner()
                };
                detached(py, || write().map_err(unsendable))?.into_bound_py_any(py)
            }
            Origin::Rows(rows) => rows.into_bound_py_any(py),
        }
    }

    #[staticmethod]
    fn unpack(packed: Bound<'_, PyAny>) -> PyResult<Self> {
        let py = packed.py();
        if let Ok(json) = packed.extract::<&str>() {
            detached(py, || Self::of_listing(serde_json::from_str(json).map_err(unsendable)?))
        } else if let Ok(bytes) = packed.extract::<&[u8]>() {
            let read = || -> Result<_, ArrowError> {
                let stream = StreamReader::try_new(bytes, None)?;
                Ok(Self::of_table(stream.schema(), stream.collect::<Result<_, _>>()?))
            };
            detached(py, || read().map_err(unsendable))
        } else {
            Self::rows(py, packed.extract()?)
        }
    }
}

fn unsendable(cause: impl std::fmt::Display) -> fullpass_core::Error {
    error!(Data, "this dataset cannot be sent to another process: {cause}")
}

pub type Row = Vec<(Arc<str>, Value<'static>)>;

/// Rows of plain values, in which a key that ever holds dicts gives way to their dotted names.
pub fn plain_rows(rows: &[Bound<'_, PyAny>]) -> Result<Vec<Row>> {
    let mut nested = foldhash::HashMap::<String, Names>::default();
    for_each_entry(rows, |_, name, value| match holds_dicts(value) {
        true => nested.entry(name.to_owned()).or_default().add(name, value, 0),
        false => Ok(()),
    })?;
    let mut columns = foldhash::HashMap::<String, Vec<Arc<str>>>::default();
    for (name, names) in nested {
        columns.insert(name, names.columns().map(Arc::from).collect());
    }
    let mut plain = vec![Row::new(); rows.len()];
    for_each_entry(rows, |row, name, value| {
        let Some(own) = columns.get(name) else {
            plain[row].push((name.into(), from_python(value)?.into_owned()));
            columns.insert(name.to_owned(), vec![name.into()]);
            return Ok(());
        };
        let is_nested = own.first().is_none_or(|column| column.len() > name.len());
        if is_nested && !(value.is_none() || value.is_instance_of::<PyList>() || holds_dicts(value))
        {
            bail!(Data, "expected a dict, as in other rows, found {}", value.get_type());
        }
        own.iter().try_for_each(|column| {
            let found = match column.get(name.len() + 1..) {
                Some(path) => find(value, path, false)?,
                None => Some(value.clone()),
            };
            let found =
                found.map(|value| from_python(&value).map(Value::into_owned)).transpose()?;
            plain[row].push((column.clone(), found.unwrap_or_default()));
            Ok(())
        })
    })?;
    Ok(plain)
}

fn for_each_entry<'py>(
    rows: &[Bound<'py, PyAny>],
    mut visit: impl FnMut(usize, &str, &Bound<'py, PyAny>) -> Result<()>,
) -> Result<()> {
    rows.iter().enumerate().try_for_each(|(at, row)| {
        let visit = |entry: Result<(PyBackedStr, _)>| {
            let (name, value) = entry?;
            visit(at, &name, &value).map_err(|error| error.in_column(&name))
        };
        entries(row).and_then(|mut all| all.try_for_each(visit)).map_err(|error| error.at_row(at))
    })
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
