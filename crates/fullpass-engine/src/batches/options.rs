//! What a training loop asks for.

use std::num::NonZeroUsize;

use fullpass_core::{Result, bail};

use super::Nulls;
use crate::MAX_THREADS;

/// By default, enough batches are kept ready to hold about this many rows.
const PREFETCHED_ROWS: usize = 8192;
/// The room for each prefetched batch is allocated at the start.
const MAX_PREFETCH: usize = 1 << 16;
/// More threads than this, by default, would outrun the one that shuffles.
const USUAL_READERS: usize = 4;
const USUAL_PARSERS: usize = 8;

/// The options of TFXIO's `TensorFlowDatasetOptions`, and where in its data a reader stands.
#[derive(Clone, Debug)]
pub struct BatchOptions {
    /// The rows in a batch, which may be of two epochs.
    pub batch_size: NonZeroUsize,
    /// Whether a last batch that is short is left out.
    pub drop_final_batch: bool,
    /// How many times the data is read; by default, without end.
    pub num_epochs: Option<u64>,
    /// Without one, the rows come in the order of the input.
    pub shuffle: Option<Shuffle>,
    /// How many batches are kept ready.
    pub prefetch_buffer_size: Option<usize>,
    /// The threads that read and decompress files.
    pub reader_num_threads: Option<usize>,
    /// The threads that decode and transform what is read.
    pub parser_num_threads: Option<usize>,
    /// Whether rows may come from whichever file is ready first.
    pub sloppy_ordering: bool,
    /// Which nulls the consumer can take.
    pub nulls: Nulls,
    /// This process among those that train.
    pub rank: Place,
    /// This process among the loader workers of its rank, whose batches are taken in turn.
    pub worker: Place,
    /// The number of the first epoch, which decides its order.
    pub first_epoch: u64,
    /// How many batches this rank has had already.
    pub first_batch: u64,
}

/// How rows are shuffled.
#[derive(Clone, Copy, Debug)]
pub struct Shuffle {
    /// How many rows are shuffled together.
    pub buffer_size: NonZeroUsize,
    /// Decides the order of every epoch.
    pub seed: u64,
}

/// One of several processes.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Which it is, counted from 0.
    pub index: u32,
    /// How many there are.
    pub count: u32,
}

impl BatchOptions {
    /// Refuses options that contradict one another.
    pub fn check(&self) -> Result<()> {
        let Self { rank, worker, .. } = self;
        if rank.index >= rank.count {
            bail!(Usage, "rank must be below world_size, {}, not {}", rank.count, rank.index);
        } else if worker.index >= worker.count {
            bail!(Usage, "there is no worker {} among {}", worker.index, worker.count);
        } else if self.sloppy_ordering && self.first_batch > 0 {
            bail!(Usage, "sloppy_ordering gives another order each time, so it cannot be resumed");
        }
        Ok(())
    }

    /// Whether the rows must be counted before they can be shared out or skipped.
    pub fn needs_counts(&self) -> bool {
        self.rank.count > 1 || self.worker.count > 1 || self.first_batch > 0
    }

    pub(super) fn prefetch(&self) -> usize {
        let usual = (PREFETCHED_ROWS / self.batch_size).max(2);
        self.prefetch_buffer_size.unwrap_or(usual).min(MAX_PREFETCH)
    }

    pub(super) fn readers(&self) -> usize {
        self.threads(self.reader_num_threads, USUAL_READERS)
    }

    pub(super) fn parsers(&self) -> usize {
        self.threads(self.parser_num_threads, USUAL_PARSERS)
    }

    fn threads(&self, given: Option<usize>, usual: usize) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        given.unwrap_or(usual.min(cores / self.worker.count as usize)).clamp(1, MAX_THREADS)
    }
}
