//! What the engine asks of a source of rows.

use std::sync::Arc;

use fullpass_core::{Batch, Field, Result, bail};
use serde::{Deserialize, Serialize};

use crate::Survey;
use crate::files::Recipe;
use crate::storage::{Identity, Location};

/// A stretch of an input whose place is known, and which any thread can now turn into a `T`.
pub struct Piece<T> {
    /// This piece's share of [`Input::size`].
    pub size: u64,
    /// The costly part. An error counts its row from the start of the piece.
    pub decode: Box<dyn FnOnce() -> Result<T> + Send>,
}

/// The pieces of one input, in order.
///
/// Advancing is the serial part of reading, so it does the least that finds the next edge. Edges
/// depend on the input alone, never on the columns asked for or on threads: they decide the bits
/// of float statistics and the row groups of the output. An error from the iterator counts its
/// row from the end of the last piece.
pub type Pieces<T> = Box<dyn Iterator<Item = Result<Piece<T>>> + Send>;

/// How the rows of an input are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum InputFormat {
    Memory,
    Csv,
    Parquet,
    TfRecord,
    Json,
    Arrow,
    /// Lines of text, as raw records.
    Lines,
}

impl InputFormat {
    /// Whether a file states its columns and their types, so that sampling it costs nothing.
    pub fn declares_columns(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }

    /// Whether decoding costs enough for decoded columns to be worth keeping.
    pub fn is_parsed(self) -> bool {
        matches!(self, Self::Csv | Self::Json | Self::TfRecord)
    }
}

/// One file, or one table in memory, that can be read any number of times.
pub trait Input: Send + Sync {
    /// The path to name in errors, if there is one.
    fn name(&self) -> Option<&str>;

    /// The file that the rows are read from, unless they are in memory.
    fn location(&self) -> Option<&Location> {
        None
    }

    /// The version of that file that a read would now give.
    fn identity(&self) -> Result<Option<Identity>> {
        self.location().map(Location::identity).transpose()
    }

    /// Fails if that file is no longer the one that was opened.
    fn require_unchanged(&self) -> Result<()> {
        Ok(())
    }

    /// How another machine can read the same rows, unless they are in memory.
    fn recipe(&self) -> Result<Option<Recipe>> {
        Ok(None)
    }

    /// All but the file itself that decides its rows, such as the options that it is read with.
    /// A reader that does not say is never cached.
    fn interpretation(&self) -> Option<String> {
        None
    }

    /// How the rows are stored.
    fn format(&self) -> InputFormat {
        InputFormat::Memory
    }

    /// The bytes on disk or in memory, for showing progress.
    fn size(&self) -> u64;

    /// Reads the columns `fields`, in that order and as those types. A value that does not fit
    /// its type is an [`ErrorKind::Mismatch`](fullpass_core::ErrorKind::Mismatch).
    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>>;

    /// Like [`read`](Self::read), for types that were guessed from a [`sample`](Self::sample).
    /// A value that could be read as its type but shows the guess to be wrong, as the postcode
    /// `02134` does among integers, is a mismatch too.
    fn read_guessed(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read(fields)
    }

    /// The number of rows in each row group, if the input is cut into groups that can be read in
    /// any order.
    fn row_groups(&self) -> Vec<u64> {
        Vec::new()
    }

    /// Like [`read`](Self::read), for one of the [`row_groups`](Self::row_groups).
    fn read_row_group(&self, _fields: Arc<[Field]>, group: usize) -> Result<Pieces<Batch>> {
        bail!(Internal, "there is no row group {group}")
    }

    /// Looks at every value, to infer types that no record contradicts.
    fn survey(&self) -> Result<Pieces<Survey>>;

    /// Infers types cheaply, from the file's own schema or its first records.
    fn sample(&self) -> Result<Survey>;
}
