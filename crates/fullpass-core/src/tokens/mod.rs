//! Hash tables keyed by strings or integers: the state of a vocabulary, and the index of one.

mod blocks;
mod map;
mod partitioned;
mod spill;
mod token;
mod uses;

pub use blocks::{restore_from_blocks, save_in_blocks};
pub use map::TokenMap;
pub use partitioned::{Combine, PARTITIONS, Partitioned, Parts};
pub use spill::SpillFile;
pub use token::{Token, for_each_element, for_each_entry, probe_each_entry};
pub use uses::uses_of_entries;
