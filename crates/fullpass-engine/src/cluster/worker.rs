//! A process that runs tasks.
//!
//! A thread follows the plan, and waits within each round for requests. So a graph is built, and a
//! vocabulary is loaded and indexed, once for a process and not once for a task.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use fullpass_core::{Error, ErrorKind, Result, bail, catch_panic, error, lock};
use fullpass_io::storage::Location;

use super::Session;
use super::follow::{Fitted, follow};
use super::session::{FAILURE, SETBACK, require_no_failure};
use crate::Preprocessing;

/// As much as a main thread has, since the user's code is loaded and traced on this one.
const STACK_BYTES: usize = 8 << 20;

/// Makes the user's function again from what [`Preprocessing::code`] gave.
pub type LoadCode = Arc<dyn Fn(&[u8]) -> Result<Box<dyn Preprocessing>> + Send + Sync>;

/// Runs the tasks of one plan, one at a time.
///
/// An error that trying again would not mend is left for the driver, and ends the job quietly:
/// further tasks do nothing and further rounds have none. Any other error is returned.
pub struct Worker {
    folder: Location,
    load: LoadCode,
    follower: Mutex<Option<Follower>>,
}

struct Follower {
    requests: Sender<Request>,
    replies: Receiver<Result<Reply>>,
    /// The latest round that it was asked about. It cannot go back.
    round: usize,
}

struct Request {
    round: usize,
    task: Option<usize>,
}

enum Reply {
    Tasks(usize),
    Rows(u64),
    Finished(Option<Fitted>),
}

/// The following thread's end of the line.
pub struct Inbox {
    requests: Receiver<Request>,
    replies: Sender<Result<Reply>>,
    /// A request for a later round.
    waiting: Option<Request>,
}

impl Worker {
    /// A worker for the plan in `folder`.
    pub fn new(folder: Location, load: LoadCode) -> Self {
        Self { folder, load, follower: Mutex::default() }
    }

    /// Ends the rounds before `round`, whose tasks must have run. Gives its number of tasks, unless
    /// the job is over.
    pub fn open(&self, round: usize) -> Result<Option<usize>> {
        Ok(match self.ask(Request { round, task: None })? {
            Some(Reply::Tasks(tasks)) => Some(tasks),
            _ => None,
        })
    }

    /// Runs a task of a round that is open, and gives the number of rows that it read.
    pub fn run(&self, round: usize, task: usize) -> Result<u64> {
        Ok(match self.ask(Request { round, task: Some(task) })? {
            Some(Reply::Rows(rows)) => rows,
            _ => 0,
        })
    }

    /// The result of a fit whose tasks have all run, or the error that ended it.
    pub fn fitted(&self) -> Result<Fitted> {
        match self.ask(Request { round: usize::MAX, task: None })? {
            Some(Reply::Finished(Some(fitted))) => Ok(fitted),
            _ => require_no_failure(&self.folder).and(Err(error!(Internal, "nothing was fitted"))),
        }
    }

    /// Gives no reply if the job has failed.
    fn ask(&self, request: Request) -> Result<Option<Reply>> {
        if self.folder.join(FAILURE).is_file()? {
            return Ok(None);
        }
        let mut idle = lock(&self.follower);
        let ready = idle.take().filter(|follower| follower.round <= request.round);
        let follower = Follower { round: request.round, ..ready.map_or_else(|| self.start(), Ok)? };
        let reply =
            follower.requests.send(request).ok().and_then(|()| follower.replies.recv().ok());
        match reply.unwrap_or_else(|| Err(hung_up())) {
            Ok(reply) => {
                *idle = Some(follower);
                Ok(Some(reply))
            }
            Err(error) if matches!(error.kind(), ErrorKind::Io | ErrorKind::Interrupted) => {
                drop(self.folder.join(SETBACK).write(&error.pack()));
                Err(error)
            }
            Err(error) => match self.folder.join(FAILURE).write(&error.pack()) {
                Ok(()) => Ok(None),
                Err(_) => Err(error),
            },
        }
    }

    fn start(&self) -> Result<Follower> {
        let ((requests, incoming), (outgoing, replies)) = (channel(), channel());
        let (folder, load) = (self.folder.clone(), self.load.clone());
        let work = move || {
            let Ok(first) = incoming.recv() else { return };
            let inbox = Inbox { requests: incoming, replies: outgoing, waiting: Some(first) };
            let inbox = Arc::new(Mutex::new(inbox));
            let session = Session::of_worker(folder.clone(), inbox.clone());
            let result = catch_panic(|| follow(&folder, session, &load));
            lock(&inbox).close(result);
        };
        let thread = std::thread::Builder::new().name("fullpass-worker".into());
        let started = thread.stack_size(STACK_BYTES).spawn(work);
        started.map_err(|cause| error!(Io, "cannot start a thread: {cause}"))?;
        Ok(Follower { requests, replies, round: 0 })
    }
}

impl Inbox {
    /// Answers the requests about `round`, until one comes about a later round.
    pub fn serve(
        &mut self,
        round: usize,
        tasks: usize,
        mut run: impl FnMut(usize) -> Result<u64>,
    ) -> Result<()> {
        loop {
            let reply = match self.next()? {
                later if later.round > round => {
                    self.waiting = Some(later);
                    return Ok(());
                }
                Request { task: None, .. } => Reply::Tasks(tasks),
                Request { task: Some(task), .. } if task < tasks => Reply::Rows(run(task)?),
                Request { .. } => bail!(Internal, "round {round} has only {tasks} tasks"),
            };
            self.replies.send(Ok(reply)).map_err(|_| hung_up())?;
        }
    }

    /// Answers every further request with how the plan ended.
    fn close(&mut self, result: Result<Option<Fitted>>) {
        match result {
            Ok(fitted) => {
                while self.next().is_ok() {
                    drop(self.replies.send(Ok(Reply::Finished(fitted.clone()))));
                }
            }
            Err(error) => drop(self.replies.send(Err(error))),
        }
    }

    fn next(&mut self) -> Result<Request> {
        self.waiting.take().or_else(|| self.requests.recv().ok()).ok_or_else(hung_up)
    }
}

fn hung_up() -> Error {
    error!(Interrupted, "the worker has stopped")
}
