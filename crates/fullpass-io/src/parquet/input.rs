//! A Parquet file as a source of rows.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use fullpass_core::{Batch, Field, Result, bail, lock};
use parquet::arrow::parquet_to_arrow_schema;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::Length;

use super::budget::Budget;
use super::column::{Column, ColumnReader};
use super::dictionaries::entry_lengths;
use super::file::{SharedFile, decoding};
use super::helped::map_helped;
use super::metadata;
use super::plan::{Extent, Stretch, plan};
use crate::arrow::{Chunks, Columns, decode_columns, survey_columns};
use crate::storage::Location;
use crate::{Input, InputFormat, Piece, Pieces, Survey};

/// One Parquet file. It is open only while it is being read.
pub struct ParquetInput {
    location: Location,
    name: String,
    footer: Arc<Footer>,
}

/// What the file says of itself.
struct Footer {
    size: u64,
    rows: u64,
    metadata: ParquetMetaData,
    flat: Columns,
    columns: Vec<Column>,
    /// Found when the file is first read.
    entry_lengths: OnceLock<Vec<i64>>,
}

impl ParquetInput {
    /// Reads the footer of the file at `location`.
    pub fn new(location: impl Into<Location>) -> Result<Self> {
        let location = location.into();
        let footer = Arc::new(Footer::read(&SharedFile::open(&location)?)?);
        Ok(Self { name: location.to_string(), location, footer })
    }

    fn all_groups(&self) -> Range<usize> {
        0..self.footer.metadata.num_row_groups()
    }

    fn read_groups(&self, groups: Range<usize>, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        let positions = self.footer.flat.find(&fields)?;
        self.pieces(groups, positions, move |rows, chunks| decode_columns(rows, chunks, &fields))
    }

    /// Pieces of `groups`, which `finish` makes from their number of rows and the columns at
    /// `positions`.
    fn pieces<T: 'static>(
        &self,
        groups: Range<usize>,
        positions: Vec<usize>,
        finish: impl Fn(usize, Vec<Chunks<'_>>) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Pieces<T>> {
        let (file, footer) = (SharedFile::open(&self.location)?, self.footer.clone());
        if file.len() != footer.size {
            bail!(Data, "the file changed while it was being read");
        }
        let lengths = footer.entry_lengths(&file)?;
        let extent = |group| (group, Extent::of(footer.metadata.row_group(group), lengths));
        let stretches = plan(groups.map(extent));
        let scan = Arc::new(Scan { file, footer, positions, finish: Box::new(finish) });
        let mut rows_before = 0;
        let pieces = stretches.into_iter().flat_map({
            let scan = scan.clone();
            move |stretch| match stretch {
                Stretch::Whole(groups) => scan.clone().whole(groups),
                Stretch::Streamed { group, piece_rows } => scan.clone().streamed(group, piece_rows),
            }
        });
        Ok(Box::new(pieces.map(move |part| {
            let (rows, decode) = part?;
            let start = scan.footer.bytes_of(rows_before);
            rows_before += rows as u64;
            Ok(Piece { size: scan.footer.bytes_of(rows_before) - start, decode })
        })))
    }
}

impl Input for ParquetInput {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn interpretation(&self) -> Option<String> {
        Some("parquet".into())
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn format(&self) -> InputFormat {
        InputFormat::Parquet
    }

    fn size(&self) -> u64 {
        self.footer.size
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_groups(self.all_groups(), fields)
    }

    fn row_groups(&self) -> Vec<u64> {
        self.all_groups().map(|group| self.footer.rows_in(group) as u64).collect()
    }

    fn read_row_group(&self, fields: Arc<[Field]>, group: usize) -> Result<Pieces<Batch>> {
        self.read_groups(group..group + 1, fields)
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        let (footer, all) = (self.footer.clone(), (0..self.footer.flat.len()).collect());
        self.pieces(self.all_groups(), all, move |rows, chunks| {
            survey_columns(rows, chunks, &footer.flat)
        })
    }

