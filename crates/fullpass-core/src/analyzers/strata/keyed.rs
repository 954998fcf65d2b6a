//! The state of a fit for each key.

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::sorted::{LEFT_OUT, Sorted};
use super::statistic::Task;
use super::{KeyOrder, Statistic};
use crate::analyzers::operand::{parse_integer, warning};
use crate::analyzers::restoring;
use crate::graph::Accumulator;
use crate::tokens::{Partitioned, Parts, TokenMap, for_each_element};
use crate::{DType, Result, Strings, Tensor, Values, bail, error};

/// The cells of one key. A single cell lives in the hash table itself, with no allocation.
pub(super) trait Cells<C>:
    AsRef<[C]>
    + AsMut<[C]>
    + IntoIterator<Item = C>
    + Serialize
    + DeserializeOwned
    + Send
    + Sync
    + 'static
{
    /// How many of `width` cells are held outside the table.
    fn allocated(width: usize) -> usize;

    fn filled(width: usize, cell: impl Fn() -> C) -> Self;
}

impl<C: Serialize + DeserializeOwned + Send + Sync + 'static> Cells<C> for [C; 1] {
    fn allocated(_: usize) -> usize {
        0
    }

    fn filled(_: usize, cell: impl Fn() -> C) -> Self {
        [cell()]
    }
}

impl<C: Serialize + DeserializeOwned + Send + Sync + 'static> Cells<C> for Vec<C> {
    fn allocated(width: usize) -> usize {
        width
    }

    fn filled(width: usize, cell: impl Fn() -> C) -> Self {
        std::iter::repeat_with(cell).take(width).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Keyed<S: Statistic, R: Cells<S::Cell>> {
    task: Task<S>,
    key_dtype: DType,
    order: KeyOrder,
    /// The axes of each key's positions.
    sizes: Vec<usize>,
    keys: Partitioned<R>,
    /// Whether any cell is fitted, and the values left out. It is kept up as cells change, since
    /// they may not stay in memory.
    tally: [u64; 2],
}

impl<S: Statistic, R: Cells<S::Cell>> Keyed<S, R> {
    pub fn new(task: Task<S>, key_dtype: DType, order: KeyOrder, sizes: Vec<usize>) -> Self {
        Self { task, key_dtype, order, sizes, keys: Partitioned::default(), tally: [0; 2] }
    }

    fn width(&self) -> usize {
        self.sizes.iter().product()
    }
}

impl<S: Statistic, R: Cells<S::Cell>> Accumulator for Keyed<S, R> {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let ((x, weights, dividers), width) = (self.task.split(inputs), self.width());
        let (numbers, strata) = number_strata(x, dividers[0], width)?;
        let sorted = Sorted::new(x, weights, strata, numbers.len() * width)?;
        let statistic = &self.task.statistic;
        numbers.drain(|key, number| {
            let cells = self.keys.entry(key, || R::filled(width, || statistic.empty()));
            let before = self.task.tally(cells.as_ref().iter());
            sorted.add_to(statistic, number * width, cells.as_mut());
            let after = self.task.tally(cells.as_ref().iter());
            self.tally = [self.tally[0].max(after[0]), self.tally[1] + after[1] - before[1]];
        });
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.tally = [0, 1].map(|at| self.tally[at] + later.tally[at]);
        self.keys.merge(later.keys, &|cells, later| self.task.merge(cells.as_mut(), later))
    }

    /// Cells are finished a table at a time, since all of them together may not fit in memory.
    fn finish(self) -> Result<Vec<Tensor>> {
        let width = self.width();
        let finished = |table: TokenMap<R>| {
            if table.iter().any(|(_, cells)| cells.as_ref().len() != width) {
                bail!(Data, "an analyzer's state is damaged");
            }
            let (mut keys, mut rows) = (Strings::default(), Vec::with_capacity(table.len()));
            table.drain(|key, cells| {
                if !cells.as_ref().iter().all(|cell| self.task.statistic.is_unfitted(cell)) {
                    keys.push(key.bytes());
                    rows.push(cells);
                }
            });
            Ok(Finished { keys, results: self.task.results(rows.into_iter().flatten())? })
        };
        let combine = |cells: &mut R, later| self.task.merge(cells.as_mut(), later);
        let all = self.keys.reduce(&combine, finished, Finished::join)?;
        let (keys, order) = arrange(all.keys, self.key_dtype, self.order)?;
        let results = all.results.into_iter().map(|values| reorder(&values, &order)).collect();
        let mut outputs = self.task.constants(results, &[&[order.len()], &self.sizes[..]].concat());
        outputs.push(Tensor::constant(keys, &[order.len()]));
        Ok(outputs)
    }

    fn memory(&self) -> usize {
        let outside = self.keys.live_count() * R::allocated(self.width()) * size_of::<S::Cell>();
        let cells = self.keys.live_values().flat_map(|cells| cells.as_ref());
        self.keys.memory() + outside + self.task.allocated(cells)
    }

    fn admits(&self, saved: &Self) -> bool {
        let parameters = |of: &Self| (of.key_dtype, of.order, of.sizes.clone());
        restoring::same(&self.task, &saved.task)
            && parameters(self) == parameters(saved)
            && saved.tally.into_iter().all(restoring::is_count)
    }

    fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.keys)
    }

    fn warning(&self) -> Option<String> {
        warning(self.tally[0], self.tally[1])
    }
}

