//! Runs of equal integers within lists. In a sorted list they are the distinct values.

use serde::{Deserialize, Serialize};

use super::last_axis::{map_lists, split_last};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::require_integers;
use crate::{DType, Dim, Expr, Result, Type};

/// The value and the length of each run along the last axis. Nulls belong to no run.
pub fn runs(x: &Expr) -> Result<[Expr; 2]> {
    Ok([Expr::apply(Runs { lengths: false }, &[x])?, Expr::apply(Runs { lengths: true }, &[x])?])
}

#[derive(Debug, Serialize, Deserialize)]
struct Runs {
    lengths: bool,
}

#[typetag::serde(name = "runs")]
impl Operator for Runs {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        require_integers(x, "the elements of runs")?;
        let (_, outer) = split_last("finding runs", x.ty())?;
        Ok(x.ty().with_dims([outer, &[Dim::Ragged]].concat()).with_dtype(DType::Int64))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        match self.lengths {
            true => each_run(|_, length| length),
            false => each_run(|value, _| value),
        }
    }
}

/// A kernel that gives what `describe` makes of the value and length of each run.
fn each_run(describe: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Result<Kernel> {
    kernel(move |inputs, out| {
        let (values, nulls) = (inputs[0].slice::<i64>(), &inputs[0].nulls);
        map_lists(inputs[0], out, |list, out| {
            let out = out.buffer::<i64>();
            // A run is written again at each of its elements, so that no branch depends on them.
            let (mut end, mut previous, mut length) = (out.len(), None, 0);
            out.resize(end + list.len(), 0);
            for index in list.filter(|&index| !nulls.get(index)) {
                let continues = previous.replace(values[index]) == Some(values[index]);
                end += usize::from(!continues);
                length = length * i64::from(continues) + 1;
                out[end - 1] = describe(values[index], length);
            }
            out.truncate(end);
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn a_run_ends_with_its_list() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[4, 4, 0, 4], [4, null, 4], [], null]));
        let [values, lengths] = runs(&x).unwrap();
        table.check(Ok(values), json!([[4, 0, 4], [4], [], null]));
        table.check(Ok(lengths), json!([[2, 1, 1], [2], [], null]));
    }
}
