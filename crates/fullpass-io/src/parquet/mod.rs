//! Parquet files, in and out.

mod column;
mod encoder;
mod file;
mod input;
mod plan;

pub use encoder::ParquetEncoder;
pub use input::ParquetInput;
