//! What keeps one release from misreading a file that a later one saved.

use serde::Serialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::Value;

use crate::{Result, bail};

/// This release.
pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Refuses by name a file whose format version is `found`, if this release reads only `known`.
pub fn check_format_version(what: &str, found: u32, known: u32) -> Result<()> {
    if found != known {
        bail!(
            Data,
            "{what} has format version {found}, and fullpass {RELEASE} reads version {known}; \
             upgrade fullpass"
        );
    }
    Ok(())
}

/// Reads `json`, and refuses any field that `T` has no place for, however deep.
///
/// To pass over a primitive's new parameter would give wrong values. `deny_unknown_fields` would
/// have to be remembered on every type, and does not work beside `flatten`.
pub fn read_all_of<T: Serialize + DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    let read: T = serde_json::from_slice(json)?;
    // The same text again is the usual case, and needs no trees in memory.
    if serde_json::to_vec_pretty(&read)? == json {
        return Ok(read);
    }
    match first_unread(&serde_json::from_slice(json)?, &serde_json::to_value(&read)?) {
        Some(name) => Err(serde_json::Error::custom(format_args!("unknown field `{name}`"))),
        None => Ok(read),
    }
}

fn first_unread<'a>(given: &'a Value, read: &Value) -> Option<&'a str> {
    match given {
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(at, item)| first_unread(item, &read[at]))
        }
        Value::Object(fields) => fields.iter().find_map(|(name, field)| match read.get(name) {
            Some(read) => first_unread(field, read),
            // Optional fields are not written when they hold nothing.
            None if field.is_null() || field.as_array().is_some_and(Vec::is_empty) => None,
            None => Some(name),
        }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Output;
    use crate::graph::Operator;

    fn refusal<T: Serialize + DeserializeOwned>(json: &Value) -> Option<String> {
        read_all_of::<T>(json.to_string().as_bytes()).err().map(|error| error.to_string())
    }

    #[test]
    fn an_unknown_field_is_refused_where_serde_would_pass_over_it() {
        let mut operators = json!([{"name": "lengths", "axis": 0}]);
        assert_eq!(refusal::<Vec<Box<dyn Operator>>>(&operators), None);
        operators[0]["skip_nulls"] = true.into();
        let refused = refusal::<Vec<Box<dyn Operator>>>(&operators);
        assert_eq!(refused.unwrap(), "unknown field `skip_nulls`");

        let mut output = json!({
            "name": "x", "dtype": "int64", "dims": [], "nullable": false, "layout": "plain",
            "ids": null,
        });
        assert_eq!(refusal::<Output>(&output), None);
        output["unit"] = "cents".into();
        assert_eq!(refusal::<Output>(&output).unwrap(), "unknown field `unit`");
    }
}
