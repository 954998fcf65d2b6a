//! A fitted transform as a Python object.

use std::path::PathBuf;

use arrow_array::RecordBatchReader;
use arrow_schema::{ArrowError, SchemaRef};
use fullpass_core::{Explanation, FittedTransform, Result, error};
use fullpass_engine::{BatchStream, Dataset, Destination, Split, transform_batch};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3_arrow::input::AnyRecordBatch;
use pyo3_arrow::{PyRecordBatch, PyRecordBatchReader, PyTable};

use crate::data::PyData;
use crate::engine::{Resources, detached};
use crate::error::raising;
use crate::numpy::Feature;
use crate::row::RowServer;
use crate::tracer::Tracer;
use crate::value::to_python;

/// Up to this many rows, starting threads costs more than they save.
const SMALL_BATCH: usize = 8192;

/// The arguments of `unpack`: a manifest, its constants, and a tracer if one is needed.
type Packed<'a> = (Vec<u8>, Vec<u8>, Option<&'a Py<PyAny>>);

/// The handle inside `fullpass.FittedTransform`.
#[pyclass(name = "Fitted", module = "fullpass._native", frozen)]
pub struct PyFitted {
    pub transform: FittedTransform,
    rows: RowServer,
    /// Where its Python functions came from, if it calls any. A pickle needs them again.
    pub tracer: Option<Tracer>,
}

impl PyFitted {
    pub fn new(py: Python<'_>, transform: FittedTransform) -> Self {
        Self { rows: RowServer::new(py, &transform), transform, tracer: None }
    }

    /// A transform whose Python functions, if it calls any, are those that `tracer` traced.
    pub fn traced(py: Python<'_>, transform: FittedTransform, tracer: Option<&Tracer>) -> Self {
        let tracer = tracer.filter(|_| transform.calls_functions()).map(|t| t.clone_ref(py));
        Self { tracer, ..Self::new(py, transform) }
    }

    /// The transform that `make` makes from this one.
    fn derive(
        &self,
        py: Python<'_>,
        make: impl FnOnce(&FittedTransform) -> Result<FittedTransform> + Send,
    ) -> PyResult<Self> {
        Ok(Self::traced(py, detached(py, || make(&self.transform))?, self.tracer.as_ref()))
    }

    /// The transform that `restore` gives, with its Python functions taken from `tracer`.
    fn bound(
        py: Python<'_>,
        tracer: Option<Bound<'_, PyAny>>,
        restore: impl FnOnce() -> Result<FittedTransform> + Send,
    ) -> PyResult<Self> {
        let function = tracer.map(Tracer::new).transpose()?;
        let transform = detached(py, || {
            let transform = restore()?;
            fullpass_engine::bind(&transform, function.as_ref().map(|f| f as _))?;
            Ok(transform)
        })?;
        Ok(Self::traced(py, transform, function.as_ref()))
    }

    fn collect(&self, py: Python<'_>, data: &Dataset, resources: Resources) -> PyResult<PyTable> {
        let (schema, batches) = detached(py, || {
            let stream = resources.engine()?.stream(&self.transform, data);
            Ok((stream.schema(), stream.collect::<Result<_>>()?))
        })?;
        PyTable::try_new(batches, schema)
    }
}

#[pymethods]
impl PyFitted {
    #[staticmethod]
    fn load(py: Python<'_>, folder: PathBuf, tracer: Option<Bound<'_, PyAny>>) -> PyResult<Self> {
        Self::bound(py, tracer, || fullpass::load(folder))
    }

    fn pack(&self, py: Python<'_>) -> PyResult<Packed<'_>> {
        let (manifest, constants) = detached(py, || self.transform.pack())?;
        Ok((manifest, constants, self.tracer.as_ref().map(Tracer::object)))
    }

    #[staticmethod]
    fn unpack(
        py: Python<'_>,
        manifest: &[u8],
        constants: &[u8],
        tracer: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        Self::bound(py, tracer, || FittedTransform::unpack(manifest, constants))
    }

    fn select(&self, py: Python<'_>, outputs: Vec<String>) -> PyResult<Self> {
        self.derive(py, |transform| transform.select(&outputs))
    }

    fn unfiltered(&self, py: Python<'_>) -> PyResult<Self> {
        self.derive(py, FittedTransform::unfiltered)
    }

    fn require_row_wise(&self, py: Python<'_>, what: &str) -> PyResult<()> {
        raising(py, || self.transform.require_row_wise(what))
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        detached(py, || fullpass_engine::save(&self.transform, folder))
    }

    fn without(&self, py: Python<'_>, inputs: Vec<String>) -> PyResult<Self> {
        let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
        self.derive(py, |transform| transform.without(&inputs))
    }

    fn inverse(&self, py: Python<'_>, outputs: Vec<String>, given: Vec<String>) -> PyResult<Self> {
        let [outputs, given]: [Vec<&str>; 2] =
            [&outputs, &given].map(|names| names.iter().map(String::as_str).collect());
        self.derive(py, |transform| transform.inverse(&outputs, &given))
    }

    fn summary_html(&self) -> String {
        fullpass_engine::summary_html(&self.transform)
    }

    fn training_form(&self, py: Python<'_>) -> PyResult<Self> {
        self.derive(py, FittedTransform::training_form)
    }

    fn transform_row<'py>(&self, row: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        raising(row.py(), || self.rows.serve(row))?
    }

