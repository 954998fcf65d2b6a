//! One process's way through the rounds of a plan.
//!
//! Every file of a round has a name that its task decides, and appears whole or not at all. A task
//! writes its receipt last. So a task that is killed, retried or run twice at once changes nothing.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use fullpass_core::{Error, ErrorKind, Result, bail, error, lock};
use fullpass_io::storage::Location;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::worker::Inbox;
use super::{Launch, Launcher};
use crate::scan::located;
use crate::source::Source;
use crate::staging::Staging;
use crate::{Engine, Monitor};

/// The file of an error that trying again would not mend, which ends the job.
pub const FAILURE: &str = "failure";
/// The file of the latest error that was left to the scheduler, to be tried again.
pub const SETBACK: &str = "setback";

/// How many rounds a launcher is told to expect once the estimate has run out.
const FURTHER_ROUNDS: usize = 4;

pub struct Session {
    folder: Location,
    role: Role,
    progress: Mutex<Progress>,
}

enum Role {
    /// With about how many rounds there will be, and what deletes the folder.
    Driver {
        launcher: Arc<dyn Launcher>,
        rounds: usize,
        _scratch: Box<Staging>,
    },
    Worker(Arc<Mutex<Inbox>>),
}

#[derive(Default)]
struct Progress {
    rounds: usize,
    /// What every process must have made of the graph so far.
    digest: String,
    /// The rows that each input gave when it was first read.
    rows: HashMap<usize, u64>,
}

/// The folder of one round.
pub struct Round(pub Location);

/// One task of a round.
pub struct Task<'a> {
    /// It does its scans itself.
    pub engine: Engine,
    pub round: &'a Round,
    pub index: usize,
    /// To be raised by the rows that the task reads, for the scheduler to show.
    pub rows: u64,
}

/// A task's receipt, or the result of a round.
#[derive(Serialize, Deserialize)]
struct Outcome<T> {
    digest: String,
    warnings: BTreeSet<String>,
    value: T,
}

impl Round {
    /// Where task `index` leaves what is too large for its receipt.
    pub fn parcel(&self, index: usize) -> Location {
        self.0.join(format!("{index:06}.parcel"))
    }

    fn receipt(&self, index: usize) -> Location {
        self.0.join(format!("{index:06}.receipt"))
    }

    fn result(&self) -> Location {
        self.0.join("result")
    }
}

impl Session {
    pub(super) fn of_driver(scratch: Staging, launcher: Arc<dyn Launcher>, rounds: usize) -> Self {
        let folder = scratch.location();
        let role = Role::Driver { launcher, rounds, _scratch: Box::new(scratch) };
        Self { folder, role, progress: Mutex::default() }
    }

    pub(super) fn of_worker(folder: Location, inbox: Arc<Mutex<Inbox>>) -> Self {
        Self { folder, role: Role::Worker(inbox), progress: Mutex::default() }
    }

    pub fn is_driver(&self) -> bool {
        matches!(self.role, Role::Driver { .. })
    }

    /// From now on, takes results only from processes that have come to the same `digest`.
    pub fn agree_on(&self, digest: impl ToString) {
        lock(&self.progress).digest = digest.to_string();
    }

