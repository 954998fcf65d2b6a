//! Vocabularies and lookup tables.

use std::path::PathBuf;

use fullpass_core::mappers::{
    KeyFn, LookupTable, VocabularyInputs, VocabularyOptions, apply_vocabulary, scored_vocabulary,
};
use fullpass_core::ops::table::{TextColumn, text_column};
use fullpass_core::{ErrorKind, Expr, Result};
use fullpass_io::read_vocabulary_file;
use pyo3::prelude::*;

use crate::error::from_exception;
use crate::expr::{PyExpr, to_expr};

super::family! {
    vocabulary(expr, maybe_expr, maybe_expr, maybe_expr, object, option_ref[VocabularyOptions]),
    apply_vocabulary(expr, expr, option),
    read_vocabulary_file(option_ref[PathBuf], option),
    text_column(expr, option_ref[TextColumn]),
    table_entries(expr, expr),
    table_get(expr, expr, expr, maybe_expr),
    table_get_or_hash(expr, expr, expr, option),
}

/// `keys_of` is `None`, or a function from the `Expr` of the tokens to that of their keys.
fn vocabulary(
    x: &Expr,
    weights: Option<&Expr>,
    labels: Option<&Expr>,
    reserved_tokens: Option<&Expr>,
    keys_of: Bound<'_, PyAny>,
    options: &VocabularyOptions,
) -> Result<[Expr; 2]> {
    let call = |tokens: &Expr| {
        let keys = keys_of.call1((PyExpr(tokens.clone()),));
        to_expr(&keys.map_err(|cause| from_exception(keys_of.py(), ErrorKind::Graph, cause))?)
    };
    let key_fn = (!keys_of.is_none()).then_some::<KeyFn<'_>>(&call);
    let mut inputs = VocabularyInputs::default();
    (inputs.weights, inputs.labels) = (weights, labels);
    (inputs.reserved_tokens, inputs.key_fn) = (reserved_tokens, key_fn);
    let ranked = scored_vocabulary(x, inputs, options)?;
    Ok([ranked.tokens, ranked.scores])
}

fn table_entries(keys: &Expr, values: &Expr) -> Result<[Expr; 2]> {
    LookupTable::new(keys, values).map(|table| [table.keys, table.values])
}

fn table_get(keys: &Expr, values: &Expr, x: &Expr, default: Option<&Expr>) -> Result<Expr> {
    LookupTable { keys: keys.clone(), values: values.clone() }.get(x, default)
}

fn table_get_or_hash(keys: &Expr, values: &Expr, x: &Expr, buckets: u32) -> Result<Expr> {
    LookupTable { keys: keys.clone(), values: values.clone() }.get_or_hash(x, buckets)
}
