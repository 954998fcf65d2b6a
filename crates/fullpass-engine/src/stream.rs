//! Transforming into Arrow batches.

use std::slice;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, Weak};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use fullpass_core::{Error, FittedTransform, ProcessLocal, Result, catch_panic, error, lock};
use fullpass_io::{Pieces, arrow_schema, decode_batch, to_record_batch};

use crate::reading::{Afterwards, Reading, Rows};
use crate::runner::Runner;
use crate::scan::{CHECK_INTERVAL, Processed, Scan};
use crate::source::Source;
use crate::{Dataset, Engine, MemoryLimit, Monitor};

/// Transforms one batch on the calling thread, which suits a request of a few rows. Each row is
/// served as if alone, so a filter drops none.
pub fn transform_batch(transform: &FittedTransform, batch: &RecordBatch) -> Result<RecordBatch> {
    let inputs = decode_batch(batch, transform.inputs())?;
    let mut workspace = MemoryLimit::of_machine().workspace();
    let columns = transform.program().run(&mut workspace, inputs.rows, |at| &inputs.columns[at])?;
    to_record_batch(&arrow_schema(transform.outputs()), inputs.rows, &columns.collect::<Vec<_>>())
}

/// Transformed batches in input order, computed a little ahead. Dropping it stops the work.
pub struct BatchStream {
    schema: SchemaRef,
    batches: ProcessLocal<Receiver<Result<RecordBatch>>>,
    monitor: Arc<dyn Monitor>,
    /// What the monitor has yet to be told, on the reader's thread.
    warnings: Arc<Mutex<Vec<String>>>,
}

/// Watches the background work for a [`BatchStream`], for as long as there is one.
struct Relay(Weak<Mutex<Vec<String>>>);

impl Monitor for Relay {
    fn check(&self) -> Result<()> {
        self.0.upgrade().map(drop).ok_or_else(reader_has_gone)
    }

    fn warn(&self, message: &str) -> Result<()> {
        let warnings = self.0.upgrade().ok_or_else(reader_has_gone)?;
        lock(&warnings).push(message.to_owned());
        Ok(())
    }
}

fn reader_has_gone() -> Error {
    error!(Interrupted, "the reader has gone")
}

impl Engine {
    /// Transforms `data` in the background, in bounded memory.
    pub fn stream(&self, transform: &FittedTransform, data: &Dataset) -> BatchStream {
        let (sender, batches) = sync_channel(1);
        let (schema, warnings) = (arrow_schema(transform.outputs()), Arc::default());
        let engine = self.clone().with_monitor(Relay(Arc::downgrade(&warnings)));
        let (transform, data) = (transform.clone(), data.clone());
        std::thread::spawn(move || {
            let result = catch_panic(|| engine.send_batches(&transform, &data, &sender));
            drop(result.map_err(|error| sender.send(Err(error))));
        });
        let batches = ProcessLocal::new(batches);
        BatchStream { schema, batches, monitor: self.monitor.clone(), warnings }
    }

    fn send_batches(
        &self,
        transform: &FittedTransform,
        data: &Dataset,
        sender: &SyncSender<Result<RecordBatch>>,
    ) -> Result<()> {
        let reading = Reading::once(&data.inputs);
        let all = Source::Raw(&reading, 0..data.inputs.len());
        let (transform, source) = self.on_dataset("reading", transform, all)?;
        let (runner, schema) = (
            &Runner::of(&transform)?.within(self.memory_limit),
            &arrow_schema(transform.outputs()),
        );
        // One file at a time, since the reader takes them in order.
        source.inputs().iter().map(slice::from_ref).try_for_each(|file| {
            let scan = StreamScan { runner, reading: Reading::once(file), schema, sender };
            self.scan("transforming", file, &scan, Ok).map(drop)
        })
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
        let Some(batches) = self.batches.get() else {
            let problem = "a stream that was begun before a fork cannot go on; begin it anew";
            return Some(Err(error!(Usage, "{problem}")));
        };
        loop {
            if let Err(error) = self.monitor.check() {
                return Some(Err(error));
            }
            let received = batches.recv_timeout(CHECK_INTERVAL);
            let warnings = std::mem::take(&mut *lock(&self.warnings));
            if let Err(error) = warnings.iter().try_for_each(|warning| self.monitor.warn(warning)) {
                return Some(Err(error));
            }
            match received {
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
        self.reading.open(file, self.runner.inputs(), Afterwards::Done)
    }

    fn constants(&self) -> usize {
        self.runner.constants()
    }

    fn process(&self, rows: Rows) -> Result<Processed<RecordBatch>> {
        self.runner.run_kept(&rows, |kept, columns| {
            to_record_batch(self.schema, kept.rows.count(), columns)
        })
    }

    fn begin(&self, _: usize) -> Result<()> {
        Ok(())
    }

    fn consume(&self, (): &mut (), batch: RecordBatch) -> Result<()> {
        self.sender.send(Ok(batch)).map_err(|_| reader_has_gone())
    }

    fn end(&self, (): ()) -> Result<()> {
        Ok(())
    }
}
