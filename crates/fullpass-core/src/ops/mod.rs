//! The primitive operators. Each file holds one: its parameters, type rule, kernel and tests, and
//! the function that adds it to a graph.

pub mod elementwise;
pub mod math;
pub mod shape;
pub mod text;
