//! A token's position among constant keys.

use serde::{Deserialize, Serialize};

use super::elementwise::{self, begin};
use super::table::check_token_list;
use super::text::fingerprint64;
use crate::graph::{Kernel, Node, Operator, Property, kernel, operands};
use crate::ops::inverses;
use crate::tokens::{Token, TokenMap, for_each_element, probe_each_entry};
use crate::{DType, Expr, Result, Tensor, Type, Values, bail, quoted};

/// What becomes of a token that is not among the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unknown {
    /// It gets this position.
    Value(i64),
    /// It gets one of this many positions after the keys, by its FarmHash fingerprint.
    Buckets(u32),
    /// It gets one of some positions among the keys, where an earlier fit had its buckets.
    #[doc(hidden)]
    BucketsFrom {
        /// The first of those positions.
        first: u32,
        /// Their number.
        count: u32,
    },
}

/// The position of each token of `x` in the constant list `keys`.
///
/// Tokens are strings or integers, and an integer equals the string of its decimal digits.
pub fn lookup(x: &Expr, keys: &Expr, unknown: Unknown) -> Result<Expr> {
    Ok(Expr::apply(Lookup { unknown }, &[x, keys])?.with_sparse(x.sparse().cloned()))
}

/// Refuses elements that cannot be looked up or counted.
pub(crate) fn check_tokens(x: &Node) -> Result<()> {
    if !(x.dtype().is_text() || x.dtype().is_integer()) {
        bail!(
            Graph,
            "tokens must be strings or integers, not {}; cast or bucketize them",
            x.dtype()
        );
    }
    Ok(())
}

#[derive(Debug, Serialize, Deserialize)]
struct Lookup {
    unknown: Unknown,
}

#[typetag::serde(name = "lookup")]
impl Operator for Lookup {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, keys] = operands(inputs)?;
        check_tokens(x)?;
        check_token_list(keys, "the keys")?;
        if let Unknown::Buckets(0) | Unknown::BucketsFrom { count: 0, .. } = self.unknown {
            bail!(Graph, "unknown tokens need at least one bucket");
        }
        elementwise::output_type(DType::Int64, &inputs[..1])
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let (positions, unknown) = (index(&*inputs[1].fitted_value()?)?, self.unknown);
        let table = Table { positions, unknown };
        kernel(move |inputs, out| {
            let count = begin(&inputs[..1], out)?;
            let (values, ids) = (&inputs[0].values, out.buffer::<i64>());
            match values {
                Values::Bytes(strings) if strings.entry_count() > count => {
                    ids.extend(strings.iter().map(|token| table.find(Token::new(token))));
                }
                Values::Bytes(strings) if let Some(codes) = strings.codes() => {
                    // The ids of the entries wait after the output until it is complete.
                    ids.resize(count, 0);
                    table.find_entries(values, ids);
                    let (of_positions, of_entries) = ids.split_at_mut(count);
                    for (id, &code) in of_positions.iter_mut().zip(codes) {
                        *id = of_entries[code as usize];
                    }
                    ids.truncate(count);
                }
                _ => table.find_entries(values, ids),
            }
            Ok(())
        })
    }

    fn inverse(&self, inputs: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        inverses::tokens(y, &inputs[1], inputs[0].dtype()).map(Some)
    }

    fn property(&self) -> Option<Property> {
        Some(Property::LooksUp(self.unknown))
    }
}

struct Table {
    positions: TokenMap<u32>,
    unknown: Unknown,
}

impl Table {
    /// Appends the id of each entry.
    fn find_entries(&self, values: &Values, ids: &mut Vec<i64>) {
        ids.reserve(values.len());
        probe_each_entry(
            values,
            self,
            #[inline(always)]
            |table, token| table.positions.prefetch(token),
            #[inline(always)]
            |table, _, token| ids.push(table.find(token)),
        );
    }

    #[inline(always)]
    fn find(&self, token: Token<'_>) -> i64 {
        let size = self.positions.len() as i64;
        match (self.positions.get(token), self.unknown) {
            (Some(&position), _) => position.into(),
            (None, Unknown::Value(value)) => value,
            (None, Unknown::Buckets(1)) => size,
            (None, Unknown::Buckets(n)) => {
                size + (fingerprint64(token.bytes()) % u64::from(n)) as i64
            }
            (None, Unknown::BucketsFrom { first, count }) => {
                i64::from(first) + (fingerprint64(token.bytes()) % u64::from(count)) as i64
            }
        }
    }
}

fn index(keys: &Tensor) -> Result<TokenMap<u32>> {
    let count = keys.values.len();
    if u32::try_from(count).is_err() {
        bail!(Graph, "a vocabulary is limited to {} tokens; set top_k", u32::MAX);
    }
    let (mut positions, mut repeated) = (TokenMap::with_capacity(count), None);
    let mut insert = |map: &mut &mut TokenMap<u32>, position, token: Token<'_>| {
        if *map.entry(token, || position as u32) != position as u32 {
            repeated.get_or_insert_with(|| quoted(token.bytes()));
        }
    };
    match &keys.values {
        Values::Bytes(strings) if strings.codes().is_some() => {
            for_each_element(keys, |position, token| insert(&mut &mut positions, position, token));
        }
        values => probe_each_entry(values, &mut positions, |map, t| map.prefetch(t), insert),
    }
    match repeated {
        Some(token) => bail!(Graph, "the token {token} is listed twice, so it has no single id"),
        None => Ok(positions),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn unknown_tokens_get_a_value_or_a_bucket_and_nulls_stay_null() {
        let mut table = Table::default();
        let word = table.column("string?", json!(["b", "new", null]));
        let n = table.column("int64", json!([-5, 7, 8]));
        let keys = literal(json!(["a", "b", "-5"]));
        let bucket = 3 + fingerprint64(b"new") % 100;
        table.check(lookup(&word, &keys, Unknown::Value(-1)), json!([1, -1, null]));
        table.check(lookup(&word, &keys, Unknown::Buckets(100)), json!([1, bucket, null]));
        table.check(lookup(&n, &keys, Unknown::Buckets(1)), json!([2, 3, 3]));
        table.check_error(lookup(&n, &literal(json!([7, 7])), Unknown::Value(0)), "listed twice");
    }
}
