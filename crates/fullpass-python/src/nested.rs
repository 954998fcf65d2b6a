//! Dicts within a row, whose values are columns with dotted names, as a struct's fields are.

use std::collections::BTreeMap;

use fullpass_core::{Error, Field, Result, bail, error};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::value::MAX_NESTING;

/// A dict with more different keys than this has data for keys.
const MAX_NAMES: usize = 4096;

/// Whether `value` is a dict, or lists whose first item that is not `None` is one.
pub fn holds_dicts(value: &Bound<'_, PyAny>) -> bool {
    let mut inner = value.clone();
    for _ in 0..MAX_NESTING {
        let first = inner.cast::<PyList>().ok().and_then(|list| list.iter().find(|i| !i.is_none()));
        let Some(first) = first else { break };
        inner = first;
    }
    inner.is_instance_of::<PyDict>()
}

/// What `path` names within `value`. Under a list, that is a list with an item for each of its own.
///
/// With `is_list`, `key` and `value` also name those of a map, which is a dict or a list of pairs.
pub fn find<'py>(
    value: &Bound<'py, PyAny>,
    path: &str,
    is_list: bool,
) -> Result<Option<Bound<'py, PyAny>>> {
    find_within(value, path, is_list, (0, false)).map_err(unreadable)
}

fn find_within<'py>(
    value: &Bound<'py, PyAny>,
    path: &str,
    is_list: bool,
    (depth, is_item): (usize, bool),
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let within = |inner: &Bound<'py, PyAny>, rest: Option<&str>| match rest {
        Some(rest) => find_within(inner, rest, is_list, (depth + 1, false)),
        None => Ok(Some(inner.clone())),
    };
    let (first, rest) = path.split_once('.').map_or((path, None), |(a, b)| (a, Some(b)));
    let entry = ["key", "value"].iter().position(|name| is_list && *name == first);
    if let Ok(dict) = value.cast::<PyDict>() {
        for end in path.match_indices('.').map(|(dot, _)| dot).chain([path.len()]).rev() {
            if let Some(inner) = dict.get_item(&path[..end])? {
                return within(&inner, path.get(end + 1..));
            }
        }
        // A struct with fields of these names has one of them, or lies in a list.
        let is_map = entry.is_some() && !is_item && !dict.contains("key")?;
        return if is_map { within(&dict.items(), Some(path)) } else { Ok(None) };
    }
    match (value.cast::<PyTuple>(), value.cast::<PyList>(), entry) {
        (Ok(pair), _, Some(entry)) if pair.len() == 2 => within(&pair.get_item(entry)?, rest),
        (_, Ok(list), _) if depth < MAX_NESTING => {
            let items =
                list.iter().map(|item| find_within(&item, path, is_list, (depth + 1, true)));
            Ok(Some(PyList::new(value.py(), items.collect::<PyResult<Vec<_>>>()?)?.into_any()))
        }
        _ => Ok(None),
    }
}

/// The dotted names that the values of one key lead to, each with whether it ever has a value.
#[derive(Default)]
pub struct Names(BTreeMap<String, bool>);

impl Names {
    /// Notes the names within `value`, which is itself called `name`.
    pub fn add(&mut self, name: &str, value: &Bound<'_, PyAny>, depth: usize) -> Result<()> {
        if depth > MAX_NESTING || self.0.len() > MAX_NAMES {
            bail!(Data, "its dicts are over {MAX_NESTING} deep, or have over {MAX_NAMES} keys");
        }
        if let Ok(dict) = value.cast::<PyDict>() {
            return dict.iter().try_for_each(|(key, inner)| match key.extract::<&str>() {
                Ok(key) => self.add(&format!("{name}.{key}"), &inner, depth + 1),
                Err(_) => bail!(Data, "the keys of a dict must be strings, not {key}"),
            });
        }
        let list = value.cast::<PyList>();
        *self.0.entry(name.to_owned()).or_default() |= list.is_err() && !value.is_none();
        list.into_iter().flatten().try_for_each(|item| self.add(name, &item, depth + 1))
    }

    /// The names of columns, which leaves out a dict that is sometimes `None`.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let is_dict = |name: &str| {
            let prefix = format!("{name}.");
            let mut later = self.0.range(prefix.clone()..);
            later.next().is_some_and(|(next, _)| next.starts_with(&prefix))
        };
        let kept = self.0.iter().filter(move |(name, has_value)| **has_value || !is_dict(name));
        kept.map(|(name, _)| name.as_str())
    }
}

/// `row`, with an entry for each of the dotted `inputs` that it has only within a dict.
pub fn with_dotted<'py>(row: &Bound<'py, PyAny>, inputs: &[Field]) -> Result<Bound<'py, PyAny>> {
    let Ok(given) = row.cast::<PyDict>() else { return Ok(row.clone()) };
    let flat = given.copy().map_err(unreadable)?;
    for Field { name, ty, .. } in inputs {
        let mut ends = [name.len()].into_iter().chain(name.rmatch_indices('.').map(|(dot, _)| dot));
        let outer = ends.find_map(|end| Some((given.get_item(&name[..end]).ok()??, end)));
        if let Some((outer, end)) = outer.filter(|(_, end)| *end < name.len()) {
            let found = find(&outer, &name[end + 1..], ty.rank() > 0)?;
            flat.set_item(name, found).map_err(unreadable)?;
        }
    }
    Ok(flat.into_any())
}

fn unreadable(cause: PyErr) -> Error {
    error!(Data, "cannot read a value: {cause}")
}
