//! Turning tokens into ids.

use serde::Deserialize;

use super::ids::bools_as_integers;
use crate::analyzers::{
    InformationOptions, Pruning, RankedTokens, token_counts, token_information,
};
use crate::numbering::{first_bucket, id_lookup, learned};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{Comparison, Connective, add, broadcast, cast, compare, logic, maximum};
use crate::ops::shape::{boolean_mask, concat, gather, lengths, positions, repeat};
use crate::ops::table::{check_token_list, occurrence, sha1_order};
use crate::ops::text::{NumberFormat, as_string};
use crate::{DType, Expr, Result, Value, bail};

/// What tf.Transform puts in a vocabulary of strings that would be empty.
pub(crate) const PLACEHOLDER: &str = "49d0cd50-04bb-48c0-bc6f-5b575dce351a";

/// Which tokens a vocabulary keeps, and in what order.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VocabularyOptions {
    /// Keeps at most this many of the best tokens.
    pub top_k: Option<usize>,
    /// Keeps only tokens whose count, or other score, is at least this.
    pub frequency_threshold: Option<f64>,
    /// Also keeps this many of the best tokens of each key. See [`VocabularyInputs::key_fn`].
    pub coverage_top_k: Option<usize>,
    /// The least score of a token that is kept for its key's sake.
    pub coverage_frequency_threshold: Option<f64>,
    /// Orders the tokens that are kept by their SHA-1, which spreads the common ones out.
    pub fingerprint_shuffle: bool,
    /// How tokens are scored if there are labels.
    #[doc(hidden)]
    pub information: InformationOptions,
    /// Keeps only tokens that can be a line of a text file: not empty, and with no line break.
    #[doc(hidden)]
    pub lines_only: bool,
    /// Gives a vocabulary that would be empty the one token that tf.Transform gives it.
    #[doc(hidden)]
    pub placeholder: bool,
}

/// Gives a key, a string or integer, to each of a constant list of tokens.
pub type KeyFn<'a> = &'a dyn Fn(&Expr) -> Result<Expr>;

/// What a vocabulary may depend on beside its tokens.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct VocabularyInputs<'a> {
    /// What each row or token counts for, in place of 1.
    pub weights: Option<&'a Expr>,
    /// Integers by whose mutual information with them tokens are scored, in place of counts.
    pub labels: Option<&'a Expr>,
    /// A constant list of tokens that come first, with the score -1, beside the `top_k`.
    pub reserved_tokens: Option<&'a Expr>,
    /// Groups the tokens for the `coverage_*` options.
    pub key_fn: Option<KeyFn<'a>>,
}

/// The tokens of `x` as a constant list, by falling count and then by falling bytes.
pub fn vocabulary(x: &Expr, options: &VocabularyOptions) -> Result<Expr> {
    Ok(scored_vocabulary(x, VocabularyInputs::default(), options)?.tokens)
}

/// [`vocabulary`], with more to go on, and with each token's score.
pub fn scored_vocabulary(
    x: &Expr,
    inputs: VocabularyInputs<'_>,
    options: &VocabularyOptions,
) -> Result<RankedTokens> {
    let x = bools_as_integers(x)?;
    let rank = |Limits { top_k, min_score }| {
        let pruning = Pruning { top_k, min_score, lines_only: options.lines_only };
        match inputs.labels {
            Some(labels) => {
                token_information(&x, labels, inputs.weights, options.information, pruning)
            }
            None => token_counts(&x, inputs.weights, pruning),
        }
    };
    let overall = Limits::new(options.top_k, options.frequency_threshold)?;
    let per_key = Limits::new(options.coverage_top_k, options.coverage_frequency_threshold)?;
    let mut ranked = match (inputs.key_fn, per_key != Limits::default()) {
        (None, false) => rank(overall)?,
        (Some(key_fn), true) => {
            let min_score = overall.min_score.zip(per_key.min_score).map(|(a, b)| a.min(b));
            cover(&rank(Limits { top_k: None, min_score })?, key_fn, overall, per_key)?
        }
        _ => {
            bail!(Graph, "key_fn goes together with coverage_top_k or coverage_frequency_threshold")
        }
    };
    if inputs.labels.is_none() && inputs.weights.is_some_and(|w| w.dtype().is_integer()) {
        ranked.scores = cast(&ranked.scores, DType::Int64)?;
    }
    if options.fingerprint_shuffle {
        let order = sha1_order(&ranked.tokens)?;
        ranked = each_list(&ranked, |list| gather(list, &order))?;
    }
    if let Some(reserved) = inputs.reserved_tokens {
        ranked = reserve(reserved, &ranked)?;
    }
    if options.placeholder {
        ranked = or_placeholder(&ranked)?;
    }
    learned(&ranked, &x, inputs.reserved_tokens, options.top_k.filter(|_| inputs.key_fn.is_none()))
}

