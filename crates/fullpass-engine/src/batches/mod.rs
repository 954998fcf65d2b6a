//! Batches for training: shuffled, repeated, sharded and resumable.
//!
//! The data is a list of [parts](source), which are files or row groups. Each epoch shuffles that
//! list, and a shard takes its [share](shares) of the rows. A few parts at a time are read ahead
//! by their [feeds](feed) and [mixed](mixer) into a buffer, whose rows [are given out](epochs) in a
//! random order. Every choice follows from the seed, so threads change nothing, and a place in the
//! order can be found again by counting, without reading the rows before it.

mod counts;
mod epochs;
mod feed;
mod mixer;
mod nulls;
mod options;
mod shares;
mod source;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

pub use counts::RowCounts;
use fullpass_core::{Batch, FittedTransform, ProcessLocal, Result, bail, catch_panic, error, lock};
pub use nulls::Nulls;
pub use options::{BatchOptions, Place, Shuffle};
use rayon::ThreadPool;

use self::epochs::Epochs;
use self::shares::{Cuts, Shard};
use self::source::Source;
use crate::scan::CHECK_INTERVAL;
use crate::{Dataset, Monitor, start};

/// One pass of a training loop over its data, prepared a little ahead. Dropping it stops the work.
pub struct Batches {
    running: ProcessLocal<Running>,
    monitor: Box<dyn Monitor>,
}

struct Running {
    /// Any thread may ask for a batch. A forked child never gets as far as the lock.
    ready: Mutex<Receiver<Result<Batch>>>,
    pass: Arc<Pass>,
}

/// What the threads of one [`Batches`] share.
struct Pass {
    source: Source,
    options: BatchOptions,
    shard: Shard,
    counts: Option<RowCounts>,
    readers: Arc<ThreadPool>,
    parsers: Arc<ThreadPool>,
    is_dropped: AtomicBool,
}

impl Batches {
    /// Starts to read `data` through `transform`, on threads that it shares with nothing else, so
    /// that it works after a fork. If the options [need](BatchOptions::needs_counts) `counts`,
    /// they must be given.
    pub fn start(
        transform: &FittedTransform,
        data: &Dataset,
        options: BatchOptions,
        counts: Option<RowCounts>,
        monitor: impl Monitor + 'static,
    ) -> Result<Self> {
        options.check()?;
        let source = Source::new(transform, data, options.nulls)?;
        match &counts {
            None if options.needs_counts() => bail!(Internal, "the rows have not been counted"),
            Some(counts) => counts.check(&source)?,
            None => {}
        }
        let (shard, first) = Shard::of(&options);
        let cuts = Cuts::new(&options, shard, counts.as_ref().map(RowCounts::total))?;
        let (sender, ready) = sync_channel(options.prefetch());
        let (readers, parsers) = (start(options.readers())?, start(options.parsers())?);
        let is_dropped = AtomicBool::new(false);
        let pass = Arc::new(Pass { source, options, shard, counts, readers, parsers, is_dropped });
        let producer = pass.clone();
        spawn(move || {
            let result = catch_panic(|| produce(producer, cuts, first, &sender));
            drop(result.map_err(|error| sender.send(Err(error))));
        })?;
        let running = ProcessLocal::new(Running { ready: ready.into(), pass });
        Ok(Self { running, monitor: Box::new(monitor) })
    }

    /// Fails if an output or a filter of `transform` needs all of a dataset.
    pub fn require_readable(transform: &FittedTransform) -> Result<()> {
        transform.require_row_wise("batches()")?;
        let Some(filter) = transform.filters().iter().find(|node| node.needs_dataset()) else {
            return Ok(());
        };
        let error = error!(
            Usage,
            "a filter needs a whole dataset, so batches() cannot apply it; write the transformed \
             rows, and read those"
        );
        Err(error.traced_at(filter.origin()))
    }

    /// The next batch, unless there are no more.
    pub fn receive(&self) -> Result<Option<Batch>> {
        let Some(running) = self.running.get() else {
            bail!(Usage, "batches that were begun before a fork cannot go on; iterate anew");
        };
        let ready = lock(&running.ready);
        loop {
            match ready.recv_timeout(CHECK_INTERVAL) {
                Ok(batch) => return batch.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => self.monitor.check()?,
            }
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.receive().transpose()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.pass.is_dropped.store(true, Relaxed);
    }
}

/// Sends the batches from number `first` on, until there are no more or nobody listens.
fn produce(
    pass: Arc<Pass>,
    cuts: Cuts,
    first: u64,
    sender: &SyncSender<Result<Batch>>,
) -> Result<()> {
    let mut epochs = Epochs::starting_at(pass, cuts.start(first))?;
    for number in first.. {
        let batch = epochs.take(cuts.size(number))?;
        if !cuts.keeps(batch.rows) || sender.send(Ok(batch)).is_err() {
            break;
        }
    }
    Ok(())
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().name("fullpass-batches".to_owned()).spawn(work);
    thread.map(drop).map_err(|cause| error!(Usage, "cannot start a thread: {cause}"))
}
