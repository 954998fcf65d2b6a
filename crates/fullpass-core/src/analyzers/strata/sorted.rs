//! A batch with the numbers of each stratum side by side, so that a statistic sees plain slices.

use super::Statistic;
use crate::analyzers::operand::check_paired;
use crate::{Result, Tensor, Values, error};

/// The stratum of an element that belongs to none.
pub(super) const LEFT_OUT: usize = usize::MAX;

pub(super) struct Sorted {
    values: Values,
    weights: Option<Vec<f64>>,
    /// Where each stratum starts, then where the last ends.
    starts: Vec<usize>,
}

impl Sorted {
    /// Sorts the elements of `x` by their `strata`, which are below `count`. Those of one stratum
    /// keep their order. An element that is null, or whose weight is, is left out.
    pub fn new(
        x: &Tensor,
        weights: Option<&Tensor>,
        mut strata: Vec<usize>,
        count: usize,
    ) -> Result<Self> {
        x.nulls.positions().for_each(|element| strata[element] = LEFT_OUT);
        if let Some(weights) = weights {
            check_paired(x, weights)?;
            weights.nulls.positions().for_each(|element| strata[element] = LEFT_OUT);
        }
        let kept = || strata.iter().copied().enumerate().filter(|&(_, of)| of != LEFT_OUT);

        let mut starts = vec![0; count + 1];
        kept().for_each(|(_, stratum)| starts[stratum] += 1);
        (1..=count).for_each(|stratum| starts[stratum] += starts[stratum - 1]);
        let mut order = vec![0; starts[count]];
        for (element, stratum) in kept().rev() {
            starts[stratum] -= 1;
            order[starts[stratum]] = element;
        }

        let values = match x.values {
            // Text is only ever counted.
            Values::Bytes(_) => Values::Int(vec![0; order.len()]),
            _ => {
                let mut values = Values::new(x.values.storage());
                values.take_from(&x.values, order.iter().copied());
                values
            }
        };
        let weights = weights.map(|weights| {
            let weight = |&element: &usize| match weights.slice::<f64>()[element] {
                f64::INFINITY => Err(error!(Data, "a weight cannot be infinite")
                    .at_row(x.shape.row_of_element(element))),
                weight => Ok(weight),
            };
            order.iter().map(weight).collect()
        });
        Ok(Self { values, weights: weights.transpose()?, starts })
    }

    /// Adds the strata from `first` on to `cells`, one to each.
    pub fn add_to<S: Statistic>(&self, statistic: &S, first: usize, cells: &mut [S::Cell]) {
        for (cell, bounds) in cells.iter_mut().zip(self.starts[first..].windows(2)) {
            let range = bounds[0]..bounds[1];
            let weights = self.weights.as_ref().map(|weights| &weights[range.clone()]);
            match &self.values {
                _ if range.is_empty() => {}
                Values::F32(values) => statistic.add(cell, &values[range], weights),
                Values::F64(values) => statistic.add(cell, &values[range], weights),
                Values::Int(values) => statistic.add(cell, &values[range], weights),
                _ => unreachable!("strata hold no bools, and text has been replaced"),
            }
        }
    }
}
