//! `fullpass serve`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use fullpass_core::Result;
use fullpass_engine::MemoryLimit;
use fullpass_io::RequestLimits;

use super::{Host, bind, print, without};
use crate::load;
use crate::server::{Options, serve};

#[derive(Args)]
#[command(override_usage = "fullpass serve <TRANSFORM_GRAPH> [OPTIONS]")]
pub struct Serve {
    /// The folder of a fitted transform
    transform_graph: PathBuf,
    /// The address to listen on; 0.0.0.0 lets other machines connect
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; with 0, a free one is chosen and printed
    #[arg(long, default_value_t = 8501)]
    port: u16,
    /// Leave out the outputs that need this input, such as a label
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    without: Vec<String>,
    /// The largest request to take
    #[arg(long, value_name = "SIZE", default_value = "16MB")]
    max_body_size: MemoryLimit,
    /// The most rows to take in one request
    #[arg(long, value_name = "N", default_value = "10000")]
    max_instances: NonZeroUsize,
    /// The time allowed for a request's headers; for its body and the work; and for its response
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The module file that it was fitted from, if the transform calls Python functions
    #[arg(long, value_name = "FILE")]
    module_file: Option<PathBuf>,
    /// Passed to a preprocessing_fn that takes custom_config
    #[arg(long, value_name = "JSON", requires = "module_file")]
    custom_config: Option<String>,
}

impl Serve {
    pub fn execute(self, host: &dyn Host) -> Result<()> {
        let fitted = without(load(&self.transform_graph)?, &self.without)?;
        let _function =
            bind(&fitted, host, self.module_file.as_deref(), self.custom_config.as_deref())?;

        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let (rows, bytes) = (self.max_instances.get(), self.max_body_size.bytes());
        let options = Options {
            host: self.host,
            port: self.port,
            threads: self.threads.unwrap_or(cores),
            limits: RequestLimits { rows, bytes },
            timeout: self.timeout,
        };
        host.check_interrupt()?;
        serve(fitted, &options, |address| print(&format!("serving on http://{address}")))?;
        // The host has heard Ctrl-C too, and Python would raise it on the way out.
        drop(host.check_interrupt());
        Ok(())
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number above 0, and at most 86400")
}
