//! The number of values.

use serde::{Deserialize, Serialize};

use super::number::Number;
use super::strata::{Statistic, Strata, StrataOptions, Summary, stratified};
use crate::graph::{Merging, Node};
use crate::{DType, Element, Expr, Result, Type, Values};

/// The number of elements of `x` in the whole dataset that are not null, as an `int64`.
pub fn size(x: &Expr) -> Result<Expr> {
    size_by(&Strata::whole(x)?).map(Summary::value)
}

/// The [`size`] of each stratum.
pub fn size_by(strata: &Strata) -> Result<Summary<1>> {
    strata.fit(Count, None)
}

/// The distinct strings or integers of `key` in rising order, and how often each occurs.
pub fn count_per_key(key: &Expr) -> Result<[Expr; 2]> {
    let counts = size_by(&Strata::new(key, Some(key), StrataOptions::default())?)?;
    Ok([counts.keys.clone().expect("a fit by key has keys"), counts.value()])
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Count;

stratified!(Count, "count");

impl Statistic for Count {
    type Cell = i64;

    fn check(&self, _: &Node) -> Result<()> {
        Ok(())
    }

    fn outputs(&self, _: DType) -> Vec<Type> {
        vec![Type::scalar(DType::Int64)]
    }

    fn merging(&self, _: DType) -> Merging {
        Merging::Exact
    }

    fn empty(&self) -> i64 {
        0
    }

    fn add<T: Number>(&self, count: &mut i64, values: &[T], _: Option<&[f64]>) {
        *count += values.len() as i64;
    }

    fn merge(&self, count: &mut i64, later: i64) {
        *count = count.saturating_add(later);
    }

    fn finish(&self, count: i64, _: DType, outputs: &mut [Values]) -> Result<()> {
        i64::buffer(&mut outputs[0]).push(count);
        Ok(())
    }

    fn is_empty(&self, count: &i64) -> bool {
        *count == 0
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
