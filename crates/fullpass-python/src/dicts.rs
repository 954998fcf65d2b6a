//! Rows that are given as dicts.

use std::sync::Arc;

use fullpass_core::{Result, Value, bail, error};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList};

use crate::nested::{Names, find, holds_dicts};
use crate::value::from_python;

pub type Row = Vec<(Arc<str>, Value<'static>)>;

/// Rows of plain values, in which a key that ever holds dicts gives way to their dotted names.
pub fn plain_rows(rows: &[Bound<'_, PyAny>]) -> Result<Vec<Row>> {
    let mut nested = foldhash::HashMap::<String, Names>::default();
    for_each_entry(rows, |_, name, value| match holds_dicts(value) {
        true => nested.entry(name.to_owned()).or_default().add(name, value, 0),
        false => Ok(()),
    })?;
    let mut columns = foldhash::HashMap::<String, Vec<Arc<str>>>::default();
    for (name, names) in nested {
        columns.insert(name, names.columns().map(Arc::from).collect());
    }
    let mut plain = vec![Row::new(); rows.len()];
    for_each_entry(rows, |row, name, value| {
        let Some(own) = columns.get(name) else {
            plain[row].push((name.into(), from_python(value)?.into_owned()));
            columns.insert(name.to_owned(), vec![name.into()]);
            return Ok(());
        };
        let is_nested = own.first().is_none_or(|column| column.len() > name.len());
        if is_nested && !(value.is_none() || value.is_instance_of::<PyList>() || holds_dicts(value))
        {
            bail!(Data, "expected a dict, as in other rows, found {}", value.get_type());
        }
        own.iter().try_for_each(|column| {
            let found = match column.get(name.len() + 1..) {
                Some(path) => find(value, path, false)?,
                None => Some(value.clone()),
            };
            let found =
                found.map(|value| from_python(&value).map(Value::into_owned)).transpose()?;
            plain[row].push((column.clone(), found.unwrap_or_default()));
            Ok(())
        })
    })?;
    Ok(plain)
}

fn for_each_entry<'py>(
    rows: &[Bound<'py, PyAny>],
    mut visit: impl FnMut(usize, &str, &Bound<'py, PyAny>) -> Result<()>,
) -> Result<()> {
    rows.iter().enumerate().try_for_each(|(at, row)| {
        let visit = |entry: Result<(PyBackedStr, _)>| {
            let (name, value) = entry?;
            visit(at, &name, &value).map_err(|error| error.in_column(&name))
        };
        entries(row).and_then(|mut all| all.try_for_each(visit)).map_err(|error| error.at_row(at))
    })
}

/// The names and values of a row, which is a dict or another mapping.
pub fn entries<'py>(
    row: &Bound<'py, PyAny>,
) -> Result<impl Iterator<Item = Result<(PyBackedStr, Bound<'py, PyAny>)>> + use<'py>> {
    let dict = row.cast::<PyDict>().cloned().or_else(|_| {
        let copy = PyDict::new(row.py());
        let copied =
            row.hasattr("keys").is_ok_and(|is| is) && copy.call_method1("update", (row,)).is_ok();
        copied
            .then_some(copy)
            .ok_or_else(|| error!(Usage, "a row must be a dict, not {}", row.get_type()))
    })?;
    Ok(dict.into_iter().map(|(name, value)| match name.extract() {
        Ok(name) => Ok((name, value)),
        Err(_) => Err(error!(Usage, "the name of a column must be a string, not {name}")),
    }))
}
