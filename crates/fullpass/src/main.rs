//! The `fullpass` command without Python: all of it but what needs a module file.

#![forbid(unsafe_code)]

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fullpass::cli::{Host, Verify};
use fullpass::{Preprocessing, Result};
use fullpass_core::bail;
use fullpass_engine::Exporter;
use fullpass_engine::cluster::Launcher;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

struct WithoutPython;

impl Host for WithoutPython {
    fn load_module(&self, _: &Path, _: Option<&str>) -> Result<Box<dyn Preprocessing>> {
        bail!(Usage, "a module file needs Python; use the command that the Python package installs")
    }

    fn exporter(&self, _: &str) -> Result<Arc<dyn Exporter>> {
        bail!(Usage, "exporting needs Python; use the command that the Python package installs")
    }

    fn launcher(&self, runner: &str, _: &[String]) -> Result<Arc<dyn Launcher>> {
        bail!(Usage, "{runner} needs Python; use the command that the Python package installs")
    }

    fn verify(&self, _: &Verify) -> Result<(String, bool)> {
        bail!(Usage, "verifying needs Python; use the command that the Python package installs")
    }

    fn check_interrupt(&self) -> Result<()> {
        if INTERRUPTED.load(Relaxed) {
            bail!(Interrupted, "interrupted");
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    fullpass_core::silence_panics();
    // Without a handler Ctrl-C still stops the job; it only leaves its scratch folder behind.
    drop(ctrlc::set_handler(|| INTERRUPTED.store(true, Relaxed)));
    fullpass::cli::main(std::env::args_os().skip(1), Arc::new(WithoutPython)).into()
}
