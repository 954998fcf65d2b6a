//! The parts of the data that can be read in any order, and what is done to their rows.

use std::sync::Arc;

use fullpass_core::{Batch, Error, Field, FittedTransform, Result, Tensor};
use fullpass_io::{Input, Pieces};

use super::{Batches, Nulls};
use crate::Dataset;
use crate::filter::Filter;
use crate::reading::Rows;
use crate::runner::Runner;
use crate::scan::located;

/// A row group, or a whole file that has none.
pub struct Part {
    /// The position of its file in the dataset.
    pub file: usize,
    input: Arc<dyn Input>,
    group: Option<usize>,
    /// How many records of the file come before it.
    first_record: u64,
}

impl Part {
    /// The parts of `data`, in order.
    pub fn all(data: &Dataset) -> Vec<Self> {
        let mut parts = Vec::new();
        for (file, input) in data.inputs.iter().enumerate() {
            let (groups, mut first_record) = (input.row_groups(), 0);
            if groups.is_empty() {
                parts.push(Self { file, input: input.clone(), group: None, first_record });
            }
            for (group, rows) in groups.into_iter().enumerate() {
                parts.push(Self { file, input: input.clone(), group: Some(group), first_record });
                first_record += rows;
            }
        }
        parts
    }

    pub fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        match self.group {
            Some(group) => self.input.read_row_group(fields, group),
            None => self.input.read(fields),
        }
    }

    /// Names the file and record of an error that arose after `records` of this part.
    pub fn locate(&self, error: Error, records: u64) -> Error {
        located(error.after_rows(self.first_record + records), &self.input)
    }
}

/// One piece of a part, transformed.
pub struct Transformed {
    /// How many records it was made from, some of which a filter may have dropped.
    pub records: usize,
    pub rows: Batch,
}

/// Some data, and the transform that its rows go through.
pub struct Source {
    /// In the order of the input.
    pub parts: Vec<Part>,
    filter: Filter,
    transform: FittedTransform,
    nulls: Nulls,
}

impl Source {
    pub fn new(transform: &FittedTransform, data: &Dataset, nulls: Nulls) -> Result<Self> {
        Batches::require_readable(transform)?;
        let filter = Filter::new(transform.filters(), transform.program())?;
        Ok(Self { parts: Part::all(data), filter, transform: transform.clone(), nulls })
    }

    /// The pieces of `part`, with the columns that are needed.
    pub fn read(&self, part: usize) -> Result<Pieces<Batch>> {
        self.parts[part].read(self.filter.inputs.clone())
    }

    /// A batch with the columns of the transform, and no rows.
    pub fn no_rows(&self) -> Batch {
        Batch::empty(self.transform.outputs().iter().map(|output| &output.field.ty))
    }

    /// Transforms a piece that was [read](Self::read).
    pub fn transform(&self, piece: Batch) -> Result<Transformed> {
        let records = piece.rows;
        let kept = self.filter.apply(&Rows::new(piece, self.filter.inputs.clone()))?;
        let own = |columns: &[&Tensor]| {
            for (output, column) in self.transform.outputs().iter().zip(columns) {
                self.nulls.check(&output.field, column)?;
            }
            Ok(columns.iter().copied().cloned().collect())
        };
        let processed = Runner::new(self.transform.program()).run(&kept.rows, own);
        let columns = processed.map_err(|error| kept.trace_back(error))?.item;
        Ok(Transformed { records, rows: Batch { rows: kept.rows.count(), columns } })
    }
}
