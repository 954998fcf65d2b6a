//! The commonest value.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::number::{Number, push_key};
use super::operand::{numbers, present, warning};
use super::restoring::add_count;
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node, operands};
use crate::ops::math::cast;
use crate::tokens::{Partitioned, Parts, Token, TokenMap, for_each_element};
use crate::{DType, Expr, Result, Strings, Tensor, Type, Values, bail};

/// The value that occurs most often in `x`, or the smallest of those that tie. NaN is left out.
/// With no values it is zero, false or the empty string.
pub fn mode(x: &Expr) -> Result<Expr> {
    let [commonest] = Expr::analyze(Mode, &[&numbers(x)?])?;
    cast(&commonest, x.dtype())
}

#[derive(Debug, Serialize, Deserialize)]
struct Mode;

#[typetag::serde(name = "mode")]
impl Analyzer for Mode {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let [x] = operands(inputs)?;
        if x.dtype() == DType::Bool || x.is_constant() {
            bail!(Graph, "a mode takes a column of numbers or strings, not {}", x.ty());
        }
        Ok(vec![Type::scalar(x.dtype())])
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(Box::new(Tally { dtype: inputs[0].dtype(), counts: Partitioned::default() }))
    }

    fn merging(&self, _: &[Node]) -> Merging {
        Merging::Exact
    }
}

/// A number is counted under eight bytes that sort as it does, so one rule settles all ties.
#[derive(Serialize, Deserialize)]
struct Tally {
    dtype: DType,
    counts: Partitioned<u64>,
}

impl Tally {
    fn add_numbers<T: Number>(&mut self, x: &Tensor) {
        for key in present::<T>(x).iter().filter_map(|number| number.key()) {
            let bytes = (Into::<i64>::into(key) ^ i64::MIN).to_be_bytes();
            *self.counts.entry(Token::new(&bytes), || 0) += 1;
        }
    }
}

fn commonest(table: &TokenMap<u64>) -> Option<(&[u8], &u64)> {
    table.iter().max_by_key(|&(token, &count)| (count, Reverse(token)))
}

impl Accumulator for Tally {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let x = inputs[0];
        match x.values {
            Values::Bytes(_) => for_each_element(x, |_, text| *self.counts.entry(text, || 0) += 1),
            Values::F32(_) => self.add_numbers::<f32>(x),
            Values::F64(_) => self.add_numbers::<f64>(x),
            _ => self.add_numbers::<i64>(x),
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.counts.merge(later.counts, &add_count)
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let best_of = |table: TokenMap<u64>| {
            Ok(commonest(&table).map(|(token, &count)| (count, Reverse(token.to_vec()))))
        };
        let best = self.counts.reduce(&add_count, best_of, Option::max)?;
        let token = best.map(|(_, Reverse(token))| token).unwrap_or_default();
        let mut value = Values::new(self.dtype.storage());
        if self.dtype.is_text() {
            value = Strings::from_iter([&token[..]]).into();
        } else {
            let key = token.try_into().map_or(0, |bytes| i64::from_be_bytes(bytes) ^ i64::MIN);
            push_key(&mut value, key);
        }
        Ok(vec![Tensor::constant(value, &[])])
    }

    fn memory(&self) -> usize {
        self.counts.memory()
    }

    fn admits(&self, saved: &Self) -> bool {
        self.dtype == saved.dtype
    }

    fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.counts)
    }

    fn prune(&mut self) -> Result<()> {
        self.counts
            .prune(&add_count, |table| Ok(commonest(table).iter().map(|best| best.0).collect()))
    }

    fn warning(&self) -> Option<String> {
        warning(u64::from(!self.counts.is_empty()), 0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn the_smallest_of_a_tie_wins_and_nan_never_does() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([2, "NaN", -1.5, "NaN", null]));
        let n = table.column("int64", json!([10, 9, 10, 9, -3]));
        let text = table.column("string?", json!(["b", "ab", null, null, null]));
        let flags = table.column("bool", json!([true, false, true, false, true]));
        table.check(mode(&x), json!(-1.5));
        table.check(mode(&n), json!(9));
        table.check(mode(&text), json!("ab"));
        table.check(mode(&flags), json!(true));
    }
}
