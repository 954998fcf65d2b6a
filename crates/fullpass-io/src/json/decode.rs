//! Records into tensors.

use foldhash::HashMap;
use fullpass_core::{Batch, Field, Result, Tensor, Value, bail, error};

use super::chunks::Chunk;
use super::scalar::Scalar;
use super::walk::{Visitor, walk};
use crate::inflation::{check_records, least_record_bytes};
use crate::survey::widen_dtype;

/// The keys that lead to some columns.
pub(super) struct Selection {
    fields: Vec<Field>,
    /// Whether a value must be of the kind that its column was inferred from.
    is_guess: bool,
    pub least_record_bytes: usize,
    ids: HashMap<String, usize>,
    keys: Vec<Key>,
}

#[derive(Default)]
struct Key {
    /// The columns of this very name.
    own: Vec<usize>,
    /// Those, and the columns of the objects under it.
    within: Vec<usize>,
}

impl Selection {
    pub fn new(fields: &[Field], is_guess: bool) -> Self {
        let (mut ids, mut keys) = (HashMap::default(), Vec::<Key>::new());
        for (column, Field { name, .. }) in fields.iter().enumerate() {
            for end in name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]) {
                let id = *ids.entry(name[..end].to_owned()).or_insert_with(|| {
                    keys.push(Key::default());
                    keys.len() - 1
                });
                keys[id].within.push(column);
                keys[id].own.extend((end == name.len()).then_some(column));
            }
        }
        Self {
            fields: fields.to_vec(),
            is_guess,
            least_record_bytes: least_record_bytes(fields),
            ids,
            keys,
        }
    }

    /// The id of a dotted name that leads to a column.
    pub fn id(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    /// The columns that have the very name of `id`.
    pub fn columns(&self, id: usize) -> &[usize] {
        &self.keys[id].own
    }

    /// Reads the columns from every record of `chunk`. A key that a record lacks is null.
    pub fn decode(&self, chunk: &Chunk) -> Result<Batch> {
        let mut decoder = Decoder::new(self, chunk.text.len());
        let rows = walk(chunk, &mut decoder)?;
        decoder.check_spelling()?;
        Ok(Batch { rows, columns: decoder.columns })
    }
}

pub(super) struct Decoder<'a> {
    selection: &'a Selection,
    /// Each column's value in the current record.
    row: Vec<Value<'a>>,
    pub columns: Vec<Tensor>,
    /// The bytes of all the text, and the records that have been read from it.
    stored: usize,
    rows: usize,
    is_met: Vec<bool>,
    /// The names met that lead to no column.
    strangers: Vec<String>,
}

impl<'a> Decoder<'a> {
    pub fn new(selection: &'a Selection, stored: usize) -> Self {
        Self {
            selection,
            row: vec![Value::Null; selection.fields.len()],
            columns: selection.fields.iter().map(|field| Tensor::empty(&field.ty)).collect(),
            stored,
            rows: 0,
            is_met: vec![false; selection.keys.len()],
            strangers: Vec::new(),
        }
    }

    /// A key in another letter case would otherwise read as a column of nulls.
    fn check_spelling(&self) -> Result<()> {
        let unmet = self.selection.ids.iter().filter(|(_, id)| !self.is_met[**id]);
        let unmet: HashMap<_, _> = unmet.map(|(name, _)| (name.to_lowercase(), name)).collect();
        for stranger in &self.strangers {
            if let Some(name) = unmet.get(&stranger.trim().to_lowercase()) {
                bail!(Schema, "no key is named '{name}', but one is '{stranger}'; rename it");
            }
        }
        Ok(())
    }
}

impl<'a> Visitor<'a> for Decoder<'a> {
    fn meet(&mut self, name: &str, _: Option<usize>) -> Result<Option<usize>> {
        let id = self.selection.id(name);
        match id {
            Some(id) => self.is_met[id] = true,
            None => self.strangers.push(name.to_owned()),
        }
        Ok(id)
    }

    #[inline]
    fn scalar(&mut self, id: usize, at: &[usize], scalar: Scalar<'a>) -> Result<()> {
        for &column in &self.selection.keys[id].own {
            let dtype = self.selection.fields[column].ty.dtype;
            if self.selection.is_guess
                && let Some(own) = scalar.dtype().filter(|&own| widen_dtype(own, dtype) != dtype)
            {
                bail!(Mismatch, "expected {dtype}, found {}", scalar.value(own)?);
            }
            match item(&mut self.row[column], at)? {
                place @ Value::Null => *place = scalar.value(dtype)?,
                _ => return Err(given_twice()),
            }
        }
        Ok(())
    }

    fn begin_object(&mut self, id: usize, _: &[usize]) -> Result<()> {
        match self.selection.keys[id].own.first().map(|&column| &self.selection.fields[column]) {
            Some(Field { name, ty, .. }) => {
                bail!(Mismatch, "expected {ty}, found an object; its keys are read as '{name}.KEY'")
            }
            None => Ok(()),
        }
    }

    /// Every column under a list has an item for each of its objects, so that they line up.
    fn end_list(&mut self, id: usize, at: &[usize], length: usize) -> Result<()> {
        for &column in &self.selection.keys[id].within {
            items(item(&mut self.row[column], at)?, length)?;
        }
        Ok(())
    }

    fn end_record(&mut self) -> Result<()> {
        self.rows += 1;
        check_records(self.stored, self.rows, self.selection.least_record_bytes)?;
        let columns = self.columns.iter_mut().zip(&self.selection.fields);
        for ((column, field), value) in columns.zip(&mut self.row) {
            let pushed = column.push_row(&field.ty, &std::mem::take(value));
            pushed.map_err(|error| error.in_column(&field.name))?;
        }
        Ok(())
    }
}

/// The item at these positions within nested lists, which are made as they are needed.
#[inline]
fn item<'v, 'a>(value: &'v mut Value<'a>, at: &[usize]) -> Result<&'v mut Value<'a>> {
    at.iter().try_fold(value, |list, &position| Ok(&mut items(list, position + 1)?[position]))
}

/// The items of `list`, padded with nulls to at least `length`.
#[inline]
fn items<'v, 'a>(list: &'v mut Value<'a>, length: usize) -> Result<&'v mut [Value<'a>]> {
    if matches!(list, Value::Null) {
        *list = Value::List(Vec::new());
    }
    let Value::List(items) = list else { return Err(given_twice()) };
    items.resize_with(length.max(items.len()), Value::default);
    Ok(items)
}

#[cold]
fn given_twice() -> fullpass_core::Error {
    error!(Data, "the record has this key twice")
}
