//! Constant tables from keys to values.

use crate::numbering::{first_bucket, id_lookup};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{Comparison, add, choose, compare};
use crate::ops::shape::{boolean_mask, concat, expand_dims, gather, positions};
use crate::ops::table::distinct_keys;
use crate::ops::text::{HashAlgorithm, hash_bucket};
use crate::{Expr, Result, Value, bail};

/// Constant lists of equal length: distinct keys, and the value of each.
#[derive(Clone, Debug)]
pub struct LookupTable {
    /// Strings or integers.
    pub keys: Expr,
    /// Elements of any dtype.
    pub values: Expr,
}

impl LookupTable {
    /// The table of these entries. A key may be listed twice, but only with the same value.
    pub fn new(keys: &Expr, values: &Expr) -> Result<Self> {
        let is_first = distinct_keys(keys, values)?;
        let table = Self { keys: keys.clone(), values: values.clone() };
        let is_distinct = is_first.value().is_some_and(|mask| !mask.slice().contains(&false));
        if is_distinct || table.is_vocabulary()? {
            return Ok(table);
        }
        let keep = |list| boolean_mask(list, &is_first, None);
        Ok(Self { keys: keep(keys)?, values: keep(values)? })
    }

    /// The value of each key in `x`. One that is not listed gets the constant `default`, or null.
    pub fn get(&self, x: &Expr, default: Option<&Expr>) -> Result<Expr> {
        let last = match default {
            None => Expr::constant(Value::List(vec![Value::Null]), self.values.dtype())?,
            Some(default) if !default.is_constant() || default.ty().rank() > 0 => {
                bail!(Graph, "the default must be a constant scalar, not {}", default.ty())
            }
            Some(default) => match default.value().filter(|_| default.is_literal()) {
                // Still a literal, so that it takes the dtype of the values.
                Some(value) => Expr::literal(Value::List(vec![value.row(default.dtype(), 0)]))?,
                None => expand_dims(default, 0)?,
            },
        };
        gather(&concat(&[&self.values, &last], 0)?, &lookup(x, &self.keys, Unknown::Buckets(1))?)
    }

    /// The id of each key in `x`. One that is not listed, or has the id -1, gets one of `buckets`
    /// ids that start at the table's size.
    pub fn get_or_hash(&self, x: &Expr, buckets: u32) -> Result<Expr> {
        if self.is_vocabulary()? {
            return id_lookup(x, &self.keys, Unknown::Buckets(buckets));
        }
        let unknown = Expr::literal(-1)?;
        let ids = self.get(x, Some(&unknown))?;
        let bucket = hash_bucket(x, &Expr::literal(i64::from(buckets))?, HashAlgorithm::Farmhash)?;
        let hashed = add(&bucket, &first_bucket(&self.keys, buckets)?)?;
        choose(&compare(&ids, Comparison::Equal, &unknown)?, &hashed, &ids)
    }

    /// Whether each key's value is its position.
    fn is_vocabulary(&self) -> Result<bool> {
        Ok(self.values.id() == positions(&self.keys, 0)?.id())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::text::fingerprint64;
    use crate::testing::{Table, literal};

    #[test]
    fn an_unknown_key_gets_the_default_or_null() {
        let mut table = Table::default();
        let size = table.column("string[*]?", json!([["L", "?", null], []]));
        let litres = LookupTable::new(&literal(json!(["S", "S", "L"])), &literal(json!([1, 1, 3])));
        let litres = litres.unwrap();
        table.check(litres.get(&size, Some(&literal(json!(0)))), json!([[3, 0, null], []]));
        table.check(litres.get(&size, None), json!([[3, null, null], []]));
        table.check_error(litres.get(&size, Some(&size)), "constant scalar");
    }

    #[test]
    fn hashed_ids_start_at_the_size_whatever_the_values() {
        let mut table = Table::default();
        let n = table.column("int64", json!([6, 7]));
        let hashed = 2 + fingerprint64(b"7") % 10;
        for (values, id) in [(json!([0, 1]), 1), (json!([50, 60]), 60)] {
            let ids = LookupTable::new(&literal(json!([5, 6])), &literal(values)).unwrap();
            table.check(ids.get_or_hash(&n, 10), json!([id, hashed]));
        }
    }
}
