//! Putting finished groups in the order of the data.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use fullpass_core::{Batch, DType, Field, Result, Tensor, Type, Values};

use super::store::{Block, Store};
use crate::Engine;
use crate::packed::pack;

/// Blocks of [columns](run_fields), in order of place. No block is empty.
pub type Run = Vec<Block>;

/// A piece of the data, and the number that a group has among those of that piece.
pub struct Place {
    pub piece: usize,
    pub number: usize,
}

impl Place {
    /// An integer that sorts as places do.
    pub fn to_bits(&self) -> i64 {
        (self.piece as i64) << 32 | self.number as i64
    }

    fn from_bits(bits: i64) -> Self {
        Self { piece: (bits >> 32) as usize, number: bits as u32 as usize }
    }
}

/// A group's place, and then its `results`.
pub fn run_fields(results: &[Field]) -> Vec<Field> {
    [&[Field::new("place", Type::scalar(DType::Int64))], results].concat()
}

/// Hands `visit` the place of every entry of `runs` in order, with its row in some `results`.
pub fn in_order(
    runs: Vec<Run>,
    results: &[Field],
    mut visit: impl FnMut(Place, &[Tensor], usize) -> Result<()>,
) -> Result<()> {
    let (fields, mut cursors, mut heads) = (run_fields(results), Vec::new(), BinaryHeap::new());
    for run in runs {
        let mut cursor = Cursor { rest: run.into_iter(), batch: Batch::default(), row: 0 };
        heads.extend(cursor.place(&fields)?.map(|place| Reverse((place, cursors.len()))));
        cursors.push(cursor);
    }
    while let Some(mut head) = heads.peek_mut() {
        let Reverse((place, run)) = *head;
        let cursor = &mut cursors[run];
        visit(Place::from_bits(place), &cursor.batch.columns[1..], cursor.row)?;
        cursor.row += 1;
        match cursor.place(&fields)? {
            Some(next) => *head = Reverse((next, run)),
            None => drop(PeekMut::pop(head)),
        }
    }
    Ok(())
}

struct Cursor {
    rest: std::vec::IntoIter<Block>,
    batch: Batch,
    row: usize,
}

impl Cursor {
    /// The place of the entry at hand, unless the run has ended.
    fn place(&mut self, fields: &[Field]) -> Result<Option<i64>> {
        if self.row == self.batch.rows {
            let Some(block) = self.rest.next() else { return Ok(None) };
            (self.batch, self.row) = (block.unpack(fields)?, 0);
        }
        Ok(Some(self.batch.columns[0].slice()[self.row]))
    }
}

/// Rows that are taken one by one, and stored a block at a time.
pub struct Gathered<'a> {
    pub blocks: Vec<Block>,
    engine: &'a Engine,
    fields: &'a [Field],
    open: Vec<Tensor>,
    store: Store,
}

impl<'a> Gathered<'a> {
    pub fn new(engine: &'a Engine, fields: &'a [Field]) -> Self {
        let open = fields.iter().map(|field| Tensor::empty(&field.ty)).collect();
        Self { blocks: Vec::new(), engine, fields, open, store: engine.store() }
    }

    pub fn push(&mut self, columns: &[Tensor], row: usize) {
        self.open
            .iter_mut()
            .zip(columns)
            .for_each(|(open, from)| open.extend_rows(from, row..row + 1));
    }

    /// The number of rows in the open block.
    pub fn rows(&self) -> usize {
        self.open[0].rows()
    }

    /// About the size of the open block. Unlike its memory, this depends on its rows alone.
    pub fn bytes(&self) -> usize {
        let bytes = |column: &Tensor| match &column.values {
            Values::Bytes(strings) => 8 * strings.len() + strings.parts().1.len(),
            numbers => 8 * numbers.len(),
        };
        self.open.iter().map(bytes).sum()
    }

    pub fn end_block(&mut self) -> Result<()> {
        self.blocks.push(self.store.put(pack(self.fields, self.rows(), &self.open)?)?);
        self.open.iter_mut().zip(self.fields).for_each(|(open, field)| open.reset(&field.ty, 0));
        self.engine.monitor.check()
    }

    /// Makes the open block the one at `position`, by ending any before it.
    pub fn end_blocks_before(&mut self, position: usize) -> Result<()> {
        (self.blocks.len()..position).try_for_each(|_| self.end_block())
    }
}
