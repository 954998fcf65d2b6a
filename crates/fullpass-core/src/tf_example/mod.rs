//! tf.Example and tf.SequenceExample on the wire, for `parse_example` and for TFRecord files.
#![allow(missing_docs)]

pub mod decode;
pub mod example;
pub mod wire;
