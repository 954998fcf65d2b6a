//! Bounding the pieces that a scan has in hand, which bounds its memory.

use fullpass_core::Result;

use crate::{Engine, MemoryLimit};

/// The most pieces that are read but not yet consumed, for each thread.
const PIECES_PER_THREAD: usize = 2;

/// The memory that a piece is taken to need until one has been measured.
const LARGE_PIECE: usize = 256 << 20;

/// What any piece may need for buffers that are not measured.
const MIN_PIECE: usize = 4 << 20;

/// How many pieces may be read but not yet consumed.
pub struct Window {
    /// Those that are read but not yet consumed.
    pub pieces: usize,
    most: usize,
    largest: Option<usize>,
    limit: MemoryLimit,
    constants: usize,
}

impl Window {
    pub fn new(engine: &Engine, constants: usize) -> Self {
        let most = PIECES_PER_THREAD * engine.pool.current_num_threads();
        Self { pieces: 0, most, largest: None, limit: engine.memory_limit, constants }
    }

    pub fn has_room(&self) -> bool {
        let fitting = self.limit.for_pieces(self.constants) / self.largest.unwrap_or(LARGE_PIECE);
        self.pieces < fitting.clamp(1, self.most)
    }

    pub fn measure(&mut self, memory: usize) -> Result<()> {
        // Its raw bytes and its encoded output take about half as much again.
        self.largest = self.largest.max(Some(memory + memory / 2 + MIN_PIECE));
        self.limit.check("the fitted values and one batch of rows", self.constants + memory)
    }
}
