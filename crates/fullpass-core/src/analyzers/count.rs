//! The number of values.

use serde::{Deserialize, Serialize};

use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node, operands};
use crate::ops::math::per_row;
use crate::{DType, Expr, Result, Tensor, Type};

/// The number of elements of `x` in the whole dataset that are not null, as an `int64`.
pub fn size(x: &Expr) -> Result<Expr> {
    let [count] = Expr::analyze(Count, &[&per_row(x)?])?;
    Ok(count)
}

#[derive(Debug, Serialize, Deserialize)]
struct Count;

#[typetag::serde(name = "count")]
impl Analyzer for Count {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        operands::<1>(inputs)?;
        Ok(vec![Type::scalar(DType::Int64)])
    }

    fn accumulator(&self, _: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(Box::new(State(0)))
    }

    fn merging(&self, _: &[Node]) -> Merging {
        Merging::Exact
    }
}

#[derive(Serialize, Deserialize)]
struct State(i64);

impl Accumulator for State {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        self.0 += (inputs[0].values.len() - inputs[0].nulls.positions().count()) as i64;
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.0 += later.0;
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        Ok(vec![Tensor::scalars(vec![self.0])])
    }

    fn memory(&self) -> usize {
        size_of::<Self>()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn counts_nan_but_not_null() {
        let mut table = Table::default();
        let x = table.column("float32[*]?", json!([[1, "NaN"], null, [null, 2]]));
        table.check(size(&x), json!(3));
    }
}
