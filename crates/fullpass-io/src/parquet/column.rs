//! Decodes one column of one row group.
//!
//! The library's Arrow reader is shown a file of that column alone. So columns decode on separate
//! threads, at a cost that does not grow with their number, and each row group's text arrives in
//! the form it was stored in. Its buffers are then moved into tensors, not copied.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, Fields};
use fullpass_core::Result;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::Encoding;
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{SchemaDescriptor, Type};

use super::file::{SharedFile, damaged, decoding};
use crate::arrow::item_field;

/// A top-level column of a file.
pub struct Column {
    field: Field,
    /// A schema of this column alone.
    schema: SchemaDescriptor,
    /// The index, among the file's leaves, of this column's first.
    first_leaf: usize,
}

impl Column {
    /// The columns of a file, given what they are to Arrow.
    pub fn all(schema: &SchemaDescriptor, fields: &Fields) -> Result<Vec<Self>, ParquetError> {
        let (mut columns, mut first_leaf) = (Vec::new(), 0);
        for root in schema.root_schema().get_fields() {
            let alone = Type::group_type_builder("schema").with_fields(vec![root.clone()]);
            let schema = SchemaDescriptor::new(Arc::new(alone.build()?));
            let leaves = schema.num_columns();
            // Arrow has no field for a group with nothing in it.
            if let Some(field) = fields.get(columns.len()).filter(|_| leaves > 0) {
                columns.push(Self { field: field.as_ref().clone(), schema, first_leaf });
            }
            first_leaf += leaves;
        }
        Ok(columns)
    }

    /// The chunk of each of its leaves in `group`.
    pub fn chunks<'a>(&self, group: &'a RowGroupMetaData) -> &'a [ColumnChunkMetaData] {
        &group.columns()[self.first_leaf..][..self.schema.num_columns()]
    }

    /// Starts to read row group `group`, `step` rows at a time.
    pub fn open(
        &self,
        file: &SharedFile,
        metadata: &ParquetMetaData,
        group: usize,
        step: usize,
    ) -> Result<ColumnReader> {
        let group = metadata.row_group(group);
        let chunks = self.chunks(group);
        let hint = Fields::from(vec![cheapest(&self.field, is_coded(&chunks[0]))]);
        let source = Source { file, metadata, group, chunks };
        let batches = decoding(|| {
            let levels =
                parquet_to_arrow_field_levels(&self.schema, ProjectionMask::all(), Some(&hint))?;
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &source, step, None)
        })?;
        Ok(ColumnReader { batches, step, rows_left: source.num_rows() })
    }
}

/// One column of one row group, part read.
pub struct ColumnReader {
    batches: ParquetRecordBatchReader,
    step: usize,
    rows_left: usize,
}

impl ColumnReader {
    /// The next rows, of which there must be some.
    pub fn read(&mut self) -> Result<ArrayRef> {
        let rows = self.step.min(self.rows_left);
        self.rows_left -= rows;
        let mut next = || decoding(|| self.batches.next().transpose());
        match next()? {
            Some(batch)
                if batch.num_rows() == rows && (self.rows_left > 0 || next()?.is_none()) =>
            {
                Ok(batch.column(0).clone())
            }
            _ => Err(damaged("a row group does not have the number of rows that it declares")),
        }
    }
}

/// Whether every page holds codes. Asked for codes that it lacks, the library would hash strings.
fn is_coded(chunk: &ColumnChunkMetaData) -> bool {
    let is_code =
        |encoding| matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
    match chunk.page_encoding_stats_mask() {
        Some(data_pages) => data_pages.encodings().all(is_code),
        None => chunk.encodings().any(is_code),
    }
}

/// The form of `field` that takes the least work to decode and to turn into a tensor.
fn cheapest(field: &Field, is_coded: bool) -> Field {
    let text = |values| match is_coded {
        true => DataType::Dictionary(Box::new(DataType::UInt32), Box::new(values)),
        false => values,
    };
    let with_type = |data_type| field.clone().with_data_type(data_type);
    with_type(match field.data_type() {
        DataType::Dictionary(_, values) => return cheapest(&with_type(*values.clone()), is_coded),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => text(DataType::LargeUtf8),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => {
            text(DataType::LargeBinary)
        }
        other => match item_field(other) {
            Some(item) => DataType::LargeList(Arc::new(cheapest(item, is_coded))),
            None => other.clone(),
        },
    })
}

/// The pages of one column in one row group.
struct Source<'a> {
    file: &'a SharedFile,
    metadata: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    chunks: &'a [ColumnChunkMetaData],
}

impl RowGroups for Source<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let file = Arc::new(self.file.for_chunk(&self.chunks[leaf]));
        let pages = SerializedPageReader::new(file, &self.chunks[leaf], self.num_rows(), None)?;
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
