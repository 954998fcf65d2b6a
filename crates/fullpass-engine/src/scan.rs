//! One pass over some inputs: out of order on every core, and in order where it matters.
//!
//! The calling thread is the coordinator. It owns all the state, hands readers and sinks to
//! workers, and gets them back as events, so no worker ever waits on a lock and a worker may use
//! the pool itself. Within a file, reading the next piece is serial, processing is parallel, and
//! consuming is serial and in order. When one file's reader cannot keep the workers busy, as with
//! gzip, the next file is opened too.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use fullpass_core::{Error, Result, catch_panic};
use fullpass_io::{Input, Pieces};

use crate::Engine;
use crate::window::Window;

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
    /// Takes one file's items in order.
    type Sink: Send;
    /// What a file's sink leaves.
    type Done: Send;

    /// The bytes of fitted values that are held throughout.
    fn constants(&self) -> usize {
        0
    }

    fn open(&self, file: usize) -> Result<Pieces<Self::Piece>>;

    fn process(&self, piece: Self::Piece) -> Result<Processed<Self::Item>>;

    fn begin(&self, file: usize) -> Result<Self::Sink>;

    fn consume(&self, sink: &mut Self::Sink, item: Self::Item) -> Result<()>;

    fn end(&self, sink: Self::Sink) -> Result<Self::Done>;
}

