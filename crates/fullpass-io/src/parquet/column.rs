//! Decodes one column of one row group.
//!
//! The library's Arrow reader is shown a file of that column alone. So columns decode on separate
//! threads, at a cost that does not grow with their number, and each row group's text arrives in
//! the form it was stored in. Its buffers are then moved into tensors, not copied.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use fullpass_core::Result;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::{SchemaDescriptor, Type};

use super::budget::Budget;
use super::file::{SharedFile, damaged, decoding};
use super::pages::Pages;
use super::plan::width;
use crate::arrow::{self, item_field};

/// One leaf of a file's schema.
pub struct Column {
    flat: arrow::Column,
    /// The top-level field that it lies in, and a schema of that alone.
    root: FieldRef,
    schema: Arc<SchemaDescriptor>,
    /// The index, among the file's leaves, of that field's first.
    first_leaf: usize,
    /// The leaves of that field to read: its own or, as the library requires, all of a map's.
    leaves: Range<usize>,
}

impl Column {
    /// The columns of a file, given what they are to Arrow.
    pub fn all(
        schema: &SchemaDescriptor,
        fields: &Fields,
        columns: &[arrow::Column],
    ) -> Result<Vec<Self>, ParquetError> {
        let (mut all, mut groups) = (Vec::new(), columns.chunk_by(|a, b| a.root == b.root));
        for root in schema.root_schema().get_fields() {
            let alone = Type::group_type_builder("schema").with_fields(vec![root.clone()]);
            let schema = Arc::new(SchemaDescriptor::new(Arc::new(alone.build()?)));
            // Arrow has no field for a group with nothing in it.
            if schema.num_columns() == 0 {
                continue;
            }
            let Some(own) = groups.next().filter(|own| own.len() == schema.num_columns()) else {
                return Err(ParquetError::General(format!("'{}' is malformed", root.name())));
            };
            let first_leaf = all.len();
            for together in own.chunk_by(arrow::Column::shares_map_with) {
                let start = all.len() - first_leaf;
                all.extend(together.iter().map(|flat| Self {
                    flat: flat.clone(),
                    root: fields[flat.root].clone(),
                    schema: schema.clone(),
                    first_leaf,
                    leaves: start..start + together.len(),
                }));
            }
        }
        Ok(all)
    }

    /// The chunk in `group` of each leaf that is read.
    pub fn chunks<'a>(&self, group: &'a RowGroupMetaData) -> &'a [ColumnChunkMetaData] {
        &group.columns()[self.first_leaf..][self.leaves.clone()]
    }

    /// Starts to read row group `group`, `step` rows at a time.
    pub fn open(
        &self,
        file: &SharedFile,
        metadata: &ParquetMetaData,
        group: usize,
        step: usize,
        budget: &Arc<Budget>,
    ) -> Result<ColumnReader> {
        let group = metadata.row_group(group);
        let hint = Fields::from(vec![cheapest(&self.root, self.chunks(group))]);
        let row_bytes = self.chunks(group).iter().map(|chunk| width(chunk.column_descr())).sum();
        let chunks = &group.columns()[self.first_leaf..];
        let source = Source { file, metadata, group, chunks, step, budget };
        let mask = ProjectionMask::leaves(&self.schema, self.leaves.clone());
        let batches = decoding(|| {
            let levels = parquet_to_arrow_field_levels(&self.schema, mask, Some(&hint))?;
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &source, step, None)
        })?;
        let (flat, budget) = (self.flat.clone(), budget.clone());
        Ok(ColumnReader { flat, batches, step, rows_left: source.num_rows(), row_bytes, budget })
    }
}

/// One column of one row group, part read.
pub struct ColumnReader {
    flat: arrow::Column,
    batches: ParquetRecordBatchReader,
    step: usize,
    rows_left: usize,
    /// What even a null takes.
    row_bytes: usize,
    budget: Arc<Budget>,
}

impl ColumnReader {
    /// The next rows, of which there must be some.
    pub fn read(&mut self) -> Result<ArrayRef> {
        let rows = self.step.min(self.rows_left);
        self.rows_left -= rows;
        self.budget.charge(0, rows.saturating_mul(self.row_bytes))?;
        let mut next = || decoding(|| self.batches.next().transpose());
        match next()? {
            Some(batch)
                if batch.num_rows() == rows && (self.rows_left > 0 || next()?.is_none()) =>
            {
                self.flat.within(batch.column(0))
            }
            _ => Err(damaged("a row group does not have the number of rows that it declares")),
        }
    }
}

pub fn is_code(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
}

/// Whether every page holds codes. Asked for codes that it lacks, the library would hash strings.
fn is_coded(chunk: &ColumnChunkMetaData) -> bool {
    match chunk.page_encoding_stats_mask() {
        Some(data_pages) => data_pages.encodings().all(is_code),
        None => chunk.encodings().any(is_code),
    }
}

/// The form of `field` that takes the least work to decode and to turn into a tensor, given
/// the chunks that will be read of it.
fn cheapest(field: &Field, chunks: &[ColumnChunkMetaData]) -> Field {
    let text = |values| match chunks.iter().all(is_coded) {
        true => DataType::Dictionary(Box::new(DataType::UInt32), Box::new(values)),
        false => values,
    };
    let with_type = |data_type| field.clone().with_data_type(data_type);
    with_type(match field.data_type() {
        DataType::Dictionary(_, values) => return cheapest(&with_type(*values.clone()), chunks),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => text(DataType::LargeUtf8),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => {
            text(DataType::LargeBinary)
        }
        // In nanoseconds, the years 1 and 9999 that warehouses use as markers would overflow.
        DataType::Timestamp(..) if chunks.iter().any(|c| c.column_type() == Physical::INT96) => {
            DataType::Timestamp(TimeUnit::Microsecond, None)
        }
        DataType::Struct(fields) => {
            DataType::Struct(fields.iter().map(|field| cheapest(field, chunks)).collect())
        }
        DataType::Map(entries, is_sorted) => {
            DataType::Map(Arc::new(cheapest(entries, chunks)), *is_sorted)
        }
        other => match item_field(other) {
            Some(item) => DataType::LargeList(Arc::new(cheapest(item, chunks))),
            None => other.clone(),
        },
    })
}

/// The pages of one column in one row group.
struct Source<'a> {
    file: &'a SharedFile,
    metadata: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    /// The chunks from the top-level field's first leaf on.
    chunks: &'a [ColumnChunkMetaData],
    step: usize,
    budget: &'a Arc<Budget>,
}

impl RowGroups for Source<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let (rows, budget) = ((self.num_rows(), self.step), self.budget.clone());
        let pages = Pages::new(self.file, &self.chunks[leaf], rows, budget)?;
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}
