//! Files and records for `fullpass.runners`, which has no storage or formats of its own.

use std::ffi::OsString;

use fullpass_core::{Field, Result, error};
use fullpass_engine::Dataset;
use fullpass_io::files::Recipe;
use fullpass_io::storage::{Location, Scratch};
use fullpass_io::{TfRecordEncoder, decode_batch};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3_arrow::{PyRecordBatch, PyRecordBatchReader};

use crate::data::PyData;
use crate::engine::{Resources, detached};
use crate::fitted::{PyFitted, Reader};

/// How another machine opens each file of `data`, as JSON.
#[pyfunction]
pub fn recipes(py: Python<'_>, data: &PyData) -> PyResult<Vec<String>> {
    let json = |recipe| serde_json::to_string(&recipe).map_err(|cause| error!(Usage, "{cause}"));
    detached(py, || data.0.recipes()?.into_iter().map(json).collect())
}

pub fn parse_recipe(json: &str) -> Result<Recipe> {
    let advice = "install the same version of fullpass on the driver and the workers";
    serde_json::from_str(json).map_err(|cause| error!(Usage, "{cause}; {advice}"))
}

/// The batches that `fitted` gives for the file of one of those recipes.
#[pyfunction]
pub fn stream_recipe(
    py: Python<'_>,
    fitted: &PyFitted,
    recipe: &str,
    resources: Resources,
) -> PyResult<PyRecordBatchReader> {
    let stream = detached(py, || {
        let data = Dataset::from_recipe(parse_recipe(recipe)?);
        Ok(resources.engine()?.stream(&fitted.transform, &data))
    })?;
    Ok(PyRecordBatchReader::new(Box::new(Reader(stream))))
}

/// A serialized tf.Example for each row of a `batch` that `fitted` gave.
#[pyfunction]
pub fn encode_examples<'py>(
    py: Python<'py>,
    fitted: &PyFitted,
    batch: PyRecordBatch,
) -> PyResult<Vec<Bound<'py, PyBytes>>> {
    let outputs = fitted.transform.outputs();
    let examples = detached(py, || {
        let fields: Vec<Field> = outputs.iter().map(|output| output.field.clone()).collect();
        let batch = decode_batch(batch.as_ref(), &fields)?;
        TfRecordEncoder::new(outputs, false)?.examples(batch.rows, &Vec::from_iter(&batch.columns))
    })?;
    Ok(examples.iter().map(|example| PyBytes::new(py, example)).collect())
}

/// Writes a file or object, which appears whole or not at all.
#[pyfunction]
pub fn write_file(py: Python<'_>, file: &str, bytes: &[u8]) -> PyResult<()> {
    detached(py, || Location::from(file).write(bytes))
}

/// A temporary folder. A forked child leaves it alone, and after a kill the next one removes it.
#[pyclass(name = "Scratch", module = "fullpass._native")]
pub struct PyScratch {
    #[pyo3(get)]
    path: OsString,
    held: Option<Scratch>,
}

#[pymethods]
impl PyScratch {
    #[new]
    fn new(py: Python<'_>) -> PyResult<Self> {
        let scratch = detached(py, Scratch::temporary)?;
        Ok(Self { path: scratch.path().into(), held: Some(scratch) })
    }

    fn close(&mut self) {
        self.held = None;
    }
}

/// Deletes a temporary folder, with all that is in it.
#[pyfunction]
pub fn delete_folder(py: Python<'_>, folder: &str) -> PyResult<()> {
    let folder = Location::from(folder);
    detached(py, || {
        let files: Vec<_> = folder.list()?.into_iter().map(|(file, _)| file).collect();
        Location::map_each(&files, Location::delete)?;
        folder.as_path().iter().for_each(|path| drop(std::fs::remove_dir_all(path)));
        Ok(())
    })
}
