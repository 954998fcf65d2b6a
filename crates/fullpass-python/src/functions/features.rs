//! Imputation, encodings by key, and scaling by rank or power.

use fullpass_core::analyzers::*;
use fullpass_core::mappers::*;
use fullpass_core::ops::text::CrossHash;
use fullpass_core::{Expr, Result};

super::family! {
    mode(expr),
    quantile_by(strata, option, option),
    impute(expr, expr),
    fill_named(expr, option_ref[String]),
    missing_indicator(expr),

    unseen_text(option_ref[String]),
    count_encode(expr, option, unseen),
    target_encode(expr, expr, expr, unseen, option_ref[TargetEncoding]),
    aggregate_per_key(expr, expr, option, option, unseen),
    table_get_or(expr, expr, expr, unseen),
    side_table_get(expr, expr, expr, unseen),

    scale_robust_by(strata, option, option, option),
    winsorize_by(strata, option, option),
    scale_to_quantile(expr, option_ref[QuantileScaling]),
    scale_by_power_by(strata, option_ref[PowerScaling]),
    power_exponent_by(strata, option),

    id_count(expr),
    hashed_ids(expr, expr, option),
    crossed_tokens(expr_refs, option_ref[String]),
    crossed_ids(expr_refs, option_ref[CrossHash]),
    pad_or_truncate(expr, maybe_expr, expr, option),
}

fn unseen_text(text: &str) -> Result<Expr> {
    Unseen::text_value(text)
}

fn table_get_or(keys: &Expr, values: &Expr, x: &Expr, unseen: Unseen) -> Result<Expr> {
    LookupTable { keys: keys.clone(), values: values.clone() }.get_or(x, &unseen)
}

fn side_table_get(keys: &Expr, values: &Expr, x: &Expr, unseen: Unseen) -> Result<Expr> {
    LookupTable::of_rows(keys, values)?.get_or(x, &unseen)
}
