//! Functions that move elements about within a row.

use fullpass_core::ops::shape::*;
use fullpass_core::ops::sparse::*;

super::family! {
    as_list(expr),
    concat(expr_refs, option),
    expand_dims(expr, option),
    flatten(expr, option, option),
    gather(expr, expr),
    gather_with(expr, expr, option),
    index(expr, option, expr),
    lengths(expr, option),
    partition(expr, expr),
    positions(expr, option),
    reorder(expr),
    reshape(expr, exprs),
    reshape_axes(expr, option, exprs),
    resize(expr, option, expr, maybe_expr, option),
    scatter(expr, expr, expr, expr, option),
    size_of_axis(expr, option),
    sparse(expr, expr_refs, maybe_exprs),
    squeeze(expr, option),
    stack(expr_refs, option),
    to_dense(expr, expr),
}
