//! Features of a row's list of tokens.

use crate::ops::shape::{as_list, lengths};
use crate::ops::text::{MAX_NGRAM_WIDTH, NgramOptions, deduplicate, join_windows};
use crate::{Expr, Result, bail};

/// The n-grams of `shortest` to `longest` tokens, by where they start and then by length.
pub fn ngrams(tokens: &Expr, [shortest, longest]: [usize; 2], separator: &str) -> Result<Expr> {
    if !(1 <= shortest && shortest <= longest && longest <= MAX_NGRAM_WIDTH) {
        bail!(
            Graph,
            "ngram_range must rise from 1 to at most {MAX_NGRAM_WIDTH}, unlike ({shortest}, {longest})"
        );
    }
    require_flat(tokens)?;
    let (widths, separator) = ((shortest..=longest).collect(), separator.to_owned());
    join_windows(tokens, &NgramOptions { widths, separator, ..NgramOptions::default() })
}

/// The first appearance of each of a row's [`ngrams`].
pub fn bag_of_words(tokens: &Expr, ngram_range: [usize; 2], separator: &str) -> Result<Expr> {
    deduplicate(&ngrams(tokens, ngram_range, separator)?)
}

/// The first appearance of each value in a row. A scalar gives a list of one.
pub fn deduplicate_tensor_per_row(x: &Expr) -> Result<Expr> {
    let list = as_list(x)?;
    require_flat(&list)?;
    deduplicate(&list)
}

/// The number of tokens in each row.
pub fn word_count(tokens: &Expr) -> Result<Expr> {
    lengths(tokens, 0)
}

/// Refuses anything but one list in each row, sparse or not.
pub(super) fn require_flat(tokens: &Expr) -> Result<()> {
    match tokens.sparse().map_or(tokens.ty().rank(), |sparse| sparse.indices.len()) {
        0 => bail!(
            Graph,
            "expected a list of tokens in each row, not one {}; split it first",
            tokens.dtype()
        ),
        1 => Ok(()),
        axes => bail!(
            Graph,
            "expected a list of tokens in each row, not {axes} axes; flatten them first"
        ),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn a_bag_holds_each_ngram_once() {
        let mut table = Table::default();
        let x = table.column("string[*]?", json!([["a", "a", "a"], [], null]));
        table.check(ngrams(&x, [1, 2], " "), json!([["a", "a a", "a", "a a", "a"], [], null]));
        table.check(bag_of_words(&x, [1, 2], "+"), json!([["a", "a+a"], [], null]));
        table.check(word_count(&x), json!([3, 0, null]));
        table.check_error(ngrams(&x, [2, 1], " "), "ngram_range must rise");
    }

    #[test]
    fn only_deduplicating_takes_a_scalar() {
        let mut table = Table::default();
        let x = table.column("string", json!(["a b"]));
        table.check(deduplicate_tensor_per_row(&x), json!([["a b"]]));
        table.check_error(ngrams(&x, [1, 1], " "), "split it first");
    }
}
