//! Analyzers' states, kept within their share of memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fullpass_core::graph::AnyAccumulator;
use fullpass_core::plan::{Analyzed, PlannedAnalyzer};
use fullpass_core::tokens::{PARTITIONS, SpillFile, restore_from_blocks, save_in_blocks};
use fullpass_core::{Result, Tensor, error};

use crate::MemoryLimit;

/// A state up to this size is saved as one block.
const SMALL_STATE: usize = 1 << 20;

/// What all the states of one pass take together.
pub struct StateBudget {
    limit: MemoryLimit,
    used: AtomicUsize,
    states: AtomicUsize,
    file: Arc<SpillFile>,
}

impl StateBudget {
    pub fn new(limit: MemoryLimit, threads: usize) -> Self {
        let file = SpillFile::new(std::env::temp_dir(), limit.for_states() / threads);
        Self { limit, used: AtomicUsize::new(0), states: AtomicUsize::new(0), file }
    }
}

/// One analyzer's state after some rows.
pub struct State<'a> {
    analyzer: &'a PlannedAnalyzer,
    accumulator: Box<dyn AnyAccumulator>,
    charge: Charge<'a>,
}

/// One file's state for each analyzer, but for those that need a piece to have one.
pub struct FileStates<'a> {
    pub states: Vec<Option<State<'a>>>,
    pub rows: u64,
}

/// A state's part of the budget, given back when it is dropped.
struct Charge<'a> {
    budget: &'a StateBudget,
    bytes: usize,
}

impl Charge<'_> {
    /// Gives what all the states now take.
    fn set(&mut self, bytes: usize) -> usize {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        self.budget.used.fetch_add(change, Relaxed).wrapping_add(change)
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        self.set(0);
        self.budget.states.fetch_sub(1, Relaxed);
    }
}

impl<'a> State<'a> {
    pub fn new(analyzer: &'a PlannedAnalyzer, budget: &'a StateBudget) -> Result<Self> {
        let accumulator = analyzer.start()?;
        budget.states.fetch_add(1, Relaxed);
        Ok(Self { analyzer, accumulator, charge: Charge { budget, bytes: 0 } })
    }

    pub fn memory(&self) -> usize {
        self.charge.bytes
    }

    /// Adds a batch, given all the outputs of the pass's program.
    pub fn update(&mut self, computed: &[&Tensor]) -> Result<()> {
        self.analyzer.update(&mut *self.accumulator, computed)?;
        self.settle()
    }

    pub fn merge(&mut self, later: Self) -> Result<()> {
        let Self { accumulator, charge, .. } = later;
        self.accumulator.merge_any(accumulator)?;
        drop(charge);
        self.settle()
    }

    /// Lets the state be saved, and restored under any memory limit, a small part at a time.
    pub fn spill_if_large(&mut self) -> Result<()> {
        if self.memory() > SMALL_STATE {
            self.accumulator.spill_any(&self.charge.budget.file)?;
            self.charge.set(self.accumulator.memory_any());
        }
        Ok(())
    }

    pub fn save(&self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        save_in_blocks(&*self.accumulator, write)
    }

    pub fn restore(
        analyzer: &'a PlannedAnalyzer,
        budget: &'a StateBudget,
        blocks: impl ExactSizeIterator<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<Self> {
        let mut state = Self::new(analyzer, budget)?;
        restore_from_blocks(&mut *state.accumulator, blocks, &budget.file)?;
        state.settle().map(|()| state)
    }

    /// Hands `write` each keyed part that holds anything, and then the rest, which
    /// [restores](Self::restore) as one block.
    pub fn take_apart(
        mut self,
        mut write: impl FnMut(Option<usize>, &[u8]) -> Result<()>,
    ) -> Result<()> {
        if let Some(parts) = self.accumulator.parts_any() {
            for part in 0..PARTITIONS {
                parts.take(part)?.map_or(Ok(()), |bytes| write(Some(part), &bytes))?;
            }
        }
        write(None, &self.accumulator.to_bytes()?)
    }

    /// Puts back a part that was [taken](Self::take_apart).
    pub fn put_part(&mut self, part: usize, bytes: &[u8]) -> Result<()> {
        let parts = self.accumulator.parts_any();
        parts.ok_or_else(|| error!(Internal, "this state has no parts"))?.put(part, bytes)?;
        self.settle()
    }

    /// Drops the keys that cannot be in the result. Its parts must have seen every row.
    pub fn prune(&mut self) -> Result<()> {
        self.analyzer.prune(&mut *self.accumulator)
    }

    pub fn finish(self) -> Result<Analyzed> {
        self.analyzer.finish(self.accumulator)
    }

    /// Spills if the budget is spent and this state is among the larger ones, as some must be.
    fn settle(&mut self) -> Result<()> {
        let (budget, used) = (self.charge.budget, self.charge.set(self.accumulator.memory_any()));
        let average = used / budget.states.load(Relaxed).max(1);
        if used > budget.limit.for_states() && self.memory() >= average {
            self.accumulator.spill_any(&budget.file)?;
            let before = self.memory();
            let used = self.charge.set(self.accumulator.memory_any());
            if self.memory() >= before {
                budget.limit.check("the analyzers' states that cannot spill", used)?;
            }
        }
        Ok(())
    }
}
