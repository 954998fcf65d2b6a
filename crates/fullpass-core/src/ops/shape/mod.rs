//! Operators that move elements about within a row.

mod as_list;
mod concat;
mod gather;
mod lengths;
mod partition;
mod positions;
mod reshape;
mod resize;
mod scatter;

pub use as_list::*;
pub use concat::*;
pub use gather::*;
pub use lengths::*;
pub use partition::*;
pub use positions::*;
pub use reshape::*;
pub use resize::*;
pub use scatter::*;
