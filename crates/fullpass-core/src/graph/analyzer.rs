//! The contract of a primitive that reduces a whole dataset to constants.
//!
//! Threads, caches and clusters all work through [`AnyAccumulator`], and hold no analyzer logic.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Node;
use crate::tokens::{Parts, SpillFile};
use crate::{Result, Tensor, Type, error};

/// A reduction over every row of a dataset.
///
/// Its serialized form, under the name given to `#[typetag::serde]`, is what a node's hash covers.
#[typetag::serde(tag = "name")]
pub trait Analyzer: Debug + Send + Sync {
    /// Checks the inputs and gives the type of each output. A size that depends on the data is
    /// [`Dim::Fitted`](crate::Dim::Fitted).
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>>;

    /// What to call the leading outputs when a fit is explained. If any are named, the rest are
    /// not shown, and nor is one whose name is empty.
    fn output_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// To be raised whenever a state comes to have other bytes or another meaning, which retires
    /// those that are cached.
    fn version(&self) -> u32 {
        1
    }

    /// The state after no rows. Every size and constant among the inputs is known by now.
    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>>;

    /// Whether the order of rows and merges can change the result's bits.
    fn merging(&self, _inputs: &[Node]) -> Merging {
        Merging::Ordered
    }

    /// Whether the serialized form says all that the analyzer does, so that a state may be kept
    /// for a later run. It does not where the work is done by the user's own code.
    fn is_cacheable(&self) -> bool {
        true
    }

    /// Whether it can run again from its serialized form alone, as a per-dataset value must.
    #[doc(hidden)]
    fn can_be_saved(&self) -> bool {
        true
    }
}

/// What a runner must do for an analyzer's result to be the same on every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Merging {
    /// Nothing: any state may take any batch, and states may merge in any order. Counts are so.
    Exact,
    /// Give each piece of the input its own state and merge them in a fixed tree, as for floats.
    Ordered,
}

/// An analyzer's state after some rows.
pub trait Accumulator: Serialize + DeserializeOwned + Send + 'static {
    /// Takes in a batch, with one tensor for each input of the analyzer. Nulls are skipped.
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()>;

    /// Takes in the state of the rows that follow.
    fn merge(&mut self, later: Self) -> Result<()>;

    /// The analyzer's outputs, each a constant of its declared type.
    fn finish(self) -> Result<Vec<Tensor>>;

    /// The bytes that the state occupies. It is asked after every batch, so it must be quick.
    fn memory(&self) -> usize;

    /// Moves what it can of the state to `file`, without changing any bit of the result.
    #[doc(hidden)]
    fn spill(&mut self, file: &Arc<SpillFile>) -> Result<()> {
        self.parts().map_or(Ok(()), |parts| parts.spill(file))
    }

    /// Whether `saved`, which was read from bytes, has the parameters and sizes of this state.
    #[doc(hidden)]
    fn admits(&self, _saved: &Self) -> bool {
        true
    }

    /// The keyed part of the state, which spills, and which a cluster shuffles.
    #[doc(hidden)]
    fn parts(&mut self) -> Option<&mut dyn Parts> {
        None
    }

    /// Drops keys that cannot be in the result, given that the parts it holds have seen every row.
    #[doc(hidden)]
    fn prune(&mut self) -> Result<()> {
        Ok(())
    }

    /// What the user should be told about the rows seen, such as values that were left out.
    fn warning(&self) -> Option<String> {
        None
    }
}

/// An [`Accumulator`] of any analyzer. Implement that, and this follows.
pub trait AnyAccumulator: Any + Send {
    /// See [`Accumulator::update`].
    #[doc(hidden)]
    fn update_any(&mut self, inputs: &[&Tensor]) -> Result<()>;

    /// See [`Accumulator::merge`]. `later` must come from the same analyzer.
    #[doc(hidden)]
    fn merge_any(&mut self, later: Box<dyn AnyAccumulator>) -> Result<()>;

    /// The state as bytes, for another process or a later run.
    #[doc(hidden)]
    fn to_bytes(&self) -> Result<Vec<u8>>;

    /// Takes in a state of the same analyzer from its [bytes](Self::to_bytes).
    #[doc(hidden)]
    fn merge_bytes(&mut self, later: &[u8]) -> Result<()>;

    /// Makes this state, which has seen no rows, the very one that gave `bytes`.
    #[doc(hidden)]
    fn restore_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.merge_bytes(bytes)
    }

    /// See [`Accumulator::finish`].
    #[doc(hidden)]
    fn finish_any(self: Box<Self>) -> Result<Vec<Tensor>>;

    /// See [`Accumulator::memory`].
    #[doc(hidden)]
    fn memory_any(&self) -> usize;

    /// See [`Accumulator::spill`].
    #[doc(hidden)]
    fn spill_any(&mut self, file: &Arc<SpillFile>) -> Result<()>;

    /// See [`Accumulator::parts`].
    #[doc(hidden)]
    fn parts_any(&mut self) -> Option<&mut dyn Parts> {
        None
    }

    /// See [`Accumulator::prune`].
    #[doc(hidden)]
    fn prune_any(&mut self) -> Result<()> {
        Ok(())
    }

    /// See [`Accumulator::warning`].
    #[doc(hidden)]
    fn warning_any(&self) -> Option<String>;
}

fn from_bytes<A: Accumulator>(own: &A, bytes: &[u8]) -> Result<A> {
    let saved = postcard::from_bytes(bytes).ok().filter(|saved| own.admits(saved));
    saved.ok_or_else(|| error!(Data, "an analyzer's state is damaged"))
}

impl<A: Accumulator> AnyAccumulator for A {
    fn update_any(&mut self, inputs: &[&Tensor]) -> Result<()> {
        self.update(inputs)
    }

    fn merge_any(&mut self, later: Box<dyn AnyAccumulator>) -> Result<()> {
        let later = (later as Box<dyn Any>).downcast();
        self.merge(*later.map_err(|_| error!(Internal, "merged states of different analyzers"))?)
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(self).map_err(|cause| error!(Internal, "cannot save a state: {cause}"))
    }

    fn merge_bytes(&mut self, later: &[u8]) -> Result<()> {
        self.merge(from_bytes(self, later)?)
    }

    fn restore_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        from_bytes(self, bytes).map(|state| *self = state)
    }

    fn finish_any(self: Box<Self>) -> Result<Vec<Tensor>> {
        self.finish()
    }

    fn memory_any(&self) -> usize {
        self.memory()
    }

    fn spill_any(&mut self, file: &Arc<SpillFile>) -> Result<()> {
        self.spill(file)
    }

    fn parts_any(&mut self) -> Option<&mut dyn Parts> {
        self.parts()
    }

    fn prune_any(&mut self) -> Result<()> {
        self.prune()
    }

    fn warning_any(&self) -> Option<String> {
        self.warning()
    }
}
