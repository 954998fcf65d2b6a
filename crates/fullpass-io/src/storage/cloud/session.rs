//! The threads and connections of this process.
//!
//! After a `fork`, as a data loader's workers are made, the child has its parent's sockets and none
//! of its threads. So it starts a session of its own, and never touches or drops the parent's.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};

use fullpass_core::{ProcessLocal, Result, bail, error, lock};
use object_store::ObjectStore;
use tokio::runtime::{Builder, Runtime};
use tokio::task::AbortHandle;

use super::connect::Settings;

/// They only move, hash and encrypt bytes.
const MOST_THREADS: usize = 8;

static FIRST: OnceLock<Box<Session>> = OnceLock::new();

pub struct Session {
    process: u32,
    runtime: Runtime,
    stores: Mutex<HashMap<Settings, Arc<dyn ObjectStore>>>,
    /// The session that took over after a fork. A lock might have been held at that moment.
    next: OnceLock<Box<Session>>,
}

impl Session {
    pub fn current() -> Result<&'static Self> {
        let mut slot = &FIRST;
        loop {
            match slot.get() {
                Some(last) if last.next.get().is_none() && last.process == std::process::id() => {
                    return Ok(last);
                }
                Some(inherited) => slot = &inherited.next,
                None => {
                    if let Err(unneeded) = slot.set(Box::new(Self::start()?)) {
                        unneeded.runtime.shutdown_background();
                    }
                }
            }
        }
    }

    fn start() -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = Builder::new_multi_thread()
            .worker_threads(cores.min(MOST_THREADS))
            .thread_name("fullpass-network")
            .enable_all()
            .build()
            .map_err(|cause| error!(Io, "cannot start the network's threads: {cause}"))?;
        let (process, stores, next) = (std::process::id(), Mutex::default(), OnceLock::new());
        Ok(Self { process, runtime, stores, next })
    }

    /// The client for `settings`, which keeps its connections and tokens between calls.
    pub fn store(&self, settings: Settings) -> Result<Arc<dyn ObjectStore>> {
        let mut stores = lock(&self.stores);
        if let Some(store) = stores.get(&settings) {
            return Ok(store.clone());
        }
        let store = settings.connect()?;
        stores.insert(settings, store.clone());
        Ok(store)
    }

    /// Starts `work`. Unlike `block_on`, waiting for it is allowed inside a caller's own runtime.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Request<T> {
        let (sender, result) = sync_channel(1);
        let task = self.runtime.spawn(async move { drop(sender.send(work.await)) });
        Request(ProcessLocal::new(Task { result, handle: task.abort_handle() }))
    }
}

/// Work that is under way. Dropping it stops it.
pub struct Request<T>(ProcessLocal<Task<T>>);

struct Task<T> {
    result: Receiver<Result<T>>,
    handle: AbortHandle,
}

impl<T> Request<T> {
    pub fn wait(self) -> Result<T> {
        let Some(task) = self.0.get() else {
            bail!(Usage, "an object that was open before a fork cannot be used; open it again");
        };
        task.result.recv().unwrap_or_else(|_| bail!(Internal, "a request ended with no result"))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.handle.abort();
    }
}
