//! Many small files taken as one batch, so that they do not make as many small row groups.

use std::ops::Range;
use std::sync::Arc;

use fullpass_core::{Error, Result};
use fullpass_io::{Input, Pieces};

use crate::reading::Rows;
use crate::scan::located;

/// A batch is closed once it has this many rows.
const ENOUGH_ROWS: usize = 1 << 16;

/// Reads the `files` among `inputs` on this thread, and hands their rows to `take` in few batches.
/// Any error names its file and its record there.
pub fn read(
    inputs: &[Arc<dyn Input>],
    files: Range<usize>,
    open: impl Fn(usize) -> Result<Pieces<Rows>>,
    mut take: impl FnMut(&Rows) -> Result<()>,
) -> Result<()> {
    let mut held = Held::default();
    for file in files {
        let (input, mut before) = (&inputs[file], 0);
        for piece in open(file).map_err(|error| located(error, input))? {
            // A file of several pieces is small only while it is compressed.
            if before > 0 || held.rows >= ENOUGH_ROWS {
                std::mem::take(&mut held).release(&mut take)?;
            }
            let rows = piece.and_then(|piece| (piece.decode)());
            let rows = rows.map_err(|error| located(error.after_rows(before as u64), input))?;
            held.origins.push(Origin { input, before, start: held.rows });
            before += rows.count();
            held.rows += rows.count();
            held.parts.push(rows);
        }
    }
    held.release(&mut take)
}

#[derive(Default)]
struct Held<'a> {
    parts: Vec<Rows>,
    origins: Vec<Origin<'a>>,
    rows: usize,
}

struct Origin<'a> {
    input: &'a Arc<dyn Input>,
    /// How many rows come before the part in its file, and in the batch.
    before: usize,
    start: usize,
}

impl Held<'_> {
    fn release(self, take: &mut impl FnMut(&Rows) -> Result<()>) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        take(&Rows::concat(&self.parts)?).map_err(|error| self.trace_back(error))
    }

    fn trace_back(&self, error: Error) -> Error {
        let Some(row) = error.record().map(|record| record as usize - 1) else { return error };
        let origin = &self.origins[self.origins.partition_point(|origin| origin.start <= row) - 1];
        located(error.without_row().at_row(origin.before + row - origin.start), origin.input)
    }
}
