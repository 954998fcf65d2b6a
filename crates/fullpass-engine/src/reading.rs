//! The decoded columns of a job's inputs, kept between passes while they fit.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fullpass_core::{Batch, Field, Result, Tensor, Value, lock};
use fullpass_io::{Input, Piece, Pieces};

/// Some rows of at least the columns that a pass asked for.
#[derive(Clone)]
pub struct Rows {
    batch: Arc<Batch>,
    /// In order of name.
    fields: Arc<[Field]>,
}

impl Rows {
    /// The columns `fields` of `batch`, which are in order of name.
    pub fn new(batch: Batch, fields: Arc<[Field]>) -> Self {
        Self { batch: Arc::new(batch), fields }
    }

    pub fn count(&self) -> usize {
        self.batch.rows
    }

    /// The column called `name`, which must be among those asked for.
    pub fn column(&self, name: &str) -> &Tensor {
        &self.batch.columns[self.fields.partition_point(|field| field.name.as_str() < name)]
    }

    /// The column called `name`, if there is one.
    pub fn find(&self, name: &str) -> Option<&Tensor> {
        let at = self.fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok()?;
        Some(&self.batch.columns[at])
    }

    pub fn memory(&self) -> usize {
        self.batch.memory()
    }

    /// All of `parts`, one after another. A column that only some have is null in the others.
    pub fn concat(parts: &[Self]) -> Result<Self> {
        if let [only] = parts {
            return Ok(only.clone());
        }
        let fields = parts.iter().flat_map(|part| part.fields.iter());
        let fields: BTreeMap<_, _> = fields.map(|field| (&field.name, field)).collect();
        let columns = fields.values().map(|Field { name, ty, .. }| {
            let mut all = Tensor::empty(ty);
            for part in parts {
                match part.find(name) {
                    Some(column) => all.extend_rows(column, 0..part.count()),
                    None => {
                        let ty = ty.with_nullable(true);
                        (0..part.count()).try_for_each(|_| all.push_row(&ty, &Value::Null))?;
                    }
                }
            }
            Ok(all)
        });
        let rows = parts.iter().map(Self::count).sum();
        let batch = Arc::new(Batch { rows, columns: columns.collect::<Result<_>>()? });
        Ok(Self { batch, fields: fields.into_values().cloned().collect() })
    }
}

/// How one attempt at a job reads its inputs.
pub struct Reading<'a> {
    inputs: &'a [Arc<dyn Input>],
    /// Every column that any pass needs.
    all_fields: Arc<[Field]>,
    /// Whether the types come from a sample, so that every value has yet to be checked.
    is_guess: bool,
    kept: Vec<Arc<Mutex<Kept>>>,
    room: Arc<AtomicUsize>,
}

/// What is kept of one file.
#[derive(Default)]
struct Kept {
    has_been_read: bool,
    /// By position, each with its size.
    pieces: BTreeMap<usize, (u64, Rows)>,
    /// Whether a piece found no room, or none was meant to be kept.
    has_gaps: bool,
}

/// Whether the inputs will be read again after this pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Afterwards {
    ReadAgain,
    Done,
}

impl<'a> Reading<'a> {
    /// Reads each input once, by types that are known to be right.
    pub fn once(inputs: &'a [Arc<dyn Input>]) -> Self {
        Self::new(inputs, Vec::new(), false, 0)
    }

    /// Keeps up to `room` bytes of decoded rows between passes.
    pub fn new(
        inputs: &'a [Arc<dyn Input>],
        all_fields: Vec<Field>,
        is_guess: bool,
        room: usize,
    ) -> Self {
        let kept = inputs.iter().map(|_| Arc::default()).collect();
        Self { inputs, all_fields: all_fields.into(), is_guess, kept, room: Arc::new(room.into()) }
    }

    pub fn inputs(&self) -> &'a [Arc<dyn Input>] {
        self.inputs
    }

    pub fn all_fields(&self) -> &[Field] {
        &self.all_fields
    }

    pub fn is_guess(&self) -> bool {
        self.is_guess
    }

    /// The pieces of input `file`, with at least the columns `fields`.
    pub fn open(
        &self,
        file: usize,
        fields: &[Field],
        afterwards: Afterwards,
    ) -> Result<Pieces<Rows>> {
        let (input, mut kept) = (&self.inputs[file], lock(&self.kept[file]));
        let is_first_read = !std::mem::replace(&mut kept.has_been_read, true);
        let mut held = match afterwards {
            Afterwards::ReadAgain => kept.pieces.clone(),
            Afterwards::Done => std::mem::take(&mut kept.pieces),
        };
        let replayed = |(size, rows)| Ok(Piece { size, decode: Box::new(|| Ok(rows)) });
        if !is_first_read && !kept.has_gaps {
            kept.has_gaps = afterwards == Afterwards::Done;
            return Ok(Box::new(held.into_values().map(replayed)));
        }
        // Parquet and Arrow decode faster than new memory can be touched.
        let is_parsed = input.format().is_parsed();
        let is_worth_keeping = is_parsed && self.room.load(Relaxed) > 0;
        let keeps = is_first_read && is_worth_keeping && afterwards == Afterwards::ReadAgain;
        let checks = is_first_read && self.is_guess;
        let fields = if keeps || checks { self.all_fields.clone() } else { fields.into() };
        let pieces =
            if checks { input.read_guessed(fields.clone()) } else { input.read(fields.clone()) }?;

        kept.has_gaps = !keeps;
        let keeper = keeps.then(|| (self.kept[file].clone(), self.room.clone()));
        Ok(Box::new(pieces.enumerate().map(move |(index, piece)| {
            let (Piece { size, decode }, fields, keeper) = (piece?, fields.clone(), keeper.clone());
            if let Some(held) = held.remove(&index) {
                return replayed(held);
            }
            let decode = move || {
                let rows = Rows { batch: Arc::new(decode()?), fields };
                if let Some((kept, room)) = keeper {
                    lock(&kept).keep(index, size, &rows, &room);
                }
                Ok(rows)
            };
            Ok(Piece { size, decode: Box::new(decode) })
        })))
    }
}

impl Kept {
    fn keep(&mut self, index: usize, size: u64, rows: &Rows, room: &AtomicUsize) {
        if room.try_update(Relaxed, Relaxed, |left| left.checked_sub(rows.memory())).is_ok() {
            self.pieces.insert(index, (size, rows.clone()));
        } else {
            // Later files would fare no better, and trying costs them their column pruning.
            room.store(0, Relaxed);
            self.has_gaps = true;
        }
    }
}
