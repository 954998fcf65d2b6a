//! An Arrow stream as a request, and as its response.

use arrow_array::ArrayRef;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::SchemaRef;
use bytes::Bytes;
use fullpass_core::{Batch, FittedTransform, Result, Tensor, error};

use super::messages::{Batches, STREAM_MARK};
use crate::arrow::{Chunks, Columns, decode_columns, weight};
use crate::inflation::least_record_bytes;
use crate::{RequestFormat, RequestLimits, arrow_schema, to_record_batch};

/// Requests and responses in Arrow's IPC streaming format. A response is one record batch.
pub struct ArrowRequests {
    transform: FittedTransform,
    outputs: SchemaRef,
}

impl ArrowRequests {
    /// For the inputs and outputs of `transform`.
    pub fn new(transform: &FittedTransform) -> Self {
        Self { transform: transform.clone(), outputs: arrow_schema(transform.outputs()) }
    }

    /// Whether `body` starts as a stream does, which no JSON can.
    pub fn recognizes(body: &[u8]) -> bool {
        body.starts_with(STREAM_MARK)
    }
}

impl RequestFormat for ArrowRequests {
    fn media_type(&self) -> &'static str {
        "application/vnd.apache.arrow.stream"
    }

    fn decode(&self, body: Bytes, limits: RequestLimits) -> Result<Batch> {
        let (mut batches, fields) = (Batches::of_request(body, limits)?, self.transform.inputs());
        let all = Columns::of(&batches.schema);
        let columns: Vec<_> = all.find(fields)?.into_iter().map(|at| &all[at]).collect();
        let mut roots: Vec<usize> = columns.iter().map(|column| column.root).collect();
        roots.sort_unstable();
        roots.dedup();

        let (mut rows, mut bytes, least) = (0, 0_usize, least_record_bytes(fields));
        let mut arrays = vec![Vec::<ArrayRef>::new(); columns.len()];
        while let Some(encoded) = batches.next_batch()? {
            rows += encoded.rows;
            limits.check_filled_rows(rows, least)?;
            let batch = encoded.decode(&roots)?;
            for (column, chunks) in columns.iter().zip(&mut arrays) {
                let root = roots.partition_point(|&root| root < column.root);
                let array = column.within(batch.column(root))?;
                bytes = bytes.saturating_add(weight(&array));
                limits.check_bytes(bytes)?;
                chunks.push(array);
            }
        }
        let chunks = arrays.into_iter().map(|all| Box::new(all.into_iter().map(Ok)) as Chunks<'_>);
        decode_columns(rows, chunks.collect(), fields)
    }

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Vec<u8>> {
        let batch = to_record_batch(&self.outputs, rows, columns)?;
        let written = StreamWriter::try_new(Vec::new(), &self.outputs).and_then(|mut writer| {
            writer.write(&batch)?;
            writer.into_inner()
        });
        written.map_err(|cause| error!(Internal, "cannot encode Arrow, please report it: {cause}"))
    }
}
