//! One row from Python, and its outputs back.

use std::sync::Mutex;

use fullpass_core::{
    Field, FittedTransform, Result, RowTransformer, Tensor, TransformedRow, Type, Value, ValueRef,
    lock,
};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use crate::dicts::entries;
use crate::nested::with_dotted;
use crate::value::{from_python, to_python};

/// Serves rows for any number of threads.
pub struct RowServer {
    transform: FittedTransform,
    output_names: Vec<Py<PyString>>,
    /// Every output as `None`. Copying a dict is quicker than growing one.
    blank: Py<PyDict>,
    /// The inputs that a row may give within a dict.
    dotted: Vec<Field>,
    /// One for each thread that has been serving a row at the same time as another.
    idle: Mutex<Vec<RowTransformer>>,
}

impl RowServer {
    pub fn new(py: Python<'_>, transform: &FittedTransform) -> Self {
        let names =
            transform.outputs().iter().map(|o| PyString::intern(py, &o.field.name).unbind());
        let (output_names, blank) = (Vec::from_iter(names), PyDict::new(py));
        for name in &output_names {
            blank.set_item(name, py.None()).expect("a string is a valid key");
        }
        let dotted = transform.inputs().iter().filter(|input| input.name.contains('.'));
        Self {
            transform: transform.clone(),
            output_names,
            blank: blank.unbind(),
            dotted: dotted.cloned().collect(),
            idle: Mutex::default(),
        }
    }

    /// Transforms a dict, or a serialized tf.Example.
    pub fn serve<'py>(&self, row: &Bound<'py, PyAny>) -> Result<PyResult<Bound<'py, PyDict>>> {
        let idle = || lock(&self.idle);
        let transformer = idle().pop();
        let mut transformer = transformer.unwrap_or_else(|| self.transform.row_transformer());
        let outputs = match row.cast::<PyBytes>() {
            Ok(record) => transformer.transform_example(record.as_bytes()),
            Err(_) if self.dotted.is_empty() => transformer.transform_with(entries(row)?, push),
            Err(_) => transformer.transform_with(entries(&with_dotted(row, &self.dotted)?)?, push),
        };
        let answer = outputs.map(|outputs| self.to_dict(row.py(), outputs));
        idle().push(transformer);
        answer
    }

    fn to_dict<'py>(
        &self,
        py: Python<'py>,
        row: TransformedRow<'_>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let answer = self.blank.bind(py).copy()?;
        for (name, (_, value)) in self.output_names.iter().zip(row.borrowed()) {
            if !matches!(value, ValueRef::Scalar(Value::Null)) {
                answer.set_item(name, to_object(py, value)?)?;
            }
        }
        Ok(answer)
    }
}

/// Appends `value` as a row of `column`. A plain list goes straight in.
#[inline]
fn push(value: Bound<'_, PyAny>, column: &mut Tensor, ty: &Type) -> Result<()> {
    if ty.rank() == 1
        && let Ok(list) = value.cast_exact::<PyList>()
        && !list.is_empty()
    {
        return column.push_list(ty, list.iter(), |item| from_python(item));
    }
    column.push_row(ty, &from_python(&value)?)
}

fn to_object<'py>(py: Python<'py>, value: ValueRef<'_>) -> PyResult<Bound<'py, PyAny>> {
    match value {
        ValueRef::Scalar(scalar) => to_python(py, &scalar),
        ValueRef::List(mut items) => {
            let list = PyList::empty(py);
            items.try_for_each(|item| list.append(to_object(py, item)?))?;
            Ok(list.into_any())
        }
    }
}
