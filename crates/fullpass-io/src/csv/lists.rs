//! Lists, each of which a field holds as JSON.

use fullpass_core::{DType, Dim, Result, Strings, Tensor, Type, Value};

use super::records::Records;
use crate::json::parse_list;

/// Whether column `position` holds JSON, if its type or this block of `records` shows it.
///
/// A list of any length may also be given as its one value, and TFX reads bytes in no other way.
pub(super) fn holds_json(ty: &Type, records: &Records<'_>, position: usize) -> Option<bool> {
    match (&ty.dims[..], ty.dtype) {
        ([Dim::Ragged], DType::Bytes) => Some(false),
        ([Dim::Ragged], DType::String) => Some(true),
        ([Dim::Ragged], _) => {
            let mut fields =
                records.column(position).map(|at| records.dialect.bare(&records.text[at]));
            fields.find_map(|field| field.first()).map(|start| *start == b'[')
        }
        _ => Some(ty.values_per_row() != Some(1)),
    }
}

/// The rows of type `ty` that `fields` spell, of which those that are `missing` are null.
pub(super) fn from_json(ty: &Type, fields: &Strings, missing: &[bool]) -> Result<Tensor> {
    let may_be_word = ty.dims == [Dim::Ragged] && ty.dtype == DType::String;
    let mut tensor = Tensor::empty(ty);
    for (row, (field, &is_missing)) in fields.iter().zip(missing).enumerate() {
        let value = match is_missing {
            true => Ok(Value::Null),
            false if may_be_word && !field.starts_with(b"[") => Ok(field.into()),
            false if may_be_word => parse_list(field, ty.dtype).or(Ok(field.into())),
            false => parse_list(field, ty.dtype),
        };
        value.and_then(|value| tensor.push_row(ty, &value)).map_err(|error| error.at_row(row))?;
    }
    Ok(tensor)
}
