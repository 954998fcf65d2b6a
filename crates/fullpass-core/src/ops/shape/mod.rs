//! Operators that move elements about within a row.

mod as_list;
mod branch;
mod concat;
mod gather;
mod lengths;
mod one_hot;
mod pad;
mod partition;
mod positions;
mod range;
mod rearrange;
mod repeat;
mod reshape;
mod resize;
mod scatter;
mod size_of_axis;
mod slice;
mod transpose;

pub use as_list::*;
pub use branch::*;
pub use concat::*;
pub use gather::*;
pub use lengths::*;
pub use one_hot::*;
pub use pad::*;
pub use partition::*;
pub use positions::*;
pub use range::*;
pub use rearrange::*;
pub use repeat::*;
pub use reshape::*;
pub use resize::*;
pub use scatter::*;
pub use size_of_axis::*;
pub use slice::*;
pub use transpose::*;
