//! How many rows each piece of the data gives, so that they can be shared out and skipped unread.

use std::sync::Arc;

use fullpass_core::{Batch, Error, FittedTransform, Program, Result, error};
use fullpass_io::{Piece, Pieces};
use serde::{Deserialize, Serialize};

use super::Batches;
use super::source::{Part, Source};
use crate::filter::Filter;
use crate::reading::Rows;
use crate::scan::{Processed, Scan};
use crate::{Dataset, Engine};

/// The size of every piece of every part of a dataset. It is cheap to clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowCounts(Arc<Vec<Vec<PieceCount>>>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PieceCount {
    pub records: u64,
    /// Those of them that a filter keeps.
    pub rows: u64,
}

impl RowCounts {
    /// The rows of one epoch.
    pub fn total(&self) -> u64 {
        (0..self.0.len()).map(|part| self.rows(part)).sum()
    }

    pub(super) fn rows(&self, part: usize) -> u64 {
        self.pieces(part).iter().map(|piece| piece.rows).sum()
    }

    pub(super) fn pieces(&self, part: usize) -> &[PieceCount] {
        &self.0[part]
    }

    pub(super) fn check(&self, source: &Source) -> Result<()> {
        if self.0.len() == source.parts.len() { Ok(()) } else { Err(miscounted()) }
    }
}

pub(super) fn miscounted() -> Error {
    error!(Data, "the data has changed since its rows were counted; read it again")
}

impl Engine {
    /// Counts the rows that `transform` gives of `data`. It decodes only the columns that filters
    /// need, so of a Parquet file it seldom reads more than the footer.
    #[doc(hidden)]
    pub fn count_rows(&self, transform: &FittedTransform, data: &Dataset) -> Result<RowCounts> {
        Batches::require_readable(transform)?;
        let filter = Filter::new(transform.filters(), &Program::compile(&[])?)?;
        let scan = CountScan { parts: Part::all(data).into(), filter };
        let mut counts = vec![Vec::new(); scan.parts.len()];
        self.scan("counting rows", &data.inputs, &scan, |pieces| {
            pieces.into_iter().for_each(|(part, count)| counts[part].push(count));
            Ok(())
        })?;
        Ok(RowCounts(Arc::new(counts)))
    }
}

/// Each piece goes with the position of its part.
struct CountScan {
    parts: Arc<[Part]>,
    filter: Filter,
}

impl Scan for CountScan {
    type Piece = (usize, Batch);
    type Item = (usize, PieceCount);
    type Sink = Vec<Self::Item>;
    type Done = Vec<Self::Item>;

    fn open(&self, file: usize) -> Result<Pieces<Self::Piece>> {
        let (parts, fields) = (self.parts.clone(), self.filter.inputs.clone());
        let first_of = |file| parts.partition_point(|part| part.file < file);
        Ok(Box::new((first_of(file)..first_of(file + 1)).flat_map(move |part| {
            let pieces = parts[part].read(fields.clone());
            let pieces = pieces.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
            pieces.map(move |piece| {
                let Piece { size, decode } = piece?;
                Ok(Piece { size, decode: Box::new(move || Ok((part, decode()?))) })
            })
        })))
    }

    fn process(&self, (part, piece): Self::Piece) -> Result<Processed<Self::Item>> {
        let (records, memory) = (piece.rows as u64, piece.memory());
        let kept = self.filter.apply(&Rows::new(piece, self.filter.inputs.clone()))?;
        let count = PieceCount { records, rows: kept.rows.count() as u64 };
        Ok(Processed { item: (part, count), rows: records, memory })
    }

    fn begin(&self, _: usize) -> Result<Self::Sink> {
        Ok(Vec::new())
    }

    fn consume(&self, counts: &mut Self::Sink, count: Self::Item) -> Result<()> {
        counts.push(count);
        Ok(())
    }

    fn end(&self, counts: Self::Sink) -> Result<Self::Done> {
        Ok(counts)
    }
}
