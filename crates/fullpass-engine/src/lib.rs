//! The passes over datasets that fit and apply a fullpass transform.
//!
//! This crate is not public: any release may change it. Depend on `fullpass` instead.
//!
//! Everything that reads data is a [`scan`](scan::Scan): pieces of the inputs are decoded and
//! processed on any thread, and their results are consumed in input order. Fitting, writing,
//! streaming and surveying differ only in what they do with a piece.

#![forbid(unsafe_code)]

mod adaptation;
mod analyzing;
pub mod batches;
mod bundle;
mod cache;
#[doc(hidden)]
pub mod cluster;
mod constants;
mod dataset;
mod destination;
mod export;
mod filter;
mod fit;
mod format;
mod function;
mod groups;
mod html;
mod inference;
mod job;
mod layout;
mod memory;
mod merge_tree;
mod monitor;
mod notebook;
mod output;
mod packed;
mod passthrough;
mod reading;
mod report;
mod resolve;
mod runner;
mod save;
mod scan;
mod selection;
mod sharding;
mod source;
mod staging;
mod state;
mod statistics;
mod stream;
mod surveying;
mod suspects;
mod tfx_splits;
mod updates;
mod watch;
mod write;

use std::num::NonZeroUsize;
use std::sync::Arc;

pub use cache::{Cache, CacheUse, Pruned};
pub use dataset::Dataset;
pub use destination::Destination;
pub use export::{Exporter, add_export};
pub use format::Format;
use fullpass_core::numbering::Previous;
use fullpass_core::{Result, error};
pub use function::{Dialect, Inputs, Preprocessing, bind, explain};
pub use job::{Job, Split};
pub use memory::MemoryLimit;
pub use monitor::Monitor;
pub use notebook::summary_html;
pub use report::Report;
pub use save::{save, save_with_exports};
pub use sharding::ShardSize;
pub use staging::recover_output;
pub use stream::{BatchStream, transform_batch};

/// Far more threads than this would spend their time looking for work.
const MAX_THREADS: usize = 512;

/// The threads that do a job, and whoever watches it.
#[derive(Clone)]
pub struct Engine {
    pool: Arc<rayon::ThreadPool>,
    memory_limit: MemoryLimit,
    monitor: Arc<dyn Monitor>,
    cache: Option<Cache>,
    previous: Option<Previous>,
    cluster: Option<cluster::Cluster>,
    code: Option<cluster::PackCode>,
    /// The plan that its scans are a part of, if they run on a cluster.
    session: Option<Arc<cluster::Session>>,
}

impl Engine {
    /// An engine with this many threads; by default, one for each core. The number of threads
    /// never changes a result.
    pub fn new(threads: Option<NonZeroUsize>) -> Result<Self> {
        let threads = threads.or_else(|| std::thread::available_parallelism().ok());
        let pool = start(threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS))?;
        Ok(Self {
            pool,
            memory_limit: MemoryLimit::default(),
            monitor: Arc::new(monitor::Silent),
            cache: None,
            previous: None,
            cluster: None,
            code: None,
            session: None,
        })
    }

    /// The same engine, within another limit. A small one also lowers the number of threads.
    pub fn with_memory_limit(self, memory_limit: MemoryLimit) -> Self {
        let fewer =
            Some(memory_limit.most_threads()).filter(|&n| n < self.pool.current_num_threads());
        // If no other threads can be had, those that are there still do the job.
        let pool = fewer.and_then(|threads| start(threads).ok()).unwrap_or(self.pool);
        Self { pool, memory_limit, ..self }
    }

    /// The same engine, whose fits keep the ids of `previous`.
    pub fn with_previous(self, previous: Previous) -> Self {
        Self { previous: Some(previous), ..self }
    }

    /// The same engine, reporting to `monitor`.
    pub fn with_monitor(self, monitor: impl Monitor + 'static) -> Self {
        Self { monitor: Arc::new(monitor), ..self }
    }
}

fn start(threads: usize) -> Result<Arc<rayon::ThreadPool>> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|index| format!("fullpass-{index}"))
        .build();
    pool.map(Arc::new).map_err(|cause| error!(Usage, "cannot start the threads: {cause}"))
}