    fn transform_rows<'py>(
        &self,
        py: Python<'py>,
        rows: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let serve = |(at, row)| {
            py.check_signals()?;
            raising(py, || self.rows.serve(row).map_err(|error| error.at_row(at)))?
        };
        rows.iter().enumerate().map(serve).collect()
    }

    fn transform_batch(&self, py: Python<'_>, batch: PyRecordBatch) -> PyResult<PyRecordBatch> {
        detached(py, || transform_batch(&self.transform, batch.as_ref())).map(PyRecordBatch::new)
    }

    fn transform_table(
        &self,
        py: Python<'_>,
        table: AnyRecordBatch,
        resources: Resources,
    ) -> PyResult<PyTable> {
        match table.into_table()?.into_inner() {
            (batches, _) if batches.len() == 1 && batches[0].num_rows() <= SMALL_BATCH => {
                let batch = detached(py, || transform_batch(&self.transform, &batches[0]))?;
                PyTable::try_new(vec![batch.clone()], batch.schema())
            }
            (batches, schema) => {
                self.collect(py, &Dataset::from_batches(schema, batches), resources)
            }
        }
    }

    fn transform_data(
        &self,
        py: Python<'_>,
        data: &PyData,
        resources: Resources,
    ) -> PyResult<PyTable> {
        self.collect(py, &data.0, resources)
    }

    fn stream(
        &self,
        py: Python<'_>,
        data: &PyData,
        resources: Resources,
    ) -> PyResult<PyRecordBatchReader> {
        let stream = detached(py, || Ok(resources.engine()?.stream(&self.transform, &data.0)))?;
        Ok(PyRecordBatchReader::new(Box::new(Reader(stream))))
    }

    #[pyo3(signature = (data, folder, *, split, format, overwrite, resources))]
    fn write(
        &self,
        data: Bound<'_, PyData>,
        folder: PathBuf,
        split: &str,
        format: Option<&str>,
        overwrite: bool,
        resources: Resources,
    ) -> PyResult<()> {
        let dataset = data.get().0.clone();
        detached(data.py(), || {
            let mut destination = Destination::new(folder);
            (destination.format, destination.overwrite) =
                (format.map(str::parse).transpose()?, overwrite);
            resources
                .engine()?
                .transform(&self.transform, &[Split::new(split, dataset)?], &destination)
                .map(drop)
        })
    }

    fn inputs(&self) -> Vec<(&str, String)> {
        self.transform.inputs().iter().map(|field| (&*field.name, field.ty.to_string())).collect()
    }

    fn outputs(&self) -> Vec<(&str, String)> {
        self.transform.outputs().iter().map(|o| (&*o.field.name, o.field.ty.to_string())).collect()
    }

    /// Each output's name, dtype, kind of TensorFlow tensor, and sizes within a row.
    fn features(&self) -> Vec<(String, &str, &str, Vec<Option<usize>>)> {
        Feature::all(self.transform.outputs()).iter().map(Feature::describe).collect()
    }

    fn arrow_schema(&self) -> pyo3_arrow::PySchema {
        fullpass_io::arrow_schema(self.transform.outputs()).into()
    }

    fn ids(&self, py: Python<'_>, output: &str) -> PyResult<[i64; 2]> {
        raising(py, || self.transform.ids(output))
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Vec<(&str, Bound<'py, PyAny>)>> {
        self.transform.values().map(|(name, value)| Ok((name, to_python(py, &value)?))).collect()
    }

    fn vocabulary_names(&self) -> Vec<&String> {
        self.transform.vocabularies().keys().collect()
    }

    fn vocabulary<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let tokens = raising(py, || self.transform.vocabulary(name))?;
        tokens.iter().map(|token| to_python(py, token)).collect()
    }

    fn explain(&self, py: Python<'_>) -> PyResult<(String, String)> {
        raising(py, || explanation(&self.transform.explain()))
    }
}

/// An explanation as text and as JSON.
pub fn explanation(explanation: &Explanation) -> Result<(String, String)> {
    let json = serde_json::to_string(explanation).map_err(|cause| error!(Internal, "{cause}"))?;
    Ok((explanation.to_string(), json))
}

pub struct Reader(pub BatchStream);

impl Iterator for Reader {
    type Item = Result<arrow_array::RecordBatch, ArrowError>;

    /// The consumer may hold the GIL, which a Python function in the transform would wait for.
    fn next(&mut self) -> Option<Self::Item> {
        let batch = Python::attach(|py| py.detach(|| self.0.next()))?;
        Some(batch.map_err(|error| ArrowError::ExternalError(error.into())))
    }
}

impl RecordBatchReader for Reader {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }
}