/// Some keys, and for each output the values of one key after another.
#[derive(Default)]
struct Finished {
    keys: Strings,
    results: Vec<Values>,
}

impl Finished {
    fn join(mut self, later: Self) -> Self {
        if self.results.is_empty() {
            return later;
        }
        self.keys.extend_from(&later.keys, 0..later.keys.len());
        for (values, more) in self.results.iter_mut().zip(&later.results) {
            values.extend_from(more, 0..more.len());
        }
        self
    }
}

/// The equal runs that `values` consists of, in the given `order`.
fn reorder(values: &Values, order: &[usize]) -> Values {
    let (width, mut ordered) = (values.len() / order.len().max(1), Values::new(values.storage()));
    ordered.take_from(values, order.iter().flat_map(|&run| run * width..(run + 1) * width));
    ordered
}

/// Numbers the keys of a batch, and gives each element's stratum among `width` for each key.
fn number_strata(x: &Tensor, keys: &Tensor, width: usize) -> Result<(TokenMap<usize>, Vec<usize>)> {
    if let Some(row) = x.shape.first_difference(&keys.shape) {
        return Err(error!(Data, "there must be one key for each value").at_row(row));
    }
    let (mut numbers, mut strata) = (TokenMap::default(), vec![LEFT_OUT; x.values.len()]);
    for_each_element(keys, |item, key| {
        let next = numbers.len();
        let first = *numbers.entry(key, || next) * width;
        let covered = &mut strata[x.shape.elements(keys.shape.rank(), item..item + 1)];
        covered.iter_mut().zip((first..first + width).cycle()).for_each(|(slot, of)| *slot = of);
    });
    Ok((numbers, strata))
}

/// The keys in `dtype` and in `order`, and where each was among their `texts`.
fn arrange(texts: Strings, dtype: DType, order: KeyOrder) -> Result<(Values, Vec<usize>)> {
    let parse = || texts.iter().map(parse_integer).collect::<Result<Vec<i64>>>();
    let integers = dtype.is_integer().then(parse);
    let (integers, mut indices) = (integers.transpose()?, (0..texts.len()).collect::<Vec<_>>());
    match (order, &integers) {
        (KeyOrder::Shuffled, _) => {
            indices.par_sort_by_cached_key(|&at| <[u8; 20]>::from(Sha1::digest(texts.get(at))));
        }
        (KeyOrder::Rising, Some(integers)) => indices.par_sort_unstable_by_key(|&at| integers[at]),
        (KeyOrder::Rising, None) => indices.par_sort_unstable_by_key(|&at| texts.get(at)),
    }
    let keys = match integers {
        Some(integers) => indices.iter().map(|&at| integers[at]).collect::<Vec<_>>().into(),
        None => indices.iter().map(|&at| texts.get(at)).collect::<Strings>().into(),
    };
    Ok((keys, indices))
}
