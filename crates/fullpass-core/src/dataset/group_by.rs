//! Rolling rows up into groups, and handing a group's value back to its rows.

use super::GroupFold;
use super::reduction::Reduction;
use crate::analyzers::result_dtype;
use crate::graph::{Grain, rebuild_within};
use crate::ops::math::{
    Comparison, Overflow, Unary, cast, choose, compare, divide, is_missing, logical_not, multiply,
    per_row, unary,
};
use crate::{DType, Expr, Node, Origin, Result, Value, bail};

const MORE_THAN_ANY_COUNT: f64 = (1_u128 << 64) as f64;

/// The rows that agree in all of `keys`, each of which is one value for a row. A null is a key
/// like any other.
///
/// The groups are those of each dataset that is transformed, and are never saved. Outputs that are
/// computed from their reductions have one row for each group, in order of first appearance.
///
/// ```
/// # use fullpass_core::{Expr, Field, Pipeline, dataset::group_by};
/// # let customer = Expr::input(&Field::new("customer", "string".parse()?))?;
/// # let amount = Expr::input(&Field::new("amount", "float32".parse()?))?;
/// let customers = group_by(&[&customer])?;
/// let mut pipeline = Pipeline::default();
/// pipeline.output("customer", &customers.keys()[0])?.output("spent", &customers.sum(&amount)?)?;
/// # Ok::<(), fullpass_core::Error>(())
/// ```
pub fn group_by(keys: &[&Expr]) -> Result<Groups> {
    if keys.is_empty() || keys.iter().any(|key| key.is_constant()) {
        bail!(Graph, "group_by takes one or more columns; per_dataset reduces a whole dataset");
    }
    let of_rows = keys.iter().map(|key| key.node().clone()).collect();
    let groups = Groups { of_rows, keys: Vec::new() };
    let keys = keys.iter().map(|key| groups.first(key)).collect::<Result<_>>()?;
    Ok(Groups { keys, ..groups })
}

/// What [`group_by`] gives.
///
/// The reductions of numbers skip nulls, let NaN spread, and take each position of a fixed shape
/// on its own.
#[derive(Clone, Debug)]
pub struct Groups {
    /// The keys of each row.
    of_rows: Vec<Node>,
    keys: Vec<Expr>,
}

impl Groups {
    /// The keys of each group.
    pub fn keys(&self) -> &[Expr] {
        &self.keys
    }

    /// The number of rows, as an `int64`.
    pub fn count(&self) -> Result<Expr> {
        self.sum(&Expr::constant(1, DType::Int64)?)
    }

    /// The number of rows in which `x` is not null, as an `int64`.
    pub fn count_present(&self, x: &Expr) -> Result<Expr> {
        self.sum(&logical_not(&is_missing(x)?)?)
    }

    /// The total, which is 0 with no values. Integers and bools give an exact `int64`, or an
    /// error. Floats are added in `float64` and keep their dtype.
    pub fn sum(&self, x: &Expr) -> Result<Expr> {
        if x.dtype().is_float() {
            cast(&self.total(x, DType::Float64)?, x.dtype())
        } else {
            self.total(x, DType::Int64)
        }
    }

    /// The mean, which is null with no values. It is `float32` only if `x` is.
    pub fn mean(&self, x: &Expr) -> Result<Expr> {
        let (total, count) = (self.total(x, DType::Float64)?, self.count_present(x)?);
        let mut mean = divide(&total, &count)?;
        if x.dtype() == DType::Float64 {
            // A total can overflow where no mean does. Dividing by a power of two prevents that,
            // but loses the smallest numbers, so it is only the fallback.
            let scale = Expr::literal(MORE_THAN_ANY_COUNT)?;
            let scaled = divide(&self.total(&divide(x, &scale)?, DType::Float64)?, &count)?;
            let is_finite = unary(&total, Unary::IsFinite, Overflow::Fail)?;
            mean = choose(&is_finite, &mean, &multiply(&scaled, &scale)?)?;
        }
        let mean = cast(&mean, result_dtype(x, None)?)?;
        if !x.ty().nullable {
            return Ok(mean);
        }
        let has_values = compare(&count, Comparison::Greater, &Expr::literal(0)?)?;
        choose(&has_values, &mean, &Expr::literal(Value::Null)?)
    }

