//! The analyzers and mappers of numbers.

use fullpass_core::analyzers::{self, *};
use fullpass_core::mappers::*;
use fullpass_core::{DType, Expr, Result};

super::family! {
    min(expr),
    max(expr),
    sum(expr),
    size(expr),
    mean(expr),
    var(expr),
    median(expr),
    quantiles(expr, option, option, maybe_expr),
    impute(expr, expr),
    z_score(expr, option),
    scale_by_min_max(expr, option, option),
    apply_buckets(expr, expr, option),
}

fn z_score(x: &Expr, dtype: DType) -> Result<Expr> {
    standardize(x, &analyzers::moments(x)?, dtype)
}
