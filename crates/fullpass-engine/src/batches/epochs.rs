//! A shard's rows, in their order, from one epoch to the next.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;
use fullpass_core::{Batch, Result, bail};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Pass;
use super::mixer::{Mixer, Stretch};

/// The rows that a shard has yet to give.
pub struct Epochs {
    pass: Arc<Pass>,
    /// How many epochs of this pass are over.
    epoch: u64,
    mixer: Mixer,
    /// How many buffers of this epoch have been filled.
    buffers: u64,
    buffer: Batch,
    /// The order in which the buffer's rows are given, if they are shuffled.
    order: Option<Vec<usize>>,
    given: usize,
}

impl Epochs {
    /// Begins at the shard's row number `row`, having read no more than one buffer before it.
    pub fn starting_at(pass: Arc<Pass>, row: u64) -> Result<Self> {
        let rows = pass.counts.as_ref().map(|counts| counts.total()).filter(|&rows| rows > 0);
        let (epoch, row) = rows.map_or((0, 0), |rows| pass.shard.find(rows, row));
        let mut mixer = Mixer::new(pass.clone(), stretches(&pass, epoch));
        let (buffers, rest) = (row / mixer.capacity as u64, row % mixer.capacity as u64);
        (0..buffers).try_for_each(|_| mixer.fill(None))?;
        let buffer = Batch::default();
        let mut epochs = Self { pass, epoch, mixer, buffers, buffer, order: None, given: 0 };
        if rest > 0 && epochs.refill()? {
            epochs.given = rest as usize;
        }
        Ok(epochs)
    }

    /// The next `count` rows, or all that are left.
    pub fn take(&mut self, count: usize) -> Result<Batch> {
        let mut batch = self.pass.source.no_rows();
        while batch.rows < count && (self.given < self.buffer.rows || self.refill()?) {
            let end = self.given + (count - batch.rows).min(self.buffer.rows - self.given);
            match &self.order {
                Some(order) => batch.pick_rows(&self.buffer, &order[self.given..end]),
                None => batch.extend_rows(&self.buffer, self.given..end),
            }
            self.given = end;
        }
        Ok(batch)
    }

    /// Fills the buffer anew, with rows of one epoch. Says whether there were any.
    fn refill(&mut self) -> Result<bool> {
        let pass = &self.pass;
        (self.buffer, self.given) = (pass.source.no_rows(), 0);
        while pass.options.num_epochs.is_none_or(|epochs| self.epoch < epochs) {
            self.mixer.fill(Some(&mut self.buffer))?;
            if self.buffer.rows > 0 {
                self.order = random(pass, self.epoch, &[pass.shard.index, self.buffers])
                    .map(|mut random| permutation(self.buffer.rows, &mut random));
                self.buffers += 1;
                return Ok(true);
            }
            if pass.counts.as_ref().map_or(self.buffers, |counts| counts.total()) == 0 {
                match pass.options.num_epochs {
                    Some(_) => break,
                    None => bail!(Data, "there are no rows to repeat"),
                }
            }
            (self.epoch, self.buffers) = (self.epoch + 1, 0);
            self.mixer = Mixer::new(pass.clone(), stretches(pass, self.epoch));
        }
        Ok(false)
    }
}

/// What the shard reads in an epoch. All shards put the parts in the same order.
fn stretches(pass: &Pass, epoch: u64) -> VecDeque<Stretch> {
    let (count, mut random) = (pass.source.parts.len(), random(pass, epoch, &[]));
    let parts = random.as_mut().map_or_else(|| (0..count).collect(), |r| permutation(count, r));
    let counts = match &pass.counts {
        Some(counts) if pass.shard.count > 1 => counts,
        counts => {
            let rows = |part| counts.as_ref().map_or(u64::MAX, |counts| counts.rows(part));
            return parts.into_iter().map(|part| Stretch::new(part, 0..rows(part))).collect();
        }
    };
    // The shares go round the parts from a random row, so that they move even within one file.
    let total = counts.total();
    let offset = random.map_or(0, |mut random| random.u64(..total.max(1)));
    let share = pass.shard.share(total, epoch);
    let mut end = 0;
    let within = |&part: &usize| {
        let start = end;
        end += counts.rows(part);
        let clip = |row: u64| (row + offset).clamp(start, end) - start;
        let rows = clip(share.start)..clip(share.end);
        (!rows.is_empty()).then(|| Stretch::new(part, rows))
    };
    parts.iter().chain(&parts).filter_map(within).collect()
}

/// The generator for one `purpose` within an epoch, if the rows are shuffled.
fn random(pass: &Pass, epoch: u64, purpose: &[u64]) -> Option<Rng> {
    let number = pass.options.first_epoch.wrapping_add(epoch);
    let key: Vec<u8> = purpose.iter().chain([&number]).flat_map(|n| n.to_le_bytes()).collect();
    pass.options.shuffle.map(|shuffle| Rng::with_seed(xxh3_64_with_seed(&key, shuffle.seed)))
}

fn permutation(count: usize, random: &mut Rng) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    random.shuffle(&mut order);
    order
}
