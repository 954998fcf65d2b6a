//! Showing progress.

use std::sync::Mutex;

use fullpass_core::{Result, lock};
use fullpass_engine::Monitor;
use indicatif::{ProgressFinish, ProgressStyle};

const TEMPLATE: &str = "{msg} {wide_bar} {percent:>3}%, {binary_bytes_per_sec}, {eta} left";

/// Draws each scan's progress on standard error, if that is a terminal.
pub struct ProgressBar<M> {
    bar: Mutex<Option<indicatif::ProgressBar>>,
    inner: M,
}

impl<M: Monitor> ProgressBar<M> {
    /// Shows progress, and leaves warnings and the choice to stop to `inner`.
    pub fn around(inner: M) -> Self {
        Self { bar: Mutex::default(), inner }
    }

    fn with_bar(&self, change: impl FnOnce(&mut Option<indicatif::ProgressBar>)) {
        change(&mut lock(&self.bar));
    }
}

impl<M: Monitor> Monitor for ProgressBar<M> {
    fn begin(&self, stage: &str, bytes: u64) {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        let bar =
            indicatif::ProgressBar::new(bytes).with_style(style).with_message(stage.to_owned());
        self.with_bar(|current| *current = Some(bar.with_finish(ProgressFinish::AndClear)));
    }

    fn advance(&self, bytes: u64) {
        self.with_bar(|current| current.iter().for_each(|bar| bar.inc(bytes)));
    }

    fn end(&self) {
        self.with_bar(|current| *current = None);
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn warn(&self, message: &str) -> Result<()> {
        self.inner.warn(message)
    }
}
