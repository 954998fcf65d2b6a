//! Bounding the pieces that a scan has in hand, which bounds its memory.

use fullpass_core::Result;

use super::Scan;
use crate::{Engine, MemoryLimit};

/// The pieces that are read but not yet consumed, for each thread, unless a sink holds them up.
const PIECES_PER_THREAD: usize = 2;

/// The memory that a piece is taken to need until one has been measured.
const LARGE_PIECE: usize = 256 << 20;

/// What any piece may need for buffers that are not measured.
const MIN_PIECE: usize = 4 << 20;

/// How many pieces may be read but not yet consumed.
pub struct Window {
    /// Those that are read but not yet consumed.
    pub pieces: usize,
    threads: usize,
    may_overtake: bool,
    largest: Option<usize>,
    limit: MemoryLimit,
    constants: usize,
}

impl Window {
    pub fn new(engine: &Engine, scan: &impl Scan) -> Self {
        Self {
            pieces: 0,
            threads: engine.pool.current_num_threads(),
            may_overtake: scan.has_small_sinks(),
            largest: None,
            limit: engine.memory_limit,
            constants: scan.constants(),
        }
    }

    /// Whether to read another piece, while so many `tasks` are running or waiting to.
    ///
    /// When pieces queue for one sink, a thread that would idle reads on to the next sink's.
    pub fn has_room(&self, tasks: usize) -> bool {
        let is_wanted = self.pieces < PIECES_PER_THREAD * self.threads
            || (self.may_overtake && tasks < self.threads);
        let fitting = self.limit.for_pieces(self.constants) / self.largest.unwrap_or(LARGE_PIECE);
        is_wanted && self.pieces < fitting.max(1)
    }

    pub fn measure(&mut self, memory: usize) -> Result<()> {
        // Its raw bytes and its encoded output take about half as much again.
        self.largest = self.largest.max(Some(memory + memory / 2 + MIN_PIECE));
        self.limit.check("the fitted values and one batch of rows", self.constants + memory)
    }
}
