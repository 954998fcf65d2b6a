//! A table's columns, in which each field of a struct, and a map's keys and values, is one.

use std::ops::Deref;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, make_array};
use arrow_schema::{ArrowError, DataType, FieldRef, Schema};
use fullpass_core::{Field, Result, bail, error, no_such};
use hashbrown::HashMap;

use super::lists::{item_field, with_items};

/// The columns of a schema, in the order of its leaves.
#[derive(Clone, PartialEq)]
pub struct Columns(Vec<Column>);

/// Scalars, in any number of lists.
#[derive(Clone, PartialEq)]
pub struct Column {
    /// Its dotted name, and its type without the structs and maps around it.
    pub field: FieldRef,
    /// The position of the top-level field that it lies in.
    pub root: usize,
    path: Vec<Step>,
}

#[derive(Clone, PartialEq)]
enum Step {
    /// Into a struct. By name, since Parquet leaves out the fields that are not read.
    Field(String),
    /// To the keys or the values of a map, which writers name as they like.
    Entry(usize),
}

impl Columns {
    pub fn of(schema: &Schema) -> Self {
        let mut columns = Vec::with_capacity(schema.fields().len());
        for (root, field) in schema.fields().iter().enumerate() {
            let Some(leaves) = leaves(field.data_type()) else {
                columns.push(Column { field: field.clone(), root, path: Vec::new() });
                continue;
            };
            columns.extend(leaves.into_iter().map(|(path, data_type)| {
                let names = path.iter().map(|step| match step {
                    Step::Field(name) => name,
                    Step::Entry(position) => ["key", "value"][*position],
                });
                let name = names.fold(field.name().clone(), |outer, inner| outer + "." + inner);
                let field = Arc::new(arrow_schema::Field::new(name, data_type, true));
                Column { field, root, path }
            }));
        }
        Self(columns)
    }

    /// The position of each of `fields`.
    pub fn find(&self, fields: &[Field]) -> Result<Vec<usize>> {
        let names = || self.iter().map(|column| column.field.name().as_str());
        let mut positions = HashMap::with_capacity(self.len());
        for (position, name) in names().enumerate() {
            positions.entry(name).and_modify(|only| *only = None).or_insert(Some(position));
        }
        let find = |Field { name, .. }: &Field| match positions.get(name.as_str()) {
            Some(&Some(position)) => Ok(position),
            Some(None) => bail!(Schema, "several columns are named '{name}'; rename all but one"),
            None => bail!(Schema, "{}", no_such("column", name, names())),
        };
        fields.iter().map(find).collect()
    }
}

impl Deref for Columns {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0
    }
}

impl Column {
    /// This column, given the array of its top-level field.
    pub fn within(&self, root: &ArrayRef) -> Result<ArrayRef> {
        descend(root, &self.path).map_err(|cause| error!(Data, "cannot be read: {cause}"))
    }

    /// Whether both lie in one map.
    pub fn shares_map_with(&self, other: &Self) -> bool {
        let entry = self.path.iter().position(|step| matches!(step, Step::Entry(_)));
        self.root == other.root && entry.is_some_and(|at| other.path.starts_with(&self.path[..at]))
    }
}

/// The way to each column within `data_type` and its type, if that holds a struct or a map.
fn leaves(data_type: &DataType) -> Option<Vec<(Vec<Step>, DataType)>> {
    let under = |step: Step, field: &FieldRef| {
        let inner = field.data_type();
        let found = leaves(inner).unwrap_or_else(|| vec![(Vec::new(), inner.clone())]);
        found.into_iter().map(move |(path, leaf)| ([vec![step.clone()], path].concat(), leaf))
    };
    let listed = |(path, leaf)| (path, with_items(data_type, leaf));
    Some(match data_type {
        DataType::Struct(fields) => fields
            .iter()
            .flat_map(|field| under(Step::Field(field.name().clone()), field))
            .collect(),
        DataType::Map(entries, _) => {
            let DataType::Struct(pair) = entries.data_type() else { return None };
            let steps = (0..2).map(Step::Entry).zip(pair);
            steps.flat_map(|(step, field)| under(step, field)).map(listed).collect()
        }
        _ => leaves(item_field(data_type)?.data_type())?.into_iter().map(listed).collect(),
    })
}

fn descend(array: &ArrayRef, path: &[Step]) -> Result<ArrayRef, ArrowError> {
    let Some((step, rest)) = path.split_first() else { return Ok(array.clone()) };
    let Some(fields) = array.as_struct_opt() else {
        let lists = array.to_data();
        let items = descend(&make_array(lists.child_data()[0].clone()), path)?;
        let data_type = with_items(array.data_type(), items.data_type().clone());
        let lists = lists.into_builder().data_type(data_type).child_data(vec![items.into_data()]);
        return lists.build().map(make_array);
    };
    let field = match step {
        Step::Field(name) => fields.column_by_name(name),
        Step::Entry(position) => fields.columns().get(*position),
    };
    let field = field.ok_or_else(|| ArrowError::SchemaError("a field is missing".into()))?;
    let inner = descend(field, rest)?;
    // What lies under a null struct may be anything.
    match fields.nulls().filter(|nulls| nulls.null_count() > 0 && !inner.data_type().is_null()) {
        Some(nulls) => {
            arrow_select::nullif::nullif(&inner, &BooleanArray::new(!nulls.inner(), None))
        }
        None => Ok(inner),
    }
}