/// The position of each token of `x` in `vocabulary`, declaring the range of ids that can result.
pub fn apply_vocabulary(x: &Expr, vocabulary: &Expr, unknown: Unknown) -> Result<Expr> {
    let ids = id_lookup(&bools_as_integers(x)?, &bools_as_integers(vocabulary)?, unknown)?;
    let last = add(&lengths(vocabulary, 0)?, &Expr::literal(-1)?)?;
    let last_bucket = |first: &Expr, count| add(first, &Expr::literal(i64::from(count) - 1)?);
    let (min, other) = match unknown {
        Unknown::Value(value) => (value.min(0), Expr::literal(value)?),
        Unknown::Buckets(count) => (0, last_bucket(&first_bucket(vocabulary, count)?, count)?),
        Unknown::BucketsFrom { first, count } => {
            (0, last_bucket(&Expr::literal(i64::from(first))?, count)?)
        }
    };
    Ok(ids.with_ids(&Expr::literal(min)?, &maximum(&last, &other)?))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Limits {
    top_k: Option<usize>,
    min_score: Option<f64>,
}

impl Limits {
    fn new(top_k: Option<usize>, min_score: Option<f64>) -> Result<Self> {
        if top_k == Some(0) {
            bail!(Graph, "top_k and coverage_top_k must be at least 1");
        }
        Ok(Self { top_k, min_score })
    }

    fn allow(self, ranks: &Expr, scores: &Expr) -> Result<Expr> {
        let top_k = self.top_k.and_then(|top_k| top_k.try_into().ok()).unwrap_or(i64::MAX);
        let min_score = Expr::literal(self.min_score.unwrap_or(f64::NEG_INFINITY))?;
        let is_near_top = compare(ranks, Comparison::Less, &Expr::literal(top_k)?)?;
        let is_good =
            compare(&cast(scores, DType::Float64)?, Comparison::GreaterEqual, &min_score)?;
        logic(&is_near_top, Connective::And, &is_good)
    }
}

/// The tokens that are within the limits either among all or among those of their key.
fn cover(
    all: &RankedTokens,
    key_fn: KeyFn<'_>,
    overall: Limits,
    per_key: Limits,
) -> Result<RankedTokens> {
    let ranks = positions(&all.tokens, 0)?;
    let ranks_in_key = match per_key.top_k {
        Some(_) => occurrence(&key_fn(&all.tokens)?)?,
        None => ranks.clone(),
    };
    let is_best = overall.allow(&ranks, &all.scores)?;
    let is_kept = logic(&is_best, Connective::Or, &per_key.allow(&ranks_in_key, &all.scores)?)?;
    each_list(all, |list| boolean_mask(list, &is_kept, None))
}

/// `reserved`, and then the other tokens. Integers beside strings become strings.
fn reserve(reserved: &Expr, ranked: &RankedTokens) -> Result<RankedTokens> {
    check_token_list(reserved, "reserved_tokens")?;
    let minus_one = Expr::literal(-1)?;
    let is_other = lookup(&ranked.tokens, reserved, Unknown::Value(-1))?;
    let is_other = compare(&is_other, Comparison::Equal, &minus_one)?;
    let others = each_list(ranked, |list| boolean_mask(list, &is_other, None))?;

    let is_mixed = reserved.dtype().is_text() != others.tokens.dtype().is_text();
    let alike = |list: &Expr| match is_mixed {
        true => as_string(list, &NumberFormat::default()),
        false => Ok(list.clone()),
    };
    let scores = broadcast(&cast(&minus_one, others.scores.dtype())?, reserved)?;
    Ok(RankedTokens {
        tokens: concat(&[&alike(reserved)?, &alike(&others.tokens)?], 0)?,
        scores: concat(&[&scores, &others.scores], 0)?,
    })
}

fn or_placeholder(ranked: &RankedTokens) -> Result<RankedTokens> {
    let is_empty = compare(&lengths(&ranked.tokens, 0)?, Comparison::Equal, &Expr::literal(0)?)?;
    let copies = cast(&is_empty, DType::Int64)?;
    let append = |list: &Expr, item: Value<'_>| {
        concat(&[list, &repeat(&Expr::literal(Value::List(vec![item]))?, 0, &copies)?], 0)
    };
    let tokens = match ranked.tokens.dtype().is_text() {
        true => append(&ranked.tokens, PLACEHOLDER.into())?,
        false => append(&cast(&ranked.tokens, DType::Int64)?, Value::Int(-1))?,
    };
    Ok(RankedTokens { tokens, scores: append(&ranked.scores, Value::Int(1))? })
}

