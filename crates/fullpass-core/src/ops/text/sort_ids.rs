//! Sorting lists of ids, several times faster than finding their order and gathering by it.

use serde::{Deserialize, Serialize};

use super::last_axis::{map_lists, split_last};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::require_integers;
use crate::{Dim, Expr, Result, Type};

/// The integers along the last axis in rising order, without the nulls.
pub fn sort_ids(x: &Expr) -> Result<Expr> {
    Expr::apply(SortIds, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct SortIds;

#[typetag::serde(name = "sort_ids")]
impl Operator for SortIds {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        require_integers(x, "ids")?;
        let (_, outer) = split_last("sorting", x.ty())?;
        Ok(x.ty().with_dims([outer, &[Dim::Ragged]].concat()))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let (ids, nulls) = (inputs[0].slice::<i64>(), &inputs[0].nulls);
            map_lists(inputs[0], out, |list, out| {
                let out = out.buffer();
                let start = out.len();
                if list.start >= nulls.flags().len() {
                    out.extend_from_slice(&ids[list]);
                } else {
                    out.extend(list.filter(|&index| !nulls.get(index)).map(|index| ids[index]));
                }
                out[start..].sort_unstable();
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn sorts_each_list_and_drops_nulls() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[3, null, -1], null, [2, 1, 2]]));
        table.check(sort_ids(&x), json!([[-1, 3], null, [1, 2, 2]]));
    }
}
