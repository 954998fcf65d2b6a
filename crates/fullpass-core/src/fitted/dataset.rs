//! Outputs that need a whole dataset.

use super::FittedTransform;
use crate::{Result, bail};

impl FittedTransform {
    /// Fails if an output needs a whole dataset, so that `what`, which works row by row, cannot
    /// give it.
    pub fn require_row_wise(&self, what: &str) -> Result<()> {
        let mut outputs = self.outputs().iter().zip(self.output_nodes());
        match outputs.find(|(_, node)| node.depth() > 0) {
            Some((output, _)) => {
                let name = &output.field.name;
                bail!(Usage, "output '{name}' needs a whole dataset, so {what} cannot give it")
            }
            None => Ok(()),
        }
    }
}
