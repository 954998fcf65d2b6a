//! Arrow arrays into tensors, and back.

mod columns;
mod convert;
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

pub(crate) use columns::find_columns;
pub use decode::decode_batch;
pub(crate) use decode::decode_column;
pub(crate) use describe::{survey_column, survey_schema};
pub(crate) use encode::to_array;
pub use encode::{arrow_schema, to_record_batch};
pub(crate) use lists::item_field;
pub use table::TableInput;
