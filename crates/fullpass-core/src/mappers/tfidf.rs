//! Weighing the ids in a document by how few documents hold them.
//!
//! Each function takes a list of ids in every row, modulo `vocab_size`, so that the -1 of an
//! unknown token is the last id. A missing list is not a document, and a null is not a term.

use serde::Deserialize;

use super::tokens::require_flat;
use crate::analyzers::count_documents;
use crate::ops::math::{FloatFunction, add, cast, divide, float_function, modulo, multiply};
use crate::ops::shape::{gather, lengths};
use crate::ops::text::{runs, sort_ids};
use crate::{DType, Expr, Result, bail};

/// The options of [`idf`].
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IdfOptions {
    /// Whether to count one more document, which holds every id. Otherwise an id that the fit
    /// never saw weighs infinitely much.
    pub smooth: bool,
    /// Whether to add 1, so that an id that every document holds still weighs something.
    pub add_baseline: bool,
}

impl Default for IdfOptions {
    fn default() -> Self {
        Self { smooth: true, add_baseline: true }
    }
}

/// Each row's distinct ids, rising, and for each its share of the row times its [`idf`].
pub fn tfidf(x: &Expr, vocab_size: &Expr, smooth: bool) -> Result<[Expr; 2]> {
    let corpus = Corpus::of(x, vocab_size)?;
    let sorted = sort_ids(&corpus.ids)?;
    let [terms, counts] = runs(&sorted)?;
    let shares = divide(&float(&counts)?, &float(&lengths(&sorted, 0)?)?)?;
    let idf = gather(&corpus.idf(&IdfOptions { smooth, ..IdfOptions::default() })?, &terms)?;
    Ok([terms, multiply(&shares, &idf)?])
}

/// For each id, the logarithm of the number of documents over the number that hold it.
pub fn idf(x: &Expr, vocab_size: &Expr, options: &IdfOptions) -> Result<Expr> {
    let corpus = Corpus::of(x, vocab_size)?;
    gather(&corpus.idf(options)?, &corpus.ids)
}

/// For each id, the number of documents that hold it.
pub fn document_frequency(x: &Expr, vocab_size: &Expr) -> Result<Expr> {
    let corpus = Corpus::of(x, vocab_size)?;
    gather(&corpus.frequencies, &corpus.ids)
}

struct Corpus {
    ids: Expr,
    frequencies: Expr,
    documents: Expr,
}

impl Corpus {
    fn of(x: &Expr, vocab_size: &Expr) -> Result<Self> {
        if !x.dtype().is_integer() {
            bail!(Graph, "terms must be integer ids, not {}; apply a vocabulary first", x.dtype());
        }
        require_flat(x)?;
        vocab_size.as_dim("vocab_size")?;
        let ids = modulo(&cast(x, DType::Int64)?, vocab_size)?;
        let [frequencies, documents] = count_documents(&ids, vocab_size)?;
        Ok(Self { ids, frequencies, documents })
    }

    fn idf(&self, options: &IdfOptions) -> Result<Expr> {
        let plus = |x: &Expr, one: bool| add(&float(x)?, &Expr::literal(i64::from(one))?);
        let (all, holding) = (&self.documents, &self.frequencies);
        let ratio = divide(&plus(all, options.smooth)?, &plus(holding, options.smooth)?)?;
        plus(&float_function(&ratio, FloatFunction::Log)?, options.add_baseline)
    }
}

fn float(x: &Expr) -> Result<Expr> {
    cast(x, DType::Float32)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn weighs_each_distinct_id_of_a_row() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[-1, 0, 2, null, 2], [0], null]));
        let [terms, weights] = tfidf(&x, &literal(json!(3)), false).unwrap();
        table.check(Ok(terms), json!([[0, 2], [0], null]));
        // Id 2 is three of the four terms, and in one of two documents: 0.75 * (1 + ln 2).
        table.check(Ok(weights), json!([[0.25, 1.2698604], [1.0], null]));
    }

    #[test]
    fn gives_one_value_for_each_token() {
        let mut table = Table::default();
        let (x, size) = (table.column("int32[*]", json!([[1, 0, 1], [0], []])), literal(json!(2)));
        table.check(document_frequency(&x, &size), json!([[1, 2, 1], [2], []]));
        let bare = IdfOptions { smooth: false, add_baseline: false };
        // In float32, ln(3 / 1) and ln(3 / 2).
        let (rare, common) = (1.0986123, 0.4054651);
        table.check(idf(&x, &size, &bare), json!([[rare, common, rare], [common], []]));
        let words = table.column("string[*]", json!([[], [], []]));
        table.check_error(idf(&words, &size, &bare), "apply a vocabulary first");
    }
}