    /// The smallest value, of any dtype. It is null with no values.
    pub fn min(&self, x: &Expr) -> Result<Expr> {
        self.pick(Reduction::Min, x)
    }

    /// The largest value, of any dtype. It is null with no values.
    pub fn max(&self, x: &Expr) -> Result<Expr> {
        self.pick(Reduction::Max, x)
    }

    /// The value in the group's first row, even if it is null.
    pub fn first(&self, x: &Expr) -> Result<Expr> {
        self.pick(Reduction::First, x)
    }

    /// A list of the value in each row, nulls included, in the order of the data.
    pub fn collect(&self, x: &Expr) -> Result<Expr> {
        self.pick(Reduction::Collect, x)
    }

    /// For each row, the value that `x` has for the row's group.
    pub fn broadcast(&self, x: &Expr) -> Result<Expr> {
        refuse_sparse(x)?;
        if x.grain() != GroupFold::grouping(&self.of_rows) {
            bail!(Graph, "broadcast takes a value of these same groups, such as groups.sum(x)");
        }
        // An operator gives the same for a group as for each of its rows, so only the folds change.
        let is_computed = |node: &Node| !node.is_constant() && GroupFold::of(node).is_none();
        let of_rows = rebuild_within(x, is_computed, |node, inputs| match GroupFold::of(node) {
            Some(fold) if fold.is_broadcast => {
                bail!(Graph, "a value that was broadcast to groups cannot be broadcast again")
            }
            Some(&fold) => Origin::scope(node.origin().cloned(), || {
                GroupFold { is_broadcast: true, ..fold }.apply(inputs)
            }),
            None => node.with_inputs(inputs),
        })?;
        Ok(Expr::from(of_rows).with_ids_of(x))
    }

    fn total(&self, x: &Expr, dtype: DType) -> Result<Expr> {
        if !(x.dtype().is_numeric() || x.dtype() == DType::Bool) {
            bail!(Graph, "a group's sum or mean takes numbers, not {}", x.ty());
        }
        refuse_sparse(x)?;
        self.fold(Reduction::Sum, &cast(x, dtype)?)
    }

    /// A reduction that gives some of the very values of `x`.
    fn pick(&self, reduction: Reduction, x: &Expr) -> Result<Expr> {
        refuse_sparse(x)?;
        Ok(self.fold(reduction, x)?.with_ids_of(x))
    }

    fn fold(&self, reduction: Reduction, x: &Expr) -> Result<Expr> {
        if x.grain() == GroupFold::grouping(&self.of_rows) {
            bail!(Graph, "this is one value for each group already, so there is nothing to reduce");
        }
        let inputs = [&[per_row(x)?.node().clone()], &self.of_rows[..]].concat();
        GroupFold { reduction, is_broadcast: false }.apply(&inputs).map(Expr::from)
    }

    /// `x` for each row of the data, if it is a value of groups of those rows.
    pub(crate) fn for_rows(x: &Expr) -> Result<Expr> {
        let mut node = x.node();
        while node.grain().is_grouped() {
            if GroupFold::of(node).is_some_and(|fold| !fold.is_broadcast) {
                let of_rows = GroupFold::keys(node.inputs()).to_vec();
                return Self::for_rows(&Self { of_rows, keys: Vec::new() }.broadcast(x)?);
            }
            let grouped = node.inputs().iter().find(|input| input.grain() != Grain::Any);
            node = grouped.expect("a node has its grain from an input");
        }
        per_row(x)
    }
}

fn refuse_sparse(x: &Expr) -> Result<()> {
    if x.sparse().is_some() {
        bail!(Graph, "groups cannot take a sparse column; make it dense first");
    }
    Ok(())
}