fn each_list(
    ranked: &RankedTokens,
    rearrange: impl Fn(&Expr) -> Result<Expr>,
) -> Result<RankedTokens> {
    Ok(RankedTokens { tokens: rearrange(&ranked.tokens)?, scores: rearrange(&ranked.scores)? })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::text::{Unit, string_length};
    use crate::testing::{Table, literal};

    #[test]
    fn declares_the_ids_that_it_can_give() {
        let mut table = Table::default();
        let word = table.column("string?", json!(["a", "b", "a", null]));
        let tokens = vocabulary(&word, &VocabularyOptions { top_k: Some(1), ..Default::default() });
        let ids = apply_vocabulary(&word, &tokens.unwrap(), Unknown::Buckets(1)).unwrap();
        table.check(Ok(ids.ids().unwrap().max.clone().into()), json!(1));
        table.check(Ok(ids), json!([0, 1, 0, null]));
    }

    #[test]
    fn coverage_adds_the_best_of_each_key() {
        let mut table = Table::default();
        let words = table.column("string[*]", json!([["a", "a", "a", "b", "b"], ["cc", "dd"]]));
        let key_fn = |tokens: &Expr| string_length(tokens, Unit::default());
        let inputs = VocabularyInputs { key_fn: Some(&key_fn), ..Default::default() };
        let covered = |coverage_top_k| {
            let options =
                VocabularyOptions { top_k: Some(1), coverage_top_k, ..Default::default() };
            Ok(scored_vocabulary(&words, inputs, &options)?.tokens)
        };
        table.check(covered(Some(1)), json!(["a", "dd"]));
        table.check_error(covered(None), "key_fn goes together with");
    }

    #[test]
    fn reserved_tokens_lead_and_leave_no_room_for_a_placeholder() {
        let mut table = Table::default();
        let n = table.column("int64", json!([7, 7, 8]));
        let build = |reserved, frequency_threshold| {
            let reserved = literal(reserved);
            let inputs =
                VocabularyInputs { reserved_tokens: Some(&reserved), ..Default::default() };
            let options =
                VocabularyOptions { frequency_threshold, placeholder: true, ..Default::default() };
            scored_vocabulary(&n, inputs, &options).unwrap()
        };
        table.check(Ok(build(json!([8, 0]), None).tokens), json!([8, 0, 7]));
        table.check(Ok(build(json!([8, 0]), None).scores), json!([-1, -1, 2]));
        table.check(Ok(build(json!(["<pad>", "7"]), None).tokens), json!(["<pad>", "7", "8"]));
        table.check(Ok(build(json!([0]), Some(9.0)).tokens), json!([0]));
    }
}
