//! A program that many workers run, each over buffers that it has used before.

use std::sync::Mutex;

use fullpass_core::{Program, Result, Tensor, Workspace};

use crate::reading::{Rows, lock};
use crate::scan::Processed;

pub struct Runner<'a> {
    pub program: &'a Program,
    /// Fresh memory has to be zeroed by the system, which costs more than most kernels do.
    idle: Mutex<Vec<Workspace>>,
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, idle: Mutex::default() }
    }

    /// Runs the program on `rows`, and hands its outputs to `take`.
    pub fn run<T>(
        &self,
        rows: &Rows,
        take: impl FnOnce(&[&Tensor]) -> Result<T>,
    ) -> Result<Processed<T>> {
        let mut workspace = lock(&self.idle).pop().unwrap_or_default();
        let column = |input: usize| rows.column(&self.program.inputs()[input].name);
        let item =
            take(&self.program.run(&mut workspace, rows.count(), column)?.collect::<Vec<_>>())?;
        let memory = rows.memory() + workspace.memory();
        lock(&self.idle).push(workspace);
        Ok(Processed { item, rows: rows.count() as u64, memory })
    }
}
