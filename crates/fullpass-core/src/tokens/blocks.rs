//! Saving and restoring a state of any size in bounded memory.
//!
//! A state's bytes include all that it has spilled. Here each spilled run becomes a block of its
//! own instead, and a last block holds the rest. Serde gives a value no context, so the runs pass
//! to and from their places in the state through the thread.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::thread::{self, ThreadId};

use foldhash::HashMap;

use super::spill::{Run, SpillFile};
use crate::graph::AnyAccumulator;
use crate::{Result, catch_panic, error, lock};

/// Not a `thread_local!`, since a Python extension has little room for those.
static ASIDE: LazyLock<Mutex<HashMap<ThreadId, VecDeque<Run>>>> = LazyLock::new(Mutex::default);

/// Hands `write` the blocks of `state`, none larger than what the state has held in memory.
pub fn save_in_blocks(
    state: &dyn AnyAccumulator,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (rest, runs) = with_aside(VecDeque::new(), || state.to_bytes());
    runs.iter().try_for_each(|run| write(&run.bytes()?))?;
    write(&rest?)
}

/// Makes a new `state` the one that was saved as `blocks`. What was spilled goes to `file`.
pub fn restore_from_blocks(
    state: &mut dyn AnyAccumulator,
    mut blocks: impl ExactSizeIterator<Item = Result<impl AsRef<[u8]>>>,
    file: &Arc<SpillFile>,
) -> Result<()> {
    let mut runs = VecDeque::new();
    while let Some(block) = blocks.next().transpose()? {
        if blocks.len() == 0 {
            return with_aside(runs, || state.restore_bytes(block.as_ref())).0;
        }
        let mut run = Run::Held(block.as_ref().to_vec());
        run.move_to(file)?;
        runs.push_back(run);
    }
    Err(error!(Data, "an analyzer's state is empty"))
}

/// Keeps `run` out of the bytes being written, if they are a last block.
pub(super) fn set_aside(run: &Run) -> bool {
    aside().get_mut(&thread::current().id()).map(|runs| runs.push_back(run.clone())).is_some()
}

/// The run that was kept out of the bytes being read.
pub(super) fn take_back() -> Option<Run> {
    aside().get_mut(&thread::current().id())?.pop_front()
}

fn with_aside<T>(
    runs: VecDeque<Run>,
    work: impl FnOnce() -> Result<T>,
) -> (Result<T>, VecDeque<Run>) {
    let thread = thread::current().id();
    aside().insert(thread, runs);
    let result = catch_panic(work);
    (result, aside().remove(&thread).unwrap_or_default())
}

fn aside() -> MutexGuard<'static, HashMap<ThreadId, VecDeque<Run>>> {
    lock(&ASIDE)
}
