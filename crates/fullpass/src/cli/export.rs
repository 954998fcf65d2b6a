//! The `export` command.

use std::path::PathBuf;

use clap::Args;
use fullpass_core::{Result, bail};
use fullpass_engine::add_export;

use super::{Host, tell, without};
use crate::load;

pub const EXPORTS: [&str; 2] = ["saved-model", "onnx"];

#[derive(Args)]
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
        let (exporter, saved) = (host.exporter(&self.to)?, load(&self.transform_graph)?);
        let served = without(saved.clone(), &self.without)?;
        add_export(&saved, &served, &self.transform_graph, &*exporter)?;
        tell(&format!("exported {} to {}", self.transform_graph.display(), self.to));
        Ok(())
    }
}
