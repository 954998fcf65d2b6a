//! Batches for training, as a Python iterator.

use std::num::NonZeroUsize;

use arrow_schema::SchemaRef;
use fullpass_core::{Result, bail, error};
use fullpass_engine::batches::{BatchOptions, Batches, Nulls, Place, Shuffle};
use fullpass_io::{arrow_schema, to_record_batch};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3_arrow::PyRecordBatch;

use crate::data::PyData;
use crate::engine::{Interpreter, Resources, detached};
use crate::error::raising;
use crate::fitted::PyFitted;
use crate::numpy::{Arrays, Feature};

/// `tf.data.AUTOTUNE`.
const AUTOTUNE: i64 = -1;

/// One pass over a dataset.
#[pyclass(name = "Batches", module = "fullpass._native", frozen)]
pub struct PyBatches {
    batches: Batches,
    form: Form,
}

enum Form {
    Arrow(SchemaRef),
    NumPy(Arrays, Vec<Feature>),
}

#[pymethods]
impl PyBatches {
    #[new]
    fn new(
        data: &PyData,
        fitted: &PyFitted,
        options: Bound<'_, PyDict>,
        counts: Option<&str>,
    ) -> PyResult<Self> {
        let (py, transform) = (options.py(), &fitted.transform);
        let options = raising(py, || Given(options).options())?;
        let form = match options.nulls {
            Nulls::Any => Form::Arrow(arrow_schema(transform.outputs())),
            _ => Form::NumPy(Arrays::new(py)?, Feature::all(transform.outputs())),
        };
        let batches = detached(py, || {
            let counts = counts.map(serde_json::from_str).transpose();
            let counts = counts.map_err(|cause| error!(Internal, "{cause}"))?;
            Batches::start(transform, &data.0, options, counts, Interpreter)
        })?;
        Ok(Self { batches, form })
    }

    #[staticmethod]
    fn require_readable(py: Python<'_>, fitted: &PyFitted) -> PyResult<()> {
        raising(py, || Batches::require_readable(&fitted.transform))
    }

    /// Refuses bad options, and says whether good ones need the rows to be counted.
    #[staticmethod]
    fn needs_counts(options: Bound<'_, PyDict>) -> PyResult<bool> {
        raising(options.py(), || Ok(Given(options).options()?.needs_counts()))
    }

    /// The rows of one epoch, and the counts that a pass takes, as text that can be pickled.
    #[staticmethod]
    fn count(
        py: Python<'_>,
        data: &PyData,
        fitted: &PyFitted,
        resources: Resources,
    ) -> PyResult<(u64, String)> {
        detached(py, || {
            let counts = resources.engine()?.count_rows(&fitted.transform, &data.0)?;
            let text = serde_json::to_string(&counts).map_err(|cause| error!(Internal, "{cause}"));
            Ok((counts.total(), text?))
        })
    }

    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        // `list` runs no Python between the batches of an endless pass.
        py.check_signals()?;
        let Some(batch) = detached(py, || self.batches.receive())? else { return Ok(None) };
        Ok(Some(match &self.form {
            Form::NumPy(arrays, features) => arrays.dict(py, features, &batch)?.into_any(),
            Form::Arrow(schema) => {
                let columns = Vec::from_iter(&batch.columns);
                let converted = raising(py, || to_record_batch(schema, batch.rows, &columns))?;
                Bound::new(py, PyRecordBatch::new(converted))?.into_any()
            }
        }))
    }
}

/// The options of `fullpass._batches`, by name.
struct Given<'py>(Bound<'py, PyDict>);

impl<'py> Given<'py> {
    fn options(&self) -> Result<BatchOptions> {
        let size =
            |name| self.number(name, 1).map(|n| NonZeroUsize::new(n).expect("it is 1 or more"));
        let buffer_size = size("shuffle_buffer_size")?;
        let seed = self.get::<i128>("shuffle_seed", "an integer")? as u64;
        let place = |index, count| -> Result<Place> {
            Ok(Place { index: self.number(index, 0)?, count: self.number(count, 1)? })
        };
        let options = BatchOptions {
            batch_size: size("batch_size")?,
            drop_final_batch: self.flag("drop_final_batch")?,
            num_epochs: self.optional("num_epochs", 0)?,
            shuffle: self.flag("shuffle")?.then_some(Shuffle { buffer_size, seed }),
            prefetch_buffer_size: self.tuned("prefetch_buffer_size", 0)?,
            reader_num_threads: self.tuned("reader_num_threads", 1)?,
            parser_num_threads: self.tuned("parser_num_threads", 1)?,
            sloppy_ordering: self.flag("sloppy_ordering")?,
            nulls: match &*self.get::<String>("form", "a string")? {
                "arrow" => Nulls::Any,
                "numpy" => Nulls::NumPy,
                _ => Nulls::Floats,
            },
            rank: place("rank", "world_size")?,
            worker: place("worker", "workers")?,
            first_epoch: self.number("epoch", 0)?,
            first_batch: self.number("batch", 0)?,
        };
        options.check().map(|()| options)
    }

    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, expected: &str) -> Result<T> {
        let Ok(Some(value)) = self.0.get_item(name) else { bail!(Internal, "{name} is not given") };
        value.extract().map_err(|_| error!(Usage, "{name} must be {expected}, not {value:?}"))
    }

    fn flag(&self, name: &str) -> Result<bool> {
        self.get(name, "True or False")
    }

    fn number<T: TryFrom<i64>>(&self, name: &str, least: i64) -> Result<T> {
        match self.get::<i64>(name, "an integer")? {
            number if number < least => {
                bail!(Usage, "{name} must be at least {least}, not {number}")
            }
            number => number.try_into().map_err(|_| error!(Usage, "{name} is too large: {number}")),
        }
    }

    fn optional<T: TryFrom<i64>>(&self, name: &str, least: i64) -> Result<Option<T>> {
        let given = self.get::<Option<i64>>(name, "an integer or None")?;
        given.map(|_| self.number(name, least)).transpose()
    }

    fn tuned(&self, name: &str, least: i64) -> Result<Option<usize>> {
        match self.get(name, "an integer or None")? {
            Some(AUTOTUNE) => Ok(None),
            _ => self.optional(name, least),
        }
    }
}
