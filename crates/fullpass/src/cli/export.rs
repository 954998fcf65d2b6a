//! The `export` command.

use std::path::PathBuf;

use clap::Args;
use fullpass_core::{Result, bail};
use fullpass_engine::add_export;

use super::{Host, tell, without};

pub const EXPORTS: [&str; 2] = ["saved-model", "onnx"];

#[derive(Args)]
#[command(override_usage = "fullpass export <TRANSFORM_GRAPH> [OPTIONS] --to <FORMAT>")]
pub struct Export {
    /// The folder of a fitted transform, which gains the export
    transform_graph: PathBuf,
    /// What to export it as
    #[arg(long, value_name = "FORMAT", value_parser = EXPORTS)]
    to: String,
    /// For ONNX, leave out the outputs that need these inputs, such as a label
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    without: Vec<String>,
}

impl Export {
    pub fn execute(&self, host: &dyn Host) -> Result<()> {
        if self.to == "saved-model" && !self.without.is_empty() {
            bail!(Usage, "a SavedModel needs no --without: it gives what its inputs allow");
        }
        let exporter = host.exporter(&self.to)?;
        add_export(&self.transform_graph, |saved| without(saved, &self.without), &*exporter)?;
        tell(&format!("exported {} to {}", self.transform_graph.display(), self.to));
        Ok(())
    }
}
