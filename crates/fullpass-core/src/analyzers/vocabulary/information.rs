//! Ranking tokens by what they say about a label.

use serde::{Deserialize, Serialize};

use super::RankedTokens;
use super::label_score::{InformationOptions, LabelWeights, Scorer};
use super::ranking::{Pruning, Ranking};
use crate::analyzers::operand::{numbers, warning};
use crate::analyzers::restoring;
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node};
use crate::ops::lists::{check_aligned, common_dims};
use crate::ops::lookup::check_tokens;
use crate::ops::math::{cast, per_row};
use crate::ops::shape::{expand_dims, flatten, squeeze};
use crate::tokens::{Partitioned, Parts, for_each_element};
use crate::{DType, Dim, Expr, Result, Tensor, Type, bail, error};

/// Scores every token of `x` by its mutual information with `labels`, and keeps what `pruning`
/// allows.
///
/// An example, which is usually a row, has any number of tokens, one integer label or a list of
/// them, and one weight. An example with a null label or weight is left out.
pub fn token_information(
    x: &Expr,
    labels: &Expr,
    weights: Option<&Expr>,
    options: InformationOptions,
    pruning: Pruning,
) -> Result<RankedTokens> {
    let depth = options.example_axes;
    let labels = numbers(labels)?.with_sparse(None);
    let labels = match labels.ty().rank() {
        rank if rank > depth => flatten(&labels, depth as i64, -1)?,
        _ => expand_dims(&labels, -1)?,
    };
    let mut inputs = vec![per_row(x)?, labels];
    if let Some(weights) = weights {
        let mut weights = cast(&numbers(weights)?, DType::Float64)?;
        while weights.ty().rank() > depth && weights.ty().dims.last() == Some(&Dim::Fixed(1)) {
            weights = squeeze(&weights, -1)?;
        }
        inputs.push(weights);
    }
    let inputs: Vec<&Expr> = inputs.iter().collect();
    let [tokens, scores] = Expr::analyze(TokenInformation { options, pruning }, &inputs)?;
    Ok(RankedTokens { tokens, scores })
}

#[derive(Debug, Serialize, Deserialize)]
struct TokenInformation {
    options: InformationOptions,
    pruning: Pruning,
}

#[typetag::serde(name = "vocabulary_by_information")]
impl Analyzer for TokenInformation {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let ([x, labels] | [x, labels, _]) = inputs else {
            bail!(Graph, "expected tokens, labels and, optionally, weights")
        };
        check_tokens(x)?;
        self.pruning.check()?;
        if !labels.dtype().is_integer() {
            bail!(Graph, "labels must be integers, not {}; cast them", labels.dtype());
        }
        let depth = self.options.example_axes;
        let has_examples = |input: &Node| {
            let shared = x.ty().dims.get(..depth).zip(input.ty().dims.get(..depth));
            !input.is_constant() && shared.and_then(|(a, b)| common_dims(a, b)).is_some()
        };
        if !inputs.iter().all(has_examples) || labels.ty().rank() != depth + 1 {
            bail!(Graph, "the labels, {}, do not belong to the tokens, {}", labels.ty(), x.ty());
        }
        let is_one_each = |ty: &Type| ty.rank() == depth && ty.dtype == DType::Float64;
        if let Some(weights) = inputs.get(2).filter(|weights| !is_one_each(weights.ty())) {
            bail!(Graph, "with labels, each row has one weight, not {}", weights.ty());
        }
        Ok([x.dtype(), DType::Float64].map(|dtype| Type::new(dtype, [Dim::Fitted])).into())
    }

    fn output_names(&self) -> &'static [&'static str] {
        &["tokens", "scores"]
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(Box::new(Cooccurrences {
            ranking: Ranking { dtype: inputs[0].dtype(), pruning: self.pruning.clone() },
            options: self.options,
            examples: LabelWeights::default(),
            tokens: Partitioned::default(),
            sightings: 0,
        }))
    }

    fn merging(&self, inputs: &[Node]) -> Merging {
        if inputs.len() == 2 { Merging::Exact } else { Merging::Ordered }
    }
}

#[derive(Serialize, Deserialize)]
struct Cooccurrences {
    ranking: Ranking,
    options: InformationOptions,
    examples: LabelWeights,
    tokens: Partitioned<LabelWeights>,
    /// How often a token met a label, which bounds the number of pairs held.
    sightings: usize,
}

/// What scores a token, given the labels of all the `examples`.
fn scoring(
    examples: &LabelWeights,
    options: InformationOptions,
) -> Result<impl Fn(&[u8], &LabelWeights) -> Result<f64> + Sync> {
    let scorer = Scorer::new(examples, options)?;
    Ok(move |token: &[u8], weights: &LabelWeights| {
        if weights.total > examples.total {
            bail!(
                Data,
                "the token {} occurs more often than there are rows, so it cannot be scored \
                     against labels; deduplicate each row's tokens first",
                crate::quoted(token)
            );
        }
        Ok(scorer.score(weights))
    })
}

impl Accumulator for Cooccurrences {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let (x, labels, weights) = (inputs[0], inputs[1], inputs.get(2));
        let depth = self.options.example_axes;
        inputs[1..].iter().try_for_each(|other| check_aligned(x, other, depth))?;

