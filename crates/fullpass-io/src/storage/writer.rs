//! A file being written, which appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use fullpass_core::Result;
use tempfile::TempPath;

use super::cloud::{Object, Upload};
use super::location::Place;
use super::{Location, local};

/// Larger writes let the system fill its cache with larger pages.
const BUFFER_BYTES: usize = 512 << 10;

/// Takes a file's bytes, with a buffer of its own. Dropped unfinished, it leaves nothing.
pub struct Writer {
    location: Location,
    target: Target,
}

enum Target {
    /// With the hidden name that it has, and the name that it will have.
    Local(BufWriter<File>, TempPath, PathBuf),
    Remote(Box<Upload>),
}

impl Writer {
    pub(super) fn new(location: &Location) -> Result<Self> {
        let target = match &location.0 {
            Place::Local(path) => {
                let (file, hidden) = location.naming(local::create_beside(path))?.into_parts();
                Target::Local(BufWriter::with_capacity(BUFFER_BYTES, file), hidden, path.clone())
            }
            Place::Remote(url, _) => Target::Remote(Box::new(Object::at(url)?.upload())),
        };
        Ok(Self { location: location.clone(), target })
    }

    /// Where the file will be.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Appends `bytes`, as `write_all` does, but with an error that names the file.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| self.location.error(cause))
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<()> {
        match self.target {
            Target::Local(file, hidden, path) => {
                let file = self.location.naming(file.into_inner().map_err(io::Error::from))?;
                self.location.naming(local::check_written(&file))?;
                drop(file);
                self.location.naming(local::put_in_place(hidden, &path))
            }
            Target::Remote(upload) => upload.finish(),
        }
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.target {
            Target::Local(file, ..) => file.write(bytes),
            Target::Remote(upload) => upload.write(bytes).map_err(io::Error::other),
        }
    }

    /// Nothing can be seen before the file is finished, so there is nothing to flush for.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
