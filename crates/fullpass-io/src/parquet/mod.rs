//! Parquet files, in and out.

mod budget;
mod codec;
mod column;
mod dictionaries;
mod encoder;
mod encodings;
mod file;
mod helped;
mod input;
mod lists;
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
