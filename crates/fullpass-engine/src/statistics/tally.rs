//! The statistics of some columns over some rows, while they can still be merged.

use fullpass_core::graph::AnyAccumulator;
use fullpass_core::{Result, Tensor};

/// The state of each column. Neighbouring tallies merge in order, whatever thread made them.
#[derive(Default)]
pub struct Tally(pub(super) Vec<ColumnTally>);

/// A tally for another process: each column's state as bytes, and what was unknown in it.
pub type PackedTally = Vec<(Vec<u8>, [u64; 2])>;

pub(super) struct ColumnTally {
    pub state: Box<dyn AnyAccumulator>,
    /// How many tokens were not found on the way to the column, and how many were looked up.
    pub unknown: [u64; 2],
}

impl Tally {
    /// Takes in the rows that follow. A tally of no columns stands for no rows.
    pub fn merge(&mut self, later: Self) -> Result<()> {
        if self.0.is_empty() {
            *self = later;
            return Ok(());
        }
        self.0.iter_mut().zip(later.0).try_for_each(|(column, later)| {
            column.add_unknown(later.unknown);
            column.state.merge_any(later.state)
        })
    }

    /// The columns, or those at the `start` if no rows were seen.
    pub(super) fn or_start(self, start: impl Iterator<Item = ColumnTally>) -> Vec<ColumnTally> {
        if self.0.is_empty() { start.collect() } else { self.0 }
    }

    /// See [`Observer::unpack`](super::Observer::unpack).
    pub fn pack(&self) -> Result<PackedTally> {
        self.0.iter().map(|column| Ok((column.state.to_bytes()?, column.unknown))).collect()
    }

    pub fn memory(&self) -> usize {
        self.0.iter().map(|column| column.state.memory_any()).sum()
    }
}

impl ColumnTally {
    /// Takes in some rows, and what was `unknown` in them.
    pub fn with(mut self, column: &Tensor, unknown: [u64; 2]) -> Result<Self> {
        self.add_unknown(unknown);
        self.state.update_any(&[column]).map(|()| self)
    }

    /// Takes in a copy of the rows that follow.
    pub fn include(&mut self, later: &Self) -> Result<()> {
        self.add_unknown(later.unknown);
        self.state.merge_bytes(&later.state.to_bytes()?)
    }

    fn add_unknown(&mut self, more: [u64; 2]) {
        self.unknown = [0, 1].map(|k| self.unknown[k] + more[k]);
    }
}
