//! Parquet files, in and out.

mod column;
mod encoder;
mod file;
mod input;
mod numbers;
mod plan;
#[cfg(test)]
mod tests;

pub use encoder::ParquetEncoder;
pub use input::ParquetInput;
