//! Filling a buffer from a few parts at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use fullpass_core::{Batch, Result, bail};

use super::Pass;
use super::feed::Feed;

/// How many parts a shuffle draws on at once. Were it the number of threads, they would change the
/// order.
const MIXED_PARTS: usize = 4;

/// Some consecutive rows of one part.
pub struct Stretch {
    part: usize,
    /// Those that are left. Of a part that has not been counted, the end is not known.
    rows: Range<u64>,
    feed: Option<Feed>,
    piece: Batch,
    /// The first row of `piece` that is left, or else of the piece to come.
    used: usize,
}

impl Stretch {
    pub fn new(part: usize, rows: Range<u64>) -> Self {
        Self { part, rows, feed: None, piece: Batch::default(), used: 0 }
    }

    fn begin(&mut self, pass: &Arc<Pass>) -> Result<()> {
        if self.feed.is_some() || self.rows.is_empty() {
            return Ok(());
        }
        let mut pieces = 0..usize::MAX;
        if let Some(counts) = &pass.counts {
            let mut starts = vec![0];
            for piece in counts.pieces(self.part) {
                starts.push(starts[starts.len() - 1] + piece.rows);
            }
            let holding = |row| starts.partition_point(|&start| start <= row) - 1;
            pieces = holding(self.rows.start)..holding(self.rows.end - 1) + 1;
            self.used = (self.rows.start - starts[pieces.start]) as usize;
        }
        self.feed = Some(Feed::start(pass, self.part, pieces)?);
        Ok(())
    }

    fn is_ready(&mut self) -> bool {
        self.used < self.piece.rows || self.feed.as_mut().is_none_or(Feed::is_ready)
    }

    /// Moves up to `wanted` rows to `buffer`, or else passes over them. Gives how many.
    fn advance(
        &mut self,
        wanted: usize,
        buffer: Option<&mut Batch>,
        depth: usize,
    ) -> Result<usize> {
        let mut count = (self.rows.end - self.rows.start).min(wanted as u64) as usize;
        if let (Some(buffer), Some(feed)) = (buffer, &mut self.feed) {
            let mut missing = count;
            while missing > 0 {
                if self.used >= self.piece.rows {
                    self.used -= std::mem::take(&mut self.piece).rows;
                    let Some(piece) = feed.next(depth)? else { break };
                    self.piece = piece;
                }
                let rows = self.used..self.piece.rows.min(self.used + missing.min(self.piece.rows));
                (self.used, missing) = (rows.end, missing - rows.len());
                buffer.extend_rows(&self.piece, rows);
            }
            count -= missing;
        }
        self.rows.start += count as u64;
        Ok(count)
    }
}

/// The stretches of one epoch. The first few take turns, and one that runs out gives way to the
/// next.
pub struct Mixer {
    pass: Arc<Pass>,
    queue: VecDeque<Stretch>,
    /// How many take turns.
    width: usize,
    /// The rows of a full buffer.
    pub capacity: usize,
}

impl Mixer {
    pub fn new(pass: Arc<Pass>, queue: VecDeque<Stretch>) -> Self {
        let (width, capacity) = match pass.options.shuffle {
            Some(shuffle) => (MIXED_PARTS, shuffle.buffer_size.get()),
            None => (1, pass.options.batch_size.get()),
        };
        Self { pass, queue, width, capacity }
    }

    /// Fills `buffer`, unless the epoch ends first. With no buffer it reads nothing and only
    /// passes over as many rows, which must have been counted and not begun.
    pub fn fill(&mut self, mut buffer: Option<&mut Batch>) -> Result<()> {
        let mut room = self.capacity;
        while room > 0 && !self.queue.is_empty() {
            if self.pass.is_dropped.load(Relaxed) {
                bail!(Interrupted, "the reader has gone");
            }
            let turn = if buffer.is_some() { self.read_ahead()? } else { 0 };
            let parsers = self.pass.parsers.current_num_threads();
            let depth = parsers.div_ceil(self.width.min(self.queue.len()));
            let mut stretch = self.queue.remove(turn).expect("a turn is within the queue");
            let wanted = room.min(self.capacity.div_ceil(self.width));
            let count = stretch.advance(wanted, buffer.as_deref_mut(), depth)?;
            room -= count;
            if count == wanted {
                self.queue.insert(self.queue.len().min(self.width - 1), stretch);
            }
        }
        Ok(())
    }

    /// Begins the stretches that will soon be needed, and gives the one whose turn it is.
    fn read_ahead(&mut self) -> Result<usize> {
        let open = self.width + self.pass.readers.current_num_threads();
        self.queue.iter_mut().take(open).try_for_each(|stretch| stretch.begin(&self.pass))?;
        let candidates = if self.pass.options.sloppy_ordering { open } else { 0 };
        Ok(self.queue.iter_mut().take(candidates).position(Stretch::is_ready).unwrap_or(0))
    }
}
