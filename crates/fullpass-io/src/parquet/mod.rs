//! Parquet files, in and out.

mod budget;
mod column;
mod encoder;
mod file;
mod input;
mod metadata;
mod numbers;
mod pages;
mod plan;
#[cfg(test)]
mod tests;
mod text_size;
mod thrift;

pub use encoder::ParquetEncoder;
pub use input::ParquetInput;
