//! The formats that rows are written in.

use std::str::FromStr;

use fullpass_core::{Error, Result, bail, no_such};
use serde::{Deserialize, Serialize};

/// How transformed rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// Parquet, compressed with Snappy.
    Parquet,
    /// tf.Examples in TFRecord files.
    TfRecord,
    /// tf.Examples in gzipped TFRecord files.
    TfRecordGzip,
    /// CSV with a header, with lists as JSON.
    Csv,
    /// One JSON object a line.
    JsonLines,
    /// Arrow IPC files, uncompressed.
    Arrow,
}

impl Format {
    const NAMES: [(Self, &str); 6] = [
        (Self::Parquet, "parquet"),
        (Self::TfRecord, "tfrecord"),
        (Self::TfRecordGzip, "tfrecord-gzip"),
        (Self::Csv, "csv"),
        (Self::JsonLines, "jsonl"),
        (Self::Arrow, "arrow"),
    ];

    /// The names that [`parse`](str::parse) accepts.
    #[doc(hidden)]
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::NAMES.into_iter().map(|(_, name)| name)
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::TfRecord => "tfrecord",
            Self::TfRecordGzip => "gz",
            Self::Csv => "csv",
            Self::JsonLines => "jsonl",
            Self::Arrow => "arrow",
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::NAMES.iter().find(|(_, known)| *known == name) {
            Some((format, _)) => Ok(*format),
            None => bail!(Usage, "{}", no_such("format", name, Self::names())),
        }
    }
}