    fn sample(&self) -> Result<Survey> {
        Ok(self.footer.flat.survey(self.footer.rows))
    }
}

impl Footer {
    fn read(file: &SharedFile) -> Result<Self> {
        let (metadata, rows) = metadata::read(file)?;
        let about = metadata.file_metadata();
        let schema =
            decoding(|| parquet_to_arrow_schema(about.schema_descr(), about.key_value_metadata()))?;
        let flat = Columns::of(&schema);
        let columns = decoding(|| Column::all(about.schema_descr(), schema.fields(), &flat))?;
        Ok(Self { size: file.len(), rows, metadata, flat, columns, entry_lengths: OnceLock::new() })
    }

    fn entry_lengths(&self, file: &SharedFile) -> Result<&[i64]> {
        if let Some(known) = self.entry_lengths.get() {
            return Ok(known);
        }
        let found = entry_lengths(file, &self.metadata)?;
        Ok(self.entry_lengths.get_or_init(|| found))
    }

    fn rows_in(&self, group: usize) -> usize {
        self.metadata.row_group(group).num_rows() as usize
    }

    /// The share of the file's size that stands for its first `rows` rows.
    fn bytes_of(&self, rows: u64) -> u64 {
        (u128::from(self.size) * u128::from(rows) / u128::from(self.rows.max(1))) as u64
    }
}

/// One reading of some columns of a file.
struct Scan<T> {
    file: SharedFile,
    footer: Arc<Footer>,
    positions: Vec<usize>,
    finish: Finish<T>,
}

type Finish<T> = Box<dyn Fn(usize, Vec<Chunks<'_>>) -> Result<T> + Send + Sync>;
type Decode<T> = Box<dyn FnOnce() -> Result<T> + Send>;
/// Pieces, each with its number of rows.
type Parts<T> = Box<dyn Iterator<Item = Result<(usize, Decode<T>)>> + Send>;

impl<T: 'static> Scan<T> {
    fn open(
        &self,
        file: &SharedFile,
        position: usize,
        group: usize,
        step: usize,
        budget: &Arc<Budget>,
    ) -> Result<ColumnReader> {
        self.footer.columns[position].open(file, &self.footer.metadata, group, step, budget)
    }

    /// One piece, all of whose work is left to its `decode`.
    fn whole(self: Arc<Self>, groups: Range<usize>) -> Parts<T> {
        let groups: Vec<usize> = groups.filter(|&group| self.footer.rows_in(group) > 0).collect();
        let rows = groups.iter().map(|&group| self.footer.rows_in(group)).sum();
        let decode: Decode<T> = Box::new(move || {
            let (scan, Footer { metadata, columns, .. }) = (&*self, &*self.footer);
            let file = &scan.file.preloading(groups.iter().flat_map(|&group| {
                let chunks = move |&at: &usize| columns[at].chunks(metadata.row_group(group));
                scan.positions.iter().flat_map(chunks)
            }))?;
            let budget = &Arc::default();
            let chunks = |&position: &usize| -> Chunks<'_> {
                Box::new(groups.iter().map(move |&group| {
                    scan.open(file, position, group, scan.footer.rows_in(group), budget)?.read()
                }))
            };
            (scan.finish)(rows, scan.positions.iter().map(chunks).collect())
        });
        Box::new((rows > 0).then_some(Ok((rows, decode))).into_iter())
    }

    /// Pages can only be read in order, so each step decodes its columns, side by side.
    fn streamed(self: Arc<Self>, group: usize, step: usize) -> Parts<T> {
        let readers: Arc<[Mutex<Option<ColumnReader>>]> =
            self.positions.iter().map(|_| Mutex::default()).collect();
        let (total, budget) =
            (self.footer.rows_in(group), Arc::new(Budget::streaming(readers.len())));
        Box::new((0..total).step_by(step).map(move |start| {
            budget.renew();
            let (scan, readers, budget) = (self.clone(), readers.clone(), budget.clone());
            let arrays = map_helped(readers.len(), move |at| match &mut *lock(&readers[at]) {
                Some(reader) => reader.read(),
                unopened => {
                    let reader = scan.open(&scan.file, scan.positions[at], group, step, &budget)?;
                    unopened.insert(reader).read()
                }
            });
            let (scan, rows) = (self.clone(), step.min(total - start));
            let chunks = |array| -> Chunks<'static> { Box::new(std::iter::once(array)) };
            let decode = move || (scan.finish)(rows, arrays.into_iter().map(chunks).collect());
            Ok((rows, Box::new(decode) as Decode<T>))
        }))
    }
}
