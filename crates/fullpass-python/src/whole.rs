//! Transforming data in memory as one dataset, whose rows may be dropped or grouped.

use fullpass_core::{DType, Expr, Field, FittedTransform, Pipeline, Result, Type};
use fullpass_io::decode_batch;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::data::PyData;
use crate::engine::{Resources, detached};
use crate::fitted::PyFitted;
use crate::value::to_python;

/// What `fullpass._whole` needs of a transform that is not row for row.
#[pyclass(name = "Whole", module = "fullpass._native", frozen)]
pub struct PyWhole(FittedTransform);

#[pymethods]
impl PyWhole {
    #[staticmethod]
    fn of(fitted: &PyFitted) -> Option<Self> {
        (!fitted.transform.is_row_for_row()).then(|| Self(fitted.transform.clone()))
    }

    fn is_grouped(&self) -> bool {
        self.0.is_grouped()
    }

    fn inputs(&self) -> Vec<String> {
        self.0.dataset_inputs().into_iter().map(|field| field.name).collect()
    }

    fn with_numbers(&self, py: Python<'_>, name: &str) -> PyResult<PyFitted> {
        let transform = detached(py, || {
            let numbers = Expr::input(&Field::new(name, Type::scalar(DType::Int64)))?;
            self.0.with_passthrough(Pipeline::default().output(name, &numbers)?)
        })?;
        Ok(PyFitted::new(py, transform))
    }

    fn to_dicts<'py>(
        &self,
        py: Python<'py>,
        data: &PyData,
        resources: Resources,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let fields: Vec<Field> = self.0.outputs().iter().map(|out| out.field.clone()).collect();
        let batches = detached(py, || {
            let stream = resources.engine()?.stream(&self.0, &data.0);
            stream.map(|batch| decode_batch(&batch?, &fields)).collect::<Result<Vec<_>>>()
        })?;
        let rows = batches.iter().flat_map(|batch| (0..batch.rows).map(move |row| (batch, row)));
        rows.map(|(batch, row)| {
            let dict = PyDict::new(py);
            for (Field { name, ty }, column) in fields.iter().zip(&batch.columns) {
                dict.set_item(name, to_python(py, &column.row(ty.dtype, row))?)?;
            }
            Ok(dict)
        })
        .collect()
    }
}
