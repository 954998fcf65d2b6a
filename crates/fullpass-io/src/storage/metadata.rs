//! What a file system or store says of a file.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// A file's size and age.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Metadata {
    /// Its length in bytes.
    pub size: u64,
    /// When it was last written.
    pub modified: SystemTime,
    /// What an object store calls this version of it.
    pub etag: Option<String>,
}

/// One version of one file. While it is the same, so are the file's contents taken to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    /// The URL, or the absolute path with every link followed.
    pub path: String,
    /// The length in bytes.
    pub size: u64,
    /// The etag, or else the time of the last change.
    pub version: String,
}

impl Identity {
    pub(super) fn new(path: String, metadata: Metadata) -> Self {
        let nanoseconds = || match metadata.modified.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_nanos().to_string(),
            Err(before) => format!("-{}", before.duration().as_nanos()),
        };
        Self { path, size: metadata.size, version: metadata.etag.unwrap_or_else(nanoseconds) }
    }
}
