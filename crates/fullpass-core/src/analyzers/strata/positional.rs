//! The state of a fit with no keys: a cell for each position, or one for the whole column.

use serde::{Deserialize, Serialize};

use super::Statistic;
use super::analyzer::MAX_POSITIONS;
use super::sorted::{LEFT_OUT, Sorted};
use super::statistic::Task;
use crate::analyzers::operand::present;
use crate::analyzers::restoring;
use crate::graph::Accumulator;
use crate::{Result, Tensor, Values, error};

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Positional<S: Statistic> {
    task: Task<S>,
    /// The axes of the positions, unless there is one whose length the data decides.
    sizes: Option<Vec<usize>>,
    /// Never empty. Positions past its end have had no numbers.
    cells: Vec<S::Cell>,
}

impl<S: Statistic> Positional<S> {
    pub fn new(task: Task<S>, sizes: Option<Vec<usize>>) -> Self {
        Self { cells: vec![task.statistic.empty()], task, sizes }
    }

    fn width(&self) -> Option<usize> {
        self.sizes.as_ref().map(|sizes| sizes.iter().product())
    }

    fn reach(&mut self, count: usize) {
        if self.cells.len() < count {
            self.cells.resize_with(count, || self.task.statistic.empty());
        }
    }

    fn listed(&self, x: &Tensor, positions: &Tensor) -> Result<Vec<usize>> {
        if let Some(row) = x.shape.first_difference(&positions.shape) {
            return Err(error!(Data, "there must be one position for each value").at_row(row));
        }
        let limit = self.width().unwrap_or(MAX_POSITIONS);
        let stratum = |(element, &position): (usize, &i64)| match usize::try_from(position) {
            _ if positions.nulls.get(element) => Ok(LEFT_OUT),
            Ok(position) if position < limit => Ok(position),
            _ => Err(error!(Data, "position {position} is out of range for {limit} positions")
                .at_row(x.shape.row_of_element(element))),
        };
        positions.slice().iter().enumerate().map(stratum).collect()
    }
}

impl<S: Statistic> Accumulator for Positional<S> {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let (x, weights, dividers) = self.task.split(inputs);
        let width = self.width().unwrap_or_default();
        if width == 1 && weights.is_none() && dividers.is_empty() {
            let (statistic, cell) = (&self.task.statistic, &mut self.cells[0]);
            match x.values {
                Values::F32(_) => statistic.add::<f32>(cell, &present(x), None),
                Values::F64(_) => statistic.add::<f64>(cell, &present(x), None),
                Values::Int(_) => statistic.add::<i64>(cell, &present(x), None),
                _ => Sorted::new(x, None, vec![0; x.values.len()], 1)?.add_to(
                    statistic,
                    0,
                    &mut self.cells,
                ),
            }
            return Ok(());
        }
        let strata = match dividers.first() {
            Some(positions) => self.listed(x, positions)?,
            None => (0..width).cycle().take(x.values.len()).collect(),
        };
        let last = strata.iter().filter(|&&stratum| stratum != LEFT_OUT).max();
        let count = last.map_or(0, |last| last + 1);
        self.reach(count);
        Sorted::new(x, weights, strata, count)?.add_to(&self.task.statistic, 0, &mut self.cells);
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.reach(later.cells.len());
        self.task.merge(&mut self.cells, later.cells);
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Tensor>> {
        let sizes = self.sizes.unwrap_or_else(|| vec![self.cells.len()]);
        self.cells.resize_with(sizes.iter().product(), || self.task.statistic.empty());
        Ok(self.task.constants(self.task.results(self.cells)?, &sizes))
    }

    fn memory(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.cells) + self.task.allocated(self.cells.iter())
    }

    fn admits(&self, saved: &Self) -> bool {
        restoring::same((&self.task, &self.sizes), (&saved.task, &saved.sizes))
            && !saved.cells.is_empty()
    }

    fn warning(&self) -> Option<String> {
        self.task.warning(self.cells.iter())
    }
}
