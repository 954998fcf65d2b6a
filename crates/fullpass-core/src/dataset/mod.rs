//! Values that belong to the dataset at hand: groups, and analyzers that are never fitted.
//!
//! They stay in a fitted graph as descriptions. To compute a column that needs them, a runner takes
//! the [steps](Step) of a [`Query`]. Each is a scan of the dataset, whose result takes the place of
//! some nodes, until what is left works row by row.

mod fold;
mod group_by;
mod membership;
mod per_dataset;
mod query;
mod reduction;
mod rollup;

pub use fold::GroupFold;
pub use group_by::{Groups, group_by};
pub use membership::Membership;
pub use per_dataset::per_dataset;
pub use query::{Query, Step};
pub use rollup::{Folded, Rollup};
