//! Writes Parquet, one row group for each block.

use std::io;
use std::sync::Arc;

use arrow_schema::{FieldRef, Schema};
use fullpass_core::{Error, Output, Result, Tensor, Type, Values, error};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::arrow::{ArrowSchemaConverter, add_encoded_arrow_schema_to_metadata};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, TypePtr};

use super::numbers;
use crate::Encoder;
use crate::arrow::{arrow_schema, to_array};
use crate::storage::{Location, Writer};

/// The number of integers looked at to choose their encoding.
const SAMPLE: usize = 1024;

/// Writes Parquet files compressed with Snappy.
pub struct ParquetEncoder {
    schema: TypePtr,
    properties: Arc<WriterProperties>,
    columns: Vec<ColumnEncoder>,
}

/// One column of a row group, ready to be appended.
pub enum ColumnChunk {
    Numbers(numbers::Chunk),
    Other(ArrowColumnChunk),
}

/// A Parquet file being written.
pub struct ParquetShard {
    location: Location,
    writer: SerializedFileWriter<Writer>,
}

impl ParquetEncoder {
    /// An encoder for the columns `outputs`.
    pub fn new(outputs: &[Output]) -> Result<Self> {
        let schema = arrow_schema(outputs);
        let mut properties = properties().build();
        // Only the Arrow schema tells a reader which lists have a fixed length.
        add_encoded_arrow_schema_to_metadata(&schema, &mut properties);
        let columns = schema.fields().iter().zip(outputs);
        let columns = columns.map(|(field, output)| ColumnEncoder::new(field, output));
        Ok(Self {
            schema: parquet_schema(&schema).map_err(unencodable)?,
            properties: Arc::new(properties),
            columns: columns.collect::<Result<_, _>>().map_err(unencodable)?,
        })
    }
}

impl Encoder for ParquetEncoder {
    type Block = Vec<ColumnChunk>;
    type Shard = ParquetShard;

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Self::Block> {
        if rows == 0 {
            return Ok(Vec::new());
        }
        self.columns.iter().zip(columns).map(|(column, tensor)| column.encode(tensor)).collect()
    }

    fn create(&self, location: &Location) -> Result<Self::Shard> {
        let file = location.create()?;
        let writer = SerializedFileWriter::new(file, self.schema.clone(), self.properties.clone());
        let writer = writer.map_err(|cause| unwritable(location, cause))?;
        Ok(ParquetShard { location: location.clone(), writer })
    }

    fn append(&self, shard: &mut Self::Shard, block: Self::Block) -> Result<()> {
        if block.is_empty() {
            return Ok(());
        }
        let appended = shard.writer.next_row_group().and_then(|mut group| {
            block.into_iter().try_for_each(|chunk| match chunk {
                ColumnChunk::Numbers(chunk) => group.append_column(&chunk.pages, chunk.description),
                ColumnChunk::Other(chunk) => chunk.append_to_row_group(&mut group),
            })?;
            group.close()
        });
        appended.map(drop).map_err(|cause| unwritable(&shard.location, cause))
    }

    fn finish(&self, shard: Self::Shard) -> Result<()> {
        shard.writer.into_inner().map_err(|cause| unwritable(&shard.location, cause))?.finish()
    }
}

/// Encodes one column, with or without a dictionary as suits each block.
struct ColumnEncoder {
    field: FieldRef,
    ty: Type,
    leaf: ColumnDescPtr,
    /// Whether the declared ids are so few that a dictionary is sure to pay.
    has_few_ids: bool,
    with_dictionary: ArrowRowGroupWriterFactory,
    without_dictionary: ArrowRowGroupWriterFactory,
}

impl ColumnEncoder {
    fn new(field: &FieldRef, output: &Output) -> Result<Self, ParquetError> {
        let alone = Arc::new(Schema::new([field.clone()]));
        let schema = parquet_schema(&alone)?;
        let factory = |properties: WriterPropertiesBuilder| {
            let properties = Arc::new(properties.build());
            SerializedFileWriter::new(io::sink(), schema.clone(), properties)
                .and_then(|writer| ArrowRowGroupWriterFactory::try_new(&writer, alone.clone()))
        };
        let is_integer = output.field.ty.dtype.storage() == fullpass_core::Storage::Int;
        let encoding = if is_integer { Encoding::DELTA_BINARY_PACKED } else { Encoding::PLAIN };
        let direct = properties().set_dictionary_enabled(false).set_encoding(encoding);
        Ok(Self {
            field: field.clone(),
            ty: output.field.ty.clone(),
            leaf: SchemaDescriptor::new(schema.clone()).column(0),
            has_few_ids: output.ids.is_some_and(|[min, max]| max.abs_diff(min) < SAMPLE as u64 / 2),
            with_dictionary: factory(properties())?,
            without_dictionary: factory(direct)?,
        })
    }

    fn encode(&self, tensor: &Tensor) -> Result<ColumnChunk> {
        let wants_dictionary = match &tensor.values {
            Values::Int(integers) => self.has_few_ids || mostly_repeat(integers),
            // The library gives up by itself on a dictionary that grows large.
            Values::Bytes(_) => true,
            _ => false,
        };
        let failed = |cause| unencodable(cause).in_column(self.field.name());
        if let Some(chunk) =
            numbers::encode(&self.leaf, &self.ty, tensor, wants_dictionary).map_err(failed)?
        {
            return Ok(ColumnChunk::Numbers(chunk));
        }
        let factory =
            if wants_dictionary { &self.with_dictionary } else { &self.without_dictionary };
        let array = to_array(&self.field, tensor)?;
        let chunk = factory.create_column_writers(0).and_then(|mut writers| {
            // Lists of scalars have one leaf, however deep they are.
            let mut writer = writers.remove(0);
            writer.write(&compute_leaves(&self.field, &array)?[0])?;
            writer.close()
        });
        chunk.map(ColumnChunk::Other).map_err(failed)
    }
}

/// Whether at most half of an even sample is distinct.
fn mostly_repeat(integers: &[i64]) -> bool {
    let step = integers.len().div_ceil(SAMPLE) | 1;
    let mut sample: Vec<i64> = integers.iter().copied().step_by(step).collect();
    let size = sample.len();
    sample.sort_unstable();
    sample.dedup();
    sample.len() * 2 <= size
}

/// Statistics and page indexes are left out: they cost time, and trainers read every row.
fn properties() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        .set_write_batch_size(1 << 13)
        .set_data_page_row_count_limit(usize::MAX)
}

fn parquet_schema(schema: &Schema) -> Result<TypePtr, ParquetError> {
    // Coercion gives the parts of a list the names that the format prescribes.
    Ok(ArrowSchemaConverter::new().with_coerce_types(true).convert(schema)?.root_schema_ptr())
}

fn unencodable(cause: ParquetError) -> Error {
    error!(Data, "cannot be written as Parquet: {cause}")
}

fn unwritable(location: &Location, cause: ParquetError) -> Error {
    match cause {
        ParquetError::External(cause) => {
            location.error(cause.downcast().map_or_else(io::Error::other, |cause| *cause))
        }
        other => unencodable(other).in_file(location),
    }
}
