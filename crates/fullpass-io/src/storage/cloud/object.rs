//! One object, and the requests that are made of it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use fullpass_core::{Result, error};
use futures_util::TryStreamExt;
use object_store::path::Path;
use object_store::{
    Error as Failure, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutPayload,
};

use super::connect::Settings;
use super::failure::explain;
use super::session::{Request, Session};
use super::{Download, Ranges, Upload};
use crate::storage::Metadata;
use crate::storage::url::Url;

type Store = Arc<dyn ObjectStore>;

/// An object that may or may not exist, with the client that reaches it.
#[derive(Clone)]
pub struct Object {
    session: &'static Session,
    store: Store,
    path: Path,
    url: Url,
}

impl Object {
    pub fn at(url: &Url) -> Result<Self> {
        let connect = || {
            let path = Path::parse(&url.key).map_err(|cause| error!(Usage, "{cause}"))?;
            let (settings, session) = (Settings::of(url)?, Session::current()?);
            Ok(Self { session, store: session.store(settings)?, path, url: url.clone() })
        };
        connect().map_err(|error: fullpass_core::Error| error.in_file(url))
    }

    /// Starts the request that `make` describes.
    pub fn start<T: Send + 'static, F>(&self, make: impl FnOnce(Store, Path) -> F) -> Request<T>
    where
        F: Future<Output = Result<T, Failure>> + Send + 'static,
    {
        let (request, url) = (make(self.store.clone(), self.path.clone()), self.url.clone());
        self.session.spawn(async move { request.await.map_err(|failure| explain(&failure, &url)) })
    }

    pub fn find(&self) -> Result<Option<Metadata>> {
        if self.url.key.is_empty() {
            return Ok(None);
        }
        let head = self.start(|store, path| async move { present(store.head(&path).await) });
        Ok(head.wait()?.map(metadata))
    }

    /// The objects beneath this name, less the empty ones that some tools make to show a folder.
    pub fn list(&self) -> Result<Vec<(Url, Metadata)>> {
        let all =
            self.start(|store, path| store.list(Some(&path)).try_collect::<Vec<_>>()).wait()?;
        let keys = all.iter().map(|object| object.location.as_ref());
        let folders = keys.flat_map(|key| key.match_indices('/').map(|(end, _)| &key[..end]));
        let folders: HashSet<&str> = folders.chain([&*self.url.key]).collect();
        let files = all.iter().filter(|o| o.size > 0 || !folders.contains(o.location.as_ref()));
        Ok(files.map(|o| (self.url.with_key(o.location.as_ref()), metadata(o.clone()))).collect())
    }

    pub fn claim(&self) -> Result<bool> {
        let create = |store: Store, path| async move {
            match store.put_opts(&path, PutPayload::new(), PutMode::Create.into()).await {
                Err(Failure::AlreadyExists { .. }) => Ok(false),
                other => other.map(|_| true),
            }
        };
        self.start(create).wait()
    }

    pub fn delete(&self) -> Result<()> {
        self.start(|store, path| async move { present(store.delete(&path).await) }).wait().map(drop)
    }

    /// Copies to another object in the same bucket.
    pub fn copy_to(&self, target: &Self) -> Result<()> {
        let from = self.path.clone();
        target.start(|store, path| async move { store.copy(&from, &path).await }).wait()
    }

    /// Asks for `range` of the version `about`, and of no other.
    pub fn fetch(&self, about: &Metadata, range: Range<u64>) -> Request<Bytes> {
        let length = range.end - range.start;
        let options = GetOptions::new().with_if_match(about.etag.clone()).with_range(Some(range));
        self.start(|store, path| async move {
            match store.get_opts(&path, options).await?.bytes().await? {
                bytes if bytes.len() as u64 == length => Ok(bytes),
                _ => Err(Failure::Generic {
                    store: "HTTP",
                    source: "a range came back with another length".into(),
                }),
            }
        })
    }

    pub fn ranges(self, about: Metadata) -> Ranges {
        Ranges::new(self, about)
    }

    pub fn download(self, about: Metadata) -> Download {
        Download::new(self, about)
    }

    pub fn upload(self) -> Upload {
        Upload::new(self)
    }
}

fn present<T>(result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match result {
        Err(Failure::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

fn metadata(object: ObjectMeta) -> Metadata {
    Metadata { size: object.size, modified: object.last_modified.into(), etag: object.e_tag }
}
