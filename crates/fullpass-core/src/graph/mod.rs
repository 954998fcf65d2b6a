//! The typed graph that a preprocessing function is traced into.
//!
//! A [`Node`] is immutable, knows its inputs, and is named by a hash of its content, so there is
//! no graph object: a graph is whatever some nodes reach. An [`Expr`] is the user's handle on a
//! node, with the facts that must stay out of that hash.

mod analyzer;
mod expr;
mod grain;
mod literal;
mod node;
mod operator;
mod origin;
mod property;
mod saved;
mod walk;

pub use analyzer::{Accumulator, Analyzer, AnyAccumulator, Merging};
pub use expr::{Expr, IdRange, Sparse};
pub(crate) use grain::Grain;
pub use node::{Analysis, Level, Node, NodeId, NodeKind};
pub use operator::{Kernel, Operator, any_nullable, kernel, operands};
pub use origin::Origin;
pub use property::Property;
pub(crate) use saved::{SavedNode, all_earlier, earlier};
pub use walk::{input_fields, inputs_first, substitute};
pub(crate) use walk::{inputs_first_within, rebuild_within};
