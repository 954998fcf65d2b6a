//! What a job did, and its closing summary.

use std::fmt;
use std::sync::{Arc, Mutex};

use fullpass_core::{FittedTransform, Result};
use fullpass_io::storage::Location;
use serde::Serialize;

use crate::reading::lock;
use crate::{Engine, Monitor};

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
    /// Runs `job`, and adds to its report whatever any part of it warned of.
    pub(crate) fn reporting(&self, job: impl FnOnce(&Self) -> Result<Report>) -> Result<Report> {
        let recorder =
            Arc::new(Recorder { inner: self.monitor.clone(), warnings: Mutex::default() });
        let report = job(&Self { monitor: recorder.clone(), ..self.clone() })?;
        Ok(Report { warnings: std::mem::take(&mut lock(&recorder.warnings)), ..report })
    }
}

struct Recorder {
    inner: Arc<dyn Monitor>,
    warnings: Mutex<Vec<String>>,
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
