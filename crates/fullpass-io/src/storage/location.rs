//! A local path or a URL, and what can be done with the file there.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use bytes::Bytes;
use fullpass_core::{Error, Result, error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cloud::Object;
use super::url::Url;
use super::{Identity, Metadata, OpenFile, Reader, Writer, local};

/// Where a file or folder is: a local path, or an `s3://` or `gs://` URL.
///
/// Any path or string converts to one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location(pub(super) Place);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Place {
    Local(PathBuf),
    /// With the one version that may be read, if it is pinned.
    Remote(Url, Option<Arc<Metadata>>),
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        let (path, text) = (path.as_ref(), path.as_ref().to_str().unwrap_or_default());
        match (text.strip_prefix("file://"), Url::parse(text)) {
            (Some(path), _) => Self(Place::Local(local::path_in_url(path).into())),
            (None, Some(url)) => Self::remote(url),
            (None, None) => Self(Place::Local(path.to_owned())),
        }
    }
}

impl From<&Self> for Location {
    fn from(location: &Self) -> Self {
        location.clone()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Local(path) => path.display().fmt(f),
            Place::Remote(url, _) => url.fmt(f),
        }
    }
}

/// It is written as it is spelled, so an object is no longer pinned.
impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Place::Local(path) => path.serialize(serializer),
            Place::Remote(url, _) => serializer.collect_str(url),
        }
    }
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

impl Location {
    pub(super) fn remote(url: Url) -> Self {
        Self(Place::Remote(url, None))
    }

    /// The path, if this is local.
    pub fn as_path(&self) -> Option<&Path> {
        match &self.0 {
            Place::Local(path) => Some(path),
            Place::Remote(..) => None,
        }
    }

    /// What `relative`, whose parts slashes divide, names within this folder.
    pub fn join(&self, relative: impl AsRef<str>) -> Self {
        let relative = relative.as_ref();
        match &self.0 {
            Place::Local(path) => Self(Place::Local(path.join(relative))),
            Place::Remote(url, _) => Self::remote(url.with_key(&format!("{}/{relative}", url.key))),
        }
    }

    /// The folder that holds this, as far as it is spelled out.
    #[doc(hidden)]
    pub fn parent(&self) -> Option<Self> {
        Some(match &self.0 {
            Place::Local(path) => Self(Place::Local(path.parent()?.to_owned())),
            Place::Remote(url, _) => Self::remote(url.with_key(url.split()?.0)),
        })
    }

    /// This, and then each folder above it.
    #[doc(hidden)]
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The last part of the path.
    #[doc(hidden)]
    pub fn file_name(&self) -> Option<Cow<'_, str>> {
        Some(match &self.0 {
            Place::Local(path) => path.file_name()?.to_string_lossy(),
            Place::Remote(url, _) => url.split()?.1.into(),
        })
    }

    /// The path from `folder` to this, with slashes, if it is spelled as lying within.
    #[doc(hidden)]
    pub fn relative_to(&self, folder: &Self) -> Option<String> {
        let depth = self.ancestors().position(|above| above == *folder)?;
        let names = self.ancestors().take(depth).map(|part| Some(part.file_name()?.into_owned()));
        let mut names = names.collect::<Option<Vec<_>>>()?;
        names.reverse();
        Some(names.join("/"))
    }

    /// The same for every spelling of a path, which must exist if it is local.
    #[doc(hidden)]
    pub fn canonical(&self) -> Result<Self> {
        match &self.0 {
            Place::Local(path) => Ok(Self(Place::Local(self.naming(path.canonicalize())?))),
            Place::Remote(url, _) => Ok(Self::remote(url.clone())),
        }
    }

    /// The same place, from any working folder.
    #[doc(hidden)]
    pub fn absolute(&self) -> Result<Self> {
        match &self.0 {
            Place::Local(path) => Ok(Self(Place::Local(self.naming(std::path::absolute(path))?))),
            Place::Remote(..) => Ok(self.clone()),
        }
    }

    /// An object that is known by `metadata` without asking, and whose other versions are refused.
    pub(crate) fn pinned(self, metadata: Metadata) -> Self {
        match self.0 {
            Place::Remote(url, _) => Self(Place::Remote(url, Some(Arc::new(metadata)))),
            Place::Local(_) => self,
        }
    }

    pub(super) fn naming<T>(&self, result: std::io::Result<T>) -> Result<T> {
        result.map_err(|cause| self.error(cause))
    }
}

/// Files.
#[doc(hidden)]
impl Location {
    /// The error for a failure of a [`Reader`] or [`Writer`] of this file.
    pub fn error(&self, cause: std::io::Error) -> Error {
        let of_system = |cause| Error::io(self.to_string().as_ref(), cause);
        cause.downcast::<Error>().unwrap_or_else(of_system).in_file(self)
    }

    /// The file's size and age, or `None` if there is no file here.
    pub fn find(&self) -> Result<Option<Metadata>> {
        match &self.0 {
            Place::Local(path) => self.naming(local::find(path)),
            Place::Remote(_, Some(pinned)) => Ok(Some(Metadata::clone(pinned))),
            Place::Remote(url, None) => Object::at(url)?.find(),
        }
    }