        // Each example's weight, and where its labels are among `distinct`.
        let (mut examples, mut distinct, mut sorted) = (Vec::new(), Vec::new(), Vec::new());
        for (example, list) in labels.shape.lists(depth).enumerate() {
            let is_null = list.clone().any(|label| labels.nulls.get(label))
                || weights.is_some_and(|weights| weights.nulls.get(example));
            let weight = weights.map_or(1.0, |weights| weights.slice::<f64>()[example]);
            if !is_null && !(0.0..f64::INFINITY).contains(&weight) {
                let error = error!(Data, "with labels, a weight cannot be {weight}");
                return Err(error.at_row(x.shape.row_of(depth, example)));
            }
            examples.push((!is_null).then(|| {
                labels.slice::<i64>()[list].clone_into(&mut sorted);
                sorted.sort_unstable();
                sorted.dedup();
                self.examples.add(&sorted, weight);
                distinct.extend_from_slice(&sorted);
                (weight, distinct.len() - sorted.len()..distinct.len())
            }));
        }

        let mut example = 0;
        for_each_element(x, |element, token| {
            while x.shape.elements(depth, example..example + 1).end <= element {
                example += 1;
            }
            if let Some((weight, labels)) = examples[example].clone() {
                self.sightings += labels.len();
                self.tokens.entry(token, LabelWeights::default).add(&distinct[labels], weight);
            }
        });
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.examples.merge(later.examples);
        self.sightings += later.sightings;
        self.tokens.merge(later.tokens, &LabelWeights::merge)
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let score = scoring(&self.examples, self.options)?;
        let (tokens, scores) = self.ranking.rank(self.tokens, &LabelWeights::merge, score)?;
        let length = scores.len();
        Ok(vec![tokens, Tensor::constant(scores, &[length])])
    }

    fn memory(&self) -> usize {
        let pairs =
            self.sightings.min(self.tokens.live_count().saturating_mul(self.examples.labels()));
        self.tokens.memory() + pairs * size_of::<(i64, f64)>()
    }

    fn admits(&self, saved: &Self) -> bool {
        restoring::same((&self.ranking, self.options), (&saved.ranking, saved.options))
            && restoring::is_count(saved.sightings)
    }

    fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.tokens)
    }

    fn prune(&mut self) -> Result<()> {
        let score = scoring(&self.examples, self.options)?;
        self.ranking.prune(&mut self.tokens, &LabelWeights::merge, score)
    }

    fn warning(&self) -> Option<String> {
        warning(u64::from(!self.tokens.is_empty()), 0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    fn rank(x: &Expr, labels: &Expr, weights: Option<&Expr>) -> Result<RankedTokens> {
        token_information(x, labels, weights, InformationOptions::default(), Pruning::default())
    }

    #[test]
    fn scores_are_exact_and_ties_go_by_falling_bytes() {
        let mut table = Table::default();
        let words = json!([["a", "all"], ["all", "a"], ["b", "all"], ["b", "all"], ["skipped"]]);
        let words = table.column("string[*]", words);
        let label = table.column("int64?", json!([0, 0, 1, 1, null]));
        let ranked = rank(&words, &label, None).unwrap();
        table.check(Ok(ranked.tokens), json!(["b", "a", "all"]));
        table.check(Ok(ranked.scores), json!([2.0, 2.0, 0.0]));
    }

    #[test]
    fn a_row_counts_once_under_each_of_its_labels_with_its_weight() {
        let mut table = Table::default();
        let word = table.column("string", json!(["a", "b", "b"]));
        let labels = table.column("int64[*]", json!([[1, 2, 1], [], [3]]));
        let weights = table.column("float32[1]", json!([[1], [1.5], [1.5]]));
        let ranked = rank(&word, &labels, Some(&weights)).unwrap();
        let scores = table.eval(Ok(ranked.scores)).unwrap();
        assert_eq!(scores[0], 4.0);
        assert!((scores[1].as_f64().unwrap() - 1.5 * (4.0_f64 / 3.0).log2()).abs() < 1e-12);
    }

    #[test]
    fn each_item_of_a_list_can_be_an_example() {
        let mut table = Table::default();
        let words = table.column("string[*]", json!([["a", "b"], []]));
        let labels = table.column("int64[*]", json!([[0, 1], []]));
        let moved = table.column("int64[*]", json!([[0], [1]]));
        let options = InformationOptions { example_axes: 1, ..Default::default() };
        let scores = |labels| {
            Ok(token_information(&words, labels, None, options, Pruning::default())?.scores)
        };
        table.check(scores(&labels), json!([1.0, 1.0]));
        table.check_error(scores(&moved), "different lengths");
    }

    #[test]
    fn refuses_what_has_no_score() {
        let mut table = Table::default();
        let words = table.column("string[*]", json!([["a", "a", "a"], []]));
        let label = table.column("int64", json!([0, -1]));
        let tokens = |labels, weights| Ok(rank(&words, labels, weights)?.tokens);
        table.check_error(tokens(&label, None), "more often than there are rows");
        table.check_error(tokens(&label, Some(&label)), "a weight cannot be -1");
        table.check_error(tokens(&words, None), "labels must be integers");
    }
}
