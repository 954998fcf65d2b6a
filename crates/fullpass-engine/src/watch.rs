//! Noticing columns that are always missing or always the same, as their rows go by.

use std::sync::Mutex;

use fullpass_core::{Field, Tensor, Values};

use crate::reading::{Rows, lock};

/// What some raw columns have been seen to hold. An ordinary column is done with in a few values.
pub struct Watch<'a> {
    fields: &'a [Field],
    /// The number of rows, and what each column held in them.
    seen: Mutex<(usize, Vec<Seen>)>,
}

#[derive(Clone, PartialEq)]
enum Seen {
    Missing,
    /// One value, in every row.
    Only(Values),
    Varied,
}

impl<'a> Watch<'a> {
    pub fn new(fields: &'a [Field]) -> Self {
        Self { fields, seen: Mutex::default() }
    }

    pub fn see(&self, rows: &Rows) {
        if rows.count() == 0 {
            return;
        }
        let of = |field: &Field| rows.find(&field.name).map_or(Seen::Varied, Seen::of);
        let new: Vec<_> = self.fields.iter().map(of).collect();
        let (count, seen) = &mut *lock(&self.seen);
        if *count == 0 {
            *seen = new;
        } else {
            let changed = seen.iter_mut().zip(new).filter(|(old, new)| **old != *new);
            changed.for_each(|(old, _)| *old = Seen::Varied);
        }
        *count += rows.count();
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
        let (rows, seen) = &*lock(&self.seen);
        let wanted = self.fields.iter().zip(seen).filter(|(_, seen)| is_wanted(*rows, seen));
        wanted.map(|(field, _)| field.name.clone()).collect()
    }
}

impl Seen {
    fn of(column: &Tensor) -> Self {
        if (0..column.values.len()).all(|at| column.nulls.get(at)) {
            return Self::Missing;
        }
        if column.shape.rank() > 0 || !is_uniform(&column.values) || column.nulls.any() {
            return Self::Varied;
        }
        let mut first = Values::new(column.values.storage());
        first.repeat_from(&column.values, 0, 1);
        Self::Only(first)
    }
}

fn is_uniform(values: &Values) -> bool {
    fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
        items.next().is_some_and(|first| items.all(|item| item == first))
    }
    match values {
        Values::Bool(flags) => all_equal(flags.iter()),
        Values::Int(integers) => all_equal(integers.iter()),
        Values::F32(floats) => all_equal(floats.iter()),
        Values::F64(floats) => all_equal(floats.iter()),
        Values::Bytes(strings) => all_equal(strings.iter()),
    }
}
