//! Arithmetic, comparison, choice and conversion, element by element.

mod arithmetic;
mod broadcast;
mod cast;
mod choose;
mod compare;
mod fill_missing;
mod float_function;
mod is_missing;
mod logarithm;
mod logic;
mod per_row;
mod require;
mod special;
mod unary;

pub use arithmetic::*;
pub use broadcast::*;
pub use cast::*;
pub use choose::*;
pub use compare::*;
pub use fill_missing::*;
pub use float_function::*;
pub use is_missing::*;
pub use logic::*;
pub use per_row::*;
pub use require::*;
pub use special::*;
pub use unary::*;
