//! The commonest of a column's tokens, by the mergeable summary of Misra and Gries.
//!
//! Every token is counted until there are more than [`CAPACITY`]. Then the stronger half stay,
//! each paying the credit of the best one that goes. So a token is dropped only while it is rare,
//! and no count falls short by more than `2 / CAPACITY` of all the elements.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Distinct;
use super::distinct::DistinctCounter;
use crate::Tensor;
use crate::tokens::{Token, TokenMap, for_each_entry, uses_of_entries};

const CAPACITY: usize = 10_000;
const REPORTED: usize = 1000;

/// A longer token is held as this many of its bytes, and a hash of them all.
const LONGEST: usize = 1024;

/// The statistics of some strings, or of integers as their decimal text.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tokens {
    /// How many there are.
    pub count: u64,
    /// The sum of their lengths in bytes.
    pub bytes: u64,
    /// How many are not UTF-8.
    pub invalid: u64,
    /// Up to a thousand of the commonest, by falling count and then by falling bytes.
    pub top: Vec<TopValue>,
    /// How many differ. If this is exact, so are the counts of the commonest.
    pub distinct: Distinct,
}

/// A common token.
#[derive(Debug, Serialize, Deserialize)]
pub struct TopValue {
    /// What tells it from any other: its bytes, unless it [is cut](Self::is_cut).
    pub key: Vec<u8>,
    /// The times that it was seen, at least.
    pub count: u64,
}

impl TopValue {
    /// Whether the token was too long to keep, so that only the start of the key is its own.
    pub fn is_cut(&self) -> bool {
        self.key.len() > LONGEST
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct TokenState {
    count: u64,
    bytes: u64,
    invalid: u64,
    tallies: TokenMap<Tally>,
    /// Has seen every token that was dropped.
    dropped: DistinctCounter,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    /// The times that the token was seen since it was last dropped.
    count: u64,
    /// The same, less what it has paid to stay.
    credit: u64,
}

impl TokenState {
    pub fn update(&mut self, x: &Tensor) {
        let uses = uses_of_entries(x);
        for_each_entry(&x.values, |entry, token| {
            let count = uses.as_ref().map_or(u64::from(!x.nulls.get(entry)), |uses| uses[entry]);
            if count == 0 {
                return;
            }
            let bytes = token.bytes();
            self.count += count;
            self.bytes += count * bytes.len() as u64;
            if !bytes.is_ascii() && simdutf8::basic::from_utf8(bytes).is_err() {
                self.invalid += count;
            }
            let tally = Tally { count, credit: count };
            if bytes.len() > LONGEST {
                let key = [&bytes[..LONGEST], &xxh3_64(bytes).to_le_bytes()].concat();
                self.add(Token::new(&key), tally);
            } else {
                self.add(token, tally);
            }
        });
        self.prune();
    }

    pub fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.bytes += later.bytes;
        self.invalid += later.invalid;
        self.dropped.merge(later.dropped);
        later.tallies.drain(|token, tally| self.add(token, tally));
        self.prune();
    }

    #[inline]
    fn add(&mut self, token: Token<'_>, more: Tally) {
        let tally = self.tallies.entry(token, Tally::default);
        tally.count += more.count;
        tally.credit += more.credit;
    }

    fn prune(&mut self) {
        if self.tallies.len() <= CAPACITY {
            return;
        }
        let all = std::mem::replace(&mut self.tallies, TokenMap::with_capacity(CAPACITY / 2));
        let mut all: Vec<_> = all.iter().collect();
        // The bytes settle ties, since the order of a table depends on how it was filled.
        all.select_nth_unstable_by_key(CAPACITY / 2, |&(key, tally)| {
            Reverse((tally.credit, tally.count, key))
        });
        let (kept, dropped) = all.split_at(CAPACITY / 2);
        for (key, tally) in kept {
            self.add(
                Token::new(key),
                Tally { credit: tally.credit - dropped[0].1.credit, ..**tally },
            );
        }
        dropped.iter().for_each(|(key, _)| self.dropped.add(key));
    }

    pub fn finish(self) -> Tokens {
        let Self { count, bytes, invalid, tallies, mut dropped } = self;
        let distinct = if dropped.is_empty() {
            Distinct { count: tallies.len() as u64, is_exact: true }
        } else {
            tallies.iter().for_each(|(key, _)| dropped.add(key));
            dropped.estimate(count)
        };
        let mut ranked: Vec<_> = tallies.iter().map(|(key, tally)| (tally.count, key)).collect();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        let top = ranked.iter().take(REPORTED);
        let top = top.map(|&(count, key)| TopValue { key: key.to_vec(), count }).collect();
        Tokens { count, bytes, invalid, top, distinct }
    }

    pub fn memory(&self) -> usize {
        self.tallies.memory() + self.dropped.memory()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_that_is_never_common_in_one_batch_still_rises_to_the_top() {
        const BATCHES: i64 = 60;
        let mut state = TokenState::default();
        // These lead at first, and fill the table.
        state.update(&Tensor::scalars((0..30_000).map(|i| i % 10_000).collect::<Vec<i64>>()));
        for batch in 1..=BATCHES {
            let unique = (0..4000).map(|i| batch * 100_000 + i);
            let mut later = TokenState::default();
            later.update(&Tensor::scalars(unique.chain([-1, -1]).collect::<Vec<_>>()));
            state.merge(later);
        }
        assert!(state.memory() < 1 << 20);
        let Tokens { count, top, distinct, .. } = state.finish();
        assert_eq!(top[0].key, b"-1");
        assert!((2 * BATCHES as u64 - top[0].count) <= 2 * count / CAPACITY as u64);
        assert!(!distinct.is_exact && distinct.count.abs_diff(250_001) < 6000);
    }
}