    /// Whether there is a file here.
    pub fn is_file(&self) -> Result<bool> {
        Ok(self.find()?.is_some())
    }

    /// The size and age of a file that must exist.
    pub fn metadata(&self) -> Result<Metadata> {
        self.find()?.ok_or_else(|| error!(Io, "there is no such file").in_file(self))
    }

    /// The version of the file that reading it now would give.
    pub fn identity(&self) -> Result<Identity> {
        Ok(Identity::new(self.canonical()?.to_string(), self.metadata()?))
    }

    /// The whole file.
    pub fn read(&self) -> Result<Bytes> {
        match &self.0 {
            Place::Local(path) => self.naming(fs::read(path)).map(Bytes::from),
            Place::Remote(..) => {
                let mut bytes = Vec::new();
                self.naming(self.stream()?.read_to_end(&mut bytes)).map(|_| bytes.into())
            }
        }
    }

    /// Opens the file, for any number of threads to read by position.
    pub fn open(&self) -> Result<OpenFile> {
        OpenFile::new(self)
    }

    /// Opens the file, to be read from start to end.
    pub fn stream(&self) -> Result<Reader> {
        Reader::new(self)
    }

    /// Starts a file, and any folders above it. It appears, replacing any other, only when the
    /// writer is [finished](Writer::finish).
    pub fn create(&self) -> Result<Writer> {
        Writer::new(self)
    }

    /// Writes a file, which appears whole or not at all.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let mut writer = self.create()?;
        writer.append(bytes)?;
        writer.finish()
    }

    /// Makes an empty file unless one is there, and says whether it did.
    pub fn claim(&self) -> Result<bool> {
        match &self.0 {
            Place::Local(path) => self.naming(local::claim(path)),
            Place::Remote(url, _) => Object::at(url)?.claim(),
        }
    }

    /// Removes the file, if it is there.
    pub fn delete(&self) -> Result<()> {
        match &self.0 {
            Place::Local(path) => self.naming(local::present(fs::remove_file(path))).map(drop),
            Place::Remote(url, _) => Object::at(url)?.delete(),
        }
    }

    /// Puts a file that is no longer needed here at `target`. On a disk this renames, since a kill
    /// would leave half of a copy.
    pub fn deliver_to(&self, target: &Self) -> Result<()> {
        let Some((from, to)) = self.as_path().zip(target.as_path()) else {
            return self.copy_to(target);
        };
        target.naming(fs::create_dir_all(to.parent().unwrap_or(to)))?;
        target.naming(fs::rename(from, to))
    }

    /// Copies the file, without fetching it if it stays in its bucket.
    pub fn copy_to(&self, target: &Self) -> Result<()> {
        /// The most that S3 copies in one request.
        const LARGEST_COPY: u64 = 5_000_000_000;
        if let (Place::Remote(from, _), Place::Remote(to, _)) = (&self.0, &target.0)
            && from.with_key(&to.key) == *to
            && let size @ ..=LARGEST_COPY = self.metadata()?.size
        {
            Object::at(from)?.copy_to(&Object::at(to)?)?;
            // A server that does not know the header of a copy stores an empty file, and succeeds.
            if target.metadata()?.size == size {
                return Ok(());
            }
        }
        let mut writer = target.create()?;
        target.naming(std::io::copy(&mut self.stream()?, &mut writer))?;
        writer.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_urls_are_taken_apart_alike() {
        for root in ["data", "s3://bucket", "gs://bucket/data/"].map(Location::from) {
            let file = root.join("day=1/a.csv");
            assert_eq!(file.file_name().unwrap(), "a.csv");
            assert_eq!(file.parent().unwrap(), root.join("day=1"));
            assert_eq!(file.relative_to(&root).unwrap(), "day=1/a.csv");
            assert_eq!(file.relative_to(&root.join("day")), None);
        }
        assert_eq!(Location::from("file:///data"), Location::from("/data"));
        let on_a_drive = if cfg!(windows) { "C:/data" } else { "/C:/data" };
        assert_eq!(Location::from("file:///C:/data"), Location::from(on_a_drive));
    }

    #[test]
    fn a_file_appears_only_when_it_is_finished() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Location::from(&scratch);
        let file = folder.join("new/a");
        file.create().unwrap().append(b"dropped").unwrap();
        assert!(folder.list().unwrap().is_empty() && !file.is_file().unwrap());

        file.write(b"first").unwrap();
        let first = file.identity().unwrap();
        assert_eq!(folder.join("new/../new/a").identity().unwrap(), first);
        file.write(b"second").unwrap();
        assert_ne!(file.identity().unwrap(), first);
        assert_eq!(file.open().unwrap().read(1..4).unwrap(), "eco");
        assert!(file.open().unwrap().read(1..u64::MAX).is_err() && !file.claim().unwrap());

        file.delete().and_then(|()| file.delete()).unwrap();
        assert_eq!(file.read().unwrap_err().file(), Some(&*file.to_string()));
    }
}
