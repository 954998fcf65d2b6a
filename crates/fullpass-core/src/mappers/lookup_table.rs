//! Constant tables from keys to values.

use super::ids::bools_as_integers;
use crate::analyzers::Unseen;
use crate::numbering::{first_bucket, id_lookup};
use crate::ops::elementwise::is_single;
use crate::ops::lookup::{Unknown, check_tokens, lookup};
use crate::ops::math::{Comparison, add, choose, compare};
use crate::ops::shape::{IfLonger, boolean_mask, gather, lengths, positions, resize};
use crate::ops::table::distinct_keys;
use crate::ops::text::{HashAlgorithm, hash_bucket};
use crate::tokens::{TokenMap, for_each_element};
use crate::{Expr, Result, bail};

/// Constant lists of equal length: distinct keys, and the value of each.
#[derive(Clone, Debug)]
pub struct LookupTable {
    /// Strings or integers.
    #[doc(hidden)]
    pub keys: Expr,
    /// Elements of any dtype, or lists of them.
    #[doc(hidden)]
    pub values: Expr,
}

impl LookupTable {
    /// The table of these entries. A key may be listed twice, but only with the same value.
    pub fn new(keys: &Expr, values: &Expr) -> Result<Self> {
        let keys = &bools_as_integers(keys)?;
        let is_first = distinct_keys(keys, values)?;
        let table = Self { keys: keys.clone(), values: values.clone() };
        let is_distinct = is_first.value().is_some_and(|mask| !mask.slice().contains(&false));
        if is_distinct || table.is_vocabulary()? {
            return Ok(table);
        }
        let keep = |list| boolean_mask(list, &is_first, None);
        Ok(Self { keys: keep(keys)?, values: keep(values)? })
    }

    /// The table in which row `i` of `values`, of any shape, belongs to key `i`. A key that is
    /// null or listed twice is refused.
    #[doc(hidden)]
    pub fn of_rows(keys: &Expr, values: &Expr) -> Result<Self> {
        let keys = bools_as_integers(keys)?;
        let Some(known) = keys.value().filter(|_| keys.ty().rank() == 1) else {
            bail!(Graph, "the keys of a side table must be a known list, not {}", keys.ty())
        };
        if let Some(row) = known.nulls.positions().next() {
            bail!(Graph, "row {} of the side table has no key", row + 1);
        }
        check_tokens(&keys)?;
        if !values.is_constant() || values.ty().dims.first() != keys.ty().dims.first() {
            bail!(Graph, "{} is not one value for each of the keys {}", values.ty(), keys.ty());
        }
        let (mut rows, mut repeat) = (TokenMap::with_capacity(known.values.len()), None);
        for_each_element(known, |row, key| {
            let first = *rows.entry(key, || row);
            repeat = repeat.or((first != row).then_some([first + 1, row + 1]));
        });
        if let Some([first, second]) = repeat {
            let key = known.element(keys.dtype(), first - 1);
            bail!(Graph, "rows {first} and {second} of the side table both have the key {key}");
        }
        Ok(Self { keys, values: values.clone() })
    }

    /// The value of each key in `x`. One that is not listed gets the constant `default`, or null.
    #[doc(hidden)]
    pub fn get(&self, x: &Expr, default: Option<&Expr>) -> Result<Expr> {
        if let Some(default) = default.filter(|default| !is_single(default)) {
            bail!(Graph, "the default must be a constant scalar, not {}", default.ty());
        }
        self.get_or(x, &default.cloned().map_or(Unseen::Null, Unseen::Value))
    }

    /// The value of each key in `x`, with any policy but [`Unseen::Global`] for one that is not
    /// listed. Where values are lists of any length, a constant stands for an empty one.
    pub fn get_or(&self, x: &Expr, unseen: &Unseen) -> Result<Expr> {
        unseen.check(&self.values)?;
        let size = lengths(&self.keys, 0)?;
        let position = lookup(&bools_as_integers(x)?, &self.keys, Unknown::Buckets(1))?;
        let is_unseen = compare(&position, Comparison::Equal, &size)?;
        let listed = |policy: &Unseen| gather(&self.values, &policy.settle(&position, &is_unseen)?);
        match unseen {
            Unseen::Null | Unseen::Error => listed(unseen),
            Unseen::Value(value) if is_single(value) => {
                let one_more = add(&size, &Expr::literal(1)?)?;
                gather(&resize(&self.values, 0, &one_more, Some(value), IfLonger::Fail)?, &position)
            }
            Unseen::Value(_) => unseen.settle(&listed(&Unseen::Null)?, &is_unseen),
            Unseen::Global | Unseen::Blank => {
                bail!(Graph, "a table has no global value; use \"null\", \"error\" or a value")
            }
        }
    }

    /// The id of each key in `x`. One that is not listed, or has the id -1, gets one of `buckets`
    /// ids that start at the table's size.
    #[doc(hidden)]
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
