//! Finishing the groups of one partition, from what each piece knows of them.

use fullpass_core::dataset::{Folded, Rollup};
use fullpass_core::{Field, Result, Tensor, catch_panic};
use rayon::prelude::*;

use super::partial::{PARTITIONS, Partial, hash, partial_fields};
use super::runs::{Place, Run, run_fields};
use super::store::Store;
use crate::Engine;
use crate::packed::pack;

/// Merging takes about this many times the memory of the packed results that it reads.
const EXPANSION: usize = 5;

/// About the size of a run's blocks. One of every run is in memory while the runs are merged.
const BLOCK_BYTES: usize = 32 << 10;

/// A partition, or one of the slices that it is cut into by hash to fit in a thread's memory.
#[derive(Clone, Copy)]
struct Slice {
    partition: usize,
    index: usize,
    count: usize,
}

impl Engine {
    /// Runs that together hold every finished group, or for a broadcast, one copy of it for each
    /// piece that it has rows in.
    pub(super) fn merge_partitions(
        &self,
        rollup: &Rollup,
        partials: Vec<Partial>,
    ) -> Result<Vec<Run>> {
        let threads = self.pool.current_num_threads();
        let allowance = (self.memory_limit.for_pieces(0) / threads).max(1);
        let slices = (0..PARTITIONS).flat_map(|partition| {
            let size = |piece: &Partial| piece.offsets[partition + 1] - piece.offsets[partition];
            let count = (EXPANSION * partials.iter().map(size).sum::<usize>()).div_ceil(allowance);
            (0..count).map(move |index| Slice { partition, index, count })
        });
        let (fields, store) = (partial_fields(rollup), self.store());
        let merger = Merger { rollup, partials: &partials, fields, store };
        let mut runs = Vec::new();
        // In waves, so that this thread can answer Ctrl-C.
        for wave in slices.collect::<Vec<_>>().chunks(4 * threads) {
            let merge = |&slice: &Slice| catch_panic(|| merger.merge(slice));
            let merged: Vec<_> = self.pool.install(|| wave.par_iter().map(merge).collect());
            merged.into_iter().try_for_each(|run| run.map(|run| runs.push(run)))?;
            self.monitor.check()?;
        }
        Ok(runs)
    }
}

struct Merger<'a> {
    rollup: &'a Rollup,
    partials: &'a [Partial],
    fields: Vec<Field>,
    store: Store,
}

impl Merger<'_> {
    fn merge(&self, slice: Slice) -> Result<Run> {
        let (places, partial) = self.read(slice)?;
        let results: Vec<&Tensor> = partial[2..].iter().collect();
        let Folded { groups, columns, .. } = self.rollup.merge(partial[0].strings(), &results)?;
        drop(partial);
        let entries: Vec<(i64, usize)> = if self.rollup.is_broadcast {
            places.into_iter().zip(groups.of_rows.iter().copied()).collect()
        } else {
            groups.first_rows.iter().map(|&row| places[row]).zip(0..).collect()
        };

        let bytes = columns.iter().map(Tensor::memory).sum::<usize>();
        let entry_bytes = size_of::<i64>() + bytes / groups.count().max(1);
        let fields = run_fields(&self.rollup.fields);
        let block = |entries: &[(i64, usize)]| {
            let (places, chosen): (Vec<i64>, Vec<usize>) = entries.iter().copied().unzip();
            let results = columns.iter().map(|column| column.take_rows(&chosen));
            let block: Vec<_> = [Tensor::scalars(places)].into_iter().chain(results).collect();
            self.store.put(pack(&fields, chosen.len(), &block)?)
        };
        entries.chunks(BLOCK_BYTES.div_ceil(entry_bytes)).map(block).collect()
    }

    /// The results in `slice` of every piece, end to end, and the [`Place`] of each.
    fn read(&self, slice: Slice) -> Result<(Vec<i64>, Vec<Tensor>)> {
        let mut all: Vec<_> = self.fields.iter().map(|field| Tensor::empty(&field.ty)).collect();
        let mut places = Vec::new();
        for (piece, Partial { block, offsets, .. }) in self.partials.iter().enumerate() {
            let range = offsets[slice.partition]..offsets[slice.partition + 1];
            if range.is_empty() {
                continue;
            }
            let mut columns = block.unpack_part(range, &self.fields)?.columns;
            if slice.count > 1 {
                let keys = columns[0].strings();
                let is_ours =
                    |&row: &usize| hash(keys.get(row)) / PARTITIONS % slice.count == slice.index;
                let chosen: Vec<usize> = (0..keys.len()).filter(is_ours).collect();
                columns = columns.iter().map(|column| column.take_rows(&chosen)).collect();
            }
            let place = |&number: &i64| Place { piece, number: number as usize }.to_bits();
            places.extend(columns[1].slice().iter().map(place));
            all.iter_mut()
                .zip(&columns)
                .for_each(|(all, more)| all.extend_rows(more, 0..more.rows()));
        }
        Ok((places, all))
    }
}
