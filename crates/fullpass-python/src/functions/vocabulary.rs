//! Vocabularies and lookup tables.

use fullpass_core::mappers::{VocabularyOptions, apply_vocabulary, scored_vocabulary};
use fullpass_core::{Expr, Result};

super::family! {
    vocabulary(expr, maybe_expr, option_ref[VocabularyOptions]),
    apply_vocabulary(expr, expr, option),
}

fn vocabulary(x: &Expr, weights: Option<&Expr>, options: &VocabularyOptions) -> Result<[Expr; 2]> {
    let ranked = scored_vocabulary(x, weights, options)?;
    Ok([ranked.tokens, ranked.scores])
}
