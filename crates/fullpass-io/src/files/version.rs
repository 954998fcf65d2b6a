//! Holding an input to the version of its file that was first opened.

use std::sync::Arc;
use std::time::SystemTime;

use fullpass_core::{Result, error};

use crate::storage::Location;
use crate::{Piece, Pieces};

/// One version of a file.
pub(super) struct Version {
    /// An object is pinned, so its store refuses to give any other version.
    pub file: Location,
    /// What a disk said of it.
    stamp: Option<Stamp>,
}

#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// This tells a file from a copy that kept its times. Unlike the time of the last change of
    /// status, it stays as it is when permissions or links change.
    created: Option<SystemTime>,
}

impl Version {
    /// The version that `file` has now. Take it before reading any of the file.
    pub fn of(file: &Location) -> Result<Arc<Self>> {
        let (file, stamp) = match file.as_path() {
            Some(_) => (file.clone(), stamp(file)?),
            None => (file.clone().pinned(file.metadata()?), None),
        };
        Ok(Arc::new(Self { file, stamp }))
    }

    /// Fails if the file is no longer this version.
    pub fn require(&self) -> Result<()> {
        let error = match stamp(&self.file)? {
            now if now == self.stamp => return Ok(()),
            None => error!(Io, "this file has been moved or deleted since it was opened"),
            Some(_) => error!(
                Data,
                "the data has changed since this file was opened; read it again once nothing is \
                 writing to it"
            ),
        };
        Err(error.in_file(&self.file))
    }

    /// What a read has just given, if it was of this version. A change explains any other error.
    pub fn confirm<T>(&self, read: Result<T>) -> Result<T> {
        self.require().and(read)
    }

    /// The pieces that `open` gives, each confirmed once it is decoded, and their end as well.
    pub fn guard<T: 'static>(
        self: &Arc<Self>,
        open: impl FnOnce() -> Result<Pieces<T>>,
    ) -> Result<Pieces<T>> {
        self.require()?;
        let mut pieces = Some(open().or_else(|error| self.confirm(Err(error)))?);
        let version = self.clone();
        Ok(Box::new(std::iter::from_fn(move || match pieces.as_mut()?.next() {
            Some(Ok(Piece { size, decode })) => {
                let version = version.clone();
                Some(Ok(Piece { size, decode: Box::new(move || version.confirm(decode())) }))
            }
            Some(failed) => Some(version.confirm(failed)),
            None => {
                pieces = None;
                version.require().err().map(Err)
            }
        })))
    }
}

fn stamp(file: &Location) -> Result<Option<Stamp>> {
    let Some(path) = file.as_path() else { return Ok(None) };
    match path.metadata() {
        Ok(about) => {
            let (modified, created) = (about.modified().ok(), about.created().ok());
            Ok(Some(Stamp { size: about.len(), modified, created }))
        }
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(file.error(cause)),
    }
}
