//! Transforming a split on a cluster, into the very shards that one machine would write.

use std::collections::HashSet;

use fullpass_core::{Result, bail, error};
use fullpass_io::storage::Location;
use serde::{Deserialize, Serialize};

use super::Session;
use super::session::{Round, Task};
use crate::statistics::{PackedTally, Tally};
use crate::watch::Sightings;
use crate::write::Shards;
use crate::{Engine, sharding};

/// What writing some shards, or all, has shown.
#[derive(Serialize, Deserialize)]
struct Wrote {
    /// For each run of files.
    rows_read: Vec<u64>,
    rows_written: u64,
    seen: Sightings,
    tally: PackedTally,
}

impl Session {
    /// [`Engine::write`], with a task for each run of files.
    pub fn write_shards(
        &self,
        engine: &Engine,
        stage: &str,
        shards: &Shards<'_>,
    ) -> Result<(u64, Tally)> {
        let sizes: Vec<_> = shards.source.inputs().iter().map(|input| input.size()).collect();
        let runs = sharding::plan(&sizes, shards.size);
        let observer = shards.stats.map(|stats| stats.observer(shards)).transpose()?;
        let unpack = |tally| observer.as_ref().map_or(Ok(Tally::default()), |of| of.unpack(tally));

        let work = |task: &mut Task<'_>| {
            let (folder, watch) = (&written_to(task.round, shards), &shards.watch.afresh());
            let (own, files) =
                (Shards { folder, watch, ..*shards }, runs[task.index].files.clone());
            let (rows_written, tally) = task.engine.write_files(stage, &own, files)?;
            let seen = watch.sightings();
            task.rows = seen.rows as u64;
            Ok(Wrote { rows_read: vec![task.rows], rows_written, seen, tally: tally.pack()? })
        };
        let gather = |_: &Round, receipts: Vec<Wrote>| {
            let (mut rows_read, mut rows_written) = (Vec::new(), 0);
            let (watch, mut tally) = (shards.watch.afresh(), Tally::default());
            for wrote in receipts {
                rows_read.extend(wrote.rows_read);
                rows_written += wrote.rows_written;
                watch.add(wrote.seen);
                engine.add_tally(&mut tally, unpack(wrote.tally)?)?;
            }
            Ok(Wrote { rows_read, rows_written, seen: watch.sightings(), tally: tally.pack()? })
        };
        let (round, all) = self.round(engine, stage, runs.len(), work, gather)?;

        for (run, &rows) in runs.iter().zip(&all.rows_read) {
            self.reconcile(shards.source, run.files.clone(), rows)?;
        }
        if shards.transform.filters().is_empty() && all.rows_written != all.seen.rows as u64 {
            bail!(Internal, "{} rows were read, and {} written", all.seen.rows, all.rows_written);
        }
        if self.is_driver() {
            deliver(&written_to(&round, shards), shards, runs.last().map_or(0, |r| r.shards.end))?;
        }
        shards.watch.add(all.seen);
        Ok((all.rows_written, unpack(all.tally)?))
    }
}

/// A worker that is killed leaves half a file on a disk, which must not end up in the output. In an
/// object store it leaves nothing, and a move would cost a copy.
fn written_to(round: &Round, shards: &Shards<'_>) -> Location {
    match shards.folder.as_path() {
        Some(_) => round.0.join("shards"),
        None => shards.folder.clone(),
    }
}

/// Checks that all the `count` shards are in `folder`, and moves them to their own.
fn deliver(folder: &Location, shards: &Shards<'_>, count: usize) -> Result<()> {
    let present: HashSet<_> = folder.list()?.into_iter().map(|(file, _)| file).collect();
    (0..count).map(|shard| shards.name(shard, count)).try_for_each(|name| {
        let (file, place) = (folder.join(&name), shards.folder.join(&name));
        if !present.contains(&file) {
            return Err(error!(Io, "a worker wrote this, but it is gone").in_file(file));
        }
        if file == place { Ok(()) } else { file.deliver_to(&place) }
    })
}
