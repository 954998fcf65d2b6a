//! Taking the statistics of each piece as a scan transforms it.

use std::slice;
use std::sync::Arc;

use fullpass_core::{Batch, ErrorKind, Field, Result, Tensor, UnknownTokens, Value, error};
use fullpass_io::{Input, Pieces};

use super::subjects::Subject;
use super::tally::{ColumnTally, PackedTally, Tally};
use crate::filter::Kept;
use crate::reading::{Afterwards, Reading, Rows};
use crate::runner::Runner;
use crate::scan::Processed;

/// What one scan observes. Its tallies hold the raw columns, and then the outputs.
pub struct Observer<'a> {
    /// In order of name. There are none if the scan does not see the raw rows.
    pub(super) raw: &'a [Subject],
    pub(super) outputs: Option<(&'a [Subject], UnknownTokens)>,
    /// The columns that the scan's program reads.
    pub(super) inputs: Arc<[Field]>,
    pub(super) is_guess: bool,
}

impl Observer<'_> {
    /// The bytes that are held throughout.
    pub fn memory(&self) -> usize {
        self.outputs.as_ref().map_or(0, |(_, unknown)| unknown.memory())
    }

    /// The tally that the same observer in another process [packed](Tally::pack).
    pub fn unpack(&self, packed: PackedTally) -> Result<Tally> {
        let subjects = self.raw.iter().chain(self.outputs.iter().flat_map(|(outputs, _)| *outputs));
        let columns = subjects.zip(packed).map(|(subject, (bytes, unknown))| {
            let mut state = subject.start().state;
            state.restore_bytes(&bytes).map(|()| ColumnTally { state, unknown })
        });
        columns.collect::<Result<_>>().map(Tally)
    }

    /// The pieces of `input`, with every raw column that it has.
    pub fn open(&self, input: &Arc<dyn Input>) -> Result<Pieces<Rows>> {
        let open = |fields: &[Field]| {
            let reading = Reading::new(slice::from_ref(input), fields.to_vec(), self.is_guess, 0);
            reading.open(0, fields, Afterwards::Done)
        };
        if self.raw.is_empty() {
            return open(&self.inputs);
        }
        let mut fields: Vec<Field> = self.raw.iter().map(|raw| self.as_read(&raw.field)).collect();
        match open(&fields) {
            Err(error) if error.kind() == ErrorKind::Schema => {
                let is_there = |field: &Field| input.read([field.clone()].into()).is_ok();
                fields.retain(|field| self.is_needed(field) || is_there(field));
                open(&fields)
            }
            opened => opened,
        }
    }

    fn is_needed(&self, field: &Field) -> bool {
        self.inputs.binary_search_by(|input| input.name.cmp(&field.name)).is_ok()
    }

    /// A column that the transform does not need may be missing, whatever the schema says. So may
    /// a list that the transform takes to be empty when it is absent.
    fn as_read(&self, field: &Field) -> Field {
        let is_optional = field.ty.nullable || field.ty.is_ragged() || !self.is_needed(field);
        Field::new(&field.name, field.ty.with_nullable(is_optional))
    }

    /// Like [`Runner::run_kept`], for `rows` that [`open`](Self::open) gave. It adds them to `tally`.
    pub fn run<T>(
        &self,
        runner: &Runner<'_>,
        rows: &Rows,
        tally: &mut Tally,
        take: impl FnOnce(&Kept, &[&Tensor]) -> Result<T>,
    ) -> Result<Processed<T>> {
        let declared = self.as_declared(rows)?;
        let mut processed = runner.run_kept(&declared, |kept, outputs| {
            let taken = take(kept, outputs)?;
            let raw = self.raw.iter().map(|raw| match rows.find(&raw.field.name) {
                Some(column) => raw.start().with(column, [0; 2]),
                None => {
                    let nulls = std::iter::repeat_n(&Value::Null, rows.count());
                    let column = Tensor::from_rows(&raw.field.ty.with_nullable(true), nulls)?;
                    raw.start().with(&column, [0; 2])
                }
            });
            let mut columns = raw.collect::<Result<Vec<_>>>()?;
            if let Some((subjects, unknown)) = &self.outputs {
                let unknown =
                    unknown.count(kept.rows.count(), |name| kept.rows.column(name), outputs)?;
                for ((subject, output), unknown) in subjects.iter().zip(outputs).zip(unknown) {
                    columns.push(subject.start().with(output, unknown)?);
                }
            }
            tally.merge(Tally(columns)).map(|()| taken)
        })?;
        processed.memory += tally.memory();
        Ok(processed)
    }

    /// The columns that the program reads, as if they had been read by its own types.
    fn as_declared(&self, rows: &Rows) -> Result<Rows> {
        let has_gaps = |field: &Field| {
            let column = rows.column(&field.name);
            !field.ty.nullable && (column.absent.any() || column.nulls.any())
        };
        if !self.inputs.iter().any(has_gaps) {
            return Ok(rows.clone());
        }
        let columns = self.inputs.iter().map(|field| {
            let mut column = rows.column(&field.name).clone();
            if !field.ty.nullable {
                if let Some(null) = column.nulls.positions().next() {
                    let error = error!(Mismatch, "a value is required, but it is missing");
                    return Err(error
                        .in_column(&field.name)
                        .at_row(column.shape.row_of_element(null)));
                }
                column.absent.clear();
            }
            Ok(column)
        });
        let batch = Batch { rows: rows.count(), columns: columns.collect::<Result<_>>()? };
        Ok(Rows::new(batch, self.inputs.clone()))
    }
}
