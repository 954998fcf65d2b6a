//! Infers the columns of records from their keys and values.

use foldhash::HashMap;
use fullpass_core::{DType, Result, bail};

use super::chunks::Chunk;
use super::scalar::Scalar;
use super::walk::{Visitor, walk};
use crate::survey::widen_dtype;
use crate::{ColumnSurvey, Nesting, Survey};

/// An object with more different keys than this has data for keys, and gives no columns.
const MAX_NESTED_KEYS: usize = 4096;
const MAX_COLUMNS: usize = 100_000;

/// Surveys the records of `chunk`.
pub(super) fn survey(chunk: &Chunk) -> Result<Survey> {
    let mut surveyor = Surveyor::default();
    let rows = walk(chunk, &mut surveyor)? as u64;
    let tallies = &surveyor.tallies;
    let around = |tally: &Tally| std::iter::successors(tally.parent, |&id| tallies[id].parent);
    if chunk.is_first && chunk.is_last && rows == 1 && has_numbered_rows(tallies) {
        bail!(Data, "this JSON holds columns, not records; save it with orient=\"records\"");
    }
    let columns = tallies.iter().filter_map(|tally| {
        let is_listed = around(tally).any(|id| tallies[id].has_objects_in_lists);
        let is_hidden = around(tally).any(|id| tallies[id].keys > MAX_NESTED_KEYS);
        tally.column(is_listed).filter(|_| !is_hidden)
    });
    Ok(Survey { rows, is_guess: false, columns: columns.collect() })
}

/// Whether this is what pandas writes by default: for each column, an object of rows by number.
fn has_numbered_rows(tallies: &[Tally]) -> bool {
    let fits = |tally: &Tally| match tally.parent.map(|id| &tallies[id]) {
        None => tally.keys > 0,
        Some(outer) => tally.name[outer.name.len() + 1..].parse::<u64>().is_ok(),
    };
    !tallies.is_empty() && tallies.iter().all(fits)
}

#[derive(Default)]
struct Surveyor {
    ids: HashMap<String, usize>,
    tallies: Vec<Tally>,
}

/// What was seen under one dotted name.
#[derive(Default)]
struct Tally {
    name: String,
    parent: Option<usize>,
    dtype: Option<DType>,
    /// The most lists that a value has lain in.
    rank: usize,
    /// The records that have it, with the fewest and most items in one.
    present: u64,
    lengths: Option<(usize, usize)>,
    has_objects: bool,
    has_objects_in_lists: bool,
    /// The number of different keys in its objects.
    keys: usize,
}

impl Tally {
    fn count(&mut self, length: usize) {
        let (fewest, most) = self.lengths.unwrap_or((length, length));
        self.lengths = Some((fewest.min(length), most.max(length)));
        self.present += 1;
    }

    /// `is_listed` says that it is a key of objects in a list, which may be of any length.
    fn column(&self, is_listed: bool) -> Option<ColumnSurvey> {
        let (nesting, lengths) = match self.rank {
            _ if self.keys > MAX_NESTED_KEYS => {
                let what = format!("it holds objects with over {MAX_NESTED_KEYS} different keys");
                (Nesting::Unsupported(what), None)
            }
            _ if self.has_objects && self.dtype.is_none() => return None,
            0 => (Nesting::Scalar, None),
            rank if is_listed => (Nesting::Lists(vec![None; rank]), Some((0, usize::MAX))),
            rank => (Nesting::Lists(vec![None; rank]), self.lengths),
        };
        let (name, dtype, present) = (self.name.clone(), self.dtype, self.present);
        Some(ColumnSurvey { name, dtype, nesting, present, lengths, ..ColumnSurvey::default() })
    }
}

impl<'a> Visitor<'a> for Surveyor {
    fn meet(&mut self, name: &str, parent: Option<usize>) -> Result<Option<usize>> {
        if let Some(&id) = self.ids.get(name) {
            return Ok(Some(id));
        }
        if let Some(parent) = parent {
            self.tallies[parent].keys += 1;
            if self.tallies[parent].keys > MAX_NESTED_KEYS {
                return Ok(None);
            }
        }
        if self.tallies.len() == MAX_COLUMNS {
            bail!(Data, "the records have over {MAX_COLUMNS} different keys; give a schema");
        }
        self.ids.insert(name.to_owned(), self.tallies.len());
        self.tallies.push(Tally { name: name.to_owned(), parent, ..Tally::default() });
        Ok(Some(self.tallies.len() - 1))
    }

    #[inline]
    fn scalar(&mut self, id: usize, at: &[usize], scalar: Scalar<'a>) -> Result<()> {
        let tally = &mut self.tallies[id];
        tally.rank = tally.rank.max(at.len());
        let Some(dtype) = scalar.dtype() else { return Ok(()) };
        if tally.dtype != Some(dtype) {
            tally.dtype = Some(widen_dtype(tally.dtype.unwrap_or(dtype), dtype));
        }
        if at.is_empty() {
            tally.count(1);
        }
        Ok(())
    }

    fn begin_object(&mut self, id: usize, at: &[usize]) -> Result<()> {
        self.tallies[id].has_objects = true;
        self.tallies[id].has_objects_in_lists |= !at.is_empty();
        Ok(())
    }

    fn end_list(&mut self, id: usize, at: &[usize], length: usize) -> Result<()> {
        let tally = &mut self.tallies[id];
        tally.rank = tally.rank.max(at.len() + 1);
        if at.is_empty() {
            tally.count(length);
        }
        Ok(())
    }

    fn end_record(&mut self) -> Result<()> {
        Ok(())
    }
}
