//! Functions that move, reduce or order the elements within a row.

use fullpass_core::ops::reduce::{self, *};
use fullpass_core::ops::shape::*;
use fullpass_core::ops::sparse::*;
use fullpass_core::{Expr, Result};

super::family! {
    reshape(expr, exprs),
    reshape_axes(expr, option, exprs),
    expand_dims(expr, option),
    squeeze(expr, option),
    flatten(expr, option, option),
    as_list(expr),
    resize(expr, option, expr, maybe_expr, option),
    partition(expr, expr),
    lengths(expr, option),
    size_of_axis(expr, option),
    branch(expr, expr, expr),
    positions(expr, option),
    concat(expr_refs, option),
    stack(expr_refs, option),
    unstack(expr, option),
    split_evenly(expr, option, option),
    split_sizes(expr, option, option_ref[Vec<i64>]),
    gather(expr, expr),
    gather_with(expr, expr, option),
    index(expr, option, expr),
    slice(expr, option, maybe_expr, maybe_expr, option),
    reverse(expr, option),
    roll(expr, option, expr),
    pad(expr, option, expr, expr, option, expr),
    repeat(expr, option, expr),
    tile(expr, option, expr),
    boolean_mask(expr, expr, option),
    transpose(expr, option_ref[Vec<i64>]),
    move_axis(expr, option, option),
    broadcast_to(expr, exprs),
    range(expr, expr, expr),
    sequence_mask(expr, expr),
    one_hot(expr, expr, expr, expr, option),
    scatter(expr, expr, expr, expr, option),

    reduce(expr, option, option_ref[ReduceOptions]),
    reduce_any(expr, option_ref[ReduceOptions]),
    reduce_all(expr, option_ref[ReduceOptions]),
    reduce_variance(expr, option_ref[ReduceOptions]),
    reduce_std(expr, option_ref[ReduceOptions]),
    reduce_logsumexp(expr, option_ref[ReduceOptions]),
    count_nonzero(expr, option_ref[ReduceOptions]),
    norm(expr, option, option_ref[ReduceOptions]),
    l2_normalize(expr, option, option),
    softmax(expr, option),
    log_softmax(expr, option),
    cumsum(expr, option, option),
    cumprod(expr, option, option),
    cumulative_logsumexp(expr, option, option),
    sort(expr, option, option),
    argsort(expr, option, option),
    top_k(expr, expr),
    search_sorted(expr, expr, option),
    matmul(expr, expr),
    bincount(expr, expr, maybe_expr),
    multi_hot(expr, expr, option),

    sparse(expr, expr_refs, maybe_exprs),
    to_sparse(expr),
    from_dense(expr),
    to_dense(expr, expr),
    spread(expr, expr, option),
    to_indicator(expr, expr),
    reorder(expr),
    retain(expr, expr),
    concat_sparse(expr_refs, option),
    reshape_sparse(expr, exprs),
}

/// An option cannot be infinite, so that order comes as `None`.
fn norm(x: &Expr, order: Option<f64>, options: &ReduceOptions) -> Result<Expr> {
    reduce::norm(x, order.unwrap_or(f64::INFINITY), options)
}

fn spread(x: &Expr, fill: &Expr, if_repeated: IfRepeated) -> Result<Expr> {
    Parts::of(x)?.spread(fill, if_repeated)
}
