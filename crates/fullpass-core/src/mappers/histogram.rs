//! How many values fall in each of some bins, and how dense they are there.

use super::buckets::boundary_list;
use super::count_encode;
use super::scalers::positive_or;
use crate::analyzers::{NonFinite, Strata, Unseen, extrema, result_dtype, size_by};
use crate::ops::bucket::{NanBucket, bucket};
use crate::ops::elementwise::promote;
use crate::ops::math::{
    Comparison, add, cast, choose, compare, difference, divide, maximum, minimum, multiply,
    subtract,
};
use crate::ops::reduce::{ReduceOptions, Reduction, Side, reduce, search_sorted};
use crate::ops::shape::{concat, expand_dims, gather, lengths, range, slice};
use crate::{DType, Expr, Result, bail};

/// `count` evenly spaced edges, from the smallest finite element of `x` to the largest. `count` is
/// a constant integer. With no such elements, every edge is 0.
pub fn even_edges(x: &Expr, count: &Expr) -> Result<Expr> {
    if let Some(count @ ..2) = count.as_integer("the number of edges")? {
        bail!(Graph, "a histogram needs at least 2 edges, not {count}");
    }
    let (dtype, zero, one) = (result_dtype(x, None)?, Expr::literal(0)?, Expr::literal(1)?);
    let [min, max] = extrema(x, NonFinite::Skip)?;
    let has_values = compare(&min, Comparison::LessEqual, &max)?;
    let or_zero = |bound| cast(&choose(&has_values, bound, &zero)?, dtype);
    let (min, max, bins) = (or_zero(&min)?, or_zero(&max)?, subtract(count, &one)?);
    let width = divide(&subtract(&max, &min)?, &cast(&bins, dtype)?)?;
    let lefts = add(&min, &multiply(&width, &cast(&range(&zero, &bins, &one)?, dtype)?)?)?;
    concat(&[&lefts, &expand_dims(&max, 0)?], 0)
}

/// The number of elements of `x`, in the whole dataset, between each two neighbouring `edges`.
///
/// The edges are a rising constant list. A value on an edge, or less than `slack` below it,
/// counts to its right. Outliers count in the end bins, and NaN in none.
pub fn histogram(x: &Expr, edges: &Expr, slack: f64) -> Result<Expr> {
    Ok(Histogram::new(x, edges, slack)?.counts)
}

/// For each element, the share of the dataset in its bin of the [`histogram`] over the width of
/// that bin, as a `float32`. NaN gives null. A bin with no width, as those of a constant column
/// are, is taken to be `point_width` wide.
pub fn estimated_probability_density(
    x: &Expr,
    edges: &Expr,
    slack: f64,
    point_width: f64,
) -> Result<Expr> {
    let Histogram { edges, bins, counts } = Histogram::new(x, edges, slack)?;
    let rights = slice(&edges, 0, Some(&Expr::literal(1)?), None, 1)?;
    let lefts = slice(&edges, 0, None, Some(&Expr::literal(-1)?), 1)?;
    let widths = positive_or(&difference(&rights, &lefts)?, &Expr::literal(point_width)?)?;
    let densities = divide(&shares(&counts)?, &widths)?;
    gather(&cast(&densities, DType::Float32)?, &bins)
}

/// For each string or integer, the share of the dataset that equals it, as a `float32`.
pub fn category_share(x: &Expr) -> Result<Expr> {
    count_encode(x, true, Unseen::Blank)
}

pub(super) fn shares(counts: &Expr) -> Result<Expr> {
    let total = reduce(counts, Reduction::Sum, &ReduceOptions::default())?;
    divide(counts, &maximum(&total, &Expr::literal(1)?)?)
}

struct Histogram {
    edges: Expr,
    /// The bin of each element.
    bins: Expr,
    counts: Expr,
}

impl Histogram {
    fn new(x: &Expr, edges: &Expr, slack: f64) -> Result<Self> {
        let [x, edges] = promote([x, &boundary_list(edges)?])?;
        let (mut passed, one) = (bucket(&x, &edges, NanBucket::Null)?, Expr::literal(1)?);
        if let Some(count @ ..2) = edges.ty().dims[0].size() {
            bail!(Graph, "a histogram needs at least 2 edges, not {count}");
        }
        if slack > 0.0 {
            // Rounding can swallow the slack, so the edges themselves still have a say.
            let lowered = subtract(&edges, &Expr::literal(slack)?)?;
            passed = maximum(&passed, &search_sorted(&lowered, &x, Side::Left)?)?;
        }
        let count = subtract(&lengths(&edges, 0)?, &one)?;
        let bins = subtract(&maximum(&minimum(&passed, &count)?, &one)?, &one)?;
        let counts = size_by(&Strata::of_ids(&bins, &count)?)?.value();
        Ok(Self { edges, bins, counts })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn a_value_on_an_edge_counts_to_its_right_however_large() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([-5, 0.99995, 1, 50000, 9e9, "NaN", null]));
        let edges = literal(json!([0, 1, 50000, 60000]));
        table.check(histogram(&x, &edges, 0.0), json!([2, 1, 2]));
        table.check(histogram(&x, &edges, 1e-4), json!([1, 2, 2]));
        table.check_error(histogram(&x, &literal(json!([1])), 0.0), "at least 2 edges");
        table.check_error(histogram(&x, &literal(json!([3, 1, 2])), 0.0), "rising order");
    }

    #[test]
    fn a_density_divides_by_the_width_of_its_own_bin() {
        let mut table = Table::default();
        let x = table.column("int64", json!([0, 0, 2, 6]));
        let uneven = literal(json!([0, 1, 5]));
        table.check(
            estimated_probability_density(&x, &uneven, 0.0, 1.0),
            json!([0.5, 0.5, 0.125, 0.125]),
        );
        table.check(even_edges(&x, &literal(json!(4))), json!([0.0, 2.0, 4.0, 6.0]));
        table.check(category_share(&x), json!([0.5, 0.5, 0.25, 0.25]));
    }
}
