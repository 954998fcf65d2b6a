//! The scan that reduces each piece on its own.

use fullpass_core::dataset::{Folded, Rollup};
use fullpass_core::{DType, Field, Result, Tensor, Type};
use fullpass_io::Pieces;
use xxhash_rust::xxh3::xxh3_64;

use super::store::{Block, Store};
use crate::Engine;
use crate::filter::Kept;
use crate::packed::pack;
use crate::reading::{Afterwards, Rows};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::source::Source;

pub const PARTITIONS: usize = 256;

/// The groups of one piece, as far as that piece knows them.
pub struct Partial {
    /// For each partition that has any groups, their [columns](partial_fields).
    pub block: Block,
    /// Where each partition starts in the block, and where the last ends.
    pub offsets: Vec<usize>,
    /// For a broadcast, [the number](number_field) of each row's group. A row that a filter drops
    /// has the number after the last.
    pub members: Option<Block>,
}

/// The hash of a key. It decides the partition, and its higher bits any slice of that.
pub fn hash(key: &[u8]) -> usize {
    xxh3_64(key) as usize
}

pub fn number_field() -> Field {
    Field::new("number", Type::scalar(DType::Int64))
}

/// A group's key, its number within its piece, and its results.
pub fn partial_fields(rollup: &Rollup) -> Vec<Field> {
    [&[Field::new("key", Type::scalar(DType::Bytes)), number_field()], &rollup.fields[..]].concat()
}

impl Engine {
    /// For each input of `source`, the groups of each of its pieces.
    pub(super) fn reduce_pieces(
        &self,
        stage: &str,
        rollup: &Rollup,
        runner: &Runner<'_>,
        source: &Source<'_>,
    ) -> Result<Vec<Vec<Partial>>> {
        let (fields, store, mut files) = (partial_fields(rollup), self.store(), Vec::new());
        let scan = PartialScan { rollup, fields, runner, source, store };
        self.scan(stage, source.inputs(), &scan, |pieces| {
            files.push(pieces);
            Ok(())
        })?;
        Ok(files)
    }
}

struct PartialScan<'a> {
    rollup: &'a Rollup,
    fields: Vec<Field>,
    runner: &'a Runner<'a>,
    source: &'a Source<'a>,
    store: Store,
}

impl PartialScan<'_> {
    /// Reduces the `operands` of what was `kept` of so many `rows`.
    fn reduce(&self, rows: usize, kept: &Kept, operands: &[&Tensor]) -> Result<Partial> {
        let Folded { groups, keys, columns } = self.rollup.reduce(operands)?;
        let mut partitions = vec![Vec::new(); PARTITIONS];
        for (group, key) in keys.iter().enumerate() {
            partitions[hash(key) % PARTITIONS].push(group);
        }
        let numbers = Tensor::scalars(Vec::from_iter(0..groups.count() as i64));
        let columns: Vec<_> = [Tensor::scalars(keys), numbers].into_iter().chain(columns).collect();
        let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
        for chosen in partitions {
            if !chosen.is_empty() {
                let part: Vec<_> = columns.iter().map(|column| column.take_rows(&chosen)).collect();
                bytes.extend(pack(&self.fields, chosen.len(), &part)?);
            }
            offsets.push(bytes.len());
        }
        let members = self.rollup.is_broadcast.then(|| {
            let mut numbers = vec![groups.count() as i64; rows];
            for (row, &group) in groups.of_rows.iter().enumerate() {
                numbers[kept.position(row)] = group as i64;
            }
            self.store.put(pack(&[number_field()], rows, [&Tensor::scalars(numbers)])?)
        });
        Ok(Partial { block: self.store.put(bytes)?, offsets, members: members.transpose()? })
    }
}

impl Scan for PartialScan<'_> {
    type Piece = Rows;
    type Item = Partial;
    type Sink = Vec<Partial>;
    type Done = Vec<Partial>;

    fn constants(&self) -> usize {
        self.runner.constants()
    }

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.source.open(file, self.runner.inputs(), Afterwards::ReadAgain)
    }

    fn process(&self, rows: Rows) -> Result<Processed<Partial>> {
        let reduce = |kept: &Kept, operands: &[&Tensor]| self.reduce(rows.count(), kept, operands);
        let mut processed = self.runner.run_kept(&rows, reduce)?;
        // The results were held as columns and as bytes, beside a hash table of about their size.
        processed.memory += 3 * processed.item.block.len();
        Ok(processed)
    }

    fn begin(&self, _: usize) -> Result<Vec<Partial>> {
        Ok(Vec::new())
    }

    fn consume(&self, pieces: &mut Vec<Partial>, piece: Partial) -> Result<()> {
        pieces.push(piece);
        Ok(())
    }

    fn end(&self, pieces: Vec<Partial>) -> Result<Vec<Partial>> {
        Ok(pieces)
    }
}
