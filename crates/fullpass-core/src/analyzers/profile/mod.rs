//! All that statistics say of one column, gathered in bounded memory.
//!
//! The state obeys the analyzer contract, with [`Merging::Ordered`](crate::graph::Merging).

mod distinct;
mod distribution;
mod lengths;
mod numbers;
mod tokens;

use serde::{Deserialize, Serialize};

use crate::graph::{Accumulator, AnyAccumulator};
use crate::{Result, Strings, Tensor, Type, bail, error};
pub use distribution::Distribution;
pub use lengths::Lengths;
use lengths::Nesting;
use numbers::NumberState;
pub use numbers::Numbers;
use tokens::TokenState;
pub use tokens::{Tokens, TopValue};

/// The statistics of one column over some rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    /// The rows, and then the lists along each further axis of a ragged column. A row of fixed
    /// shape counts as one flat list, and a scalar as a list of one.
    pub levels: Vec<Lengths>,
    /// The elements that are not null.
    pub elements: Elements,
}

/// What is known of a column's elements.
#[derive(Debug, Serialize, Deserialize)]
pub enum Elements {
    /// Numbers, bools as 0 and 1, or timestamps as microseconds.
    Numbers(Numbers),
    /// Strings, or integers that stand for categories.
    Tokens(Tokens),
}

impl Profile {
    /// The state of a column of type `ty` after no rows. Integers that are `categorical` are
    /// counted as tokens.
    pub fn start(ty: &Type, categorical: bool) -> Box<dyn AnyAccumulator> {
        let elements = match ty.dtype.is_text() || (categorical && ty.dtype.is_integer()) {
            true => ElementState::Tokens(TokenState::default()),
            false => ElementState::Numbers(NumberState::new(ty.dtype)),
        };
        Box::new(State { nesting: Nesting::new(ty), elements })
    }

    /// Finishes a state that [`start`](Self::start) made.
    pub fn finish(state: Box<dyn AnyAccumulator>) -> Result<Self> {
        postcard::from_bytes(state.finish_any()?[0].strings().get(0))
            .map_err(|cause| error!(Internal, "cannot read a column's statistics: {cause}"))
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.levels[0].present + self.levels[0].missing
    }

    /// The share of rows that are missing, if there are any rows.
    pub fn missing_share(&self) -> Option<f64> {
        (self.rows() > 0).then(|| self.levels[0].missing as f64 / self.rows() as f64)
    }

    /// The elements, if they are numbers.
    pub fn numbers(&self) -> Option<&Numbers> {
        match &self.elements {
            Elements::Numbers(numbers) => Some(numbers),
            Elements::Tokens(_) => None,
        }
    }

    /// The elements, if they are tokens.
    pub fn tokens(&self) -> Option<&Tokens> {
        match &self.elements {
            Elements::Tokens(tokens) => Some(tokens),
            Elements::Numbers(_) => None,
        }
    }

    /// The number of distinct elements other than NaN.
    pub fn distinct(&self) -> Distinct {
        match &self.elements {
            Elements::Numbers(numbers) => numbers.distinct,
            Elements::Tokens(tokens) => tokens.distinct,
        }
    }
}

/// A number of distinct values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Distinct {
    /// The number. An estimate has a standard error of 0.8%.
    pub count: u64,
    /// Whether there were few enough to keep them all.
    pub is_exact: bool,
}

#[derive(Serialize, Deserialize)]
struct State {
    nesting: Nesting,
    elements: ElementState,
}

#[derive(Serialize, Deserialize)]
enum ElementState {
    Numbers(NumberState),
    Tokens(TokenState),
}

impl Accumulator for State {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        self.nesting.update(inputs[0]);
        match &mut self.elements {
            ElementState::Numbers(numbers) => numbers.update(inputs[0]),
            ElementState::Tokens(tokens) => tokens.update(inputs[0]),
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.nesting.merge(later.nesting);
        match (&mut self.elements, later.elements) {
            (ElementState::Numbers(numbers), ElementState::Numbers(later)) => numbers.merge(later),
            (ElementState::Tokens(tokens), ElementState::Tokens(later)) => tokens.merge(later),
            _ => bail!(Internal, "merged the statistics of different columns"),
        }
        Ok(())
    }

    /// A profile is no tensor, so the one output is its bytes.
    fn finish(self) -> Result<Vec<Tensor>> {
        let elements = match self.elements {
            ElementState::Numbers(numbers) => Elements::Numbers(numbers.finish()),
            ElementState::Tokens(tokens) => Elements::Tokens(tokens.finish()),
        };
        let bytes = postcard::to_stdvec(&Profile { levels: self.nesting.finish(), elements })
            .map_err(|cause| error!(Internal, "cannot keep a column's statistics: {cause}"))?;
        Ok(vec![Tensor::constant(Strings::from_iter([bytes]), &[])])
    }

    fn memory(&self) -> usize {
        self.nesting.memory()
            + match &self.elements {
                ElementState::Numbers(numbers) => numbers.memory(),
                ElementState::Tokens(tokens) => tokens.memory(),
            }
    }
}
