//! Plain values from Python and back.

use fullpass_core::{Result, Value, bail, error};
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyFloat, PyInt, PyList, PyRange, PyString, PyTuple,
};
use pyo3::{IntoPyObjectExt, intern};

use crate::datetime;

/// Deeper than any real tensor, and shallow enough for the stack when a list holds itself.
pub const MAX_NESTING: usize = 32;

/// Reads a number, string, `None`, NumPy value, or nested sequence of them. A string is borrowed.
#[inline]
pub fn from_python<'a>(object: &'a Bound<'_, PyAny>) -> Result<Value<'a>> {
    read(object, 0)
}

fn read<'a>(object: &'a Bound<'_, PyAny>, depth: usize) -> Result<Value<'a>> {
    if let Ok(float) = object.cast::<PyFloat>() {
        Ok(Value::Float(float.value()))
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(Value::Bool(flag.is_true()))
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Int).map_err(|_| error!(Data, "{object} does not fit in int64"))
    } else if let Ok(text) = object.cast::<PyString>() {
        let text = text.to_str().map_err(|_| error!(Data, "{text:?} is not valid Unicode"))?;
        Ok(text.into())
    } else if object.is_none() {
        Ok(Value::Null)
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        Ok(bytes.as_bytes().into())
    } else {
        read_container(object, depth + 1)
    }
}

fn read_container(object: &Bound<'_, PyAny>, depth: usize) -> Result<Value<'static>> {
    if depth > MAX_NESTING {
        bail!(Data, "lists are nested more than {MAX_NESTING} deep");
    }
    let owned = |item: PyResult<Bound<'_, PyAny>>| match item {
        Ok(item) => read(&item, depth).map(Value::into_owned),
        Err(cause) => bail!(Data, "cannot read a value: {cause}"),
    };
    let is_sequence = object.is_instance_of::<PyList>()
        || object.is_instance_of::<PyTuple>()
        || object.is_instance_of::<PyRange>();
    if let (true, Ok(items)) = (is_sequence, object.try_iter()) {
        items.map(owned).collect::<Result<_>>().map(Value::List)
    } else if let Ok(bytes) = object.cast::<PyByteArray>() {
        Ok(Value::Bytes(bytes.to_vec().into()))
    } else if let Some(time) = datetime::from_python(object) {
        time
    } else if let Some(number) = decimal(object) {
        Ok(number)
    } else if object.hasattr(intern!(object.py(), "tolist")).unwrap_or(false) {
        owned(datetime::numpy_to_list(object))
    } else {
        bail!(
            Data,
            "expected a number, string, bytes, date, None or list, found {}",
            object.get_type()
        )
    }
}

/// A `decimal.Decimal`, as a column of them is read from Parquet.
fn decimal(object: &Bound<'_, PyAny>) -> Option<Value<'static>> {
    object.getattr(intern!(object.py(), "as_tuple")).ok()?;
    let text = object.to_string();
    text.parse().map(Value::Int).ok().or_else(|| text.parse().map(Value::Float).ok())
}

/// The Python form of a plain value.
pub fn to_python<'py>(py: Python<'py>, value: &Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Int(integer) => integer.into_bound_py_any(py),
        Value::Float(float) => float.into_bound_py_any(py),
        Value::Timestamp(instant) => datetime::to_python(py, *instant),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => PyBytes::new(py, bytes).into_bound_py_any(py),
        Value::List(items) => {
            let items: PyResult<Vec<_>> = items.iter().map(|item| to_python(py, item)).collect();
            items?.into_bound_py_any(py)
        }
        _ => Ok(py.None().into_bound(py)),
    }
}
