//! Turning tokens into ids.

use serde::Deserialize;

use crate::analyzers::{Pruning, RankedTokens, token_counts};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{Comparison, add, cast, compare, maximum};
use crate::ops::shape::{concat, lengths, repeat};
use crate::{DType, Expr, Result, Value};

/// What tf.Transform puts in a vocabulary of strings that would be empty.
const PLACEHOLDER: &str = "49d0cd50-04bb-48c0-bc6f-5b575dce351a";

/// Which tokens a vocabulary keeps.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VocabularyOptions {
    /// Keeps at most this many of the commonest tokens.
    pub top_k: Option<usize>,
    /// Keeps only tokens seen at least this often.
    pub frequency_threshold: Option<f64>,
    /// Keeps only tokens that can be a line of a text file: not empty, and with no line break.
    pub lines_only: bool,
    /// Gives a vocabulary that would be empty the one token that tf.Transform gives it.
    pub placeholder: bool,
}

/// The tokens of `x` as a constant list, by falling count and then by falling bytes.
pub fn vocabulary(x: &Expr, options: &VocabularyOptions) -> Result<Expr> {
    Ok(scored_vocabulary(x, None, options)?.tokens)
}

/// [`vocabulary`], with each token's count or total weight.
pub fn scored_vocabulary(
    x: &Expr,
    weights: Option<&Expr>,
    options: &VocabularyOptions,
) -> Result<RankedTokens> {
    let VocabularyOptions { top_k, frequency_threshold: min_score, lines_only, .. } = *options;
    let pruning = Pruning { top_k, min_score, lines_only, ..Pruning::default() };
    let ranked = token_counts(x, weights, pruning)?;
    if options.placeholder { or_placeholder(&ranked) } else { Ok(ranked) }
}

fn or_placeholder(ranked: &RankedTokens) -> Result<RankedTokens> {
    let is_empty = compare(&lengths(&ranked.tokens, 0)?, Comparison::Equal, &Expr::literal(0)?)?;
    let copies = cast(&is_empty, DType::Int64)?;
    let append = |list: &Expr, item: Value<'_>| {
        concat(&[list, &repeat(&Expr::literal(Value::List(vec![item]))?, 0, &copies)?], 0)
    };
    let (tokens, token) = if ranked.tokens.dtype().is_text() {
        (ranked.tokens.clone(), PLACEHOLDER.into())
    } else {
        (cast(&ranked.tokens, DType::Int64)?, Value::Int(-1))
    };
    let scores = append(&ranked.scores, Value::Int(1))?;
    Ok(RankedTokens { tokens: append(&tokens, token)?, scores })
}

/// The position of each token of `x` in `vocabulary`, declaring the range of ids that can result.
pub fn apply_vocabulary(x: &Expr, vocabulary: &Expr, unknown: Unknown) -> Result<Expr> {
    let ids = lookup(x, vocabulary, unknown)?;
    let last = add(&lengths(vocabulary, 0)?, &Expr::literal(-1)?)?;
    let (min, max) = match unknown {
        Unknown::Value(value) => (value.min(0), maximum(&last, &Expr::literal(value)?)?),
        Unknown::Buckets(count) => (0, add(&last, &Expr::literal(i64::from(count))?)?),
    };
    Ok(ids.with_ids(&Expr::literal(min)?, &max))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn declares_the_ids_that_it_can_give() {
        let mut table = Table::default();
        let word = table.column("string?", json!(["a", "b", "a", null]));
        let tokens = vocabulary(&word, &VocabularyOptions { top_k: Some(1), ..Default::default() });
        let ids = apply_vocabulary(&word, &tokens.unwrap(), Unknown::Buckets(1)).unwrap();
        table.check(Ok(ids.ids().unwrap().max.clone().into()), json!(1));
        table.check(Ok(ids), json!([0, 1, 0, null]));
    }
}
