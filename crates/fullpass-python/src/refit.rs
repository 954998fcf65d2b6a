//! Fitting again, and comparing fits.

use std::path::PathBuf;

use fullpass_core::Result;
use fullpass_engine::{Cache, Engine};
use fullpass_io::read_previous;
use pyo3::prelude::*;

use crate::engine::detached;
use crate::fitted::PyFitted;

/// A fitted transform, or the folder of one.
#[derive(FromPyObject)]
pub enum Fit {
    Fitted(Py<PyFitted>),
    Folder(PathBuf),
}

/// The cache, the earlier cache and the previous fit, as `fullpass._refit.refit` gives them.
#[derive(FromPyObject)]
pub struct Refit(Option<PathBuf>, Option<PathBuf>, Option<Fit>);

impl Refit {
    pub fn apply(self, mut engine: Engine) -> Result<Engine> {
        let Self(cache, earlier, previous) = self;
        if cache.is_some() || earlier.is_some() {
            engine =
                engine.with_cache(Cache::open(cache.map(Into::into), earlier.map(Into::into))?);
        }
        Ok(match previous {
            Some(Fit::Fitted(fitted)) => engine.with_previous((&fitted.get().transform).into()),
            Some(Fit::Folder(folder)) => engine.with_previous(read_previous(folder)?),
            None => engine,
        })
    }
}

/// A subject, a description, and whether the change is breaking.
type Change = (String, String, bool);

/// How two fits differ, as text and change by change.
#[pyfunction]
pub fn diff(py: Python<'_>, old: Fit, new: Fit) -> PyResult<(String, Vec<Change>)> {
    let open = |fit| match fit {
        Fit::Fitted(fitted) => Ok(fitted.get().transform.clone()),
        Fit::Folder(folder) => fullpass::load(folder),
    };
    let difference = detached(py, || Ok(open(old)?.diff(&open(new)?)))?;
    let text = difference.to_string();
    let changes = difference.changes.into_iter();
    Ok((text, changes.map(|of| (of.subject, of.description, of.is_breaking)).collect()))
}
