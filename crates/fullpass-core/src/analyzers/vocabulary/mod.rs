//! The distinct tokens of a column, best first.

mod counts;
mod information;
mod label_score;
mod ranking;

use serde::{Deserialize, Serialize};

use super::operand::{weighted_operands, with_weights};
use crate::graph::{Analyzer, AnyAccumulator, Merging, Node};
use crate::ops::lookup::check_tokens;
use crate::ops::math::{cast, per_row};
use crate::{DType, Dim, Expr, Result, Type};
use counts::Totals;
pub use information::token_information;
pub use label_score::{InformationOptions, MinDifference};
pub use ranking::Pruning;
use ranking::Ranking;

/// Constant lists of equal length: tokens by falling score, and then by falling bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RankedTokens {
    /// The tokens, in the dtype of the column.
    pub tokens: Expr,
    /// Each token's count (`int64`), or its total weight or mutual information (`float64`).
    pub scores: Expr,
}

/// Counts every token of `x` exactly, or adds up its `weights`, and keeps what `pruning` allows.
pub fn token_counts(x: &Expr, weights: Option<&Expr>, pruning: Pruning) -> Result<RankedTokens> {
    let x = per_row(&if x.dtype() == DType::Bool { cast(x, DType::Int64)? } else { x.clone() })?;
    let inputs = with_weights(x, weights)?;
    let inputs: Vec<&Expr> = inputs.iter().collect();
    let [tokens, scores] = Expr::analyze(TokenCounts { pruning }, &inputs)?;
    Ok(RankedTokens { tokens, scores })
}

#[derive(Debug, Serialize, Deserialize)]
struct TokenCounts {
    pruning: Pruning,
}

#[typetag::serde(name = "vocabulary")]
impl Analyzer for TokenCounts {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let (x, weights) = weighted_operands(inputs)?;
        check_tokens(x)?;
        self.pruning.check()?;
        let score = if weights.is_some() { DType::Float64 } else { DType::Int64 };
        Ok([x.dtype(), score].map(|dtype| Type::new(dtype, [Dim::Fitted])).into())
    }

    fn output_names(&self) -> &'static [&'static str] {
        &["tokens", "scores"]
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        let ranking = Ranking { dtype: inputs[0].dtype(), pruning: self.pruning.clone() };
        Ok(if inputs.len() == 1 {
            Box::new(Totals::<u64>::new(ranking))
        } else {
            Box::new(Totals::<f64>::new(ranking))
        })
    }

    fn merging(&self, inputs: &[Node]) -> Merging {
        if inputs.len() == 1 { Merging::Exact } else { Merging::Ordered }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn orders_by_count_and_then_by_falling_bytes() {
        let mut table = Table::default();
        let words = table.column("string[*]?", json!([["a", "", null], null, ["b", "a", "x\ny"]]));
        let n = table.column("int64[*]", json!([[10, -5], [9, 0], [-40]]));
        let ranked = |x, pruning| token_counts(x, None, pruning).unwrap();
        let all = ranked(&words, Pruning::default());
        table.check(Ok(all.tokens), json!(["a", "x\ny", "b", ""]));
        table.check(Ok(all.scores), json!([2, 1, 1, 1]));
        table.check(Ok(ranked(&n, Pruning::default()).tokens), json!([9, 10, 0, -5, -40]));

        let lines = Pruning { top_k: Some(2), lines_only: true, ..Pruning::default() };
        table.check(Ok(ranked(&words, lines).tokens), json!(["a", "b"]));
        let frequent = Pruning { min_score: Some(2.0), ..Pruning::default() };
        table.check(Ok(ranked(&words, frequent).tokens), json!(["a"]));
    }

    #[test]
    fn a_rows_weight_applies_to_each_of_its_tokens() {
        let mut table = Table::default();
        let words = table.column("string[*]", json!([["a", "a"], ["b"], ["c"]]));
        let weights = table.column("float32", json!([1, 2.5, 0]));
        let ranked = token_counts(&words, Some(&weights), Pruning::default()).unwrap();
        table.check(Ok(ranked.tokens), json!(["b", "a", "c"]));
        table.check(Ok(ranked.scores), json!([2.5, 2.0, 0.0]));
    }
}
