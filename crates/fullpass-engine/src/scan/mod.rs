//! One pass over some inputs: out of order on every core, and in order where it matters.
//!
//! The calling thread is the coordinator. It owns all the state, hands readers and sinks to
//! workers, and gets them back as events, so no worker ever waits on a lock and a worker may use
//! the pool itself. Within a file, reading the next piece is serial, processing is parallel, and
//! each sink consumes its pieces in order. When one file's reader cannot keep the workers busy, as
//! with gzip, the next file is opened too.

mod coordinator;
#[cfg(test)]
mod tests;
mod window;
mod workers;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::channel;
use std::time::Duration;

use fullpass_core::{Error, Result, catch_panic};
use fullpass_io::{Input, Pieces};

use self::coordinator::Coordinator;
use self::window::Window;
use self::workers::Workers;
use crate::Engine;

/// How long the coordinator waits for an event before it asks the monitor whether to stop.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// What became of one piece.
pub struct Processed<T> {
    pub item: T,
    pub rows: u64,
    /// The bytes of its decoded and computed columns.
    pub memory: usize,
}

/// What a pass does with its inputs. `file` is a position among them.
pub trait Scan: Sync {
    /// A decoded piece.
    type Piece: 'static;
    /// What processing a piece gives.
    type Item: Send;
    /// Takes consecutive items of one file, in order.
    type Sink: Send;
    /// What a sink leaves.
    type Done: Send;

    /// The bytes of fitted values that are held throughout.
    fn constants(&self) -> usize {
        0
    }

    /// The numbers of the sinks that share the items of `file`. They rise from file to file.
    fn sinks(&self, file: usize) -> Range<usize> {
        file..file + 1
    }

    /// Which of its file's sinks takes `item`. It is never one before that of the item before.
    fn sink_of(&self, file: usize, _item: &Self::Item) -> usize {
        file
    }

    /// Whether a slow sink is soon followed by another, which reading further ahead would reach.
    fn has_small_sinks(&self) -> bool {
        false
    }

    fn open(&self, file: usize) -> Result<Pieces<Self::Piece>>;

    fn process(&self, piece: Self::Piece) -> Result<Processed<Self::Item>>;

    fn begin(&self, sink: usize) -> Result<Self::Sink>;

    fn consume(&self, sink: &mut Self::Sink, item: Self::Item) -> Result<()>;

    fn end(&self, sink: Self::Sink) -> Result<Self::Done>;
}

impl Engine {
    /// Runs `scan`, and hands what each sink leaves to `collect`, in order. Gives the row count.
    pub(crate) fn scan<S: Scan>(
        &self,
        stage: &str,
        inputs: &[Arc<dyn Input>],
        scan: &S,
        mut collect: impl FnMut(S::Done) -> Result<()>,
    ) -> Result<u64> {
        let (events, inbox) = channel();
        let stopped = AtomicBool::new(false);
        self.monitor.begin(stage, inputs.iter().map(|input| input.size()).sum());
        let result = self.pool.in_place_scope_fifo(|scope| {
            let workers = Workers { scan, scope, events, stopped: &stopped, tasks: Cell::new(0) };
            let window = Window::new(self, scan);
            let mut coordinator = Coordinator::new(workers, inputs, window);
            let result = catch_panic(|| {
                while !coordinator.is_finished() {
                    coordinator.start_reads();
                    if let Ok(event) = inbox.recv_timeout(CHECK_INTERVAL) {
                        self.monitor.advance(coordinator.handle(event)?);
                    }
                    while let Some(done) = coordinator.next_done() {
                        collect(done)?;
                    }
                    self.monitor.check()?;
                }
                Ok(coordinator.rows)
            });
            stopped.store(true, Relaxed);
            result
        });
        self.monitor.end();
        result
    }
}

/// Names the file of `input` in an error.
pub fn located(error: Error, input: &Arc<dyn Input>) -> Error {
    match input.name() {
        Some(name) => error.in_file(name),
        None => error,
    }
}
