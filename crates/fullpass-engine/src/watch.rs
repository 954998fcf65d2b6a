//! Noticing columns that are always missing or always the same, as their rows go by.

use std::sync::Mutex;

use fullpass_core::{Field, Tensor, Values, lock};
use serde::{Deserialize, Serialize};

use crate::reading::Rows;

/// What some raw columns have been seen to hold. An ordinary column is done with in a few values.
pub struct Watch<'a> {
    fields: &'a [Field],
    seen: Mutex<Sightings>,
}

/// A number of rows, and what each column held in them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sightings {
    pub rows: usize,
    columns: Vec<Seen>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Seen {
    Missing,
    /// The bytes of one value, which is in every row.
    Only(Vec<u8>),
    Varied,
}

impl<'a> Watch<'a> {
    pub fn new(fields: &'a [Field]) -> Self {
        Self { fields, seen: Mutex::default() }
    }

    /// A watch of the same columns that has seen nothing.
    pub fn afresh(&self) -> Self {
        Self::new(self.fields)
    }

    pub fn see(&self, rows: &Rows) {
        let of = |field: &Field| rows.find(&field.name).map_or(Seen::Varied, Seen::of);
        self.add(Sightings { rows: rows.count(), columns: self.fields.iter().map(of).collect() });
    }

    pub fn add(&self, new: Sightings) {
        let seen = &mut *lock(&self.seen);
        if seen.rows == 0 {
            *seen = new;
        } else if new.rows > 0 {
            let changed =
                seen.columns.iter_mut().zip(new.columns).filter(|(old, new)| **old != *new);
            changed.for_each(|(old, _)| *old = Seen::Varied);
            seen.rows += new.rows;
        }
    }

    pub fn sightings(&self) -> Sightings {
        lock(&self.seen).clone()
    }

    /// The columns that had no value in any row.
    pub fn missing(&self) -> Vec<String> {
        self.names(|_, seen| *seen == Seen::Missing)
    }

    /// The columns that had the same single value in each of several rows.
    pub fn constant(&self) -> Vec<String> {
        self.names(|rows, seen| rows > 1 && matches!(seen, Seen::Only(_)))
    }

    fn names(&self, is_wanted: impl Fn(usize, &Seen) -> bool) -> Vec<String> {
        let Sightings { rows, columns } = &*lock(&self.seen);
        let all = self.fields.iter().zip(columns);
        let wanted = all.filter(|(_, seen)| *rows > 0 && is_wanted(*rows, seen));
        wanted.map(|(field, _)| field.name.clone()).collect()
    }
}

impl Seen {
    fn of(column: &Tensor) -> Self {
        if (0..column.values.len()).all(|at| column.nulls.get(at)) {
            return Self::Missing;
        }
        let is_plain = column.shape.rank() == 0 && !column.nulls.any();
        is_plain.then(|| only_value(&column.values)).flatten().map_or(Self::Varied, Self::Only)
    }
}

/// The bytes of the value that all of `values` equal, if there is one.
fn only_value(values: &Values) -> Option<Vec<u8>> {
    fn only<T: PartialEq + Copy>(items: impl Iterator<Item = T>) -> Option<T> {
        let mut items = items.peekable();
        items.peek().copied().filter(|&first| items.all(|item| item == first))
    }
    // Adding zero makes both zeros one.
    let float = |value: f64| (value + 0.0).to_le_bytes().into();
    match values {
        Values::Bool(flags) => only(flags.iter()).map(|&flag| vec![flag.into()]),
        Values::Int(integers) => only(integers.iter()).map(|value| value.to_le_bytes().into()),
        Values::F32(floats) => only(floats.iter()).map(|&value| float(value.into())),
        Values::F64(floats) => only(floats.iter()).map(|&value| float(value)),
        Values::Bytes(strings) => only(strings.iter()).map(Vec::from),
    }
}
