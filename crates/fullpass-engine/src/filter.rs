//! Dropping the rows that fail some conditions, before anything else is computed from them.

use std::slice;
use std::sync::Arc;

use fullpass_core::{Batch, Error, Field, Node, Program, Result};

use crate::MemoryLimit;
use crate::reading::Rows;

/// The conditions in front of a program.
pub struct Filter {
    /// Each runs only on the rows that those before it keep, so it cannot fail on others.
    conditions: Vec<Program>,
    /// The columns that they and the program read, in order of name.
    pub inputs: Arc<[Field]>,
}

/// The rows of a piece that a [`Filter`] keeps.
pub struct Kept {
    pub rows: Rows,
    /// Where each was in the piece, if any row was dropped.
    positions: Option<Vec<usize>>,
}

impl Filter {
    /// Keeps every row for `program`.
    pub fn none(program: &Program) -> Self {
        Self { conditions: Vec::new(), inputs: program.inputs().into() }
    }

    pub fn new(conditions: &[Node], program: &Program) -> Result<Self> {
        let conditions = conditions.iter().map(|node| Program::compile(slice::from_ref(node)));
        let conditions = conditions.collect::<Result<Vec<_>>>()?;
        let programs = conditions.iter().chain([program]);
        let mut inputs: Vec<Field> = programs.flat_map(Program::inputs).cloned().collect();
        inputs.sort_by(|a, b| a.name.cmp(&b.name));
        inputs.dedup();
        Ok(Self { conditions, inputs: inputs.into() })
    }

    /// The bytes that the conditions' constants occupy.
    pub fn memory(&self) -> usize {
        self.conditions.iter().map(Program::memory).sum()
    }

    pub fn apply(&self, rows: &Rows) -> Result<Kept> {
        let mut kept = Kept { rows: rows.clone(), positions: None };
        for condition in &self.conditions {
            let chosen = meeting(condition, &kept.rows).map_err(|error| kept.trace_back(error))?;
            if chosen.len() < kept.rows.count() {
                let take = |field: &Field| kept.rows.column(&field.name).take_rows(&chosen);
                let columns = self.inputs.iter().map(take).collect();
                kept = Kept {
                    rows: Rows::new(Batch { rows: chosen.len(), columns }, self.inputs.clone()),
                    positions: Some(chosen.iter().map(|&row| kept.position(row)).collect()),
                };
            }
        }
        Ok(kept)
    }
}

/// The positions of the `rows` in which `condition` is true, and not null.
fn meeting(condition: &Program, rows: &Rows) -> Result<Vec<usize>> {
    let mut workspace = MemoryLimit::of_machine().workspace();
    let input = |at: usize| &condition.inputs()[at].name;
    let flags = condition.run(&mut workspace, rows.count(), |at| rows.column(input(at)))?.next();
    let flags = flags.expect("a condition has one output");
    let is_met = |&row: &usize| flags.slice::<bool>()[row] && !flags.nulls.get(row);
    Ok((0..rows.count()).filter(is_met).collect())
}

impl Kept {
    /// Where `row` was in the piece.
    pub fn position(&self, row: usize) -> usize {
        self.positions.as_ref().map_or(row, |positions| positions[row])
    }

    /// Whether no row was dropped, so that none was copied.
    pub fn is_all(&self) -> bool {
        self.positions.is_none()
    }

    /// Has an error that names one of these rows name it as a row of the piece.
    pub fn trace_back(&self, error: Error) -> Error {
        match error.record().map(|record| record as usize - 1) {
            Some(row) if row < self.rows.count() => error.without_row().at_row(self.position(row)),
            _ => error,
        }
    }
}
