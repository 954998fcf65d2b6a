//! Transforming into Arrow batches.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use fullpass_core::{FittedTransform, Result, Workspace, error};
use fullpass_io::{Pieces, arrow_schema, decode_batch, to_record_batch};

use crate::monitor::Silent;
use crate::reading::{Afterwards, Reading, Rows};
use crate::runner::Runner;
use crate::scan::{CHECK_INTERVAL, Processed, Scan};
use crate::{Dataset, Engine, Monitor};

/// Transforms one batch on the calling thread, which suits a request of a few rows.
pub fn transform_batch(transform: &FittedTransform, batch: &RecordBatch) -> Result<RecordBatch> {
    let (inputs, mut workspace) = (decode_batch(batch, transform.inputs())?, Workspace::default());
    let columns = transform.program().run(&mut workspace, inputs.rows, |at| &inputs.columns[at])?;
    to_record_batch(&arrow_schema(transform.outputs()), inputs.rows, &columns.collect::<Vec<_>>())
}

/// Transformed batches in input order, computed a little ahead. Dropping it stops the work.
pub struct BatchStream {
    schema: SchemaRef,
    batches: Receiver<Result<RecordBatch>>,
    monitor: Arc<dyn Monitor>,
}

impl Engine {
    /// Transforms `data` in the background, in bounded memory.
    pub fn stream(&self, transform: &FittedTransform, data: &Dataset) -> BatchStream {
        let (sender, batches) = sync_channel(1);
        let schema = arrow_schema(transform.outputs());
        let stream = BatchStream { schema: schema.clone(), batches, monitor: self.monitor.clone() };
        let (engine, transform, data) =
            (self.clone().with_monitor(Silent), transform.clone(), data.clone());
        std::thread::spawn(move || {
            let runner = Runner::new(transform.program());
            // One file at a time, since the reader takes them in order.
            let result = data.inputs.chunks(1).try_for_each(|file| {
                let reading = Reading::once(file);
                let scan =
                    StreamScan { runner: &runner, reading, schema: &schema, sender: &sender };
                engine.scan("transforming", file, &scan, Ok).map(drop)
            });
            drop(result.map_err(|error| sender.send(Err(error))));
        });
        stream
    }
}

impl BatchStream {
    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

impl Iterator for BatchStream {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Err(error) = self.monitor.check() {
                return Some(Err(error));
            }
            match self.batches.recv_timeout(CHECK_INTERVAL) {
                Ok(batch) => return Some(batch),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

struct StreamScan<'a> {
    runner: &'a Runner<'a>,
    reading: Reading<'a>,
    schema: &'a SchemaRef,
    sender: &'a SyncSender<Result<RecordBatch>>,
}

impl Scan for StreamScan<'_> {
    type Piece = Rows;
    type Item = RecordBatch;
    type Sink = ();
    type Done = ();

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.reading.open(file, self.runner.program.inputs(), Afterwards::Done)
    }

    fn constants(&self) -> usize {
        self.runner.program.memory()
    }

    fn process(&self, rows: Rows) -> Result<Processed<RecordBatch>> {
        let convert = |columns: &[&_]| to_record_batch(self.schema, rows.count(), columns);
        self.runner.run(&rows, convert)
    }

    fn begin(&self, _: usize) -> Result<()> {
        Ok(())
    }

    fn consume(&self, (): &mut (), batch: RecordBatch) -> Result<()> {
        self.sender.send(Ok(batch)).map_err(|_| error!(Interrupted, "the reader has gone"))
    }

    fn end(&self, (): ()) -> Result<()> {
        Ok(())
    }
}
