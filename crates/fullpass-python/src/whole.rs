//! Transforming data in memory as one dataset, whose rows may be dropped or grouped.

use fullpass_core::{
    DType, Expr, Field, FittedTransform, Node, Pipeline, Result, Type, check_absent,
};
use fullpass_engine::Dataset;
use fullpass_io::{RowsInput, decode_batch};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::dicts::{Row, plain_rows};
use crate::engine::{Resources, detached};
use crate::error::raising;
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

    /// Whether it does more than drop rows, so that batches cannot be transformed one by one.
    fn needs_dataset(&self) -> bool {
        self.0.output_nodes().iter().chain(self.0.filters()).any(Node::needs_dataset)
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
        rows: Vec<Bound<'py, PyAny>>,
        resources: Resources,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let fields: Vec<Field> = self.0.outputs().iter().map(|out| out.field.clone()).collect();
        let rows = raising(py, || plain_rows(&rows))?;
        let batches = detached(py, || {
            check_spelling(&self.0, &rows)?;
            let data = Dataset::from_input(RowsInput::new(rows));
            let stream = resources.engine()?.stream(&self.0, &data);
            stream.map(|batch| decode_batch(&batch?, &fields)).collect::<Result<Vec<_>>>()
        })?;
        let rows = batches.iter().flat_map(|batch| (0..batch.rows).map(move |row| (batch, row)));
        rows.map(|(batch, row)| {
            let dict = PyDict::new(py);
            for (Field { name, ty, .. }, column) in fields.iter().zip(&batch.columns) {
                dict.set_item(name, to_python(py, &column.row(ty.dtype, row))?)?;
            }
            Ok(dict)
        })
        .collect()
    }
}

/// Refuses the rows that would be refused alone, for a name that looks meant for an absent input.
fn check_spelling(transform: &FittedTransform, rows: &[Row]) -> Result<()> {
    let inputs = transform.dataset_inputs();
    for (at, row) in rows.iter().enumerate() {
        let names = || row.iter().map(|(name, _)| &**name);
        let strangers: Vec<&str> = names().filter(|name| !transform.knows_column(name)).collect();
        if strangers.is_empty() {
            continue;
        }
        for Field { name, .. } in &inputs {
            if !names().any(|given| given == name) {
                check_absent(name, strangers.iter().copied()).map_err(|error| error.at_row(at))?;
            }
        }
    }
    Ok(())
}
