//! The analyzers and mappers of numbers.

use fullpass_core::analyzers::*;
use fullpass_core::mappers::*;

use super::Returned;

super::family! {
    size_by(strata),
    sum_by(strata),
    extrema_by(strata, option),
    moments_by(strata, option),
    quantiles_by(strata, option, option, maybe_expr),
    tukey_parameters_by(strata, option, option),
    mean(expr),
    median(expr),
    covariance(expr, option),
    pca(expr, option, option),
    even_edges(expr, expr),
    histogram(expr, expr, option),

    scale_to_z_score_by(strata, option),
    scale_by_min_max_by(strata, option, option),
    scale_to_gaussian_by(strata, option, option),
    bucketize_by(strata, option, option, maybe_expr, option),
    apply_buckets(expr, expr, option),
    search_buckets(expr, expr, option),
    apply_buckets_with_interpolation(expr, expr, option, option),
    estimated_probability_density(expr, expr, option, option),
    category_share(expr),
}

/// The values, and then the keys if there are any.
impl<const N: usize> From<Summary<N>> for Returned {
    fn from(summary: Summary<N>) -> Self {
        Self::Many(summary.values.into_iter().chain(summary.keys).collect())
    }
}
