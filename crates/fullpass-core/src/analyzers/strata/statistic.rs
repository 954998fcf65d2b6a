//! The contract of a summary of one set of numbers.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::analyzers::number::Number;
use crate::analyzers::operand::warning;
use crate::graph::{Merging, Node};
use crate::{DType, Result, Tensor, Type, Values};

/// An analyzer's parameters, and what it does with the numbers of one stratum.
pub(in crate::analyzers) trait Statistic:
    Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// The state of one stratum. There may be millions, so it should be small.
    type Cell: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// See [`Analyzer::output_names`](crate::graph::Analyzer::output_names).
    const OUTPUT_NAMES: &'static [&'static str] = &[];

    /// Refuses a column or a parameter that cannot be fitted.
    fn check(&self, x: &Node) -> Result<()>;

    /// The type of each output for one stratum of `dtype`. Every axis is fixed.
    fn outputs(&self, dtype: DType) -> Vec<Type>;

    fn merging(&self, _dtype: DType) -> Merging {
        Merging::Ordered
    }

    /// The state after no numbers.
    fn empty(&self) -> Self::Cell;

    /// Takes in `values`, none of them null. Only a statistic fitted with weights is given any.
    fn add<T: Number>(&self, cell: &mut Self::Cell, values: &[T], weights: Option<&[f64]>);

    fn merge(&self, cell: &mut Self::Cell, later: Self::Cell);

    /// Appends the stratum's results, each to its output.
    fn finish(&self, cell: Self::Cell, dtype: DType, outputs: &mut [Values]) -> Result<()>;

    /// Whether the results would stand on no numbers, and so mean nothing.
    fn is_unfitted(&self, _cell: &Self::Cell) -> bool {
        false
    }

    /// Whether the cell has had no numbers, even if its results mean something without any.
    fn is_empty(&self, cell: &Self::Cell) -> bool {
        self.is_unfitted(cell)
    }

    /// How many numbers were left out for not being finite, if the user should hear of them.
    fn skipped(&self, _cell: &Self::Cell) -> u64 {
        0
    }

    /// The bytes that the cell points to.
    fn allocated(&self, _cell: &Self::Cell) -> usize {
        0
    }
}

/// A statistic, with what the states of all its strata have in common.
#[derive(Serialize, Deserialize)]
pub(super) struct Task<S> {
    pub statistic: S,
    pub dtype: DType,
    pub weighted: bool,
}

impl<S: Statistic> Task<S> {
    /// A batch's values, their weights, and the inputs that divide them.
    pub fn split<'a>(
        &self,
        inputs: &'a [&'a Tensor],
    ) -> (&'a Tensor, Option<&'a Tensor>, &'a [&'a Tensor]) {
        (inputs[0], self.weighted.then(|| inputs[1]), &inputs[1 + usize::from(self.weighted)..])
    }

    /// Merges each of `later` into the cell at its position.
    pub fn merge(&self, cells: &mut [S::Cell], later: impl IntoIterator<Item = S::Cell>) {
        cells.iter_mut().zip(later).for_each(|(cell, later)| self.statistic.merge(cell, later));
    }

    /// The values of each output for `cells`, one after another.
    pub fn results(&self, cells: impl IntoIterator<Item = S::Cell>) -> Result<Vec<Values>> {
        let types = self.statistic.outputs(self.dtype);
        let mut outputs: Vec<_> = types.iter().map(|ty| Values::new(ty.dtype.storage())).collect();
        for cell in cells {
            self.statistic.finish(cell, self.dtype, &mut outputs)?;
        }
        Ok(outputs)
    }

    /// The `results` of cells that fill leading axes of the given `sizes`, as constants.
    pub fn constants(&self, results: Vec<Values>, sizes: &[usize]) -> Vec<Tensor> {
        let types = self.statistic.outputs(self.dtype);
        let tensors = results.into_iter().zip(&types).map(|(values, ty)| {
            let own_sizes = ty.dims.iter().filter_map(|dim| dim.size());
            Tensor::constant(values, &sizes.iter().copied().chain(own_sizes).collect::<Vec<_>>())
        });
        tensors.collect()
    }

    /// How many of `cells` have been fitted, and how many values they have left out.
    pub fn tally<'a>(&self, cells: impl Iterator<Item = &'a S::Cell>) -> [u64; 2] {
        cells.fold([0, 0], |[fitted, skipped], cell| {
            let is_fitted = !self.statistic.is_empty(cell);
            [fitted + u64::from(is_fitted), skipped + self.statistic.skipped(cell)]
        })
    }

    pub fn warning<'a>(&self, cells: impl Iterator<Item = &'a S::Cell>) -> Option<String> {
        let [fitted, skipped] = self.tally(cells);
        warning(fitted, skipped)
    }

    /// The bytes that `cells` point to. Cells that cannot own any are not visited.
    pub fn allocated<'a>(&self, cells: impl Iterator<Item = &'a S::Cell>) -> usize {
        if !std::mem::needs_drop::<S::Cell>() {
            return 0;
        }
        cells.map(|cell| self.statistic.allocated(cell)).sum()
    }
}
