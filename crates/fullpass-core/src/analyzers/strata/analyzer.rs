//! The analyzer that a statistic and a division make: its parameters and type rule.

use serde::{Deserialize, Serialize};

use super::keyed::Keyed;
use super::positional::Positional;
use super::statistic::Task;
use super::{KeyOrder, Statistic};
use crate::analyzers::operand::weighted_operands;
use crate::graph::{AnyAccumulator, Node};
use crate::ops::lookup::check_tokens;
use crate::{Dim, Result, Type, bail};

/// Every position has a state whether or not it is filled, so their number is limited.
pub(super) const MAX_POSITIONS: usize = 1 << 26;

/// What decides an element's stratum.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::analyzers) enum Division {
    /// Its place along the last `axes` axes, which are not ragged. With none, all are pooled.
    Positions { axes: usize },
    /// That place, and its key, which is one further input.
    Keys { axes: usize, order: KeyOrder },
    /// A further input that numbers its place, in row-major order. Any inputs after that give the
    /// size of each axis; without them there is one axis, as long as it needs to be.
    Listed,
}

/// Its inputs are the column, its weights if it is `weighted`, and those of the `division`. Its
/// outputs are those of the `statistic`, and then the keys if there are any.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::analyzers) struct Stratified<S> {
    pub statistic: S,
    pub weighted: bool,
    pub division: Division,
}

impl<S: Statistic> Stratified<S> {
    pub fn types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let (x, key, mut dims) = self.read(inputs)?;
        self.statistic.check(x)?;
        dims.splice(..0, key.map(|_| Dim::Fitted));
        let outputs = self.statistic.outputs(x.dtype()).into_iter();
        let outputs = outputs.map(|ty| ty.with_dims([&dims[..], &ty.dims].concat()));
        Ok(outputs.chain(key.map(|key| Type::new(key.dtype(), [Dim::Fitted]))).collect())
    }

    pub fn start(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        let (x, key, dims) = self.read(inputs)?;
        let (statistic, weighted) = (self.statistic.clone(), self.weighted);
        let task = Task { statistic, dtype: x.dtype(), weighted };
        let sizes: Option<Vec<usize>> = dims.iter().map(|dim| dim.size()).collect();
        Ok(match (self.division, key, sizes) {
            (Division::Keys { axes: 0, order }, Some(key), Some(sizes)) => {
                Box::new(Keyed::<S, [S::Cell; 1]>::new(task, key.dtype(), order, sizes))
            }
            (Division::Keys { order, .. }, Some(key), Some(sizes)) => {
                Box::new(Keyed::<S, Vec<S::Cell>>::new(task, key.dtype(), order, sizes))
            }
            (_, _, sizes) => Box::new(Positional::new(task, sizes)),
        })
    }

    /// Checks the inputs, and gives the column, its key and the axes of its positions.
    fn read<'a>(&self, inputs: &'a [Node]) -> Result<(&'a Node, Option<&'a Node>, Vec<Dim>)> {
        let (weighted, dividers) =
            inputs.split_at(inputs.len().min(1 + usize::from(self.weighted)));
        let (x, weights) = weighted_operands(weighted)?;
        if self.weighted && weights.is_none() {
            bail!(Graph, "expected a column and its weights");
        }
        let ty = x.ty();
        let split = |axes: usize| ty.dims.split_at(ty.rank().saturating_sub(axes));
        let (key, dims) = match (self.division, dividers) {
            (Division::Positions { axes }, []) => (None, split(axes).1.to_vec()),
            (Division::Keys { axes, .. }, [key]) => {
                check_tokens(key)?;
                if !begins_with(split(axes).0, &key.ty().dims) {
                    bail!(Graph, "{} cannot be the key of {ty}; give one key a row", key.ty());
                }
                (Some(key), split(axes).1.to_vec())
            }
            (Division::Listed, [position, sizes @ ..])
                if position.dtype().is_integer()
                    && position.ty().rank() == ty.rank()
                    && begins_with(&ty.dims, &position.ty().dims) =>
            {
                let dims = sizes.iter().map(|size| size.as_dim("the number of positions"));
                (
                    None,
                    if sizes.is_empty() { vec![Dim::Fitted] } else { dims.collect::<Result<_>>()? },
                )
            }
            _ => bail!(Graph, "the positions or keys do not have the shape of {ty}"),
        };
        match Dim::product(&dims) {
            Dim::Ragged => bail!(Graph, "{ty} has no fixed positions to fit"),
            Dim::Fixed(count) if count > MAX_POSITIONS => {
                bail!(Graph, "cannot fit {count} positions apart; the limit is {MAX_POSITIONS}")
            }
            _ => Ok((x, key, dims)),
        }
    }
}

fn begins_with(dims: &[Dim], leading: &[Dim]) -> bool {
    let agree = |(&a, &b)| match (a, b) {
        (Dim::Fitted, other) | (other, Dim::Fitted) => other != Dim::Ragged,
        _ => a == b,
    };
    leading.len() <= dims.len() && dims.iter().zip(leading).all(agree)
}

/// Registers the analyzer of a [`Statistic`] under a name.
macro_rules! stratified {
    ($statistic:ty, $name:literal) => {
        const _: () = {
            use $crate::analyzers::strata::Stratified;
            use $crate::graph::{Analyzer, AnyAccumulator, Merging};

            #[typetag::serde(name = $name)]
            impl Analyzer for Stratified<$statistic> {
                fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
                    self.types(inputs)
                }

                fn output_names(&self) -> &'static [&'static str] {
                    <$statistic>::OUTPUT_NAMES
                }

                fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
                    self.start(inputs)
                }

                fn merging(&self, inputs: &[Node]) -> Merging {
                    self.statistic.merging(inputs[0].dtype())
                }
            }
        };
    };
}

pub(in crate::analyzers) use stratified;
