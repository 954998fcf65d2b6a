//! TFRecord files of tf.Example and tf.SequenceExample, plain or gzipped.
//!
//! Records go straight between their wire bytes and tensors, with no message objects in between.

mod chunks;
mod encoder;
mod framing;
mod input;
mod record_file;
mod survey;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use fullpass_core::tf_example::{decode, example, wire};

pub use chunks::read_records;
pub(crate) use chunks::record_pieces;
pub use encoder::TfRecordEncoder;
pub use framing::looks_like_tfrecord;
pub use input::TfRecordInput;
pub use record_file::write_gzip_records;
pub(crate) use wire::put_varint;
