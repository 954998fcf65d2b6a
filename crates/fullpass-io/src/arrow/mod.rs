//! Arrow arrays into tensors, and back.

mod columns;
mod convert;
mod decimals;
mod decode;
mod describe;
mod elements;
mod encode;
mod lists;
mod selection;
mod table;
#[cfg(test)]
pub(crate) mod testing;
mod timestamps;
mod weight;

pub(crate) use columns::{Column, Columns};
pub use decode::decode_batch;
pub(crate) use decode::{Chunks, decode_columns};
pub(crate) use describe::survey_columns;
pub(crate) use encode::to_array;
pub use encode::{arrow_schema, to_record_batch};
pub(crate) use lists::item_field;
pub use table::TableInput;
pub(crate) use weight::weight;
