//! Python's and NumPy's dates and durations as plain values, and back.

use fullpass_core::timestamp::{self, DAY, SECOND};
use fullpass_core::{Result, Value, error};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDate, PyDateTime, PyDelta, PyTzInfo};

/// A date or datetime as a timestamp, or a timedelta as seconds. `None` for any other object.
pub fn from_python(object: &Bound<'_, PyAny>) -> Option<Result<Value<'static>>> {
    let py = object.py();
    let unreadable = |cause: PyErr| error!(Data, "cannot read {object}: {cause}");
    if object.is_instance_of::<PyDate>() {
        let text = object.call_method0(intern!(py, "isoformat"));
        let text = text.and_then(|text| text.extract::<String>()).map_err(unreadable);
        Some(text.and_then(|text| match text.as_str() {
            "NaT" => Ok(Value::Null),
            _ => timestamp::parse(text.as_bytes()).map(Value::Timestamp),
        }))
    } else if object.is_instance_of::<PyDelta>() {
        let seconds = object.call_method0(intern!(py, "total_seconds"));
        Some(seconds.and_then(|seconds| seconds.extract()).map(Value::Float).map_err(unreadable))
    } else {
        None
    }
}

/// The `tolist()` of a NumPy value, which by itself would make integers of nanoseconds.
pub fn numpy_to_list<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = object.py();
    let kind = object.getattr(intern!(py, "dtype")).and_then(|d| d.getattr(intern!(py, "kind")));
    let object = match kind.and_then(|kind| kind.extract()) {
        Ok('M') => &object.call_method1("astype", ("datetime64[us]",))?,
        Ok('m') => &object.call_method1("astype", ("timedelta64[us]",))?,
        _ => object,
    };
    object.call_method0(intern!(py, "tolist"))
}

/// A timestamp as a `datetime` in UTC.
pub fn to_python(py: Python<'_>, timestamp: i64) -> PyResult<Bound<'_, PyAny>> {
    let epoch = PyDateTime::new(py, 1970, 1, 1, 0, 0, 0, 0, Some(&*PyTzInfo::utc(py)?))?;
    let (days, rest) = (timestamp.div_euclid(DAY), timestamp.rem_euclid(DAY));
    epoch.add(PyDelta::new(py, days as i32, (rest / SECOND) as i32, (rest % SECOND) as i32, false)?)
}
