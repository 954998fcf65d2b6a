//! The one error type: a kind to catch, a message to read, and the place to look.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::graph::Origin;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, broadly enough to decide who should act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or option makes no sense.
    Usage,
    /// The preprocessing function cannot be built: a wrong type or shape, an unknown column.
    Graph,
    /// A schema cannot be read or does not describe the data.
    Schema,
    /// A value does not fit the type of its column. With an inferred type, widening may help.
    Mismatch,
    /// A file is damaged, or an operator cannot take one of its values.
    Data,
    /// The file system refused.
    Io,
    /// The caller asked the job to stop.
    Interrupted,
    /// A bug in fullpass.
    Internal,
}

/// A failure, with whatever is known of the file, record, column and user's line behind it.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug, Serialize, Deserialize)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    row: Option<u64>,
    columns: Vec<String>,
    origin: Option<Origin>,
    #[serde(skip)]
    cause: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// Returns early with an [`Error`] of the named kind: `bail!(Graph, "no axis {axis}")`.
#[macro_export]
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err($crate::error!($($arguments)+))
    };
}

/// Makes an [`Error`] of the named kind from a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

impl Error {
    /// An error that names no place yet.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let (file, row, columns, origin, cause) = (None, None, Vec::new(), None, None);
        Self(Box::new(Details { kind, message, file, row, columns, origin, cause }))
    }

    /// A failure of the file system at `path`.
    #[doc(hidden)]
    pub fn io(path: &Path, cause: std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let remedy = match cause.kind() {
            StorageFull | QuotaExceeded => "; free some space there, or use another disk",
            FileTooLarge => "; raise the limit on a file's size, or use another disk",
            _ => "",
        };
        Self::new(ErrorKind::Io, format!("{cause}{remedy}")).in_file(path.display())
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file being read or written.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The record at fault, counted from 1.
    pub fn record(&self) -> Option<u64> {
        self.0.row.map(|row| row + 1)
    }

    /// The column at fault, if it can be only one.
    pub fn column(&self) -> Option<&str> {
        match self.columns() {
            [column] => Some(column),
            _ => None,
        }
    }

    /// Every column that the error names.
    #[doc(hidden)]
    pub fn columns(&self) -> &[String] {
        &self.0.columns
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the column, unless one is named already.
    pub fn in_column(self, column: impl fmt::Display) -> Self {
        self.in_columns(vec![column.to_string()])
    }

    /// Names the columns of which one is at fault, unless they are many or one is named already.
    #[doc(hidden)]
    pub fn in_columns(mut self, columns: Vec<String>) -> Self {
        const MOST_NAMED: usize = 4;
        if self.0.columns.is_empty() && columns.len() <= MOST_NAMED {
            self.0.columns = columns;
        }
        self
    }

    /// Names the row, counted from 0 within its batch, unless one is named already.
    pub fn at_row(mut self, row: usize) -> Self {
        self.0.row.get_or_insert(row as u64);
        self
    }

    /// Turns a row within a batch into a row within its file.
    #[doc(hidden)]
    pub fn after_rows(mut self, earlier_rows: u64) -> Self {
        self.0.row = self.0.row.map(|row| row + earlier_rows);
        self
    }

    /// Forgets the row, for a failure that no record caused.
    #[doc(hidden)]
    pub fn without_row(mut self) -> Self {
        self.0.row = None;
        self
    }

    /// Adds a line to the message.
    #[doc(hidden)]
    pub fn with_note(mut self, note: &str) -> Self {
        self.0.message += &format!("\n  {note}");
        self
    }

    /// Names the user's line, unless one is named already.
    #[doc(hidden)]
    pub fn traced_at(mut self, origin: Option<&Origin>) -> Self {
        self.0.origin = self.0.origin.take().or_else(|| origin.cloned());
        self
    }

    /// Keeps the error behind this one, such as an exception raised by the user's own code.
    pub fn caused_by(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.cause = Some(Box::new(cause));
        self
    }

    /// The error less its cause, for another process.
    #[doc(hidden)]
    pub fn pack(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0).expect("an error is plain data")
    }

    /// The error that was [packed](Self::pack).
    #[doc(hidden)]
    pub fn unpack(bytes: &[u8]) -> Self {
        let as_text = |_| Self::new(ErrorKind::Internal, String::from_utf8_lossy(bytes));
        serde_json::from_slice(bytes).map_or_else(as_text, Self)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        let place = [
            self.0.file.clone(),
            self.record().map(|record| format!("record {record}")),
            (!columns.is_empty()).then(|| format!("column '{}'", columns.join("', '"))),
        ];
        let place: Vec<String> = place.into_iter().flatten().collect();
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(&self.0.message)?;
        match &self.0.origin {
            Some(origin) => write!(f, "\n  at {origin}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

/// Stops panics from being printed, for a program that reports them through [`catch_panic`].
pub fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}

/// Runs `work`, turning a panic into an error that a caller can report.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        bail!(Internal, "internal error, please report it: {}", text.unwrap_or("a panic"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_every_known_place() {
        let error = error!(Data, "not a number").at_row(2).in_column("fare").after_rows(10);
        let error = error.in_file("a.csv").traced_at(Some(&Origin::new("module.py", 7)));
        let expected = "a.csv, record 13, column 'fare': not a number\n  at module.py:7";
        assert_eq!(error.to_string(), expected);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let error = catch_panic::<()>(|| panic!("out of {}", "bounds")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().ends_with("out of bounds"));
    }
}
