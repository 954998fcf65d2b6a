//! The tasks of a scan, and what they report.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;

use fullpass_core::{Result, catch_panic};
use fullpass_io::Pieces;

use super::{Processed, Scan};

/// News of the file or the sink with this number.
pub enum Event<S: Scan> {
    File(usize, FileEvent<S>),
    Sink(usize, SinkEvent<S>),
}

impl<S: Scan> Event<S> {
    /// Whether its task has nothing more to do.
    pub fn is_last(&self) -> bool {
        !matches!(self, Self::File(_, FileEvent::Read(_)) | Self::Sink(_, SinkEvent::Consumed))
    }
}

pub enum FileEvent<S: Scan> {
    /// A piece was read, and is being processed. The reader is free for the next.
    Read(Pieces<S::Piece>),
    /// The file has only this many pieces.
    Exhausted(usize),
    Processed {
        index: usize,
        bytes: u64,
        result: Result<Processed<S::Item>>,
    },
}

pub enum SinkEvent<S: Scan> {
    /// It has taken one item, which makes room for another piece.
    Consumed,
    /// It has taken all that it was given.
    Returned(Result<S::Sink>),
    Ended(Result<S::Done>),
}

pub struct Workers<'a, 'scope, S: Scan> {
    pub scan: &'scope S,
    pub scope: &'a rayon::ScopeFifo<'scope>,
    pub events: Sender<Event<S>>,
    pub stopped: &'scope AtomicBool,
    /// Those that are spawned, and whose last event has not been handled.
    pub tasks: Cell<usize>,
}

impl<'scope, S: Scan> Workers<'_, 'scope, S> {
    fn spawn(&self, task: impl FnOnce(&S, &dyn Fn(Event<S>)) + Send + 'scope) {
        let (scan, events, stopped) = (self.scan, self.events.clone(), self.stopped);
        self.tasks.update(|tasks| tasks + 1);
        self.scope.spawn_fifo(move |_| {
            if !stopped.load(Relaxed) {
                task(scan, &|event| drop(events.send(event)));
            }
        });
    }

    /// The worker that reads a piece goes on to process it, while its bytes are in cache.
    pub fn read(&self, file: usize, index: usize, reader: Option<Pieces<S::Piece>>) {
        self.spawn(move |scan, send| {
            let report = |event| send(Event::File(file, event));
            let next = catch_panic(|| {
                let mut reader = reader.map_or_else(|| scan.open(file), Ok)?;
                Ok(reader.next().transpose()?.map(|piece| (piece, reader)))
            });
            match next {
                Ok(Some((piece, reader))) => {
                    report(FileEvent::Read(reader));
                    let result = catch_panic(|| scan.process((piece.decode)()?));
                    report(FileEvent::Processed { index, bytes: piece.size, result });
                }
                Ok(None) => report(FileEvent::Exhausted(index)),
                Err(error) => report(FileEvent::Processed { index, bytes: 0, result: Err(error) }),
            }
        });
    }

    pub fn consume(&self, number: usize, sink: Option<S::Sink>, items: Vec<S::Item>) {
        self.spawn(move |scan, send| {
            let sink = catch_panic(|| {
                let mut sink = sink.map_or_else(|| scan.begin(number), Ok)?;
                for item in items {
                    scan.consume(&mut sink, item)?;
                    send(Event::Sink(number, SinkEvent::Consumed));
                }
                Ok(sink)
            });
            send(Event::Sink(number, SinkEvent::Returned(sink)));
        });
    }

    pub fn end(&self, number: usize, sink: Option<S::Sink>) {
        self.spawn(move |scan, send| {
            let done = catch_panic(|| scan.end(sink.map_or_else(|| scan.begin(number), Ok)?));
            send(Event::Sink(number, SinkEvent::Ended(done)));
        });
    }
}
