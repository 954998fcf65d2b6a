//! Reducing any number of groups within the memory limit.
//!
//! 1. Each piece is reduced on its own, and its results are [cut by the hash](partial) of their keys.
//! 2. Each [partition] merges its results in the order of the pieces, on any thread. That leaves a
//!    run of finished groups, sorted by where they first appear.
//! 3. The [runs] are merged into that one order, and [read back](table) like any other input.
//!
//! Whatever lies between two steps is in a [store], which spills. A group's rows are always combined
//! in the same order, so neither threads nor the limit can change a bit.

mod partial;
mod partition;
mod runs;
mod shuffle;
mod store;
mod table;

use std::sync::Arc;

use fullpass_core::Result;
use fullpass_core::dataset::Rollup;
use fullpass_io::Input;

use crate::Engine;
use crate::runner::Runner;
use crate::source::Source;
use runs::{Gathered, Place, Run};
use store::{Block, Store};
use table::{GroupTable, Joined};

/// A piece of a table of groups ends once it has this many rows, or about this many bytes.
const PIECE_ROWS: usize = 1 << 16;
const PIECE_BYTES: usize = 4 << 20;

/// Finished groups.
struct Grouped {
    /// For a broadcast, each input's [members](partial::Partial::members), piece by piece.
    members: Vec<Vec<Block>>,
    /// The pieces of a table of groups, or for a broadcast, the groups of each piece of the data.
    blocks: Vec<Block>,
}

impl Engine {
    /// The groups of `source`, or for a broadcast its own rows with their groups' values beside
    /// them. The `runner` computes the operands of `rollup`.
    pub(crate) fn roll_up(
        &self,
        stage: &str,
        rollup: &Rollup,
        runner: &Runner<'_>,
        source: &Source<'_>,
    ) -> Result<Source<'static>> {
        let Grouped { members, blocks } = match &self.session {
            Some(session) => self.group_on_cluster(session, stage, rollup, runner, source)?,
            None => {
                let mut files = self.reduce_pieces(stage, rollup, runner, source)?;
                let members = (files.iter_mut())
                    .map(|pieces| pieces.iter_mut().filter_map(|p| p.members.take()).collect())
                    .collect();
                let partials: Vec<_> = files.into_iter().flatten().collect();
                let (pieces, runs) = (partials.len(), self.merge_partitions(rollup, partials)?);
                Grouped { members, blocks: self.put_in_order(rollup, runs, pieces)? }
            }
        };
        if !rollup.is_broadcast {
            return Ok(Source::Derived(vec![Arc::new(GroupTable::new(rollup, blocks))]));
        }
        let mut values = blocks.into_iter();
        let joined = source.inputs().iter().zip(members).map(|(input, members)| {
            let pieces = members.into_iter().zip(&mut values).collect();
            Arc::new(Joined::new(input.clone(), rollup, pieces)) as Arc<dyn Input>
        });
        Ok(Source::Derived(joined.collect()))
    }

    /// The [blocks](Grouped::blocks) of the groups in `runs`, which came from so many `pieces`.
    fn put_in_order(&self, rollup: &Rollup, runs: Vec<Run>, pieces: usize) -> Result<Vec<Block>> {
        let mut gathered = Gathered::new(self, &rollup.fields);
        runs::in_order(runs, &rollup.fields, |Place { piece, .. }, columns, row| {
            if rollup.is_broadcast {
                gathered.end_blocks_before(piece)?;
            } else if gathered.rows() >= PIECE_ROWS || gathered.bytes() >= PIECE_BYTES {
                gathered.end_block()?;
            }
            gathered.push(columns, row);
            Ok(())
        })?;
        if rollup.is_broadcast {
            gathered.end_blocks_before(pieces)
        } else {
            gathered.end_block()
        }?;
        Ok(gathered.blocks)
    }

    fn store(&self) -> Store {
        Store::new(self.memory_limit.for_groups())
    }
}