impl Engine {
    /// Runs `scan`, and hands what each file leaves to `collect`, in order. Gives the row count.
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
            let mut coordinator = Coordinator {
                workers: Workers { scan, scope, events, stopped: &stopped },
                inputs,
                open: BTreeMap::new(),
                opened: 0,
                window: Window::new(self, scan.constants()),
                rows: 0,
            };
            let (mut done, mut collected) = (BTreeMap::new(), 0);
            let result = catch_panic(|| {
                while collected < inputs.len() {
                    coordinator.start_reads();
                    match inbox.recv_timeout(CHECK_INTERVAL) {
                        Ok(Event::Ended { file, result }) => drop(done.insert(file, result?)),
                        Ok(Event::Progress(file, step)) => {
                            self.monitor.advance(coordinator.handle(file, step)?);
                        }
                        Err(_) => {}
                    }
                    while let Some(next) = done.remove(&collected) {
                        collect(next)?;
                        collected += 1;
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

enum Event<S: Scan> {
    Progress(usize, Step<S>),
    Ended { file: usize, result: Result<S::Done> },
}

enum Step<S: Scan> {
    /// A piece was read, and is being processed. The reader is free for the next.
    Read(Pieces<S::Piece>),
    /// The file has only this many pieces.
    Exhausted(usize),
    Processed {
        index: usize,
        bytes: u64,
        result: Result<Processed<S::Item>>,
    },
    /// The sink has taken one item, which makes room for another piece.
    Consumed,
    /// The sink has taken all that it was given.
    Returned(Result<S::Sink>),
}

/// Something that is lent to one worker at a time.
enum Lent<T> {
    NotMade,
    Idle(T),
    Away,
}

impl<T> Lent<T> {
    /// Lends it out, if it is here. The inner `None` tells the worker to make it.
    fn lend(&mut self) -> Option<Option<T>> {
        match std::mem::replace(self, Self::Away) {
            Self::NotMade => Some(None),
            Self::Idle(idle) => Some(Some(idle)),
            Self::Away => None,
        }
    }
}

struct OpenFile<S: Scan> {
    reader: Lent<Pieces<S::Piece>>,
    sink: Lent<S::Sink>,
    read: usize,
    total: Option<usize>,
    /// Processed pieces that wait for their turn, or for the sink.
    waiting: BTreeMap<usize, Result<Processed<S::Item>>>,
    consumed: usize,
    rows: u64,
}

struct Coordinator<'a, 'scope, S: Scan> {
    workers: Workers<'a, 'scope, S>,
    inputs: &'a [Arc<dyn Input>],
    open: BTreeMap<usize, OpenFile<S>>,
    opened: usize,
    window: Window,
    rows: u64,
}

impl<S: Scan> Coordinator<'_, '_, S> {
    fn start_reads(&mut self) {
        while self.window.has_room() {
            let mut files = self.open.iter_mut();
            match files.find_map(|(&file, open)| Some((file, open.reader.lend()?, open))) {
                Some((file, reader, open)) => {
                    self.workers.read(file, open.read, reader);
                    open.read += 1;
                    self.window.pieces += 1;
                }
                None if self.opened < self.inputs.len() => {
                    let (reader, sink, waiting) = (Lent::NotMade, Lent::NotMade, BTreeMap::new());
                    let open = OpenFile {
                        reader,
                        sink,
                        read: 0,
                        total: None,
                        waiting,
                        consumed: 0,
                        rows: 0,
                    };
                    self.open.insert(self.opened, open);
                    self.opened += 1;
                }
                None => return,
            }
        }
    }

    /// Gives the bytes of input that the step completed.
    fn handle(&mut self, file: usize, step: Step<S>) -> Result<u64> {
        let open = self.open.get_mut(&file).expect("a file is open until its last step");
        let mut progress = 0;
        match step {
            Step::Read(reader) => open.reader = Lent::Idle(reader),
            Step::Exhausted(total) => {
                open.total = Some(total);
                self.window.pieces -= 1;
            }
            Step::Processed { index, bytes, result } => {
                result.iter().try_for_each(|piece| self.window.measure(piece.memory))?;
                open.waiting.insert(index, result);
                progress = bytes;
            }
            Step::Consumed => self.window.pieces -= 1,
            Step::Returned(sink) => open.sink = Lent::Idle(sink?),
        }
        let is_next_ready = open.waiting.contains_key(&open.consumed);
        if (is_next_ready || open.total == Some(open.consumed))
            && let Some(sink) = open.sink.lend()
        {
            let mut items = Vec::new();
            while let Some(result) = open.waiting.remove(&open.consumed) {
                // Only now are the rows before this piece known, to give an error its record.
                let Processed { rows, item, .. } =
                    result.map_err(|e| located(e.after_rows(open.rows), &self.inputs[file]))?;
                items.push(item);
                open.consumed += 1;
                open.rows += rows;
            }
            if items.is_empty() {
                self.rows += open.rows;
                self.open.remove(&file);
                self.workers.end(file, sink);
            } else {
                self.workers.consume(file, sink, items);
            }
        }
        Ok(progress)
    }
}

/// Names the file of `input` in an error.
pub fn located(error: Error, input: &Arc<dyn Input>) -> Error {
    match input.name() {
        Some(name) => error.in_file(name),
        None => error,
    }
}

struct Workers<'a, 'scope, S: Scan> {
    scan: &'scope S,
    scope: &'a rayon::ScopeFifo<'scope>,
    events: Sender<Event<S>>,
    stopped: &'scope AtomicBool,
}

impl<'scope, S: Scan> Workers<'_, 'scope, S> {
    fn spawn(&self, task: impl FnOnce(&S, &dyn Fn(Event<S>)) + Send + 'scope) {
        let (scan, events, stopped) = (self.scan, self.events.clone(), self.stopped);
        self.scope.spawn_fifo(move |_| {
            if !stopped.load(Relaxed) {
                task(scan, &|event| drop(events.send(event)));
            }
        });
    }

    /// The worker that reads a piece goes on to process it, while its bytes are in cache.
    fn read(&self, file: usize, index: usize, reader: Option<Pieces<S::Piece>>) {
        self.spawn(move |scan, send| {
            let report = |step| send(Event::Progress(file, step));
            let next = catch_panic(|| {
                let mut reader = reader.map_or_else(|| scan.open(file), Ok)?;
                Ok(reader.next().transpose()?.map(|piece| (piece, reader)))
            });
            match next {
                Ok(Some((piece, reader))) => {
                    report(Step::Read(reader));
                    let result = catch_panic(|| scan.process((piece.decode)()?));
                    report(Step::Processed { index, bytes: piece.size, result });
                }
                Ok(None) => report(Step::Exhausted(index)),
                Err(error) => report(Step::Processed { index, bytes: 0, result: Err(error) }),
            }
        });
    }

    fn consume(&self, file: usize, sink: Option<S::Sink>, items: Vec<S::Item>) {
        self.spawn(move |scan, send| {
            let sink = catch_panic(|| {
                let mut sink = sink.map_or_else(|| scan.begin(file), Ok)?;
                for item in items {
                    scan.consume(&mut sink, item)?;
                    send(Event::Progress(file, Step::Consumed));
                }
                Ok(sink)
            });
            send(Event::Progress(file, Step::Returned(sink)));
        });
    }

    fn end(&self, file: usize, sink: Option<S::Sink>) {
        self.spawn(move |scan, send| {
            let result = catch_panic(|| scan.end(sink.map_or_else(|| scan.begin(file), Ok)?));
            send(Event::Ended { file, result });
        });
    }
}
