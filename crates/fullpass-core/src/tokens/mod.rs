//! Hash tables keyed by strings or integers: the state of a vocabulary, and the index of one.

mod map;
mod partitioned;
mod token;

pub use map::TokenMap;
pub use partitioned::Partitioned;
pub use token::{Token, for_each_element, for_each_entry};
