//! What a job did, and its closing summary.

use std::fmt;
use std::sync::{Arc, Mutex};

use fullpass_core::{FittedTransform, Result, lock};
use fullpass_io::storage::Location;
use serde::Serialize;

use crate::output::{Noticed, Written};
use crate::staging::Staging;
use crate::{Cache, CacheUse, Destination, Engine, Monitor};

/// What a job did. It displays as a summary of a few lines.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The transform that was applied.
    #[serde(skip)]
    pub transform: FittedTransform,
    /// The output folder.
    #[serde(serialize_with = "as_text")]
    pub output: Location,
    /// The name of each split that was written, and its number of rows.
    pub rows: Vec<(String, u64)>,
    /// How many passes the fit took, or `None` if the transform was already fitted.
    pub passes: Option<usize>,
    /// What the cache did for the fit, if there was one.
    pub cache: Option<CacheUse>,
    /// Every warning that the monitor was given.
    pub warnings: Vec<String>,
}

impl Report {
    pub(crate) fn new(transform: FittedTransform, output: &Location) -> Self {
        Self {
            transform,
            output: output.clone(),
            rows: Vec::new(),
            passes: None,
            cache: None,
            warnings: Vec::new(),
        }
    }
}

fn as_text<S: serde::Serializer>(location: &Location, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(location)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows.iter().map(|(name, rows)| format!("{name}: {}", count(*rows, "row")));
        let rows: Vec<_> = rows.collect();
        let rows = if rows.is_empty() { "the transform alone".into() } else { rows.join(", ") };
        write!(f, "wrote {} ({rows})", self.output)?;
        if let Some(passes) = self.passes {
            write!(f, "\n  fitted in {passes} pass{}", if passes == 1 { "" } else { "es" })?;
        }
        if let Some(cache) = self.cache {
            write!(f, "\n  cache: {cache}")?;
        }
        if !self.warnings.is_empty() {
            write!(f, "\n  {}", count(self.warnings.len() as u64, "warning"))?;
        }
        Ok(())
    }
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Engine {
    /// Runs `job`, warns of what it noticed, puts its output in place, and reports on all of it.
    pub(crate) fn reporting(
        &self,
        destination: &Destination,
        job: impl FnOnce(&Self, &Staging) -> Result<Written>,
    ) -> Result<Report> {
        let caches = self.cache.as_ref().map(Cache::folders).transpose()?.unwrap_or_default();
        let staging = destination.claim(caches.into_iter().flatten())?;
        let recorder =
            Arc::new(Recorder { inner: self.monitor.clone(), warnings: Mutex::default() });
        let written = job(&Self { monitor: recorder.clone(), ..self.clone() }, &staging);
        let written = written.map_err(|error| staging.explain(error))?;

        let Noticed { missing, constant, missing_elsewhere } = written.noticed;
        // An analyzer that met no values has said so already.
        let missing = missing.into_iter().filter(|name| !recorder.has_found_empty(name));
        recorder.warn_of(missing.collect(), "missing in every analyzed row")?;
        recorder.warn_of(constant, "constant over the analyzed rows")?;
        for (split, missing) in missing_elsewhere {
            recorder.warn_of(missing, &format!("missing in every row of split '{split}'"))?;
        }
        destination.commit(staging)?;
        Ok(Report { warnings: std::mem::take(&mut lock(&recorder.warnings)), ..written.report })
    }
}

struct Recorder {
    inner: Arc<dyn Monitor>,
    warnings: Mutex<Vec<String>>,
}

impl Recorder {
    fn has_found_empty(&self, column: &str) -> bool {
        let name = format!("'{column}'");
        lock(&self.warnings)
            .iter()
            .any(|said| said.contains(&name) && said.contains("has no values"))
    }

    /// One warning, however many `columns` are in that `state`.
    fn warn_of(&self, columns: Vec<String>, state: &str) -> Result<()> {
        match &columns[..] {
            [] => Ok(()),
            [name] => self.warn(&format!("column '{name}' is {state}")),
            names => self.warn(&format!("columns '{}' are {state}", names.join("', '"))),
        }
    }
}

impl Monitor for Recorder {
    fn begin(&self, stage: &str, bytes: u64) {
        self.inner.begin(stage, bytes);
    }

    fn advance(&self, bytes: u64) {
        self.inner.advance(bytes);
    }

    fn end(&self) {
        self.inner.end();
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn warn(&self, message: &str) -> Result<()> {
        lock(&self.warnings).push(message.to_owned());
        self.inner.warn(message)
    }
}
