//! Raw columns beside the outputs.

use super::FittedTransform;
use crate::{Pipeline, Result, bail};

impl FittedTransform {
    /// The same transform, giving the outputs of `columns`, which needs no fit, after its own.
    #[doc(hidden)]
    pub fn with_passthrough(&self, columns: &Pipeline) -> Result<Self> {
        if columns.outputs.is_empty() {
            return Ok(self.clone());
        }
        refuse_groups(self.is_grouped(), columns)?;
        refuse_clashes(self.outputs().iter().map(|output| &*output.field.name), columns)?;
        let mut parts = self.0.parts.clone();
        for column in &columns.outputs {
            parts.outputs.push(column.describe()?);
            parts.nodes.push(column.node.clone());
        }
        Self::compile(parts)
    }
}

impl Pipeline {
    /// Refuses now the `columns` that [`FittedTransform::with_passthrough`] would after the fit.
    #[doc(hidden)]
    pub fn check_passthrough(&self, columns: &Self) -> Result<()> {
        refuse_groups(self.outputs.iter().any(|output| output.node.grain().is_grouped()), columns)?;
        refuse_clashes(self.outputs.iter().map(|output| &*output.name), columns)
    }
}

fn refuse_groups(is_grouped: bool, columns: &Pipeline) -> Result<()> {
    match columns.outputs.first().filter(|_| is_grouped) {
        Some(column) => bail!(
            Usage,
            "--passthrough cannot give '{}', since the outputs have one row for each group; \
             return it as a key, or as the group's first value",
            column.name
        ),
        None => Ok(()),
    }
}

fn refuse_clashes<'a>(
    mut outputs: impl Iterator<Item = &'a str>,
    columns: &Pipeline,
) -> Result<()> {
    // A sparse output is several columns, each named for it before a dollar sign.
    let is_taken = |output: &&str| {
        let feature = output.split_once("$sparse_").map_or(*output, |(feature, _)| feature);
        columns.outputs.iter().any(|column| column.name == *output || column.name == feature)
    };
    match outputs.find(is_taken) {
        Some(name) => bail!(
            Usage,
            "'{name}' is both an output and a --passthrough column; rename the output or leave \
             the column out"
        ),
        None => Ok(()),
    }
}
