//! The state of a scan: which readers and sinks are free, and which pieces wait for them.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use fullpass_core::Result;
use fullpass_io::{Input, Pieces};

use super::window::Window;
use super::workers::{Event, FileEvent, SinkEvent, Workers};
use super::{Processed, Scan, located};

/// Something that is lent to one worker at a time.
enum Lent<T> {
    NotMade,
    Idle(T),
    Away,
}

impl<T> Lent<T> {
    /// Lends it out, if it is here. The inner `None` tells the worker to make it.
    fn lend(&mut self) -> Option<Option<T>> {
        match mem::replace(self, Self::Away) {
            Self::NotMade => Some(None),
            Self::Idle(idle) => Some(Some(idle)),
            Self::Away => None,
        }
    }
}

struct OpenFile<S: Scan> {
    reader: Lent<Pieces<S::Piece>>,
    read: usize,
    total: Option<usize>,
    /// Processed pieces that wait for one before them.
    waiting: BTreeMap<usize, Result<Processed<S::Item>>>,
    /// The pieces that have been dealt to sinks, and their rows.
    dealt: usize,
    rows: u64,
    /// The sinks that may yet be dealt an item.
    sinks: Range<usize>,
}

struct OpenSink<S: Scan> {
    sink: Lent<S::Sink>,
    queue: Vec<S::Item>,
    expects_more: bool,
    done: Option<S::Done>,
}

pub struct Coordinator<'a, 'scope, S: Scan> {
    workers: Workers<'a, 'scope, S>,
    inputs: &'a [Arc<dyn Input>],
    files: BTreeMap<usize, OpenFile<S>>,
    sinks: BTreeMap<usize, OpenSink<S>>,
    opened: usize,
    window: Window,
    /// Those of the files that have been read to their end.
    pub rows: u64,
}

impl<'a, 'scope, S: Scan> Coordinator<'a, 'scope, S> {
    pub fn new(
        workers: Workers<'a, 'scope, S>,
        inputs: &'a [Arc<dyn Input>],
        window: Window,
    ) -> Self {
        let (files, sinks) = Default::default();
        Self { workers, inputs, files, sinks, opened: 0, window, rows: 0 }
    }

    pub fn is_finished(&self) -> bool {
        self.opened == self.inputs.len() && self.files.is_empty() && self.sinks.is_empty()
    }

    /// What the first sink left, once it has ended.
    pub fn next_done(&mut self) -> Option<S::Done> {
        self.sinks.first_entry().filter(|first| first.get().done.is_some())?.remove().done
    }

    pub fn start_reads(&mut self) {
        while self.window.has_room(self.workers.tasks.get()) {
            let mut files = self.files.iter_mut();
            match files.find_map(|(&file, open)| Some((file, open.reader.lend()?, open))) {
                Some((file, reader, open)) => {
                    self.workers.read(file, open.read, reader);
                    open.read += 1;
                    self.window.pieces += 1;
                }
                None if self.opened < self.inputs.len() => self.open_next_file(),
                None => return,
            }
        }
    }

    fn open_next_file(&mut self) {
        let sinks = self.workers.scan.sinks(self.opened);
        let idle =
            || OpenSink { sink: Lent::NotMade, queue: Vec::new(), expects_more: true, done: None };
        self.sinks.extend(sinks.clone().map(|number| (number, idle())));
        let (reader, waiting) = (Lent::NotMade, BTreeMap::new());
        let file = OpenFile { reader, read: 0, total: None, waiting, dealt: 0, rows: 0, sinks };
        self.files.insert(self.opened, file);
        self.opened += 1;
    }

    /// Gives the bytes of input that the event completed.
    pub fn handle(&mut self, event: Event<S>) -> Result<u64> {
        self.workers.tasks.update(|tasks| tasks - usize::from(event.is_last()));
        match event {
            Event::File(file, event) => self.handle_file(file, event),
            Event::Sink(number, event) => self.handle_sink(number, event).map(|()| 0),
        }
    }

    fn handle_file(&mut self, file: usize, event: FileEvent<S>) -> Result<u64> {
        let open = self.files.get_mut(&file).expect("a file is open until its last event");
        let mut progress = 0;
        match event {
            FileEvent::Read(reader) => open.reader = Lent::Idle(reader),
            FileEvent::Exhausted(total) => {
                open.total = Some(total);
                self.window.pieces -= 1;
            }
            FileEvent::Processed { index, bytes, result } => {
                result.iter().try_for_each(|piece| self.window.measure(piece.memory))?;
                open.waiting.insert(index, result);
                progress = bytes;
            }
        }
        let first = open.sinks.start;
        while let Some(result) = open.waiting.remove(&open.dealt) {
            // Only now are the rows before this piece known, to give an error its record.
            let Processed { rows, item, .. } =
                result.map_err(|e| located(e.after_rows(open.rows), &self.inputs[file]))?;
            open.sinks.start = self.workers.scan.sink_of(file, &item);
            self.sinks.get_mut(&open.sinks.start).expect(STAYS_OPEN).queue.push(item);
            open.dealt += 1;
            open.rows += rows;
        }
        let mut current = open.sinks.start;
        let mut changed = first..open.sinks.end.min(current + 1);
        if open.total == Some(open.dealt) {
            (current, changed.end) = (open.sinks.end, open.sinks.end);
            self.rows += open.rows;
            self.files.remove(&file);
        }
        for (&number, sink) in self.sinks.range_mut(changed) {
            sink.expects_more = number == current;
            sink.go_on(number, &self.workers);
        }
        Ok(progress)
    }

    fn handle_sink(&mut self, number: usize, event: SinkEvent<S>) -> Result<()> {
        let open = self.sinks.get_mut(&number).expect(STAYS_OPEN);
        match event {
            SinkEvent::Consumed => self.window.pieces -= 1,
            SinkEvent::Returned(sink) => {
                open.sink = Lent::Idle(sink?);
                open.go_on(number, &self.workers);
            }
            SinkEvent::Ended(done) => open.done = Some(done?),
        }
        Ok(())
    }
}

const STAYS_OPEN: &str = "a sink is open until it has ended";

impl<S: Scan> OpenSink<S> {
    /// Has a worker consume the queue or end the sink, if either is due and no worker has it.
    fn go_on(&mut self, number: usize, workers: &Workers<'_, '_, S>) {
        if self.queue.is_empty() && self.expects_more {
            return;
        }
        match self.sink.lend() {
            Some(sink) if self.queue.is_empty() => workers.end(number, sink),
            Some(sink) => workers.consume(number, sink, mem::take(&mut self.queue)),
            None => {}
        }
    }
}
