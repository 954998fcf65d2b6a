//! The three steps of grouping, each as a round on a cluster.
//!
//! Files are reduced and partitions are merged in parallel. One task then puts the finished groups
//! in the order of the data, spilling to its own disk.

use std::ops::Range;

use fullpass_core::dataset::Rollup;
use fullpass_core::{Result, error};
use fullpass_io::storage::Location;

use super::Grouped;
use super::partial::{PARTITIONS, Partial};
use super::runs::Run;
use super::store::Block;
use crate::cache::key::Key;
use crate::cache::pack::{self, PackWriter};
use crate::cluster::{Parcel, Round, Session, Task};
use crate::runner::Runner;
use crate::source::Source;
use crate::{Engine, sharding};

/// About how much input the partitions of one task stand for.
const BYTES_PER_TASK: u64 = 256 << 20;

/// The entry of a parcel that later scans read. The others are numbered from zero.
const KEPT: Key = Key(u128::MAX);

impl Engine {
    pub(super) fn group_on_cluster(
        &self,
        session: &Session,
        stage: &str,
        rollup: &Rollup,
        runner: &Runner<'_>,
        source: &Source<'_>,
    ) -> Result<Grouped> {
        let size: u64 = source.inputs().iter().map(|input| input.size()).sum();
        let count = (size / BYTES_PER_TASK).clamp(2, PARTITIONS as u64) as usize;
        let share = |task| task * PARTITIONS / count..(task + 1) * PARTITIONS / count;
        let (shares, tasks) =
            (Vec::from_iter((0..count).map(share)), sharding::tasks(source.inputs()));

        let reduce = |task: &mut Task<'_>| {
            let mut files = Vec::new();
            for file in tasks[task.index].clone() {
                files.extend(task.engine.reduce_pieces(
                    stage,
                    rollup,
                    runner,
                    &source.only(file),
                )?);
            }
            let members = send_partials(&files, &shares, &task.round.parcel(task.index))?;
            Ok((Vec::from_iter(files.iter().map(Vec::len)), members))
        };
        let (reduced, receipts) =
            session.round(self, stage, tasks.len(), reduce, |_, all| Ok(all))?;

        let merge = |task: &mut Task<'_>| {
            let partials = self.receive_partials(&reduced, tasks.len(), &shares, task.index)?;
            let runs = self.merge_partitions(rollup, partials)?;
            send((0..).map(Key).zip(runs), &task.round.parcel(task.index)).map(drop)
        };
        let (merged, ()) = session.round(self, stage, count, merge, |_, _| Ok(()))?;

        let pieces = receipts.iter().flat_map(|(pieces, _)| pieces).sum();
        let order = |task: &mut Task<'_>| {
            let blocks = self.put_in_order(rollup, self.receive_runs(&merged, count)?, pieces)?;
            send([(KEPT, blocks)], &task.round.parcel(task.index))
        };
        let (ordered, blocks) = session.round(self, stage, 1, order, |_, all| Ok(all.concat()))?;

        let mut members = Vec::new();
        for (task, (pieces, blocks)) in receipts.into_iter().enumerate() {
            let mut blocks = shared(reduced.parcel(task), blocks);
            members.extend(pieces.into_iter().map(|count| blocks.by_ref().take(count).collect()));
        }
        Ok(Grouped { members, blocks: shared(ordered.parcel(0), blocks).collect() })
    }

    /// Every piece's groups in the partitions of one of the `shares`, from so many `tasks`.
    fn receive_partials(
        &self,
        round: &Round,
        tasks: usize,
        shares: &[Range<usize>],
        share: usize,
    ) -> Result<Vec<Partial>> {
        let (store, own, mut partials) = (self.store(), &shares[share], Vec::new());
        for task in 0..tasks {
            for block in Parcel::open(round.parcel(task))?.blocks(Key(share as u128)) {
                let block = block?;
                let (edges, bytes): (Vec<usize>, _) = postcard::take_from_bytes(&block)
                    .map_err(|cause| error!(Internal, "{cause}"))?;
                let edge = |at: usize| edges[at.clamp(own.start, own.end) - own.start] - edges[0];
                let offsets = (0..=PARTITIONS).map(edge).collect();
                partials.push(Partial {
                    block: store.put(bytes.to_vec())?,
                    offsets,
                    members: None,
                });
            }
        }
        Ok(partials)
    }

    fn receive_runs(&self, round: &Round, tasks: usize) -> Result<Vec<Run>> {
        let (store, mut runs) = (self.store(), Vec::new());
        for task in 0..tasks {
            let mut parcel = Parcel::open(round.parcel(task))?;
            for key in parcel.keys() {
                let blocks = parcel.blocks(key).map(|block| store.put(block?.to_vec()));
                runs.push(blocks.collect::<Result<_>>()?);
            }
        }
        Ok(runs)
    }
}

/// Writes an entry for each of the `shares`, with a block for each piece of `files`. Gives where
/// the members of those pieces are.
fn send_partials(
    files: &[Vec<Partial>],
    shares: &[Range<usize>],
    target: &Location,
) -> Result<Vec<pack::Block>> {
    let mut parcel = PackWriter::create(target)?;
    for (key, share) in (0..).map(Key).zip(shares) {
        for Partial { block, offsets, .. } in files.iter().flatten() {
            let edges = postcard::to_stdvec(&offsets[share.start..=share.end]);
            let mut bytes = edges.map_err(|cause| error!(Internal, "{cause}"))?;
            bytes.extend_from_slice(&block.read(offsets[share.start]..offsets[share.end])?);
            parcel.append(key, &bytes)?;
        }
    }
    for block in files.iter().flatten().filter_map(|piece| piece.members.as_ref()) {
        parcel.append(KEPT, &block.read(0..block.len())?)?;
    }
    Ok(parcel.finish()?.remove(&KEPT).unwrap_or_default())
}

/// Writes `entries`, and gives where the blocks that are [`KEPT`] are.
fn send(
    entries: impl IntoIterator<Item = (Key, Vec<Block>)>,
    target: &Location,
) -> Result<Vec<pack::Block>> {
    let mut parcel = PackWriter::create(target)?;
    for (key, blocks) in entries {
        blocks.iter().try_for_each(|block| parcel.append(key, &block.read(0..block.len())?))?;
    }
    Ok(parcel.finish()?.remove(&KEPT).unwrap_or_default())
}

fn shared(parcel: Location, blocks: Vec<pack::Block>) -> impl Iterator<Item = Block> {
    blocks.into_iter().map(move |block| Block::Shared(parcel.clone(), block))
}
