//! The primitive operators. Each file holds one: its parameters, type rule, kernel and tests, and
//! the function that adds it to a graph.

pub mod bucket;
pub mod elementwise;
pub mod example;
pub mod external;
pub(crate) mod inverses;
pub(crate) mod lists;
pub mod lookup;
pub mod math;
pub mod reduce;
pub mod shape;
pub mod sparse;
pub mod table;
pub mod text;
pub mod time;
pub(crate) mod training;
