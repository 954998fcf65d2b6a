//! Fitting one statistic on each part of a column: for each key, each position, or both.
//!
//! A [`Statistic`] says only how one set of numbers is summarized. The files here share a column
//! out among such summaries, and bring the results back to the elements that they came from.

mod analyzer;
mod keyed;
mod positional;
mod slots;
mod sorted;
mod statistic;
mod unseen;

use serde::{Deserialize, Serialize};

use super::operand::{numbers, with_weights};
use crate::graph::{Analyzer, Node};
use crate::ops::shape::{positions, squeeze};
use crate::ops::sparse::Parts;
use crate::{Dim, Expr, Result, bail};
use analyzer::Division;
pub(super) use analyzer::{Stratified, stratified};
pub(crate) use slots::Slots;
pub(super) use statistic::Statistic;
pub use unseen::Unseen;

/// A column, divided into the parts that are each fitted on their own.
#[derive(Clone, Debug)]
pub struct Strata {
    column: Expr,
    division: Division,
    /// The analyzer inputs that `division` describes.
    dividers: Vec<Expr>,
    unseen: Unseen,
}

/// The options of [`Strata::new`].
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StrataOptions {
    /// Whether each position within the row is fitted on its own. A position of a ragged list or
    /// a sparse column is fitted on the rows that have a value there.
    pub elementwise: bool,
    /// How many leading axes hold examples, as rows do, rather than positions.
    #[doc(hidden)]
    pub example_axes: usize,
    /// The order of the keys in a [`Summary`].
    #[doc(hidden)]
    pub key_order: KeyOrder,
}

/// An order of keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyOrder {
    /// Strings by their bytes, and integers by value.
    #[default]
    Rising,
    /// By the SHA-1 of their text, as in the files that tf.Transform writes.
    Shuffled,
}

/// The results of an analyzer for each of some [`Strata`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary<const N: usize> {
    /// Constants with an axis for the keys, if there are any, and then the axes of the positions.
    pub values: [Expr; N],
    /// The keys that had any value to fit on.
    pub keys: Option<Expr>,
}

impl Strata {
    /// All of `x` as one stratum.
    pub fn whole(x: &Expr) -> Result<Self> {
        Self::new(x, None, StrataOptions::default())
    }

    /// `x` divided by `key`, by position, by both or by neither.
    ///
    /// A key is a string or an integer. Its axes are the leading axes of `x`, so there may be one
    /// for a row or one for each value. Values whose key is null are left out, and map to null.
    pub fn new(x: &Expr, key: Option<&Expr>, options: StrataOptions) -> Result<Self> {
        let column = numbers(x)?;
        let dims = &column.ty().dims;
        let axes =
            if options.elementwise { dims.len().saturating_sub(options.example_axes) } else { 0 };
        let is_ragged = dims[dims.len() - axes..].contains(&Dim::Ragged);
        let (division, dividers) = match key {
            None if !is_ragged => (Division::Positions { axes }, Vec::new()),
            None if column.sparse().is_some() => {
                let (position, sizes) = Parts::of(&column)?.flat_positions()?;
                (Division::Listed, [vec![position], sizes].concat())
            }
            None if axes == 1 => (Division::Listed, vec![positions(&column, -1)?]),
            None => bail!(Graph, "cannot fit each position of {}; resize or flatten it", x.ty()),
            Some(_) if is_ragged => bail!(
                Graph,
                "a fit for each key and position needs a fixed shape, not {}; resize it",
                x.ty()
            ),
            Some(key) => (Division::Keys { axes, order: options.key_order }, vec![plain_key(key)?]),
        };
        Ok(Self { column, division, dividers, unseen: Unseen::Global })
    }

    /// Chooses what a mapper does with a key that was not fitted, or past the longest fitted list.
    pub fn with_unseen(self, unseen: Unseen) -> Self {
        Self { unseen, ..self }
    }

    /// The same division of `column`, which is computed element by element from this one.
    pub(crate) fn with_column(&self, column: Expr) -> Self {
        Self { column, ..self.clone() }
    }

    /// `ids`, each below the constant `count`, with a stratum for each possible id.
    pub(crate) fn of_ids(ids: &Expr, count: &Expr) -> Result<Self> {
        let whole = Self::whole(ids)?;
        let dividers = vec![whole.column.clone(), count.clone()];
        Ok(Self { division: Division::Listed, dividers, ..whole })
    }

