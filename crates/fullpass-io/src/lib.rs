//! The file formats and schemas of fullpass.
//!
//! This crate is not public: any release may change it. Depend on `fullpass` instead.

#![forbid(unsafe_code)]

mod arrow;
mod byte_stream;
mod csv;
mod encoder;
mod feature_stats;
pub mod files;
mod graph_folder;
mod inflation;
mod input;
mod ipc;
mod json;
mod machine;
mod parquet;
mod previous;
mod raw;
mod read_options;
mod request;
mod rows;
mod schema;
pub mod storage;
mod survey;
mod tfrecord;
mod vocabulary_file;
mod written_schema;

pub use arrow::{TableInput, arrow_schema, decode_batch, to_record_batch};
pub use csv::{CsvEncoder, CsvInput};
pub use encoder::Encoder;
pub use feature_stats::{StatisticsSet, encode_feature_stats};
pub use graph_folder::{
    GRAPH_FOLDER, GRAPH_MANIFEST, find_graph_folder, read_found_folder, read_graph_folder,
    write_graph_folder,
};
pub use input::{Input, InputFormat, Piece, Pieces};
pub use ipc::{ArrowEncoder, ArrowInput, ArrowRequests};
pub use json::{JsonEncoder, JsonInput, JsonRequests};
pub use machine::usable_memory;
pub use parquet::{ParquetEncoder, ParquetInput};
pub use previous::read_previous;
pub use read_options::ReadOptions;
pub use request::{RequestFormat, RequestLimits};
pub use rows::{RowsInput, infer_type};
pub use schema::{Feature, FeatureKind, PackedSchema, Schema, TensorSpec};
pub use survey::{ColumnSurvey, Nesting, Survey};
pub use tfrecord::{
    TfRecordEncoder, TfRecordInput, looks_like_tfrecord, read_records, write_gzip_records,
};
pub use vocabulary_file::read_vocabulary_file;
pub use written_schema::{PASSTHROUGH, schema_beside, write_passthrough};
