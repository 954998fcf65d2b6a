//! What a preprocessing function is built from. Axes count within the row.

pub use fullpass_core::analyzers::*;
pub use fullpass_core::dataset::{Groups, group_by, per_dataset};
pub use fullpass_core::mappers::*;
pub use fullpass_core::ops::bucket::*;
pub use fullpass_core::ops::lookup::*;
pub use fullpass_core::ops::math::*;
pub use fullpass_core::ops::reduce::*;
pub use fullpass_core::ops::shape::*;
pub use fullpass_core::ops::sparse::*;
pub use fullpass_core::ops::text::*;
pub use fullpass_core::ops::time::*;
