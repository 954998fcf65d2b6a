//! Turning tokens into ids.

use serde::Deserialize;

use crate::analyzers::{Pruning, token_counts};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{add, maximum};
use crate::ops::shape::lengths;
use crate::{Expr, Result};

/// Which tokens a vocabulary keeps.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VocabularyOptions {
    /// Keeps at most this many of the commonest tokens.
    pub top_k: Option<usize>,
    /// Keeps only tokens seen at least this often.
    pub frequency_threshold: Option<f64>,
}

/// The tokens of `x` as a constant list, by falling count and then by falling bytes.
pub fn vocabulary(x: &Expr, options: &VocabularyOptions) -> Result<Expr> {
    let VocabularyOptions { top_k, frequency_threshold: min_score } = *options;
    Ok(token_counts(x, None, Pruning { top_k, min_score, ..Pruning::default() })?.tokens)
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
