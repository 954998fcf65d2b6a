//! Sharing rows out so that every shard has the same number of batches.
//!
//! How *many* rows a shard has is as if they were dealt like cards, the deal going on from one
//! epoch to the next, so no shard is ever more than one row ahead. The rows themselves are one
//! stretch of the epoch, so that a shard reads little but its own.

use std::ops::Range;

use fullpass_core::{Result, bail};

use super::BatchOptions;

/// One of all the processes that read.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    /// The shard that `options` read, and how many batches it has given already.
    pub fn of(options: &BatchOptions) -> (Self, u64) {
        let BatchOptions { rank, worker, first_batch, .. } = *options;
        let workers = u64::from(worker.count);
        // A loader always begins with its first worker, which takes over from the one whose turn
        // it was.
        let turn = first_batch + u64::from(worker.index);
        let index = u64::from(rank.index) * workers + turn % workers;
        (Self { index, count: u64::from(rank.count) * workers }, turn / workers)
    }

    /// Its stretch of the `rows` rows of an epoch that follows `epochs` others.
    pub fn share(self, rows: u64, epochs: u64) -> Range<u64> {
        let dealt = (u128::from(rows) * u128::from(epochs) % u128::from(self.count)) as u64;
        let place = (self.index + self.count - dealt) % self.count;
        let (each, extra) = (rows / self.count, rows % self.count);
        let start = |place: u64| place * each + place.min(extra);
        start(place)..start(place + 1)
    }

    /// How many rows it has in `epochs` epochs of `rows` rows.
    pub fn rows_in(self, rows: u64, epochs: u64) -> u64 {
        let others_first =
            (u128::from(rows) * u128::from(epochs)).saturating_sub(self.index.into());
        others_first.div_ceil(self.count.into()).try_into().unwrap_or(u64::MAX)
    }

    /// The epoch that holds its row number `row`, and how many of its rows there come before.
    pub fn find(self, rows: u64, row: u64) -> (u64, u64) {
        let dealt = u128::from(row) * u128::from(self.count) + u128::from(self.index);
        let epoch = (dealt / u128::from(rows)).try_into().unwrap_or(u64::MAX);
        (epoch, row - self.rows_in(rows, epoch))
    }
}

/// Where a shard's rows are cut into batches.
#[derive(Clone, Copy, Debug)]
pub struct Cuts {
    batch_size: u64,
    drops_short: bool,
    /// How many rows and batches there are in all, if that is known.
    end: Option<(u64, u64)>,
}

impl Cuts {
    /// `rows` is the size of one epoch, if it has been counted.
    pub fn new(options: &BatchOptions, shard: Shard, rows: Option<u64>) -> Result<Self> {
        let (batch_size, drops_short) = (options.batch_size.get() as u64, options.drop_final_batch);
        let Some((rows, epochs)) = rows.zip(options.num_epochs) else {
            return Ok(Self { batch_size, drops_short, end: None });
        };
        let [most, own, fewest] = [0, shard.index, shard.count - 1]
            .map(|index| Shard { index, ..shard }.rows_in(rows, epochs));
        let end = match drops_short {
            true => (fewest - fewest % batch_size, fewest / batch_size),
            false => (own, most.div_ceil(batch_size)),
        };
        if end.1 > fewest {
            bail!(
                Usage,
                "{rows} rows cannot give each of {} shards as many batches of {batch_size} unless \
                 some are left out; pass drop_final_batch=True",
                shard.count
            );
        }
        Ok(Self { batch_size, drops_short, end: Some(end) })
    }

    /// How many rows come before batch `number`. A shard that is a row short of needing the last
    /// batch saves one for it.
    pub fn start(self, number: u64) -> u64 {
        let start = number.saturating_mul(self.batch_size);
        self.end.map_or(start, |(rows, batches)| start.min(rows - batches.saturating_sub(number)))
    }

    /// How many rows batch `number` should have.
    pub fn size(self, number: u64) -> usize {
        (self.start(number + 1) - self.start(number)) as usize
    }

    /// Whether a batch that turned out to have `rows` rows is given.
    pub fn keeps(self, rows: usize) -> bool {
        rows > 0 && (!self.drops_short || rows as u64 == self.batch_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_each_epoch_and_rows_are_found_in_them() {
        for (rows, count) in (1..12).flat_map(|rows| (1..6).map(move |count| (rows, count))) {
            let shards = || (0..count).map(|index| Shard { index, count });
            for epoch in 0..7 {
                let mut all: Vec<u64> = shards().flat_map(|s| s.share(rows, epoch)).collect();
                all.sort_unstable();
                assert_eq!(all, Vec::from_iter(0..rows));
            }
            for shard in shards() {
                let within = |epoch| (0..).zip(shard.share(rows, epoch)).map(move |r| (epoch, r.0));
                let places: Vec<_> = (0..7).flat_map(within).collect();
                let found = (0..shard.rows_in(rows, 7)).map(|row| shard.find(rows, row));
                assert_eq!(found.collect::<Vec<_>>(), places);
            }
        }
    }
}
