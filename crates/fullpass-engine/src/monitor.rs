//! Watching a job, and stopping it.

use fullpass_core::Result;

/// Told how a job goes. Every call is made on the thread that started the job.
pub trait Monitor: Send + Sync {
    /// A scan over `bytes` bytes of input begins.
    fn begin(&self, _stage: &str, _bytes: u64) {}

    /// That many more bytes are done.
    fn advance(&self, _bytes: u64) {}

    /// The scan is over, finished or not.
    fn end(&self) {}

    /// Called many times a second. An error stops the job, which leaves nothing behind.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The job goes on, but something in the data deserves a look. An error stops the job.
    fn warn(&self, _message: &str) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Silent;

impl Monitor for Silent {}
