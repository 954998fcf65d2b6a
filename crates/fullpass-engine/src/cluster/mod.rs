//! The same job on many machines, which someone else's scheduler provides.
//!
//! The driver traces the function and writes a [plan](plan) to a folder that every machine can
//! reach. Each [worker](Worker) then runs the same code as the driver, on the same graph, so they
//! meet the same scans in the same order. There a scan becomes one or more
//! [rounds](session::Session::round): numbered tasks that each leave files, and a step that gathers
//! them into one result. To get to a later round, a process only reads those results.
//!
//! So all that a [`Launcher`] moves is a folder's name and two numbers.

mod follow;
mod parcel;
mod plan;
mod session;
mod shards;
mod spread;
mod submit;
mod worker;

use std::num::NonZeroUsize;
use std::sync::Arc;

use fullpass_core::Result;
use fullpass_io::storage::Location;
pub(crate) use parcel::Parcel;
pub(crate) use session::{Round, Session, Task};
pub(crate) use spread::Spread;
pub use submit::Draft;
pub use worker::{LoadCode, Worker};

use crate::{Engine, MemoryLimit, Preprocessing};

/// Has some scheduler run tasks.
pub trait Launcher: Send + Sync {
    /// Returns once a [`Worker`] has run each task of the round, at least once. It may go on to
    /// [open](Worker::open) and run the rounds that follow, if it opens one more at the end.
    fn launch(&self, launch: &Launch<'_>) -> Result<()>;
}

/// A round that is ready to run.
pub struct Launch<'a> {
    /// The folder of the plan.
    pub plan: &'a Location,
    /// What the round is for, to be shown.
    pub stage: &'a str,
    /// Its number.
    pub round: usize,
    /// How many tasks it has.
    pub tasks: usize,
    /// About how many rounds are left, with this one.
    pub rounds_left: usize,
}

/// Gives the user's own code as bytes, for the workers of the runner with this name.
pub type PackCode = Arc<dyn Fn(&str) -> Result<Vec<u8>> + Send + Sync>;

/// Where an engine sends its scans.
#[derive(Clone)]
pub struct Cluster {
    /// The name of the runner.
    pub runner: String,
    /// What runs the tasks.
    pub launcher: Arc<dyn Launcher>,
    /// A folder that every machine can reach. Temporary files go where they would to write it.
    pub near: Location,
    /// For each worker process; by default, one.
    pub threads: Option<NonZeroUsize>,
    /// For each worker process; by default, its threads' share of half the machine.
    pub memory_limit: Option<MemoryLimit>,
}

#[doc(hidden)]
impl Engine {
    /// The same engine, whose scans of files run on `cluster`. That changes no result.
    pub fn with_cluster(self, cluster: Cluster) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// The same engine, which can send workers the user's code behind `function`.
    pub fn with_code_of(self, function: Option<&dyn Preprocessing>) -> Self {
        Self { code: function.and_then(Preprocessing::code), ..self }
    }
}
