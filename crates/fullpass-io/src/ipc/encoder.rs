//! Writes Arrow IPC files, one record batch for each block.

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;
use arrow_schema::{ArrowError, SchemaRef};
use fullpass_core::{Error, Output, Result, Tensor, error};

use crate::storage::{Location, Writer};
use crate::{Encoder, arrow_schema, to_record_batch};

/// Writes uncompressed files, which a reader can map into memory.
pub struct ArrowEncoder(SchemaRef);

impl ArrowEncoder {
    /// An encoder for the columns `outputs`.
    pub fn new(outputs: &[Output]) -> Self {
        Self(arrow_schema(outputs))
    }
}

impl Encoder for ArrowEncoder {
    type Block = RecordBatch;
    type Shard = FileWriter<Writer>;

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<RecordBatch> {
        to_record_batch(&self.0, rows, columns)
    }

    fn create(&self, location: &Location) -> Result<Self::Shard> {
        FileWriter::try_new(location.create()?, &self.0).map_err(|cause| failed(location, cause))
    }

    fn append(&self, shard: &mut Self::Shard, block: RecordBatch) -> Result<()> {
        shard.write(&block).map_err(|cause| failed(shard.get_ref().location(), cause))
    }

    fn finish(&self, shard: Self::Shard) -> Result<()> {
        let location = shard.get_ref().location().clone();
        shard.into_inner().map_err(|cause| failed(&location, cause))?.finish()
    }
}

fn failed(location: &Location, cause: ArrowError) -> Error {
    match cause {
        ArrowError::IoError(_, cause) => location.error(cause),
        other => error!(Internal, "cannot encode Arrow, please report it: {other}"),
    }
}