    /// Has `work` done for so many `tasks`, somewhere. Gives what `gather` makes of their receipts,
    /// which it does in just one process unless that fails.
    pub fn round<R: Serialize + DeserializeOwned, G: Serialize + DeserializeOwned>(
        &self,
        engine: &Engine,
        stage: &str,
        tasks: usize,
        mut work: impl FnMut(&mut Task<'_>) -> Result<R>,
        gather: impl FnOnce(&Round, Vec<R>) -> Result<G>,
    ) -> Result<(Round, G)> {
        let number = lock(&self.progress).rounds;
        lock(&self.progress).rounds += 1;
        let round = Round(self.folder.join(format!("round-{number:03}")));
        match &self.role {
            Role::Worker(inbox) => {
                lock(inbox)
                    .serve(number, tasks, |index| self.run(engine, &round, index, &mut work))?;
            }
            Role::Driver { launcher, rounds, .. } if tasks > 0 && !round.result().is_file()? => {
                let rounds_left = rounds.checked_sub(number + 1).map_or(FURTHER_ROUNDS, |n| n + 1);
                let launch =
                    Launch { plan: &self.folder, stage, round: number, tasks, rounds_left };
                self.explain(launcher.launch(&launch))?;
            }
            Role::Driver { .. } => {}
        }
        let outcome = if round.result().is_file()? {
            self.read(&round.result(), &round.result().read()?)?
        } else {
            let (warnings, receipts) = self.receipts(&round, tasks)?;
            self.write(&round.result(), warnings, gather(&round, receipts)?)?
        };
        outcome.warnings.iter().try_for_each(|warning| engine.monitor.warn(warning))?;
        engine.monitor.check().map(|()| (round, outcome.value))
    }

    /// Fails unless the `files` of `source` have as many `rows` as when they were first read.
    pub fn reconcile(&self, source: &Source<'_>, files: Range<usize>, rows: u64) -> Result<()> {
        let Source::Raw(_, all) = source else { return Ok(()) };
        let (known, first) = (&mut lock(&self.progress).rows, all.start + files.start);
        if files.len() == 1 {
            known.entry(first).or_insert(rows);
        }
        match (first..first + files.len()).map(|file| known.get(&file)).sum::<Option<u64>>() {
            Some(before) if before != rows => {
                let error = error!(Data, "one pass read {before} rows here, and another {rows}");
                Err(located(error, &source.inputs()[files.start]))
            }
            _ => Ok(()),
        }
    }

    /// Gives the number of rows that the task read.
    fn run<R: Serialize>(
        &self,
        engine: &Engine,
        round: &Round,
        index: usize,
        work: impl FnOnce(&mut Task<'_>) -> Result<R>,
    ) -> Result<u64> {
        if round.receipt(index).is_file()? {
            return Ok(0);
        }
        let warnings = Arc::new(Warnings::default());
        let engine = Engine { session: None, monitor: warnings.clone(), ..engine.clone() };
        let mut task = Task { engine, round, index, rows: 0 };
        let value = work(&mut task)?;
        let warnings = std::mem::take(&mut *lock(&warnings.0));
        self.write(&round.receipt(index), warnings, value).map(|_| task.rows)
    }

    /// Prefers a worker's own error to whatever the scheduler made of it.
    fn explain(&self, launched: Result<()>) -> Result<()> {
        let Err(error) = launched else { return require_no_failure(&self.folder) };
        if error.kind() == ErrorKind::Interrupted {
            return Err(error);
        }
        require_no_failure(&self.folder)?;
        Err(match self.folder.join(SETBACK).read() {
            Ok(setback) => Error::unpack(&setback).with_note(&format!("and then {error}")),
            Err(_) => error,
        })
    }

    fn receipts<R: DeserializeOwned>(
        &self,
        round: &Round,
        tasks: usize,
    ) -> Result<(BTreeSet<String>, Vec<R>)> {
        let files: Vec<_> = (0..tasks).map(|index| round.receipt(index)).collect();
        let note = "the runner has lost a task, or its workers do not share this folder";
        let all = Location::map_each(&files, Location::read).map_err(|e| e.with_note(note))?;
        let (mut warnings, mut values) = (BTreeSet::new(), Vec::new());
        for (file, bytes) in files.iter().zip(all) {
            let receipt = self.read(file, &bytes)?;
            warnings.extend(receipt.warnings);
            values.push(receipt.value);
        }
        Ok((warnings, values))
    }

    fn write<T: Serialize>(
        &self,
        file: &Location,
        warnings: BTreeSet<String>,
        value: T,
    ) -> Result<Outcome<T>> {
        let outcome = Outcome { digest: lock(&self.progress).digest.clone(), warnings, value };
        let mut bytes = postcard::to_stdvec(&outcome).map_err(|e| error!(Internal, "{e}"))?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        file.write(&bytes).map(|()| outcome)
    }

    fn read<T: DeserializeOwned>(&self, file: &Location, bytes: &[u8]) -> Result<Outcome<T>> {
        let whole =
            bytes.split_last_chunk().filter(|(all, sum)| xxh3_64(all).to_le_bytes() == **sum);
        let outcome = whole.and_then(|(all, _)| postcard::from_bytes::<Outcome<T>>(all).ok());
        let outcome = outcome.ok_or_else(|| error!(Data, "this file is damaged").in_file(file))?;
        if outcome.digest != lock(&self.progress).digest {
            bail!(
                Usage,
                "two processes made different things of the same fitted values; a Python function \
                 of them must give the same result every time"
            );
        }
        Ok(outcome)
    }
}

/// Gives the error that ended the plan in `folder`, if one has.
pub fn require_no_failure(folder: &Location) -> Result<()> {
    let failure = folder.join(FAILURE);
    if failure.is_file()? { Err(Error::unpack(&failure.read()?)) } else { Ok(()) }
}

#[derive(Default)]
struct Warnings(Mutex<BTreeSet<String>>);

impl Monitor for Warnings {
    fn warn(&self, message: &str) -> Result<()> {
        lock(&self.0).insert(message.to_owned());
        Ok(())
    }
}
