//! An Arrow IPC file or stream as a source of rows.

use std::sync::Arc;

use arrow_array::RecordBatch;
use fullpass_core::{Batch, Field, Result, bail};

use super::messages::{Batches, Encoded};
use crate::arrow::{Chunks, Column, Columns, decode_columns, survey_columns};
use crate::storage::Location;
use crate::{Input, InputFormat, Piece, Pieces, Survey};

/// Batches are joined until they have this many rows or bytes.
const PIECE_ROWS: usize = 1 << 16;
const PIECE_BYTES: usize = 8 << 20;
/// Batches of more than so many pieces' worth are decoded first, and then cut.
const LARGE: usize = 4;

/// One IPC file or stream. It is open only while it is being read.
pub struct ArrowInput {
    location: Location,
    name: String,
    size: u64,
    open: fn(&Location) -> Result<Batches>,
    columns: Columns,
}

impl ArrowInput {
    /// Reads the schema of the file at `location`, which `is_stream` or else has a footer.
    pub fn new(location: &Location, is_stream: bool) -> Result<Self> {
        let open = if is_stream { Batches::of_stream } else { Batches::of_file };
        let columns = Columns::of(&open(location)?.schema);
        let (name, size) = (location.to_string(), location.metadata()?.size);
        Ok(Self { location: location.clone(), name, size, open, columns })
    }

    /// Pieces that `finish` makes from their number of rows and the arrays of `columns`.
    fn pieces<T: 'static>(
        &self,
        columns: Vec<Column>,
        finish: impl Fn(usize, Vec<Chunks<'_>>) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Pieces<T>> {
        let mut batches = (self.open)(&self.location)?;
        if Columns::of(&batches.schema) != self.columns {
            bail!(Data, "the file changed while it was being read");
        }
        let mut roots: Vec<usize> = columns.iter().map(|column| column.root).collect();
        roots.sort_unstable();
        roots.dedup();
        let scan = Arc::new(Scan { columns, roots, finish: Box::new(finish) });
        let mut has_failed = false;
        let runs = std::iter::from_fn(move || {
            let pieces = (!has_failed).then(|| scan.next_pieces(&mut batches).transpose())??;
            has_failed = pieces.is_err();
            Some(pieces.unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))))
        });
        Ok(Box::new(runs.flatten()))
    }
}

impl Input for ArrowInput {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn format(&self) -> InputFormat {
        InputFormat::Arrow
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn interpretation(&self) -> Option<String> {
        Some("arrow".into())
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        let columns = self.columns.find(&fields)?.into_iter().map(|at| self.columns[at].clone());
        self.pieces(columns.collect(), move |rows, chunks| decode_columns(rows, chunks, &fields))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        let columns = self.columns.clone();
        self.pieces(columns.to_vec(), move |rows, chunks| survey_columns(rows, chunks, &columns))
    }

    fn sample(&self) -> Result<Survey> {
        // Only reading it all would count the rows, and the types are known without.
        Ok(self.columns.survey(0))
    }
}

/// One reading of some columns of a file.
struct Scan<T> {
    columns: Vec<Column>,
    /// The top-level columns that they lie in, which are all that is decoded.
    roots: Vec<usize>,
    finish: Finish<T>,
}

type Finish<T> = Box<dyn Fn(usize, Vec<Chunks<'_>>) -> Result<T> + Send + Sync>;

impl<T: 'static> Scan<T> {
    fn next_pieces(self: &Arc<Self>, batches: &mut Batches) -> Result<Option<Pieces<T>>> {
        let (mut run, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows == 0 || rows < PIECE_ROWS && bytes < PIECE_BYTES {
            let Some(batch) = batches.next_batch()? else { break };
            (rows, bytes) = (rows + batch.rows, bytes + batch.bytes);
            run.extend((batch.rows > 0).then_some(batch));
        }
        let (scan, size) = (self.clone(), batches.progress());
        let count = (rows / PIECE_ROWS).max(bytes / PIECE_BYTES);
        if run.is_empty() {
            return Ok(None);
        } else if count <= LARGE {
            let decode = Box::new(move || scan.finish(&scan.decode(&run)?));
            return Ok(Some(Box::new(std::iter::once(Ok(Piece { size, decode })))));
        }
        let step = rows.div_ceil(count);
        let slices = self.decode(&run)?.into_iter().flat_map(move |batch| {
            let starts = (0..batch.num_rows()).step_by(step);
            starts.map(move |start| batch.slice(start, step.min(batch.num_rows() - start)))
        });
        Ok(Some(Box::new(slices.map(move |slice| {
            let share = u128::from(size) * slice.num_rows() as u128 / rows as u128;
            let scan = scan.clone();
            Ok(Piece { size: share as u64, decode: Box::new(move || scan.finish(&[slice])) })
        }))))
    }

    fn decode(&self, run: &[Encoded]) -> Result<Vec<RecordBatch>> {
        run.iter().map(|batch| batch.decode(&self.roots)).collect()
    }

    fn finish(&self, batches: &[RecordBatch]) -> Result<T> {
        let chunks = self.columns.iter().map(|column| -> Chunks<'_> {
            let root = self.roots.partition_point(|&root| root < column.root);
            Box::new(batches.iter().map(move |batch| column.within(batch.column(root))))
        });
        (self.finish)(batches.iter().map(RecordBatch::num_rows).sum(), chunks.collect())
    }
}
