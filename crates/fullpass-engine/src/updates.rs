//! Giving a batch to every analyzer, in the way that keeps its result the same on any threads.

use std::collections::VecDeque;
use std::sync::Mutex;

use fullpass_core::graph::Merging;
use fullpass_core::plan::PlannedAnalyzer;
use fullpass_core::{Result, Tensor, lock};

use crate::merge_tree::States;
use crate::state::{State, StateBudget};

/// The analyzers that some rows go to, shared by the workers.
pub struct Updates<'a> {
    /// Each with its states that no worker is using.
    exact: Vec<(&'a PlannedAnalyzer, Mutex<States<'a>>)>,
    /// These get a new state for every piece.
    ordered: Vec<&'a PlannedAnalyzer>,
    budget: &'a StateBudget,
}

impl<'a> Updates<'a> {
    pub fn new(analyzers: &'a [PlannedAnalyzer], budget: &'a StateBudget) -> Result<Self> {
        let (exact, ordered): (Vec<_>, Vec<_>) =
            analyzers.iter().partition(|analyzer| analyzer.merging() == Merging::Exact);
        let first_state =
            |analyzer| Ok((analyzer, Mutex::new(vec![State::new(analyzer, budget)?])));
        Ok(Self {
            exact: exact.into_iter().map(first_state).collect::<Result<_>>()?,
            ordered,
            budget,
        })
    }

    /// Takes in one piece, and gives its state for each analyzer to which order matters.
    pub fn add(&self, computed: &[&Tensor]) -> Result<States<'a>> {
        self.add_to_exact(computed)?;
        let mut fresh = self.start_ordered()?;
        fresh.iter_mut().try_for_each(|state| state.update(computed))?;
        Ok(fresh)
    }

    /// The state after no rows of each analyzer to which order matters.
    pub fn start_ordered(&self) -> Result<States<'a>> {
        self.ordered.iter().map(|analyzer| State::new(analyzer, self.budget)).collect()
    }

    /// For each of the other analyzers, its states, which may merge in any order.
    pub fn take_exact(&self) -> impl Iterator<Item = States<'a>> {
        self.exact.iter().map(|(_, idle)| std::mem::take(&mut *lock(idle)))
    }

    /// A busy analyzer is put off until the others are done, and only if it is busy still does it
    /// get another state. So a vocabulary is seldom held twice.
    fn add_to_exact(&self, computed: &[&Tensor]) -> Result<()> {
        let mut waiting: VecDeque<_> = self.exact.iter().collect();
        let mut passed_over = 0;
        while let Some(entry @ (analyzer, idle)) = waiting.pop_front() {
            let state = lock(idle).pop();
            if state.is_none() && passed_over < waiting.len() {
                waiting.push_back(entry);
                passed_over += 1;
                continue;
            }
            let mut state = state.map_or_else(|| State::new(analyzer, self.budget), Ok)?;
            state.update(computed)?;
            lock(idle).push(state);
            passed_over = 0;
        }
        Ok(())
    }
}

/// Merges states of one analyzer whose order does not matter.
pub fn merge_exact(mut states: States<'_>) -> Result<State<'_>> {
    states.sort_by_key(State::memory);
    let mut largest = states.pop().expect("every analyzer has a state");
    states.into_iter().try_for_each(|state| largest.merge(state))?;
    Ok(largest)
}