    /// What a mapper does with a stratum that was not fitted.
    pub(crate) fn unseen(&self) -> &Unseen {
        &self.unseen
    }

    /// The column that is divided. Bools have become integers.
    pub(crate) fn column(&self) -> &Expr {
        &self.column
    }

    /// Adds the analyzer that fits `statistic`, which has `N` outputs, on each stratum.
    pub(super) fn fit<S: Statistic, const N: usize>(
        &self,
        statistic: S,
        weights: Option<&Expr>,
    ) -> Result<Summary<N>>
    where
        Stratified<S>: Analyzer,
    {
        let weighted = with_weights(self.column.clone(), weights)?;
        let inputs: Vec<Node> =
            weighted.iter().chain(&self.dividers).map(|input| input.node().clone()).collect();
        let analyzer =
            Stratified { statistic, weighted: weights.is_some(), division: self.division };
        let outputs = Node::analyze(std::sync::Arc::new(analyzer), &inputs)?;
        let values = std::array::from_fn(|index| outputs[index].clone().into());
        Ok(Summary { values, keys: outputs.get(N).cloned().map(Expr::from) })
    }
}

/// `key` as a column with no sparse positions, no bools, and no last axes of length 1.
pub(crate) fn plain_key(key: &Expr) -> Result<Expr> {
    let mut key = numbers(key)?.with_sparse(None);
    while key.ty().dims.last() == Some(&Dim::Fixed(1)) {
        key = squeeze(&key, -1)?;
    }
    Ok(key)
}

impl Summary<1> {
    /// The only result.
    pub fn value(self) -> Expr {
        let [value] = self.values;
        value
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analyzers::{quantiles_by, size_by, sum_by};
    use crate::ops::sparse::sparse;
    use crate::testing::{Table, literal};

    fn strata(x: &Expr, key: Option<&Expr>, elementwise: bool) -> Result<Strata> {
        Strata::new(x, key, StrataOptions { elementwise, ..StrataOptions::default() })
    }

    fn sums(x: &Expr, key: Option<&Expr>, elementwise: bool) -> Result<Expr> {
        Ok(sum_by(&strata(x, key, elementwise)?)?.value())
    }

    #[test]
    fn a_position_is_fitted_on_the_rows_that_fill_it() {
        let mut table = Table::default();
        let dense = table.column("int64[2, 1]?", json!([[[1], [2]], [[null], [4]], null]));
        let lists = table.column("int64[*]", json!([[1], [], [2, 3]]));
        let at = table.column("int64[*]", json!([[2], [], [0, 2]]));
        let holed = sparse(&lists, &[&at], &[Some(literal(json!(4)))]).unwrap();
        table.check(sums(&dense, None, true), json!([[1], [6]]));
        table.check(sums(&lists, None, true), json!([3, 3]));
        table.check(sums(&holed, None, true), json!([2, 0, 4, 0]));
    }

    #[test]
    fn a_key_covers_its_row_or_its_own_value() {
        let mut table = Table::default();
        let pairs = table.column("int64[2]", json!([[1, 2], [3, 4], [5, 6], [7, 8]]));
        let of_row = table.column("string[1]?", json!([["b"], ["a"], null, ["b"]]));
        let of_value = table.column("int64[2]", json!([[10, 9], [9, 9], [-1, 10], [9, 9]]));
        table.check(sums(&pairs, Some(&of_row), false), json!([7, 18]));
        table.check(sums(&pairs, Some(&of_row), true), json!([[3, 4], [8, 10]]));
        table.check(sums(&pairs, Some(&of_value), false), json!([5, 24, 7]));
        let counts = size_by(&strata(&pairs, Some(&of_value), false).unwrap()).unwrap();
        table.check(Ok(counts.keys.unwrap()), json!([-1, 9, 10]));
        table.check_error(sums(&pairs, Some(&of_value), true), "cannot be the key");
    }

    #[test]
    fn keys_and_weights_must_pair_up_with_the_values() {
        let mut table = Table::default();
        let x = table.column("float32[*]", json!([[1, 2], [3]]));
        let keys = table.column("string[*]", json!([["a", "b"], []]));
        let weights = table.column("float32", json!([1, "inf"]));
        table.check_error(sums(&x, Some(&keys), false), "one key for each value");
        table.check_error(sums(&x, Some(&keys), true), "needs a fixed shape");
        let weighted = quantiles_by(&Strata::whole(&x).unwrap(), 2, None, Some(&weights));
        table.check_error(weighted.map(Summary::value), "a weight cannot be infinite");
    }
}
