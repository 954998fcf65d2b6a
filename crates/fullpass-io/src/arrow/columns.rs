//! Finds a table's columns by name.

use arrow_schema::Schema;
use fullpass_core::{Field, Result, bail, no_such};
use hashbrown::HashMap;

/// The position in `schema` of each of `fields`.
pub fn find_columns(schema: &Schema, fields: &[Field]) -> Result<Vec<usize>> {
    let names = || schema.fields().iter().map(|column| column.name().as_str());
    let mut positions = HashMap::with_capacity(schema.fields().len());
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
