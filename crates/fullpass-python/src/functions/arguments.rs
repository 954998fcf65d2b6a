//! The arguments of a call from Python, read one after another.

use fullpass_core::analyzers::Unseen;
use fullpass_core::{Error, ErrorKind, Expr, Field, Result, Value, bail, error};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::expr::to_expr;
use crate::value::from_python;

/// The arguments that have not been read yet.
pub struct Arguments<'py>(pyo3::types::iter::BoundTupleIterator<'py>);

impl<'py> Arguments<'py> {
    pub fn new(arguments: Bound<'py, PyTuple>) -> Self {
        Self(arguments.into_iter())
    }

    pub fn object(&mut self) -> Result<Bound<'py, PyAny>> {
        self.0.next().ok_or_else(|| error!(Internal, "too few arguments for a core function"))
    }

    pub fn expr(&mut self) -> Result<Expr> {
        to_expr(&self.object()?)
    }

    pub fn maybe_expr(&mut self) -> Result<Option<Expr>> {
        to_maybe_expr(&self.object()?)
    }

    pub fn exprs(&mut self) -> Result<Vec<Expr>> {
        self.sequence()?.iter().map(to_expr).collect()
    }

    pub fn maybe_exprs(&mut self) -> Result<Vec<Option<Expr>>> {
        self.sequence()?.iter().map(to_maybe_expr).collect()
    }

    pub fn value(&mut self) -> Result<Value<'static>> {
        plain(&self.object()?).map(Value::into_owned)
    }

    pub fn unseen(&mut self) -> Result<Unseen> {
        let object = self.object()?;
        Ok(match object.extract::<&str>() {
            Ok("global") => Unseen::Global,
            Ok("null") => Unseen::Null,
            Ok("error") => Unseen::Error,
            Ok("blank") => Unseen::Blank,
            _ => Unseen::Value(to_expr(&object)?),
        })
    }

    pub fn option<T: DeserializeOwned>(&mut self) -> Result<T> {
        to_options(&self.object()?)
    }

    pub fn fields(&mut self) -> Result<Vec<Field>> {
        crate::schema::to_fields(&self.option::<Vec<_>>()?)
    }

    fn sequence(&mut self) -> Result<Vec<Bound<'py, PyAny>>> {
        let object = self.object()?;
        object.extract().map_err(|_| error!(Graph, "expected a list, found {}", object.get_type()))
    }
}

fn to_maybe_expr(object: &Bound<'_, PyAny>) -> Result<Option<Expr>> {
    (!object.is_none()).then(|| to_expr(object)).transpose()
}

fn plain<'a>(object: &'a Bound<'_, PyAny>) -> Result<Value<'a>> {
    from_python(object).map_err(|error| Error::new(ErrorKind::Graph, error.message()))
}

/// Reads plain Python data as an option or a struct of options. `None` in a dict means the
/// default. Bytes are read as a list of numbers, which suits a `Vec<u8>`.
pub fn to_options<T: DeserializeOwned>(object: &Bound<'_, PyAny>) -> Result<T> {
    serde_path_to_error::deserialize(to_json(object)?).map_err(|cause| {
        match cause.path().iter().next() {
            Some(name) => error!(Graph, "bad argument {name}: {}", cause.inner()),
            None => error!(Graph, "bad argument: {}", cause.inner()),
        }
    })
}

fn to_json(object: &Bound<'_, PyAny>) -> Result<Json> {
    fn convert(value: Value<'_>) -> Result<Json> {
        Ok(match value {
            Value::Bool(flag) => flag.into(),
            Value::Int(integer) => integer.into(),
            Value::Float(float) if float.is_finite() => float.into(),
            Value::Float(float) => bail!(Graph, "an option cannot be {float}"),
            Value::Text(text) => text.into(),
            Value::Bytes(bytes) => bytes.into_owned().into(),
            Value::List(items) => items.into_iter().map(convert).collect::<Result<_>>()?,
            _ => Json::Null,
        })
    }
    match object.cast::<PyDict>() {
        Ok(dict) => {
            let given = dict.iter().filter(|(_, value)| !value.is_none());
            given.map(|(key, value)| Ok((key.to_string(), to_json(&value)?))).collect()
        }
        Err(_) if let Ok(items) = object.cast::<PyList>() => {
            items.iter().map(|item| to_json(&item)).collect()
        }
        Err(_) => convert(plain(object)?),
    }
}
