//! What the formats of a request share.

use std::error::Error as _;
use std::fmt;

use fullpass_core::{Batch, Error, ErrorKind, Result, Tensor};

/// The values computed for a request may take so many times the limit on its body, or at least
/// what that comes to by default.
const COMPUTED_PER_BODY_BYTE: usize = 16;
const MIN_COMPUTED_BYTES: usize = 256 << 20;

/// Reads the requests of one transform in one format, and writes their responses.
pub trait RequestFormat: Send + Sync {
    /// The media type of a response.
    fn media_type(&self) -> &'static str;

    /// One column for each input of the transform. An error counts its row within the request.
    fn decode(&self, body: bytes::Bytes, limits: RequestLimits) -> Result<Batch>;

    /// The body of a response of `rows` rows, given one tensor for each output.
    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Vec<u8>>;
}

/// The most that one request may hold.
#[derive(Clone, Copy)]
pub struct RequestLimits {
    /// Rows.
    pub rows: usize,
    /// Bytes, both as it is sent and with each shared value written out.
    pub bytes: usize,
}

impl RequestLimits {
    /// Whether `error` says that a request is too large, rather than wrong.
    pub fn caused(error: &Error) -> bool {
        error.source().is_some_and(|cause| cause.is::<PastLimit>())
    }

    /// Refuses a request of this many rows, if that is too many.
    pub fn check_rows(self, rows: usize) -> Result<()> {
        check(rows, self.rows, "instances", "--max-instances")
    }

    /// Refuses a request of this many bytes, if that is too many.
    pub fn check_bytes(self, bytes: usize) -> Result<()> {
        check(bytes, self.bytes, "bytes", "--max-body-size")
    }

    /// The bytes that its columns may take once they are read, and so may what is computed of them.
    pub fn room(self) -> usize {
        self.bytes.saturating_mul(COMPUTED_PER_BODY_BYTE).max(MIN_COMPUTED_BYTES)
    }

    /// Refuses so many `rows`, if they are too many or have no room at `least` bytes each.
    pub(crate) fn check_filled_rows(self, rows: usize, least: usize) -> Result<()> {
        self.check_rows(rows)?;
        let unit = "bytes with its missing values filled in";
        check(rows.saturating_mul(least), self.room(), unit, "--max-body-size")
    }
}

fn check(found: usize, limit: usize, unit: &str, flag: &str) -> Result<()> {
    if found <= limit {
        return Ok(());
    }
    let message =
        format!("the request is past the limit of {limit} {unit}; split it or raise {flag}");
    Err(Error::new(ErrorKind::Data, message).caused_by(PastLimit))
}

#[derive(Debug)]
struct PastLimit;

impl fmt::Display for PastLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a limit was exceeded")
    }
}

impl std::error::Error for PastLimit {}
