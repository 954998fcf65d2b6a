//! The entries of a table that are not repeats.

use serde::{Deserialize, Serialize};

use super::check_token_list;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::begin;
use crate::tokens::{TokenMap, for_each_element};
use crate::{DType, Expr, Result, Type, bail};

/// Whether each of `keys` is the first of its equals. It is an error for their `values` to differ.
pub fn distinct_keys(keys: &Expr, values: &Expr) -> Result<Expr> {
    Expr::apply(DistinctKeys, &[keys, values])
}

#[derive(Debug, Serialize, Deserialize)]
struct DistinctKeys;

#[typetag::serde(name = "distinct_keys")]
impl Operator for DistinctKeys {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [keys, values] = operands(inputs)?;
        check_token_list(keys, "a table's keys")?;
        if !values.is_constant() || values.ty().rank() != 1 {
            bail!(Graph, "a table's values must be a constant list, not {}", values.ty());
        }
        Ok(keys.ty().with_dtype(DType::Bool))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let (key_dtype, value_dtype) = (inputs[0].dtype(), inputs[1].dtype());
        kernel(move |inputs, out| {
            let (keys, values) = (inputs[0], inputs[1]);
            let (count, value_count) = (begin(&[keys], out)?, values.values.len());
            if count != value_count {
                bail!(Graph, "a table has {count} keys but {value_count} values");
            }
            let (mut seen, mut firsts) = (TokenMap::with_capacity(count), Vec::new());
            for_each_element(keys, |entry, key| firsts.push(*seen.entry(key, || entry)));
            for (entry, first) in firsts.into_iter().enumerate() {
                let [old, new] = [first, entry].map(|entry| values.element(value_dtype, entry));
                if entry != first && old != new {
                    let key = keys.element(key_dtype, entry);
                    bail!(Graph, "a table gives the key {key} two values, {old} and {new}");
                }
                out.buffer::<bool>().push(entry == first);
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn a_key_may_repeat_only_with_its_value() {
        let table = Table::default();
        let with = |values| distinct_keys(&literal(json!(["a", "b", "a"])), &literal(values));
        table.check(with(json!([1, 2, 1])), json!([true, true, false]));
        table.check_error(with(json!([1, 2, 3])), "two values, 1 and 3");
        table.check_error(with(json!([1, 2])), "3 keys but 2 values");
    }
}
