use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::{Condvar, Mutex};

use fullpass_core::lock;
use fullpass_io::{Piece, RowsInput};

use super::*;
use crate::MemoryLimit;

const PIECES_PER_SINK: usize = 10;
const PIECE_BYTES: usize = 8 << 20;

/// Two sinks, of which the first takes nothing until the second has begun or `patience` runs out.
#[derive(Default)]
struct Stalled {
    has_small_sinks: bool,
    patience: Duration,
    has_second_begun: (Mutex<bool>, Condvar),
    processed: AtomicUsize,
    /// The pieces that were in hand when the first sink went on.
    backlog: AtomicUsize,
}

impl Scan for Stalled {
    type Piece = usize;
    type Item = usize;
    type Sink = Vec<usize>;
    type Done = Vec<usize>;

    fn sinks(&self, _: usize) -> Range<usize> {
        0..2
    }

    fn sink_of(&self, _: usize, item: &usize) -> usize {
        item / PIECES_PER_SINK
    }

    fn has_small_sinks(&self) -> bool {
        self.has_small_sinks
    }

    fn open(&self, _: usize) -> Result<Pieces<usize>> {
        let piece = |index| Ok(Piece { size: 1, decode: Box::new(move || Ok(index)) });
        Ok(Box::new((0..2 * PIECES_PER_SINK).map(piece)))
    }

    fn process(&self, item: usize) -> Result<Processed<usize>> {
        self.processed.fetch_add(1, Relaxed);
        Ok(Processed { item, rows: 1, memory: PIECE_BYTES })
    }

    fn begin(&self, sink: usize) -> Result<Vec<usize>> {
        let (has_begun, news) = &self.has_second_begun;
        if sink == 0 {
            drop(news.wait_timeout_while(lock(has_begun), self.patience, |has_begun| !*has_begun));
            self.backlog.store(self.processed.load(Relaxed), Relaxed);
        } else {
            *lock(has_begun) = true;
            news.notify_all();
        }
        Ok(Vec::new())
    }

    fn consume(&self, sink: &mut Vec<usize>, item: usize) -> Result<()> {
        sink.push(item);
        Ok(())
    }

    fn end(&self, sink: Vec<usize>) -> Result<Vec<usize>> {
        Ok(sink)
    }
}

/// Runs on two threads, and checks that the order is kept.
fn backlog(has_small_sinks: bool, patience: Duration, limit: usize) -> usize {
    let scan = Stalled { has_small_sinks, patience, ..Stalled::default() };
    let engine = Engine::new(NonZeroUsize::new(2)).unwrap();
    let engine = engine.with_memory_limit(MemoryLimit::new(limit));
    let (inputs, mut items) = ([Arc::new(RowsInput::new(Vec::new())) as _], Vec::new());
    let collect = |done| {
        items.extend(done);
        Ok(())
    };
    engine.scan("test", &inputs, &scan, collect).unwrap();
    assert_eq!(items, Vec::from_iter(0..2 * PIECES_PER_SINK));
    scan.backlog.into_inner()
}

#[test]
fn an_idle_thread_overtakes_a_stalled_sink() {
    assert!(backlog(true, Duration::from_secs(60), 1 << 30) > PIECES_PER_SINK);
}

#[test]
fn overtaking_keeps_to_the_memory_limit() {
    assert!(backlog(true, Duration::from_millis(100), 20 * PIECE_BYTES) <= 5);
}

#[test]
fn nothing_piles_up_behind_a_large_sink() {
    assert!(backlog(false, Duration::from_millis(100), 1 << 30) <= 4);
}
