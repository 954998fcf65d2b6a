//! The distinct elements of each list.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

use super::last_axis::{map_lists, split_last};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::{Dim, Expr, Result, Tensor, Type, Values};

/// Lists up to this long are searched, which is quicker than hashing.
const SHORT: usize = 16;

/// The first appearance of each value along the last axis. NaN equals nothing, and so all stay.
pub fn deduplicate(x: &Expr) -> Result<Expr> {
    Expr::apply(Deduplicate, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Deduplicate;

#[typetag::serde(name = "deduplicate")]
impl Operator for Deduplicate {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let (_, outer) = split_last("deduplicating", x.ty())?;
        Ok(x.ty().with_dims([outer, &[Dim::Ragged]].concat()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| match &inputs[0].values {
            Values::Bool(flags) => keep_first(inputs[0], out, |index| flags[index]),
            Values::Int(integers) => keep_first(inputs[0], out, |index| integers[index]),
            Values::F32(floats) => {
                keep_first(inputs[0], out, |at| float_key(floats[at].into(), at))
            }
            Values::F64(floats) => keep_first(inputs[0], out, |at| float_key(floats[at], at)),
            Values::Bytes(strings) => keep_first(inputs[0], out, |index| strings.get(index)),
        })
    }
}

/// A key that is equal just where floats are. Adding zero turns -0 into 0.
fn float_key(float: f64, index: usize) -> (u64, Option<usize>) {
    ((float + 0.0).to_bits(), float.is_nan().then_some(index))
}

thread_local! {
    /// An open-addressed table of the elements kept from one list. A set would borrow their keys,
    /// and so could not outlive the call.
    static KEPT: RefCell<Vec<Option<usize>>> = RefCell::default();
}

fn keep_first<K: Eq + Hash>(x: &Tensor, out: &mut Tensor, key: impl Fn(usize) -> K) -> Result<()> {
    let key = |index| (!x.nulls.get(index)).then(|| key(index));
    let hasher = RandomState::default();
    let insert = |kept: &mut [Option<usize>], index: usize| {
        let (this, mask) = (key(index), kept.len() - 1);
        let mut slot = hasher.hash_one(&this) as usize & mask;
        while kept[slot].is_some_and(|earlier| key(earlier) != this) {
            slot = (slot + 1) & mask;
        }
        *kept[slot].get_or_insert(index) == index
    };
    KEPT.with_borrow_mut(|kept| {
        map_lists(x, out, |list, out| {
            kept.clear();
            if list.len() > SHORT {
                kept.resize((2 * list.len()).next_power_of_two(), None);
            }
            for index in list.clone() {
                let this = key(index);
                let is_first = match list.len() <= SHORT {
                    true => (list.start..index).all(|earlier| key(earlier) != this),
                    false => insert(kept, index),
                };
                if is_first {
                    out.repeat_element(x, index, 1);
                }
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn keeps_first_appearances_in_short_and_long_lists() {
        let mut table = Table::default();
        let long = ["c", "a", "b"].repeat(SHORT);
        let words = table.column("string[*]?", json!([["b", null, "", "b", null], long, null]));
        let floats = table.column("float32[2]", json!([[0.0, -0.0], ["NaN", "NaN"], [2, 1]]));
        table.check(deduplicate(&words), json!([["b", null, ""], ["c", "a", "b"], null]));
        table.check(deduplicate(&floats), json!([[0.0], ["NaN", "NaN"], [2.0, 1.0]]));
    }
}
