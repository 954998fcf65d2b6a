//! The flags that choose where a job runs.

use clap::Args;
use fullpass_core::{Result, bail};
use fullpass_engine::Engine;
use fullpass_engine::cluster::Cluster;
use fullpass_io::storage::Location;

use super::Host;
use super::flags::Resources;

const LOCAL: &str = "local";

#[derive(Args)]
pub struct RunnerFlags {
    /// Where the passes run; it changes no result
    #[arg(long, value_parser = [LOCAL, "beam", "spark"], default_value = LOCAL)]
    runner: String,
    /// A Beam pipeline option, or a Spark setting as KEY=VALUE
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    runner_arg: Vec<String>,
}

impl RunnerFlags {
    /// Prepares `engine` for a job that writes `output`, with `resources` for each worker.
    pub fn apply(
        &self,
        engine: Engine,
        host: &dyn Host,
        output: Location,
        resources: &Resources,
    ) -> Result<Engine> {
        if self.runner == LOCAL {
            if !self.runner_arg.is_empty() {
                bail!(Usage, "--runner-arg needs --runner beam or --runner spark");
            }
            return Ok(engine);
        }
        Ok(engine.with_cluster(Cluster {
            runner: self.runner.clone(),
            launcher: host.launcher(&self.runner, &self.runner_arg)?,
            near: output,
            threads: resources.threads,
            memory_limit: resources.memory_limit,
        }))
    }
}
