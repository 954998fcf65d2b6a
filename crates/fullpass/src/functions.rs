//! What a preprocessing function is built from: the counterparts of the Python functions.
//!
//! Axes count within the row. Python's operators and its functions of one number are [`binary`],
//! [`compare`], [`logic`], [`unary`] and [`float_function`], and its `where` is [`choose`]. A
//! function that ends in `_by` takes [`Strata`], and so fits each key or position on its own.
//!
//! Options may gain fields, so start from their defaults:
//!
//! ```
//! let mut options = fullpass::functions::VocabularyOptions::default();
//! options.top_k = Some(1000);
//! ```

pub use fullpass_core::analyzers::{
    NonFinite, PowerMethod, RankedTokens, Strata, StrataOptions, Summary, Unseen, count_per_key,
    covariance, extrema_by, max, mean, median, min, mode, moments_by, pca, quantile_by, quantiles,
    quantiles_by, size, size_by, sum, sum_by, tukey_parameters, var,
};
pub use fullpass_core::dataset::{Groups, group_by, per_dataset};
pub use fullpass_core::mappers::{
    Aggregate, Distribution, IdfOptions, KeyFn, ListEnd, LookupTable, Padding, PowerScaling,
    QuantileScaling, Smoothing, TargetEncoding, VocabularyInputs, VocabularyOptions,
    aggregate_per_key, apply_buckets, apply_buckets_with_interpolation, apply_vocabulary,
    bag_of_words, bucketize, bucketize_by, count_encode, crossed_ids as cross_hashed,
    crossed_tokens as cross, deduplicate_tensor_per_row, document_frequency, even_edges,
    hashed_ids as hash_strings, id_count, idf, impute, missing_indicator, ngrams, pad_or_truncate,
    scale_by_min_max, scale_by_min_max_by, scale_by_power_by, scale_robust_by, scale_to_0_1,
    scale_to_gaussian, scale_to_quantile, scale_to_z_score, scale_to_z_score_by, scored_vocabulary,
    target_encode, tfidf, vocabulary, winsorize_by, word_count,
};
pub use fullpass_core::ops::bucket::NanBucket;
pub use fullpass_core::ops::example::parse_example;
pub use fullpass_core::ops::lookup::Unknown;
pub use fullpass_core::ops::math::{
    Binary, Comparison, Connective, FloatFunction, Overflow, Unary, add, binary, cast, choose,
    compare, divide, fill_missing, float_function, is_missing, logic, logical_not, maximum,
    minimum, modulo, multiply, subtract, unary,
};
pub use fullpass_core::ops::reduce::{
    ReduceOptions, Reduction, ScanOptions, Side, argsort, bincount, count_nonzero, cumprod, cumsum,
    l2_normalize, log_softmax, matmul, multi_hot, norm, reduce, reduce_all, reduce_any,
    reduce_logsumexp, reduce_std, reduce_variance, search_sorted, softmax, sort, top_k,
};
pub use fullpass_core::ops::shape::{
    IfLonger, PadMode, as_list, boolean_mask, broadcast_to, concat, expand_dims, flatten, gather,
    index, lengths, one_hot, pad, partition, positions, range, repeat, reshape, resize, reverse,
    roll, sequence_mask, slice, split_evenly, split_sizes, squeeze, stack, tile, transpose,
    unstack,
};
pub use fullpass_core::ops::sparse::{sparse, to_dense, to_sparse};
pub use fullpass_core::ops::text::{
    Alphabet, CrossHash, Delimiter, Encoding, HashAlgorithm, NumberFormat, SplitOptions,
    SubstrOptions, UnicodeErrors, UnicodeOptions, Unit, as_string, decode_base64, encode_base64,
    join, lower, reduce_join, regex_full_match, regex_replace, split, string_length, strip, substr,
    to_number, unicode_decode, unicode_encode, upper,
};
pub use fullpass_core::ops::time::{
    Ambiguous, CalendarUnit, Cycle, DatetimePart, ParseOptions, TimeUnit, assume_time_zone,
    cyclic_encode, datetime_part, format_datetime, from_epoch, parse_datetime, shift_datetime,
    time_between, to_epoch, truncate_datetime,
};
use fullpass_core::{Expr, Result, mappers};

/// How many values of `x` lie between each two of the rising, constant `edges`.
///
/// A value on an edge counts to its right. Outliers count in the end bins, and NaN in none.
pub fn histogram(x: &Expr, edges: &Expr) -> Result<Expr> {
    mappers::histogram(x, edges, 0.0)
}

/// For each value, its bin's share of the [`histogram`] over that bin's width.
pub fn estimated_probability_density(x: &Expr, edges: &Expr) -> Result<Expr> {
    mappers::estimated_probability_density(x, edges, 0.0, 1.0)
}
