//! Datasets from Python.

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, SchemaRef};
use fullpass_core::{Result, error};
use fullpass_engine::Dataset;
use fullpass_io::RowsInput;
use fullpass_io::files::Listing;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;
use pyo3_arrow::input::AnyRecordBatch;

use crate::dicts::plain_rows;
use crate::engine::{Resources, detached};
use crate::error::raising;
use crate::fitted::PyFitted;
use crate::functions::to_options;
use crate::schema::PySchema;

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
