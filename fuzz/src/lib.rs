//! What the targets share.

pub mod samples;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fullpass_core::plan::Fit;
use fullpass_core::{
    ErrorKind, Expr, Field, FittedTransform, Node, Pipeline, RawSchema, Result, Type,
};
use fullpass_io::Pieces;

/// Lets a panic unwind, for fullpass turns those of other libraries' decoders into errors.
/// One that escapes, or that comes back as an internal error, is still a finding.
pub fn unwind_panics() {
    drop(std::panic::take_hook());
}

/// The value, unless the input was refused. A refusal must be in words, and not as a bug.
#[track_caller]
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    if let Err(error) = &result {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
        assert!(!error.to_string().is_empty());
    }
    result.ok()
}

/// Every piece, decoded.
pub fn decoded<T>(pieces: Result<Pieces<T>>) -> Result<Vec<T>> {
    pieces?.map(|piece| (piece?.decode)()).collect()
}

/// A folder of this process's own.
pub fn scratch() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());
    &FOLDER
}

/// A file in the [`scratch`] folder.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = scratch().join(name);
    // Some file systems flush a file that is replaced by truncation.
    drop(std::fs::remove_file(&path));
    std::fs::write(&path, bytes).unwrap();
    path
}

/// The start of a TFRecord frame that claims to hold `length` bytes.
pub fn header(length: u64) -> Vec<u8> {
    [&length.to_le_bytes()[..], &checksum(&length.to_le_bytes())].concat()
}

/// `record` in a valid TFRecord frame.
pub fn framed(record: &[u8]) -> Vec<u8> {
    [&header(record.len() as u64), record, &checksum(record)].concat()
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc_fast::crc32_iscsi(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

/// The column `name` of a type such as `int64[*]?`.
pub fn column(name: &str, ty: &str) -> Expr {
    Node::input(&Field::new(name, ty.parse::<Type>().unwrap())).unwrap().into()
}

/// The transform that gives one column as it is.
pub fn identity(name: &str, ty: &str) -> FittedTransform {
    let mut pipeline = Pipeline::default();
    pipeline.output(name, &column(name, ty)).unwrap();
    Fit::new(pipeline).and_then(|fit| fit.finish(RawSchema::default())).unwrap()
}
